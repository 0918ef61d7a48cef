"""Distances between points, in float64 whatever the input."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_arthoi.metrics.utils import Floats

_BLOCK_POINTS = 8192, 32768
"""Points handled at once: a quarter of all, within these bounds. Fewer spend the time on calls,
and more leave the processor's cache or take more memory than the points themselves."""

# A product with ones sums a short last axis several times faster than `sum` or `einsum` does.
_ones = lru_cache(maxsize=32)(np.ones)


def short_sums(values: Floats, stacked: bool) -> Floats:
    """Sum a short last axis. A stack goes series by series, so that each rounds as alone."""
    ones = _ones(values.shape[-1])
    if values.ndim == 2:
        return values.dot(ones)  # type: ignore[no-any-return]
    sums: Floats = values @ ones if stacked else values.reshape(-1, len(ones)).dot(ones)
    return sums.reshape(values.shape[:-1])


def lengths(vectors: Floats, *, stacked: bool = False) -> Floats:
    """Return the length of each 3-vector on the last axis, several times faster than a norm."""
    return np.sqrt(short_sums(np.square(vectors, dtype=np.float64), stacked))


def distances(a: Floats, b: Floats, *, stacked: bool = False) -> Floats:
    """Return |a − b| for each pair of points."""
    return lengths(np.subtract(a, b, dtype=np.float64), stacked=stacked)


@lru_cache(maxsize=8)
def _repeater(points: int) -> Floats:
    """A product with this repeats a point along its row, far faster than broadcasting does."""
    return np.tile(np.eye(3), points)


class CloudDistances(NamedTuple):
    """One value for each row of two clouds."""

    mean: Floats
    """The mean distance between their points."""
    anchored_mean: Floats
    """The same from each cloud's own anchor: (a − a₀) − (b − b₀) = (a − b) − (a₀ − b₀)."""
    anchor: Floats
    """The distance between the two anchors."""
    totals: Floats
    """One value for each *point*: the sum of its distances over all rows."""


def cloud_distances(a: Floats, b: Floats, anchor: int) -> CloudDistances:
    """Measure two (rows, points, 3) clouds in one pass, `anchor` being one of the points."""
    rows, points, _ = a.shape
    a, b = a.reshape(rows, points * 3), b.reshape(rows, points * 3)
    repeat, each_point = _repeater(points), _ones(points)
    fewest, most = _BLOCK_POINTS
    step = max(1, min(max(fewest, rows * points // 4), most) // points)
    work, each_row = np.empty((2, min(step, rows), points * 3)), _ones(step)
    sums, anchors, totals = np.empty((2, rows)), np.empty(rows), np.zeros(points)
    for start in range(0, rows, step):
        block, count = slice(start, start + step), min(step, rows - start)
        offsets, anchored = work[0, :count], work[1, :count]
        offsets[:], anchored[:] = a[block], b[block]  # Casting in the subtraction is slower.
        offsets -= anchored
        np.matmul(offsets[:, 3 * anchor : 3 * anchor + 3], repeat, out=anchored)
        anchored -= offsets
        sums[1, block] = _lengths_in_place(anchored).dot(each_point)
        apart = _lengths_in_place(offsets)
        sums[0, block], anchors[block] = apart.dot(each_point), apart[:, anchor]
        totals += each_row[:count].dot(apart)
    sums /= points
    return CloudDistances(sums[0], sums[1], anchors, totals)


def _lengths_in_place(rows: Floats) -> Floats:
    squared: Floats = np.square(rows, out=rows).reshape(-1, 3).dot(_ones(3))
    np.sqrt(squared, out=squared)
    return squared.reshape(len(rows), -1)
