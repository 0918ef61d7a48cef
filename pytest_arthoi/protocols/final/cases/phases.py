"""F4, steps 1 to 5. Unsmoothed and at 10 frames a second, speed[t] = 5 (r[t + 1] − r[t − 1])."""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, cut, series, sketch
from pytest_arthoi.protocols.final.cases.common import ROUNDING, at_limit, case, phases, settings

_KINDS = ((1, "revolute"), (-1, "revolute"), (1, "prismatic"), (-1, "prismatic"))


def speed_cases() -> Iterator[Case]:
    yield case("F4", "one movement", sketch(), phases((1, 5)))
    yield case("F4", "one movement backwards", sketch(-series(DOOR)), phases((1, 5)))
    yield case("F4", "there and back", sketch(OPEN_CLOSE), phases((1, 5), (8, 10)))
    yield case("F4", "the simulation has no say", sketch(q="0*6 .5 1"), phases((1, 5)))
    short = cut(sketch(OPEN_CLOSE), 4)
    yield case("F4", "phases outlast a short run", short, phases((1, 5), (8, 10)))
    # Every step has the speed 2.5, which halving at the ends would bring below 2.
    ramp, fast = sketch("0 .25 .5 .75 1"), settings({"min_speed.revolute": 2.0})
    yield case("F4", "speed is one-sided at the ends", ramp, phases((0, 4)), fast)
    # The first and last step have the speed 0.625. A difference over three frames gives −1.25.
    eased = sketch("0 .0625 .5 .9375 1")
    yield case("F4", "speed is one-sided at the ends", eased, phases((0, 4)))
    # Frames 1 and 5 have the speed fps / 8, and those between them fps / 4.
    whole, inner = phases((1, 5)), phases((2, 4))
    for sign, kind in _KINDS:
        rollout, limit = sketch(sign * series(DOOR), types=kind), (f"min_speed.{kind}", 1.25)
        yield from at_limit("F4", "min_speed", rollout, limit, (whole, inner))
    for fps, least, expect in ((4.0, 0.75, inner), (80.0, 9.0, whole), (12.5, 1.55, whole)):
        config = settings({"min_speed.revolute": least})
        yield case("F4", "speed is per second", sketch(fps=fps), expect, config)
    continuous, config = sketch(types="continuous"), settings({"min_speed.revolute": 2.0})
    yield case("F4", "a continuous joint has the revolute settings", continuous, inner, config)


def smoothing_cases() -> Iterator[Case]:
    # Smoothing spreads a step between frames 7 and 8 over [7 − h, 8 + h].
    step = "0*8 1*8"
    for seconds, fps, h in (
        (0.1, 10, 0), (0.19, 10, 0), (0.2, 10, 1), (0.2 - ROUNDING, 10, 1), (0.3, 10, 1),
        (0.39, 10, 1), (0.5, 10, 2), (0.7, 10, 3), (0.2, 30, 3), (0.2, 25, 2), (0.2, 29.97, 2),
    ):  # fmt: skip
        rollout, config = sketch(step, fps=float(fps)), settings(smooth_seconds=seconds)
        variant, expect = f"{seconds} s at {fps} fps, so h = {h}", phases((7 - h, 8 + h))
        yield case("F4", "the smoothing width", rollout, expect, config, variant=variant)

    def smoothed(name: str, r: str, seconds: float, speed: float, span: tuple[int, int]) -> Case:
        changes = {"min_speed.revolute": speed, "min_travel.revolute": 0.9, "max_gap_seconds": 0.3}
        return case("F4", name, sketch(r), phases(span), settings(changes, smooth_seconds=seconds))

    # With h = 1 the speeds of frames 6 to 9 are 5/3, 10/3, 10/3 and 5/3.
    yield smoothed("smoothing is a plain mean", step, 0.2, 1.6, (6, 9))
    yield smoothed("smoothing is a plain mean", step, 0.2, 1.7, (7, 8))
    yield smoothed("travel is that of the unsmoothed reference", step, 0.2, 3.3, (7, 8))
    yield smoothed("smoothing repeats the ends", "2*5 3*5", 0.2, 0.5, (3, 6))
    # With h = 2 the smoothed values are .4, .6, .8, 1: speeds 2, 2, 2, 1.
    yield smoothed("smoothing repeats the ends", "0 1*7", 0.4, 1.9, (0, 2))
    yield smoothed("smoothing repeats the ends", "0*7 1", 0.4, 1.9, (5, 7))
    yield smoothed("a window longer than the reference", "0 0 1 1", 1.0, 0.9, (0, 3))
    # With h = 10 every step is 1/21, a speed of 0.476.
    yield smoothed("a window longer than the reference", DOOR, 2.0, 0.45, (0, 9))


