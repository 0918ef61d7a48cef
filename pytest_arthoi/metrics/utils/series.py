"""Time series along the first axis: unwrapping, smoothing and derivatives."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import extent


def unwrap(angles: Floats) -> Floats:
    """Remove jumps of more than π between neighbours. A series with none stays as it is."""
    low, high = extent(angles) if angles.size else (0, 0)
    if high - low <= math.pi or not np.count_nonzero(np.abs(angles[1:] - angles[:-1]) > math.pi):
        return angles
    return np.unwrap(angles, axis=0)


@lru_cache(maxsize=4)
def _window_ends(size: int, reach: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    index = np.arange(size - 1)
    return np.minimum(index + reach + 1, size - 1), np.maximum(index - reach, 0)


def smoothed_steps(values: Floats, half_width: int) -> Floats:
    """Return s[t + 1] − s[t], s being the centred mean of 2h + 1 values with the ends repeated.

    The sums telescope to (x[t + h + 1] − x[t − h]) / (2h + 1), so neither the cost nor the
    rounding error grows with the window or with the length.
    """
    later, earlier = _window_ends(len(values), min(half_width, len(values)))
    entering, leaving = values.take(later, axis=0), values.take(earlier, axis=0)
    return (entering - leaving) / float(2 * half_width + 1)


def centred(steps: Floats) -> Floats:
    """Turn n − 1 steps into n central differences, one-sided at the two ends."""
    ends_repeated = np.concatenate((steps[:1], steps, steps[-1:]))
    return (ends_repeated[1:] + ends_repeated[:-1]) / 2


def central_difference(values: Floats) -> Floats:
    """Return (x[t + 1] − x[t − 1]) / 2, one-sided at the ends. Needs two values or more."""
    return centred(values[1:] - values[:-1])
