"""A short rollout that covers the reference all the same: at a lower rate, or begun later."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import Doubt, Sides, apart, spaced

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
    return float(np.abs(values - values.mean(axis=0)).mean())


def rate(sides: Sides) -> Iterator[Doubt]:
    """Doubt rows that match the reference much better when each stands for several frames."""
    rollout, last = sides.rollout, sides.frames - 1
    if (name := _signal(sides)) is None or (whole := (rollout.scheduled_frames - 1) / last) < 1.1:
        return
    ratios = [whole, *(ratio for ratio in _RATIOS if ratio < whole)]
    if name != "body_pos":  # A joint alone may well move faster than its reference.
        ratios = [whole] * (rollout.termination == "completed")
    probes = np.s_[last // 8 : last + 1 : last // 4]
    if not ratios or apart(rollout[name][probes], rollout[f"ref_{name}"][probes]) < 0.05:
        return
    # A controller that fails, or rests, later on shows the rate only at first.
    for frames in (sides.frames, sides.frames // 3):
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


def _best_ratio(sides: Sides, name: str, frames: int, ratios: list[float]) -> float | None:
    """Return the ratio that explains the first rows much better than standing still or any delay.

    The first of `ratios` stretches the rows over the whole reference, so it needs less evidence.
    """
    rows, scheduled = spaced(0, frames, 12), sides.rollout.scheduled_frames
    simulated = sides.simulated(name, rows)

    def error(at: Any) -> float:
        at = np.rint(at).astype(int).clip(0, scheduled - 1)
        return _spread(simulated - sides.reference(name, at))

    plain = min(error(rows), _spread(simulated))
    if plain < 1e-3:
        return None
    best, ratio = min((error(rows * ratio), ratio) for ratio in ratios)
    if best >= plain * (0.65 if ratio == ratios[0] and name == "body_pos" else 0.25):
        return None
    shifts = np.linspace(-frames / 2, frames * (ratio - 1), 24)
    return ratio if best < 0.85 * min(error(rows + shift) for shift in shifts) else None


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
