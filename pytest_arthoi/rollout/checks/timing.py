"""Sides on different clocks: at two rates, or begun at two frames."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import FEW_BODIES, Doubt, Sides, spaced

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


def rate(sides: Sides) -> Iterator[Doubt]:
    """Doubt rows that match the reference much better when each stands for more or fewer frames."""
    rollout, last = sides.rollout, sides.frames - 1
    if (name := _signal(sides)) is None:
        return
    whole, ratios = (rollout.scheduled_frames - 1) / last, []
    if whole >= 1.1 and rollout.termination != "success" and _is_ahead(sides, name):
        if name == "body_pos":
            ratios = [whole, *(ratio for ratio in _RATIOS if ratio < whole)]
        elif rollout.termination == "completed":  # A joint alone may well outrun its reference.
            ratios = [whole]
    elif name == "body_pos" and _walks_behind(sides):
        ratios = [1 / ratio for ratio in _RATIOS]
    # A controller that fails, or rests, later on shows the rate only at first.
    for frames in (sides.frames, sides.frames // 3) if ratios else ():
        if frames >= _LEAST_ROWS and (ratio := _best_ratio(sides, name, frames, ratios)):
            ratio = next((usual for usual in _RATIOS if abs(usual - ratio) * last <= usual), ratio)
            yield Doubt(
                "rate",
                f"the {sides.frames} simulated rows match the reference much better if each stands "
                f"for {ratio:.3g} of its frames, so the two sides have different rates. If fps is "
                f"the reference's, save {rollout.fps / ratio:.4g} as fps, and state "
                f"{rollout.fps:g} as reference.fps. If fps is the simulation's, the line follows",
                f"reference: {{fps: {rollout.fps * ratio:.4g}}}",
            )
            return


def _walks_behind(sides: Sides) -> bool:
    """The sign: the root ends where the reference was much earlier.

    An arm on a fixed base may be slow. A walker cannot take the same steps at half the speed.
    """
    rollout, last = sides.rollout, sides.frames - 1
    bodies, reference = rollout["body_pos"], rollout["ref_body_pos"]
    if bodies.shape[1] <= FEW_BODIES:
        return False
    root = rollout.root_body
    end = bodies[last, root].tolist()
    behind = math.dist(end, reference[last, root].tolist())
    return behind > 0.25 and any(
        2 * math.dist(end, reference[int(last / ratio), root].tolist()) < behind
        for ratio in _RATIOS
    )


def _is_ahead(sides: Sides, name: str) -> bool:
    """The sign: some row is nearer to a later frame of the reference than to its own."""
    stored, reference = sides.rollout[name], sides.rollout[f"ref_{name}"]
    last, scheduled = sides.frames - 1, len(reference) - 1
    rows = np.array([last // 8, last // 4, last // 2, last])
    later = np.minimum(2 * rows, rows * scheduled // last)
    gaps = (reference.take([rows, later], axis=0) - stored[rows]).reshape(2, len(rows), -1)
    own, ahead = np.square(gaps).sum(axis=2).tolist()
    return any(b < 0.8 * a for a, b in zip(own, ahead, strict=True))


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
    if best >= plain * (0.5 if name == "body_pos" and ratio > 1 else 0.25):
        return None
    shifts = np.linspace(-frames * 0.8, frames * max(0, ratio - 1), 32)
    return ratio if best < 0.75 * min(error(rows + shift) for shift in shifts) else None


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
