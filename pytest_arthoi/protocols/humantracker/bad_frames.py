"""The rule that a rollout ends with its first bad frame (H16, H19)."""

from pytest_arthoi.metric_base import Arrays
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.reduce import largest
from pytest_arthoi.metrics.utils.runs import first_true
from pytest_arthoi.storage.config import Model


class Limits(Model):
    """The limits of one frame."""

    max_height_error_m: Threshold
    """A frame with a larger height error is bad."""
    max_rotation_error_rad: Threshold
    """A frame with a larger rotation error is bad."""


def termination_step(
    height_m: Floats, rotation_rad: Floats, limits: Limits, rollout: Arrays
) -> int:
    """Return the first bad frame's index + 1, or the number of valid frames if none is bad.

    The frame at which a rollout crashed or stopped being finite is bad, though it is not valid.
    """
    too_high = above(height_m, limits.max_height_error_m)
    bad = first_true(too_high | above(rotation_rad, limits.max_rotation_error_rad))
    if bad is not None:
        return bad + 1
    broke = rollout.termination == "crash" or rollout.finite_frames < rollout.valid_frames
    return min(len(height_m) + broke, rollout.scheduled_frames)


def excess(errors: Floats, limit: float) -> float | None:
    """Return how far the largest error is above its limit; negative if it is below."""
    return largest(errors - limit)
