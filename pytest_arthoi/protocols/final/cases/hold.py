"""F7. The hold window of `DOOR` is [7, 9]; those of `OPEN_CLOSE` are [5, 7] and [11, 13]."""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, Arrays, cut, series, sketch
from pytest_arthoi.protocols.final.cases.common import ROUNDING, case, settings
from pytest_arthoi.protocols.final.cases.progress import PEAK_THEN_FALL_BACK


def rising(fps: float) -> Arrays:
    """The phase is [1, 3] and q[t] = t / 16, so the last m frames have the median (27 − m) / 32."""
    return sketch("0 0 .5 1*11", q=np.arange(14) / 16, fps=float(fps))


def _holds(name: str, rollout: Arrays, hold: float, seconds: float = 0.3) -> Case:
    variant = f"hold_seconds is {seconds} at {rollout['fps']} fps"
    config = settings(hold_seconds=seconds)
    return case("F7", name, rollout, {"progress.hold": hold}, config, variant=variant)


def cases() -> Iterator[Case]:
    """Yield the cases."""
    door = series(DOOR)
    yield _holds("a perfect replay", sketch(), 1)
    yield _holds("what is kept after a peak", PEAK_THEN_FALL_BACK, 0.75)
    yield _holds("a door that swings shut", sketch(q="0 0 .25 .5 .75 1 1 0"), 0)
    yield _holds("late but complete", sketch(q="0*7 1"), 1)
    yield _holds("the median", sketch(q="0*7 .125 .875 .75"), 0.75)
    yield _holds("the median", sketch(q="0*7 .75 .875 .125"), 0.75)
    yield _holds("clipping follows the median", sketch(q="0*8 .25 1.25"), 0.75, seconds=0.2)
    for seconds, fps, m in (
        (0, 10, 1), (0.04, 10, 1), (0.14, 10, 1), (0.15, 10, 2), (0.24, 10, 2), (0.25, 10, 3),
        (0.25 - ROUNDING, 10, 3), (0.45, 10, 5), (0.2, 30, 6), (0.5, 7, 4), (0.6, 12.5, 8),
    ):  # fmt: skip
        yield _holds("the window's length", rising(fps), (27 - m) / 32, seconds)
    yield _holds("the window starts no earlier than the phase's end", rising(10), 0.5, seconds=5)
    yield _holds("a phase that ends with the reference", sketch("0*8 .5 1", q="0*9 .75"), 0.75)
    yield _holds("overshoot is clipped", sketch(q=1.5 * door), 1)
    yield _holds("the wrong way holds nothing", sketch(q=-door), 0)
    yield _holds("closing", sketch(1 - door, q=0.25), 0.75)
    yield _holds("closing too far", sketch(1 - door, q=-0.25), 1)
    yield _holds("a share of the travel", sketch(1 + 2 * door, q=2.5), 0.75)
    sagging = sketch("0 0 .25 .5 .75 1 1 .875*3", error=-0.25)
    yield _holds("against the reference of the same frame", sagging, 0.75)
    for rollout in (sketch(valid_frames=9), cut(sketch(), 9), cut(sketch(OPEN_CLOSE), 9)):
        yield _holds("an unfinished window holds nothing", rollout, 0)
    yield _holds("a timeout on the last frame keeps it", sketch(termination="timeout"), 1)

    between = sketch(OPEN_CLOSE, error="0*5 -.75 -.5 -.25 0")
    yield _holds("a window ends before the next phase", between, 0.5)
    yield _holds("a window ends before the next phase", between, 0.75, seconds=0.1)
    yield _holds("the worst phase counts", sketch(OPEN_CLOSE, error="0*5 -.25*3 0 .5"), 0.5)
    yield _holds("the worst phase counts", sketch(OPEN_CLOSE, error="0*5 -.5*3 0 .25"), 0.5)
    shared = sketch("0 .5 1 .5 0 0 0", error="0 -.5 -.25 0", ref_phases=[[0, 0, 2], [0, 2, 4]])
    yield _holds("phases that share an end", shared, 0.75)
    two = {"door": DOOR, "lid": "0*8 1 1"}
    yield _holds("the worst joint counts", sketch(two, error={"lid": -0.25}), 0.75)
    late_loss = sketch(two, error={"door": "0*7 -.5"})
    yield _holds("another joint's phase ends no window", late_loss, 0.5)
    unmarked = sketch(two, q={"lid": 0}, joint_active=[True, False])
    yield _holds("an inactive joint has no say", unmarked, 1)
