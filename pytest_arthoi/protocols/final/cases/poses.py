"""F9: errors of the human and of the object's base."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, under
from pytest_arthoi.conformance.sketch import Arrays, cut, moved, poked, sketch, updated
from pytest_arthoi.protocols.final.cases.common import case

_ENDS = [0, 9]
"""The frames that are off. Neither is a movement frame."""
# Pelvis, head, hand and foot are off by 5, 0, 13 and 10 sixteenths of a metre.
_OFFSETS = np.array([[3, 4, 0], [0, 0, 0], [3, 4, 12], [6, 8, 0]]) / 16


def _turn(degrees: float, axis: tuple[float, float, float] = (0, 0, 1)) -> Any:
    half = math.radians(degrees) / 2
    return np.array([math.cos(half), *(math.sin(half) * np.array(axis))])


def _human(whole: float | None, aligned: float | None, root: float | None) -> dict[str, Any]:
    figures = {"mpjpe_global_mm": whole, "mpjpe_root_aligned_mm": aligned}
    return under("human", **figures, root_translation_mm=root)


def position_cases() -> Iterator[Case]:
    off = moved(sketch(), "body_pos", _ENDS, _OFFSETS)
    # Per bad frame: 28/4 sixteenths; from the pelvis (0 + 5 + 12 + 5)/4; from the hand 38/4.
    from_pelvis = _human(87.5, 68.75, 62.5)
    yield case("F9", "a perfect replay", sketch(), _human(0, 0, 0))
    yield case("F9", "a shift of the whole body", sketch(human=0.25), _human(250, 0, 250))
    yield case("F9", "means over bodies and frames", off, from_pelvis)
    named = updated(off, root_body="hand")
    yield case("F9", "root_body names the root", named, _human(87.5, 118.75, 162.5))
    unnamed = updated(off, root_body=None, body_names=["torso", "pelvis", "hand", "root"])
    yield case("F9", "the first body is the default root", unnamed, from_pelvis)
    turned = poked(off, "body_quat", np.s_[:, 0], _turn(90))
    yield case("F9", "aligning turns nothing", turned, from_pelvis)
    for short in (cut(off, 4), updated(off, valid_frames=4)):
        yield case("F9", "means are over the prefix", short, _human(109.375, 85.9375, 78.125))
    nothing = _human(None, None, None) | {"human.root_orientation_deg": None}
    nothing |= under("object_root", translation_mm=None, rotation_deg=None)
    yield case("F9", "an empty prefix has no means", sketch(valid_frames=0), nothing)
    other = poked(sketch(root_body="hand"), "body_quat", np.s_[:], _turn(90))
    other = poked(other, "body_quat", np.s_[:, 2], _turn(30))
    yield case(
        "F9", "only the root's orientation counts", other, {"human.root_orientation_deg": 30}
    )
    following = poked(other, "ref_body_quat", np.s_[:, 2], _turn(20))
    yield case("F9", "against the reference's root", following, {"human.root_orientation_deg": 10})

    # 1250 frames of 24 bodies, in which one body is off by 3 m for one frame.
    crowd = np.zeros((1250, 24, 3))
    long = sketch("0 1*1249", body_quat=None, ref_body_quat=None, root_body=None)
    long = updated(long, body_names=[f"body_{i}" for i in range(24)], ref_body_pos=crowd)
    long = poked(updated(long, body_pos=crowd), "body_pos", np.s_[1201, 23, 0], 3)
    yield case("F9", "every body and frame of a long run", long, _human(0.1, 0.1, 0))

    dragged = moved(sketch(), "object_root_pos", _ENDS, _OFFSETS[2])
    base = "object_root.translation_mm"
    yield case("F9", "the base's mean distance", dragged, {base: 162.5})
    yield case("F9", "the base over the prefix", updated(dragged, valid_frames=4), {base: 203.125})
    carried: Arrays = dragged
    for name in ("object_root_pos", "ref_object_root_pos"):
        carried = moved(carried, name, np.s_[:, 0], np.arange(10) / 4)
    yield case("F9", "the base against a moving reference", carried, {base: 162.5})
    for rollout in (sketch(object_root_pos=None), sketch(ref_object_root_pos=None)):
        yield case("F9", "no base without both positions", rollout, {"object_root": None})
    bare = updated(off, **{name: None for name in off if "object_root" in name or "quat" in name})
    yield case("F9", "diagnostic arrays are optional", bare, from_pelvis | {"object_root": None})


def orientation_cases() -> Iterator[Case]:
    yield from _orientations("human.root_orientation_deg", "body_quat", np.s_[_ENDS, 0])
    yield from _orientations("object_root.rotation_deg", "object_root_quat", _ENDS)


def _orientations(field: str, array: str, where: Any) -> Iterator[Case]:
    def turned(simulated: Any, reference: Any = (1, 0, 0, 0)) -> Arrays:
        return poked(poked(sketch(), array, where, simulated), f"ref_{array}", where, reference)

    tilted = (0.6, 0.8, 0)
    for name, rollout, degrees in (
        ("an angle about any axis", turned(_turn(90)), 90),
        ("an angle about any axis", turned(_turn(170, tilted)), 170),
        ("an angle about any axis", turned(_turn(90, (1, 0, 0)), _turn(90, (0, 1, 0))), 120),
        ("a small angle", turned(_turn(2, tilted)), 2),
        ("an angle against the reference", turned(_turn(100), _turn(70)), 30),
        ("the shorter way round", turned(_turn(200)), 160),
        ("a quaternion's sign is no turn", turned(-_turn(40), _turn(40)), 0),
        ("a quaternion's length is no turn", turned(3 * _turn(60)), 60),
        ("a quaternion's length is no turn", turned(_turn(60), (0.25, 0, 0, 0)), 60),
    ):
        yield case("F9", name, rollout, {field: degrees * 2 / 10}, variant=array)
    short = updated(turned(_turn(90)), valid_frames=4)
    yield case("F9", "angles are over the prefix", short, {field: 22.5}, variant=array)
    for absent in (array, f"ref_{array}"):
        rollout = updated(sketch(), **{absent: None})
        yield case(
            "F9", "no angle without both quaternions", rollout, {field: None}, variant=absent
        )
