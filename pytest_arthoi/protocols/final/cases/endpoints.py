"""Where the joints end, rest and start (F16 to F18), and when they arrive (F24)."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case, under, verdict
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, cut, sketch, updated
from pytest_arthoi.protocols.final.cases.version2 import RAMP, added, added_limit

_SMALL = "0 0 .125 .25 .375 .5*5"
_CLOSING = "1 1 .75 .5 .25 0*5"
_TWO = {"door": DOOR, "lid": _SMALL}
_IDLE_LID: dict[str, Any] = {"door": DOOR, "lid": 0}


def _outcomes(passed: bool) -> dict[str, Any]:
    names = ("outcome", "full_horizon", "contact_qualified")
    return {f"success.{name}.passed": passed for name in names}


def final_position_cases() -> Iterator[Case]:
    both_ways = "0 0 .25 .5 .75 1*4 0 -1*4"
    in_two_steps = "0 0 .25 .5*4 .75 1*3"
    for name, rollout, error, shortfall in (
        ("short of the goal", sketch(error="0*9 -.25"), 0.25, 0.25),
        ("past the goal is not short of it", sketch(error="0*9 .5"), 0.5, 0),
        ("only the last frame counts", sketch(error="0*5 -1*4 0"), 0, 0),
        ("only the last frame counts", sketch(RAMP, error=-0.25), 0.25, 0.25),
        ("a share of the range", sketch(_SMALL, error="0*9 -.25"), 0.5, 0.5),
        ("a share of the range", sketch(both_ways, error="0*13 .5"), 0.25, 0.25),
        ("a share of the range", sketch(in_two_steps, error="0*10 -.25"), 0.25, 0.25),
        ("the last phase gives the direction", sketch(OPEN_CLOSE, error="0*13 .25"), 0.25, 0.25),
        ("the last phase gives the direction", sketch(_CLOSING, error="0*9 -.25"), 0.25, 0),
        ("the worst joint", sketch(_TWO, error={"door": -0.25, "lid": -0.25}), 0.5, 0.5),
        ("an inactive joint has no say", sketch(_IDLE_LID, error={"lid": -1}), 0, 0),
        ("the shortfall is at most 1", sketch(error="0*9 -2"), 2, 1),
        ("null without the last frame", cut(sketch(), 9), None, None),
    ):
        expect = under("endpoints", final_error=error, final_shortfall=shortfall)
        yield added("F16", name, rollout, expect)
    ajar = sketch(OPEN_CLOSE, q="0 0 .25 .5 .75*5 .5 0")
    for name, rollout, shortfall in (
        ("short of a goal on the way", ajar, 0.25),
        ("a goal may be reached until the next phase ends", sketch(OPEN_CLOSE, q="0*10 1 0"), 0),
        ("a goal may be reached until the next phase ends", sketch(OPEN_CLOSE, q="0*11 1 0"), 1),
        ("short of a goal on the way", sketch("0 0 .25 .5 .5 .25 0 0", q=0.25), 0.5),
        ("a goal may be passed", sketch(OPEN_CLOSE, q="0*4 2 0"), 0),
        ("the last goal is not on the way", sketch(q=0), 0),
        ("null without the last frame", cut(ajar, 13), None),
    ):
        yield added("F16", name, rollout, {"endpoints.midway_shortfall": shortfall})
    for which in ("success_a", "success_b"):
        gate = f"{which}.final_position"
        expected = verdict(which, None), verdict(which, "final_position")
        for rollout in (sketch(error="0*9 -.25"), sketch(error="0*9 .25"), ajar):
            limit = f"{gate}.max_share", 0.25
            yield from added_limit("F16", "the limit", rollout, limit, expected, {gate: {}})
    on, slammed = {"outcome.final_position": True}, sketch(error="0*9 -1")
    yield added("F16", "a late slam fails the outcomes", slammed, _outcomes(False), on)
    yield added("F16", "the outcome can do without the last frame", slammed, _outcomes(True))
    yield added("F16", "an overshoot is an outcome", sketch(error="0*9 1"), _outcomes(True), on)
    name, rollout = "min_hold applies to the last frame", sketch(error="0*9 -.25")
    both = _outcomes(True), _outcomes(False)
    yield from added_limit("F16", name, rollout, ("outcome.min_hold", 0.75), both, on)


def rest_position_cases() -> Iterator[Case]:
    gate = "success_b.rest_position"
    passes, fails = both = verdict("success_b", None), verdict("success_b", "rest_position")
    # The door rests open on frames 5 to 7, and is shut from frame 6 on.
    shut_early = sketch(OPEN_CLOSE, q="0 0 .25 .5 .75 1 0")
    for rollout, seconds in (
        (shut_early, 0.2),
        (updated(shut_early, fps=20.0), 0.1),
        (sketch(error="0*5 -1 -1 0 -1 0"), 0.2),
        (sketch(_TWO, error={"door": "0*6 -1 0", "lid": "0*7 -.5 -.5 0"}), 0.3),
    ):
        limit, others = (f"{gate}.max_seconds", seconds), {gate: {"max_share": 0.5}}
        yield from added_limit("F17", "the longest run", rollout, limit, both, others)
    for rollout in (sketch(error="0*5 -.5*4 0"), sketch(_SMALL, error="0*5 -.25*4 0")):
        limit, others = (f"{gate}.max_share", 0.5), {gate: {"max_seconds": 0.3}}
        yield from added_limit("F17", "a frame that falls short", rollout, limit, both, others)
    strict = {gate: {"max_share": 0.25, "max_seconds": 0.0}}
    for name, rollout, expect in (
        ("past the goal is not short of it", sketch(error="0*6 1"), passes),
        ("only rests after a phase count", sketch(error="-1*5 0"), passes),
        ("each phase has its direction", sketch(OPEN_CLOSE, error="0*11 .5 0"), fails),
        ("each phase has its direction", sketch(OPEN_CLOSE, error="0*11 -.5 0"), passes),
    ):
        yield added("F17", name, rollout, expect, strict)


def head_start_cases() -> Iterator[Case]:
    for name, rollout, share in (
        ("ahead at frame 0", sketch(error=".25 .5 0"), 0.25),
        ("ahead at frame 0", sketch(RAMP, error=0.25), 0.25),
        ("behind is no head start", sketch(error="-.25 0"), 0),
        ("the first phase gives the direction", sketch(_CLOSING, error="-.25 0"), 0.25),
        ("the first phase gives the direction", sketch(OPEN_CLOSE, error=".25 0"), 0.25),
        ("the worst joint", sketch(_TWO, error={"door": 0.25, "lid": 0.25}), 0.5),
        ("one frame is enough", cut(sketch(error=0.25), 1), 0.25),
        ("null without a frame", sketch(valid_frames=0), None),
    ):
        yield added("F18", name, rollout, {"endpoints.head_start": share})
    for which, both in (
        ("success_a", (verdict("success_a", None), verdict("success_a", "head_start"))),
        ("success_b", (verdict("success_b", None), verdict("success_b", "head_start"))),
        ("outcome", (_outcomes(True), _outcomes(False))),
    ):
        gate, rollout = f"{which}.head_start", sketch(q="0.5*4 .75 1")
        limit = f"{gate}.max_share", 0.5
        yield from added_limit("F18", "the limit", rollout, limit, both, {gate: {}})


def arrival_cases() -> Iterator[Case]:
    # The references arrive at frame 5, and `OPEN_CLOSE` again at frame 10.
    for name, rollout, reached, late, delay in (
        ("on time", sketch(), True, False, 0),
        ("early", sketch(q="0 0 0 1"), True, False, -0.2),
        ("not before the phase starts", sketch(q=1), True, False, -0.4),
        ("not before the phase starts", sketch(RAMP, q=1), True, False, -0.4),
        ("late", sketch(q="0*8 1 0"), True, True, 0.3),
        ("late", sketch(_CLOSING, q="1*6 0", fps=20.0), True, True, 0.05),
        (
            "delayed inside the phase",
            sketch("0 0 .5 .9375 1*6", q="0*4 1", ref_phases=[[0, 1, 5]]),
            True,
            False,
            0.1,
        ),
        ("nine tenths are enough", sketch(q="0*6 .90625"), True, True, 0.1),
        ("nine tenths are enough", sketch(q="0*6 .875"), False, False, None),
        ("nine tenths are enough", sketch("0 0 .25 .5 .75 1.25*5", "0*6 1.125"), True, True, 0.1),
        # The reference arrives at frames 5 and 10, and the door at 9 and 18.
        ("phases in their order", sketch(f"{OPEN_CLOSE} 0*6", "0*9 1*9 0"), True, True, 0.8),
        ("phases in their order", sketch(OPEN_CLOSE, q="0*9 1 1 1 1 0"), True, True, 0.4),
        ("phases in their order", sketch(OPEN_CLOSE, q="0*11 1"), False, False, None),
        ("the latest joint", sketch(_TWO, q={"lid": "0*7 .5"}), True, True, 0.2),
        (
            "every joint must arrive",
            sketch(_TWO, q={"door": "0*7 1", "lid": 0}),
            False,
            False,
            None,
        ),
        ("only valid frames count", sketch(valid_frames=5), False, False, None),
    ):
        expect = under("arrival", reached=reached, late=late, delay_seconds=delay)
        yield added("F24", name, rollout, expect)


def drift_cases() -> Iterator[Case]:
    drifting = sketch(
        {"door": DOOR, "lid": 0, "flap": 0, "tray": 0},
        error={"door": "0 1", "lid": "0 .125", "flap": ".5 .25", "tray": "0 .0625 0"},
        types="revolute revolute revolute prismatic",
    )
    for rollout, rad, m in ((drifting, 0.25, 0.0625), (sketch(), None, None)):
        expect = under("inactive_joints", drift_rad=rad, drift_m=m)
        yield added("F8", "the largest drift for each unit", rollout, expect)
