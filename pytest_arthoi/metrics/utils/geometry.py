"""Distances between points and angles between quaternions, in float64 whatever the input."""

from functools import lru_cache

import numpy as np

from pytest_arthoi.metrics.utils import Floats

_BLOCK_POINTS = 8192
"""Points handled at once: the work stays in the processor's cache, and memory stays flat."""

# A product with ones sums a short last axis several times faster than `sum` or `einsum` does.
_ONES, _FOUR_ONES = np.ones(3), np.ones(4)


def lengths(vectors: Floats) -> Floats:
    """Return the length of each 3-vector on the last axis, several times faster than a norm."""
    squares = np.square(vectors, dtype=np.float64).reshape(-1, 3)
    result: Floats = np.sqrt(squares @ _ONES).reshape(vectors.shape[:-1])
    return result


def distances(a: Floats, b: Floats) -> Floats:
    """Return |a − b| for each pair of points."""
    return lengths(np.subtract(a, b, dtype=np.float64))


@lru_cache(maxsize=8)
def _repeater(points: int) -> Floats:
    """A product with this repeats a point along its row, far faster than broadcasting does."""
    return np.tile(np.eye(3), points)


def mean_distances(a: Floats, b: Floats, anchor: int) -> tuple[Floats, Floats]:
    """Return each row's mean distance between two (rows, points, 3) clouds.

    The first result is for the clouds as they are. The second is for each cloud with its own
    `anchor` point subtracted: (a − a₀) − (b − b₀) = (a − b) − (a₀ − b₀).
    """
    rows, points, _ = a.shape
    sums = np.empty((2, rows))
    step = max(1, _BLOCK_POINTS // points)
    work = np.empty((2, min(step, rows), points * 3))
    a, b = a.reshape(rows, points * 3), b.reshape(rows, points * 3)
    repeat, each_point = _repeater(points), np.ones(points)
    for start in range(0, rows, step):
        block = slice(start, start + step)
        offsets = work[:, : min(step, rows - start)]
        plain, anchored = offsets
        np.subtract(a[block], b[block], out=plain, dtype=np.float64)
        np.matmul(plain[:, 3 * anchor : 3 * anchor + 3], repeat, out=anchored)
        np.subtract(plain, anchored, out=anchored)
        squared = np.square(offsets, out=offsets).reshape(-1, 3) @ _ONES
        sums[:, block] = np.sqrt(squared, out=squared).reshape(2, -1, points) @ each_point
    sums /= points
    return sums[0], sums[1]


def geodesic_angles(a: Floats, b: Floats) -> Floats:
    """Return 2 acos(|a·b| / |a||b|), the angle in [0, π] between quaternions of any length."""
    a, b = a.astype(np.float64), b.astype(np.float64)
    cosine = np.abs((a * b) @ _FOUR_ONES) / np.sqrt(((a * a) @ _FOUR_ONES) * ((b * b) @ _FOUR_ONES))
    result: Floats = 2 * np.arccos(np.minimum(cosine, 1.0))
    return result
