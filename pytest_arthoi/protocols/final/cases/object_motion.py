"""F8. The movement frames of `DOOR` are 1 to 5, where an idle object is off by 0.5 on average."""

import math
from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case, Config, under
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, Arrays, cut, series, sketch
from pytest_arthoi.protocols.final.cases.common import BASE, case, settings
from pytest_arthoi.protocols.final.cases.hold import rising
from pytest_arthoi.protocols.final.cases.progress import PEAK_THEN_FALL_BACK

# Its central differences on frames 1 to 5 are .375, .1875, .125, .3125 and .375 in size.
_ERROR = ".5 .125 -.25 .5 0 -.125 .75 -.5 -.25 .25"
_TOP_NAME = {"position_mae": "active_position_mae", "velocity_mae": "active_velocity_mae"}
_UNFINISHED = dict.fromkeys(("displacement", "directed_displacement", "idle_ratio"))
_NOTHING = dict.fromkeys(("position_mae", "velocity_mae", "trajectory_rmse", "endpoint_error"))


def _top(**figures: Any) -> dict[str, Any]:
    return under("object_motion", **{_TOP_NAME.get(n, n): value for n, value in figures.items()})


def _of(joint: str, **figures: Any) -> dict[str, Any]:
    return under(f"object_motion.per_joint.{joint}", **figures)


def _door(name: str, rollout: Arrays, config: Config = BASE, **figures: Any) -> Case:
    """With one active joint, its figures are the top-level ones too."""
    own = {figure: value for figure, value in figures.items() if figure != "idle_ratio"}
    return case("F8", name, rollout, _top(**figures) | _of("door", **own), config)


def errors_cases() -> Iterator[Case]:
    off = sketch(error=_ERROR)
    rmse = math.sqrt(0.34375 / 5)
    yield _door("errors on movement frames", off, position_mae=0.2, trajectory_rmse=rmse)
    yield _door("velocity is a central difference", off, velocity_mae=2.75)
    yield _door("velocity is per second", sketch(error=_ERROR, fps=12.5), velocity_mae=3.4375)
    yield _door("the endpoint is the phase's end", off, endpoint_error=0.125)
    for error in ("0 .25", "0*4 .25"):
        rollout = sketch("0 .25 .5 .75 1", error=error)
        yield _door("velocity is one-sided at the ends", rollout, velocity_mae=0.75)
    figures = {"position_mae": 0.875 / 4, "velocity_mae": 11.875 / 4, "endpoint_error": 0.25}
    for rollout in (cut(off, 5), sketch(error=_ERROR, valid_frames=5)):
        yield _door("a run cut in the phase", rollout, BASE, **figures, **_UNFINISHED)
    yield _door("a run one frame short", cut(off, 9), BASE, endpoint_error=0.125, **_UNFINISHED)
    ramp = sketch("0 .25 .5 .75 1", error=".125 .375")
    yield _door("one frame", cut(ramp, 1), position_mae=0.125, velocity_mae=None)
    yield _door("one frame", cut(ramp, 1), endpoint_error=0.875)
    yield _door("two frames", cut(ramp, 2), velocity_mae=2.5)
    for rollout in (sketch(valid_frames=0), cut(off, 1), cut(sketch("0*6 1*4"), 5)):
        yield _door("no valid movement frame", rollout, BASE, **_NOTHING, **_UNFINISHED)

    twice = sketch(OPEN_CLOSE, error=".125*6 .75*2 -.5")
    yield _door("the frames of all phases are pooled", twice, position_mae=2.125 / 8)
    yield _door("the endpoint is the last phase's", twice, endpoint_error=0.5)
    yield _door("the endpoint of a run cut in a pause", cut(twice, 8), endpoint_error=0.125)
    yield _door("the endpoint of a phase just begun", cut(sketch(OPEN_CLOSE), 9), endpoint_error=1)
    shared = sketch("0 .5 1 .5 0 0 0", error="0 0 .5 0", ref_phases=[[0, 0, 2], [0, 2, 4]])
    yield _door("a shared frame counts once", shared, position_mae=0.1, velocity_mae=1)
    yield _door("a shared frame aims at the later goal", cut(shared, 3), endpoint_error=1.5)
    far_out = sketch(4096.1 + series(DOOR), error=1e-4, types="prismatic")
    yield _door("joints are computed in float64", far_out, position_mae=1e-4)

    crept = sketch("0 .25 .5 1 1.5*6", error=0.25, ref_phases=[[0, 2, 4]])
    for name, rollout, ratio in (
        ("of a perfect replay", sketch(), 0),
        ("of an idle object", sketch(q=0), 1),
        ("of an idle object", sketch(1 + series(OPEN_CLOSE), q=1), 1),
        ("is not clipped", sketch(q=-series(DOOR)), 2),
        ("is on movement frames", off, 0.4),
        ("is against frame 0 of the reference", crept, 0.25),
        ("needs only every frame", sketch(error=_ERROR, termination="timeout"), 0.4),
    ):
        yield _door(f"idle_ratio {name}", rollout, idle_ratio=ratio)


