"""A motor that helps (F19), a base that is dragged (F20), and the order of the added gates."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, verdict
from pytest_arthoi.conformance.sketch import (
    DOOR,
    OPEN_CLOSE,
    Arrays,
    moved,
    series,
    sketch,
    updated,
)
from pytest_arthoi.protocols.final.cases.version2 import RAMP, added, added_limit

_VERDICTS = ("success_a", "success_b")


def _driven(rollout: Arrays, *efforts: str | float) -> Arrays:
    columns = [series(effort, len(rollout["body_pos"])) for effort in efforts]
    return updated(rollout, object_actuation=np.stack(columns, axis=1))


def _dragged(rollout: Arrays, metres: str | float) -> Arrays:
    way = series(metres, len(rollout["body_pos"]))[:, None] * np.array([0, -1, 0])
    return updated(rollout, object_root_pos=rollout["ref_object_root_pos"] + way)


def _either(which: str, reason: str) -> tuple[dict[str, Any], dict[str, Any]]:
    return verdict(which, None), verdict(which, reason)


def motor_cases() -> Iterator[Case]:
    door, twice = sketch(), sketch(OPEN_CLOSE)
    two = sketch({"door": DOOR, "lid": "0*8 1 1"})  # The lid moves on frames 7 and 8.
    adjoining = sketch("0 .5 1 .5 0", q=0, ref_phases=[[0, 0, 2], [0, 2, 4]])
    bouncing = sketch(q="0 0 .5 .25 .75 1")  # It goes back between frames 2 and 3.
    for name, rollout, share in (
        ("a share of the movement frames", _driven(door, "0 0 1 1 0"), 0.4),
        ("a share of the movement frames", _driven(door, "1 1 0 0 0 1"), 0.4),
        ("a brake is no help", _driven(door, -1), 0),
        ("each phase has its direction", _driven(twice, 1), 5 / 8),
        ("each phase has its direction", _driven(twice, -1), 3 / 8),
        ("a damper is no help while the joint goes back", _driven(bouncing, 1), 0.6),
        ("a phase may fill the rollout", _driven(sketch(RAMP, q="0 -.25 .5 .75 1"), 1), 0.6),
        ("a phase may fill the rollout", _driven(sketch(RAMP, q="0 .25 .5 1 .75"), 1), 0.6),
        ("two phases may share a frame", _driven(adjoining, 1), 0.6),
        ("a push on a joint at rest counts", _driven(sketch(q=0), 1), 1),
        ("noise is no help", _driven(door, 2**-10), 0),
        ("noise is no help", _driven(door, 2**-9), 1),
        ("the joint with the most help", _driven(two, "0 1 0", "0*8 1"), 0.5),
        (
            "an inactive joint has no say",
            _driven(sketch({"lid": 0, "door": DOOR}, required={"right door": 1}), 1, 0),
            0,
        ),
        ("only valid frames count", _driven(sketch(valid_frames=3), "0 0 1"), 0.5),
        ("null before the movement", _driven(sketch(valid_frames=1), 1), None),
    ):
        yield added("F19", name, rollout, {"motor.help_share": share})
    unknown = sketch(object_actuation=None)
    yield added("F19", "null without the array", unknown, {"motor": None})
    for which in _VERDICTS:
        gate, rollout = f"{which}.motor", _driven(door, "0 0 1 1 0")
        limit, both = (f"{gate}.max_share", 0.4), _either(which, "motor")
        yield from added_limit("F19", "the limit", rollout, limit, both, {gate: {}})
        strict = {gate: {"max_share": 0.0}}
        yield added("F19", "skipped without the array", unknown, both[0], strict)


def base_cases() -> Iterator[Case]:
    a, b = "success_a.object_root", "success_b.object_root"
    both, rollout = _either("success_a", "object_root"), _dragged(sketch(), "0*8 .625")
    yield from added_limit("F20", "the mean", rollout, (f"{a}.max_mean_m", 0.125), both, {a: {}})
    both, rollout = _either("success_b", "object_root"), _dragged(sketch(), ".25 .25 0*5 .25")
    for fps in (10.0, 20.0):
        limit, others = (f"{b}.max_seconds", 3 / fps), {b: {"max_error_m": 0.125}}
        timed = updated(rollout, fps=fps)
        yield from added_limit("F20", "the longest run", timed, limit, both, others)
    limit, others = (f"{b}.max_error_m", 0.25), {b: {"max_seconds": 0.2}}
    yield from added_limit("F20", "a frame that is off", rollout, limit, both, others)
    strict = {a: {"max_mean_m": 0.0}, b: {"max_error_m": 0.0, "max_seconds": 0.0}}
    passes = verdict("success_a", None) | verdict("success_b", None)
    for array in ("object_root_pos", "ref_object_root_pos"):
        unknown = updated(rollout, **{array: None})
        yield added("F20", "skipped without the arrays", unknown, passes, strict)
    carried = updated(rollout, ref_object_root_pos=rollout["object_root_pos"])
    yield added("F20", "the reference may move the base", carried, passes, strict)
    fails = verdict("success_a", "object_root") | verdict("success_b", "object_root")
    for axis in (0, 2):
        pushed = moved(sketch(), "object_root_pos", (slice(None), axis), 0.25)
        yield added("F20", "every direction counts", pushed, fails, strict)


def order_cases() -> Iterator[Case]:
    wrong = _dragged(_driven(sketch(error=".5 0*5 -.5", force=0), 1), 1)
    share, seconds = {"max_share": 0.25}, {"max_seconds": 0.1}
    common = {"contact": {"max_missing_ratio": 0.5}, "final_position": share}
    late = {"head_start": share, "motor": share}
    for which, clause, gates in (
        ("success_a", "F12", common | late | {"object_root": {"max_mean_m": 0.25}}),
        (
            "success_b",
            "F13",
            common
            | {"contact": common["contact"] | seconds, "rest_position": share | seconds}
            | late
            | {"object_root": {"max_error_m": 0.25} | seconds},
        ),
    ):
        (other,) = set(_VERDICTS) - {which}
        for first, reason in enumerate([*gates, None]):
            on = {name: place >= first and gates[name] for place, name in enumerate(gates)}
            changes = {f"{which}.{name}": section for name, section in on.items()}
            expect = verdict(which, reason) | verdict(other, None)
            yield added(f"{clause} C3", "the order of the added gates", wrong, expect, changes)
