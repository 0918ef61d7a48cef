"""Reductions over time that serve one series and a stack of series alike.

Time is the last axis. One series gives a plain number. A stack, of shape (series, time), gives an
array with one number for each series, and each equals to the last bit what that series gives
alone. The annotations name the plain case. So a formula that uses these is written once for both.
"""

# mypy: disable-error-code="no-any-return, return-value, comparison-overlap"
import math
import statistics
import sys
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from pytest_arthoi.metrics.utils import Flags, Floats, reduce

T = TypeVar("T")
N = TypeVar("N", int, float)

_LARGEST = sys.float_info.max


class Unstackable(Exception):
    """The series of this stack must be taken one by one."""


def at(values: Floats, index: int) -> float:
    """Return the value at one time."""
    return values.item(index) if values.ndim == 1 else values[:, index]


def mean(values: Floats) -> float | None:
    """Return the mean, or None over no values."""
    if values.ndim == 1 or not values.size:
        return reduce.mean(values)
    size, rows = values.shape[1], np.ascontiguousarray(values)
    if size > len(reduce.ONES):
        return np.add.reduce(rows, 1, np.float64) / size
    return (rows[:, np.newaxis] @ reduce.ONES[:size])[:, 0] / size


def median(values: Floats) -> float:
    """Return the median of one or more values."""
    return statistics.median(values.tolist()) if values.ndim == 1 else np.median(values, axis=1)


def largest(values: Floats) -> float | None:
    """Return the largest value, or None over no values."""
    return reduce.largest(values) if values.ndim == 1 or not values.size else values.max(axis=1)


def smallest(values: Floats) -> float | None:
    """Return the smallest value, or None over no values."""
    return reduce.smallest(values) if values.ndim == 1 or not values.size else values.min(axis=1)


def count(flags: Flags) -> int:
    """Return the number of true flags."""
    return int(np.count_nonzero(flags)) if flags.ndim == 1 else np.count_nonzero(flags, axis=1)


def share(flags: Flags, among: Flags | None = None) -> float | None:
    """Return the share of true flags, over all times or those that the series `among` marks."""
    total = flags.shape[-1] if among is None else count(among)
    return count(flags if among is None else flags & among) / total if total else None


def choose(condition: bool, if_true: T, if_false: T) -> T:
    """Return `if_true if condition else if_false`."""
    if type(condition) is np.ndarray:
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def greatest(values: Iterable[N]) -> N:
    """Return the greatest of one or more numbers."""
    best, *others = values
    for other in others:
        if (wins := other > best) is not False:
            best = choose(wins, other, best)
    return best


def least(values: Iterable[N]) -> N:
    """Return the least of one or more numbers."""
    best, *others = values
    for other in others:
        if (wins := other < best) is not False:
            best = choose(wins, other, best)
    return best


def clipped(value: float) -> float:
    """Return the number, kept within 0 and 1."""
    if type(value) is np.ndarray:
        return np.where(value > 0, np.minimum(value, 1.0), 0.0)
    return min(value, 1.0) if value > 0 else 0.0


def root(value: float) -> float:
    """Return the square root."""
    return math.sqrt(value) if isinstance(value, float) else np.sqrt(value)


def finite(value: float) -> float:
    """Return a plain float. An error that overflowed, as a diverging run's can, is the largest."""
    if type(value) is np.ndarray:
        return np.where(np.isfinite(value), value, _LARGEST)
    return float(value) if -_LARGEST <= value <= _LARGEST else _LARGEST
