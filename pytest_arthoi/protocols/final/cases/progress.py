"""F5 and F6. The final window of `DOOR` is [4, 6]; those of `OPEN_CLOSE` are that and [9, 11]."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, Arrays, cut, series, sketch
from pytest_arthoi.protocols.final.cases.common import case, phases, settings

PEAK_THEN_FALL_BACK = sketch(
    np.radians(60) * series(DOOR), q=np.radians(series("0 0 25 50 45", 10))
)
"""The goal is 60°. The door peaks at 50°, and has settled at 45° by the phase's end."""


def _reaches(name: str, rollout: Arrays, value: float, *each: float, window: int = 3) -> Case:
    expect: dict[str, Any] = {"progress.value": value}
    expect |= {f"progress.phases.{i}.value": share for i, share in enumerate(each or [value])}
    config, variant = settings(final_window_frames=window), f"final_window_frames is {window}"
    return case("F5", name, rollout, expect, config, variant=variant)


def one_phase_cases() -> Iterator[Case]:
    door = series(DOOR)
    yield _reaches("a perfect replay", sketch(), 1)
    yield _reaches("half the way", sketch(q=door / 2), 0.5)
    yield _reaches("an earlier peak earns nothing", PEAK_THEN_FALL_BACK, 0.75)
    for window, inside, outside in ((3, (4, 6), (3, 7)), (1, (5,), (4, 6)), (7, (2, 8), (1, 9))):
        for frame in inside + outside:
            rollout = sketch(q=0.125 + 0.625 * (np.arange(10) == frame))
            value = 0.75 if frame in inside else 0.125
            yield _reaches("the largest value in the final window", rollout, value, window=window)
    yield _reaches("the window is in frames", sketch(q="0*6 .5 1", fps=100.0), 0.5)
    yield _reaches("overshoot is clipped", sketch(q=1.5 * door), 1)
    yield _reaches("the wrong way earns nothing", sketch(q=-door), 0)
    yield _reaches("closing", sketch(1 - door, q="1*4 .75 .25 .5"), 0.75)
    yield _reaches("below zero", sketch(-door, q="0*4 -.25 -.75 -.5"), 0.75)
    yield _reaches("the origin is the reference's", sketch(1 + 2 * door, q=2.5), 0.75)
    crept = sketch("0 .25 .5 1 1.5*6", q=1, ref_phases=[[0, 2, 4]])
    yield _reaches("the origin is at the phase's start", crept, 0.5)
    bulging = sketch("0 1 2 1.5 1*6", q=0.5, ref_phases=[[0, 0, 4]])
    yield _reaches("the goal is at the phase's end", bulging, 0.5)
    yield _reaches("metres", sketch(door / 4, q=door / 16, types="prismatic"), 0.25)
    for n, value in ((6, 1), (5, 0.75), (4, 0), (0, 0)):
        yield _reaches("only valid frames count", sketch(valid_frames=n), value)
    yield _reaches("only valid frames count", cut(sketch(), 5), 0.75)
    yield _reaches("a failed run keeps its progress", sketch(termination="crash"), 1)
    yield _reaches("the window stops at frame 0", sketch("0 1*9", q=".5 .25*8 1"), 0.5, window=7)
    yield _reaches("the window stops at the last frame", sketch("0*9 1", q="1 0*8 .5"), 0.5)
    early = sketch("0*4 1*6", q="0 .5 0")
    yield _reaches("the window may start before the phase", early, 0.5, window=7)


def several_phases_cases() -> Iterator[Case]:
    # The phases have 5 and 3 frames.
    stays_open = sketch(OPEN_CLOSE, q="0 0 .25 .5 .75")
    yield _reaches("phases weigh by their frames", stays_open, 4.5 / 8, 0.75, 0.25)
    yield _reaches("each phase is clipped", sketch(OPEN_CLOSE, q="0 0 .5 1 1.5"), 5 / 8, 1, 0)
    for rollout in (sketch(OPEN_CLOSE, valid_frames=7), cut(sketch(OPEN_CLOSE), 9)):
        yield _reaches("an unreached phase keeps its weight", rollout, 5 / 8, 1, 0)
    yield _reaches("a cut phase keeps its weight", cut(sketch(OPEN_CLOSE), 10), 6.5 / 8, 1, 0.5)
    shared = sketch("0 .5 1 .5 0 0 0", q="0 0 .25 .75 .5", ref_phases=[[0, 0, 2], [0, 2, 4]])
    yield _reaches("the window may reach into the next phase", shared, 0.625, 0.75, 0.5)
    two = sketch({"door": OPEN_CLOSE, "lid": "0*3 2"}, q={"lid": 0})  # The lid's phase is [2, 3].
    yield _reaches("the phases of all joints are pooled", two, 8 / 10, 1, 1, 0)
    frames = {f"progress.phases.{i}.frames": count for i, count in enumerate((5, 3, 2))}
    yield case("F5", "a phase counts both its ends", two, frames)
    rollout = sketch({"door": "0*6 1*4", "catch": DOOR})
    yield case("F5", "phases are listed by column", rollout, phases((5, 6), catch=(1, 5)))


def idle_baseline_cases() -> Iterator[Case]:
    both = {"door": OPEN_CLOSE, "lid": "2*3 1"}
    for name, rollout, value in (
        ("opening earns an idle object nothing", sketch(), 0),
        ("closing again earns it that phase", sketch(OPEN_CLOSE), 3 / 8),
        ("it may earn part of a phase", sketch("0 0 .5 1 1 1 0 -1 -1 -1"), 0.25),
        ("each phase is clipped", sketch("0 0 .5 1 1 1 .75 .5 .5 .5"), 0.5),
        ("each phase is clipped", sketch("0 0 .5 1*4 1.5 2 2"), 0),
        ("it ignores how far the run got", cut(sketch(OPEN_CLOSE), 3), 3 / 8),
        ("it ignores how far the run got", sketch(OPEN_CLOSE, valid_frames=0), 3 / 8),
        ("it starts from the reference", sketch(1 + series(OPEN_CLOSE), q=1.5), 3 / 8),
        ("it stays at frame 0", sketch("0 .5 1 .5 0 -1 -1", ref_phases=[[0, 2, 5]]), 0.5),
        ("the phases of all joints are pooled", sketch(both), 3 / 10),
    ):
        yield case("F6", name, rollout, {"progress.idle_baseline": value})