def displacement_cases() -> Iterator[Case]:
    def moves(name: str, rollout: Arrays, by: float, directed: float, seconds: float = 0.3) -> Case:
        config = settings(hold_seconds=seconds)
        figures = {"displacement": by, "directed_displacement": directed}
        return _door(f"displacement {name}", rollout, config, **figures)

    settled, short = math.radians(45), math.radians(15)
    yield _door("after a peak", PEAK_THEN_FALL_BACK, displacement=settled, endpoint_error=short)
    yield moves("is a median of sizes", sketch(q="0*7 .5 -.75 .125"), 0.5, 0.125)
    yield moves("the wrong way", sketch(q=-0.5), 0.5, -0.5)
    yield moves("when closing", sketch(1 - series(DOOR), q=0.25), 0.75, 0.75)
    yield moves("is not clipped", sketch(q=1.5), 1.5, 1.5)
    frozen = sketch("0 .5 1 .5 0 -1*4", q="0*5 -.5", ref_phases=[[0, 2, 5]])
    yield moves("is from the first phase's start", frozen, 1.5, 1.5)
    yield moves("is in the first phase's direction", sketch(OPEN_CLOSE, error=-0.25), 0.25, -0.25)
    yield moves("is over the hold window", rising(10), 21 / 32, 21 / 32, seconds=0.6)
    yield moves("is over the hold window", rising(10), 0.5, 0.5, seconds=5)
    yield moves("needs only every frame", sketch(termination="timeout"), 1, 1)


def several_joints_cases() -> Iterator[Case]:
    # The lid's movement frames are 5 to 7, on which an idle lid is off by 0.25 on average.
    joints = {"door": DOOR, "lid": "0*6 .25 .5", "catch": "0"}
    both = sketch(joints, error={"door": 0.125, "lid": "0*5 -.25", "catch": "0 2"})
    own = _of("door", position_mae=0.125) | _of("lid", position_mae=0.25, velocity_mae=1.25 / 3)
    yield case("F8", "each joint has its own movement frames", both, own)
    means = _top(
        position_mae=0.1875,
        trajectory_rmse=0.1875,
        velocity_mae=1.25 / 6,
        endpoint_error=0.1875,
        displacement=0.6875,
        directed_displacement=0.6875,
    )
    yield case("F8", "active joints weigh the same", both, means)
    yield case("F8", "idle_ratio is the worst joint's", both, _top(idle_ratio=1))
    worst_first = sketch(joints, error={"door": 0.375, "lid": 0.125})
    yield case("F8", "idle_ratio is the worst joint's", worst_first, _top(idle_ratio=0.75))
    known = _top(position_mae=0.125, trajectory_rmse=0.125, endpoint_error=0.125)
    yield case(
        "F8", "null figures stay out of a mean", cut(both, 5), known | _of("lid", **_NOTHING)
    )

    def drifts(name: str, r: Any, q: Any, drift: float | None, **facts: Any) -> Case:
        rollout = sketch({"door": DOOR, "lid": r}, q={"lid": q}, **facts)
        return case("F8", f"drift {name}", rollout, _of("lid", drift=drift))

    yield drifts("is the largest way from the first frame", 0, ".5 .75*6 -.25 .5", 0.75)
    yield drifts("ignores the reference", 0, 0.5, 0)
    yield drifts("ignores the reference", DOOR, DOOR, 1, joint_active=[True, False])
    for n, drift in ((4, 0.25), (1, 0), (0, None)):
        yield drifts("is over the prefix", 0, "0 .25*3 1", drift, valid_frames=n)
