"""F3: which joints are active, and their type."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case, under
from pytest_arthoi.conformance.sketch import DOOR, sketch
from pytest_arthoi.protocols.final.cases.common import BASE, case, settings
from pytest_arthoi.protocols.final.cases.frozen_phases import OWED_BY

_TURNS = under("object_motion", motion_type="revolute", position_unit="rad", velocity_unit="rad/s")
_SLIDES = under("object_motion", motion_type="prismatic", position_unit="m", velocity_unit="m/s")
_BOTH, _DOOR_ONLY = {"door": DOOR, "lid": DOOR}, {"door": DOOR, "lid": "0"}


def _joint(name: str, *, active: bool, unit: str = "rad") -> dict[str, Any]:
    return under(f"object_motion.per_joint.{name}", active=active, unit=unit)


def cases() -> Iterator[Case]:
    """Yield the cases."""
    door, idle_lid = _joint("door", active=True), _joint("lid", active=False)
    for name, kind, expect in (
        ("door_hinge", "prismatic", _SLIDES | _joint("door_hinge", active=True, unit="m")),
        ("drawer_slide", "revolute", _TURNS | _joint("drawer_slide", active=True)),
        ("knob", "continuous", _TURNS | _joint("knob", active=True)),
    ):
        yield case("F3", "the type is never from a name", sketch({name: DOOR}, types=kind), expect)
    for kind, expect in (("Hinge", _TURNS), ("SLIDE", _SLIDES)):
        yield case(
            "F3", "other words for the types", sketch(types=kind), expect, built_in_only=True
        )
    rollout = sketch(_BOTH, types="revolute continuous")
    yield case("F3", "continuous goes with revolute", rollout, _TURNS | _joint("lid", active=True))
    rollout = sketch(_DOOR_ONLY, q={"lid": DOOR})
    yield case("F3", "moving in the simulation is not enough", rollout, door | idle_lid)
    rollout = sketch(_BOTH, joint_active=[True, False])
    yield case("F3", "an unmarked joint is not active", rollout, door | idle_lid)
    other_type = _TURNS | door | _joint("lid", active=False, unit="m")
    mixed: dict[str, Any] = {"types": "prismatic revolute", "required": {"right door": 1}}
    for rollout in (
        sketch({"lid": 0, "door": DOOR}, **mixed),
        sketch({"lid": DOOR, "door": DOOR}, joint_active=[False, True], **mixed),
    ):
        for config in (BASE, settings(type="revolute")):
            yield case("F3", "only active joints decide the type", rollout, other_type, config)
    for kind, stated, expect in (
        ("continuous", "revolute", _TURNS),
        ("prismatic", "prismatic", _SLIDES),
    ):
        yield case(
            "F3", "a stated type may agree", sketch(types=kind), expect, settings(type=stated)
        )

    for what, rollout, config in (
        ("no active joint", sketch("0*10"), BASE),
        ("no active joint", sketch("0*10", q=DOOR), BASE),
        ("no active joint", sketch("0*5 .125*5"), BASE),
        ("no active joint", sketch(joint_active=[False]), BASE),
        ("a marked joint at rest", sketch(_DOOR_ONLY, joint_active=[True, True]), BASE),
        (
            "a marked joint at rest",
            sketch(_BOTH, joint_active=[True, True], ref_phases=[[0, 1, 5]]),
            BASE,
        ),
        ("both types active", sketch(_BOTH, types="revolute prismatic"), BASE),
        ("both types active", sketch(_BOTH, types="prismatic continuous"), BASE),
        ("both types active", sketch(_BOTH, types="revolute prismatic"), settings(type="revolute")),
        (
            "both types active",
            sketch(_BOTH, types="revolute prismatic", termination="crash", valid_frames=0),
            BASE,
        ),
        ("a stated type that disagrees", sketch(), settings(type="prismatic")),
        ("a stated type that disagrees", sketch(types="prismatic"), settings(type="revolute")),
    ):
        yield case("F3", f"refused with {what}", rollout, None, config, sections=OWED_BY)
