"""Sides on different clocks: at two rates, or begun at two frames."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import Doubt, Sides, spaced

_LAGS = (1, -1, 2, -2, 3, -3)
_RATIOS = (5 / 3, 2, 2.5, 3, 4, 5)
"""The usual ratios of two rates, for a run that also ended early."""
_LEAST_ROWS = 10


def _signal(sides: Sides) -> str | None:
    if sides.frames < _LEAST_ROWS:
        return None
    return next(filter(sides.has, ("body_pos", "object_joint_pos")), None)


def _spread(values: Floats) -> float:
    """The mean distance of the rows from their mean, which no constant offset changes."""
    return float(np.abs(values - values.sum(axis=0) / len(values)).sum()) / values.size


def rate(sides: Sides, mover: int | None) -> Iterator[Doubt]:
    """Doubt too few rows that match the reference much better when each stands for more frames.

    Rows that stand for fewer frames cannot be told from a slow controller.
    """
    rollout, last = sides.rollout, sides.frames - 1
    if (name := _signal(sides)) is None:
        return
    whole = (rollout.scheduled_frames - 1) / last
    if whole < 1.1 or rollout.termination == "success":
        return
    if name != "body_pos" and rollout.termination != "completed":
        return  # A joint alone may well outrun its reference.
    if not _is_ahead(sides, name, mover):
        return
    ratios = [whole, *(ratio for ratio in _RATIOS if ratio < whole and name == "body_pos")]
    # A controller that fails, or rests, later on shows the rate only at first.
    for frames in (sides.frames, sides.frames // 3):
        if frames >= _LEAST_ROWS and (ratio := _best_ratio(sides, name, frames, ratios)):
            line = f"reference: {{fps: {rollout.fps * ratio:.4g}}}"
            if sides.padded:
                rows = min(sides.frames, int(whole * last / ratio + 1e-6) + 1)
                line = f"{{{line}, arrays: {{valid_frames: {rows}}}}}"
            yield Doubt(
                "rate",
                f"the {sides.frames} simulated rows match the reference much better if each stands "
                f"for {ratio:.3g} of its frames, so the two sides have different rates. If fps is "
                f"the reference's, save {rollout.fps / ratio:.4g} as fps, and state "
                f"{rollout.fps:g} as reference.fps. If fps is the simulation's, the line follows",
                line,
            )
            return


def _is_ahead(sides: Sides, name: str, mover: int | None) -> bool:
    """The sign: some row is nearer to a later frame of the reference than to its own.

    Of the bodies, it looks at the one that moves farthest.
    """
    stored, reference = sides.rollout[name], sides.rollout[f"ref_{name}"]
    if name == "body_pos":
        stored, reference = stored[:, mover], reference[:, mover]
    last, scheduled = sides.frames - 1, len(reference) - 1
    for row in (last // 8, last // 4, last // 2, last):
        place, later = stored[row].tolist(), min(2 * row, row * scheduled // last)
        own = math.dist(place, reference[row].tolist())
        if math.dist(place, reference[later].tolist()) < 0.9 * own:
            return True
    return False


def _best_ratio(sides: Sides, name: str, frames: int, ratios: list[float]) -> float | None:
    """Return the ratio that fits the first rows much better than standing still or any delay."""
    rows, reference = spaced(0, frames, 12), sides.rollout[f"ref_{name}"]
    simulated = sides.simulated(name, rows)

    def error(at: Any) -> float:
        return _spread(simulated - reference.take((at + 0.5).astype(int), axis=0, mode="clip"))

    plain = min(error(rows), _spread(simulated))
    if plain < 1e-3:
        return None
    best, ratio = min((error(rows * ratio), ratio) for ratio in ratios)
    if best >= plain * (0.5 if name == "body_pos" else 0.25):
        return None
    shifts = np.linspace(-frames * 0.8, frames * (ratio - 1), 32)
    if best >= 0.75 * min(error(rows + shift) for shift in shifts):
        return None
    # A weak or late controller fits a smaller ratio best, but its rows still span the reference.
    spans = sides.rollout.termination == "completed" and error(rows * ratios[0]) < 0.6 * plain
    whole = _usual(ratios[0], sides.frames)
    return whole if spans and whole in _RATIOS else _usual(ratio, sides.frames)


def _usual(ratio: float, frames: int) -> float:
    """Return the usual ratio that gives the same number of rows, if there is one."""
    return next((each for each in _RATIOS if abs(each - ratio) * (frames - 1) <= each), ratio)


def first_frames_missing(sides: Sides) -> Iterator[Doubt]:
    """Doubt a completed run that leads its reference by just as many frames as it lacks."""
    missing = sides.rollout.scheduled_frames - sides.frames
    completed = sides.rollout.termination == "completed"
    if completed and -missing in _LAGS and _best_lag(sides, [-missing]):
        yield Doubt(
            "lag",
            f"row 0 shows the reference's frame {missing}, as in a log that is written after each "
            "step. It would be scored as an early end",
            f"lag_frames: {-missing}",
        )


def lag(sides: Sides, removed: int) -> Iterator[Doubt]:
    """Note a shift of a few frames. A controller may be late, so this is never a refusal."""
    if frames := _best_lag(sides, _LAGS):
        yield Doubt(
            "lag",
            f"the simulation {'lags' if frames > 0 else 'leads'} its reference by {abs(frames)} "
            f"frame{'s' * (abs(frames) > 1)}. That is scored as the controller's own timing. Shift "
            "it only if you know that the log is offset",
            f"lag_frames: {removed + frames}",
            mended=True,
        )


def _best_lag(sides: Sides, lags: Any) -> int:
    """Return the lag that halves the varying part of the error, or 0."""
    if (name := _signal(sides)) is None:
        return 0
    margin = max(_LAGS)
    rows = spaced(margin, sides.frames - margin, 100)
    simulated = sides.simulated(name, rows)
    errors = {k: _spread(simulated - sides.reference(name, rows - k)) for k in (0, *lags)}
    best: int = min(errors, key=errors.__getitem__)
    return best if errors[0] > max(1e-6, 2 * errors[best]) else 0