def joining_cases() -> Iterator[Case]:
    paused = series("0 0 .5 1*5 1.5 2*3")  # Three frames lie between the runs.
    joined, apart = phases((1, 9)), phases((1, 3), (7, 9))
    for sign, fps in ((1, 10.0), (-1, 25.0)):
        rollout, limit = sketch(sign * paused, fps=fps), ("max_gap_seconds", 3 / fps)
        yield from at_limit("F4", "max_gap_seconds", rollout, limit, (joined, apart))
    yield case("F4", "a gap limit of 0 joins nothing", sketch(paused), apart)
    wide = settings(max_gap_seconds=1.0)
    for name, r, spans in (
        ("opposite runs stay apart", "0 0 .5 1 1 1 .5 0 0 0", [(1, 3), (5, 7)]),
        ("a turn without a pause", "0 0 .5 1 .25 0 0", [(1, 2), (3, 5)]),
        ("phases are in time order", "1 1 .5 0 0 0 .5 1 1 1", [(1, 3), (5, 7)]),
        ("a dropped run still parts two", "0 0 .5 1*3 .875*3 1.375 1.875*2", [(1, 3), (8, 10)]),
        ("a dropped run still parts two", "0 0 .5 1 .875*2 1.375 1.875*2", [(1, 3), (5, 7)]),
    ):
        yield case("F4", name, sketch(r), phases(*spans), wide)
    # Three runs, [1, 2], [4, 5] and [7, 8], each of half the least travel.
    stairs, config = sketch("0 0 .125*3 .25*3 .375*2"), settings(max_gap_seconds=0.1)
    yield case("F4", "runs are joined in a chain before travel", stairs, phases((1, 8)), config)


def travel_cases() -> Iterator[Case]:
    both, first = phases((1, 3), (5, 6)), phases((1, 3))
    for sign, kind in _KINDS:
        rollout = sketch(sign * series("0 0 .5 1 1 1 .5 .5 .5"), types=kind)
        yield from at_limit("F4", "min_travel", rollout, (f"min_travel.{kind}", 0.5), (both, first))
    # The lid's two forward runs join across a slow slide, and end 0.5 behind their start.
    lid = [0, 0, 0.25, *np.linspace(0.25, -0.75, 17), -0.75, -0.5, -0.5, -0.5]
    rollout = sketch({"door": DOOR, "lid": lid})
    config = settings({"min_speed.revolute": 1.0}, max_gap_seconds=3.0)
    yield case("F4", "travel counts in the run's direction", rollout, phases((1, 5)), config)
    creeping = sketch({"door": DOOR, "lid": np.arange(10) / 32})
    yield case("F4", "a slow creep is no phase", creeping, phases((1, 5)))
    # 0.125 is travel enough in metres and too little in radians.
    small = {"lid": "0*4 .125", "drawer": "0*6 .125*4"}
    rollout = sketch(small, types="revolute prismatic", required={"right drawer": 1})
    yield case("F4 F3", "each joint has its own type's settings", rollout, phases(drawer=(5, 6)))
    rollout = sketch({"door": DOOR, "lid": "0*6 -.5"})
    yield case("F4", "each joint has its own phases", rollout, phases((1, 5), lid=(5, 6)))
