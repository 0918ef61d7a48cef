"""F11. The movement frames are 1 to 5, and the reference has the right hand on the door."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, Config, under
from pytest_arthoi.conformance.sketch import DOOR, Arrays, cut, poked, series, sketch, updated
from pytest_arthoi.protocols.final.cases.common import BASE, case, settings
from pytest_arthoi.protocols.final.cases.contact import (
    BY_DISTANCE,
    DISABLED,
    PROXY,
    REQUIRED_BY_DISTANCE,
    TWO_JOINTS,
)

_PRESS = "9 2 9 1.9999998 0 0 9*3 0"
"""At least 2 N on two of the five movement frames, and on frames 7 and 8."""
_SHARES = ("wrong_hand", "wrong_link", "environment_contact")


def _has(name: str, rollout: Arrays, config: Config = BASE, **figures: Any) -> Case:
    return case("F11", name, rollout, under("shortcuts", **figures), config)


def _pushed(rollout: Arrays, link: int) -> Arrays:
    return poked(rollout, "environment_force", np.s_[:, link], series(_PRESS))


def stray_pairs_cases() -> Iterator[Case]:
    def pressing(pair: str, also: dict[str, Any] | None = None, **facts: Any) -> Arrays:
        required = {"right door": 1, **(also or {})}
        return sketch(required=required, force={"right door": 9, pair: _PRESS}, **facts)

    idle_lid = {"door": DOOR, "lid": "0"}
    for name, rollout, hand, link in (
        ("the reference's pair is not stray", sketch(), 0, 0),
        ("the wrong hand", pressing("left door"), 0.4, 0),
        ("the wrong link", pressing("right base"), 0, 0.4),
        ("a free hand may lean elsewhere", pressing("left base"), 0, 0),
        (
            "a pair used at any time is not stray",
            pressing("left door", {"left door": "0*9 1"}),
            0,
            0,
        ),
        (
            "a pair used at any time is not stray",
            pressing("right base", {"right base": "1 0"}),
            0,
            0,
        ),
        ("any part can be the wrong hand", pressing("left door", {"left base": 1}), 0.4, 0),
        (
            "only a part meant for a target",
            pressing("left lid", {"left base": 1}, r=idle_lid),
            0,
            0,
        ),
        ("an inactive joint's link is another link", pressing("right lid", r=idle_lid), 0, 0.4),
        # With the lid, frames 7 and 8 are movement frames too.
        ("another target link", pressing("right lid", {"left lid": 1}, r=TWO_JOINTS), 4 / 7, 0),
    ):
        yield _has(name, rollout, wrong_hand=hand, wrong_link=link)
    later = {"left door": "0*9 1"}
    name = "the reference counts past a short run"
    yield _has(name, cut(pressing("left door", later), 7), wrong_hand=0)
    yield _has(name, cut(pressing("left base", later), 7), wrong_link=0.4)
    forces = {"right base": _PRESS, "right lid": "0 9 0 0 9 0"}
    yield _has("frames count, not pairs", sketch(idle_lid, force=forces), wrong_link=0.6)
    light = sketch(idle_lid, force={"right base": 1.5, "right lid": 1.5})
    yield _has("forces do not add up", light, wrong_link=0)
    alone = sketch(force={"left door": 9})
    yield _has("the wrong hand alone", alone, wrong_hand=1, wrong_link=0)
    swapped = sketch(ref_distance={"left door": 0})
    yield _has("strays follow reference_source", swapped, REQUIRED_BY_DISTANCE, wrong_hand=1)
    yield _has("strays follow reference_source", swapped, wrong_hand=0)
    near = pressing("left door", distance={"right door": 0, "right base": 0})
    for config in (BY_DISTANCE, PROXY):
        yield _has("strays are forces under any source", near, config, wrong_hand=0.4, wrong_link=0)
    forceless = updated(near, contact_force=None)
    expect = {"wrong_hand": None, "wrong_link": None, "environment_contact": 0}
    yield _has("strays are null without forces", forceless, BY_DISTANCE, **expect)


def shares_cases() -> Iterator[Case]:
    yield _has("the environment on a target link", _pushed(sketch(), 1), environment_contact=0.4)
    yield _has("the environment on another link", _pushed(sketch(), 0), environment_contact=0)
    lid = _pushed(sketch(TWO_JOINTS), 2)
    yield _has("the environment on a second target", lid, environment_contact=4 / 7)
    light = poked(sketch(TWO_JOINTS), "environment_force", np.s_[:], 1.5)
    yield _has("forces do not add up", light, environment_contact=0)
    unmarked = updated(lid, joint_active=[True, False])
    yield _has("the environment on an inactive joint's link", unmarked, environment_contact=0)
    bare = sketch(environment_force=None)
    yield _has("no environment without its array", bare, environment_contact=None, wrong_hand=0)
    all_three = _pushed(sketch(force={"left door": _PRESS, "right base": _PRESS}), 1)
    for name, rollout, config, share in (
        ("shares follow min_force_n", all_three, settings(min_force_n=5), 0.2),
        ("shares follow min_force_n", all_three, settings(min_force_n=0.5), 0.6),
        ("shares are of valid movement frames", updated(all_three, valid_frames=5), BASE, 0.5),
        ("shares are of valid movement frames", updated(all_three, valid_frames=2), BASE, 1),
        ("shares of no frames are null", updated(all_three, valid_frames=1), BASE, None),
        ("shares are null with contact disabled", all_three, DISABLED, None),
    ):
        yield _has(name, rollout, config, **dict.fromkeys(_SHARES, share))
    brief = updated(all_three, ref_contact=sketch(required="0*4 1")["ref_contact"])
    yield _has("shares ignore what is required", brief, BASE, **dict.fromkeys(_SHARES, 0.4))


def drive_cases() -> Iterator[Case]:
    def driven(where: Any, value: Any, **facts: Any) -> Arrays:
        return poked(sketch({"door": DOOR, "lid": 0}, **facts), "object_actuation", where, value)

    for name, rollout, active in (
        ("no actuation", sketch(), False),
        ("a drive above 1e-9", driven((3, 0), 2e-9), True),
        ("a drive of 1e-9 is none", driven(np.s_[:], 1e-9), False),
        ("a drive backwards", driven((3, 0), -1), True),
        ("drives do not cancel", driven(3, [1, -1]), True),
        ("a drive on any joint", driven((3, 1), 1), True),
        ("a drive at any time", driven((0, 0), 1), True),
        ("a drive at any time", driven((9, 0), 1), True),
        ("a drive in the padding is none", driven((6, 0), 1, valid_frames=6), False),
        ("an empty prefix has no drive", driven((0, 0), 1, valid_frames=0), False),
        ("the drive is null without its array", sketch(object_actuation=None), None),
    ):
        yield _has(name, rollout, active_drive=active)
    yield _has("a drive with contact disabled", driven((3, 0), 1), DISABLED, active_drive=True)
