"""Choose the frames that a page shows of a long rollout. Thinning never hides a bad frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Flags

WHOLE_UP_TO = 3000
"""A rollout of at most this many frames is shown whole."""
BUCKETS = 750
"""A longer one is cut into this many stretches, each about one pixel of a plot."""


def bucket_frames(total: int) -> int:
    """Return the length of one stretch of a rollout of `total` frames."""
    return 1 if total <= WHOLE_UP_TO else -(-total // BUCKETS)


def kept_frames(
    total: int, signals: Iterable[NDArray[Any]] = (), also: Iterable[int] = ()
) -> NDArray[np.intp]:
    """Return, in order, each stretch's first frame and each signal's least and largest in it."""
    width = bucket_frames(total)
    starts = np.arange(0, total, width)
    if width == 1:
        return starts
    kept = [starts, np.array([total - 1, *also])]
    for values in signals:
        if len(values):
            rows = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
            first = starts[: len(rows)]
            kept += [first + rows.argmin(axis=1), first + rows.argmax(axis=1)]
    return np.unique(np.concatenate(kept).clip(0, total - 1))


def spans(flags: Flags, total: int) -> list[tuple[int, int]]:
    """Return the runs of true flags. Runs are joined across gaps that no plot could show."""
    marked = flags.nonzero()[0]
    if not len(marked):
        return []
    gaps = (marked[1:] - marked[:-1] > max(1, bucket_frames(total) // 2)).nonzero()[0]
    firsts, lasts = [marked[0], *marked[gaps + 1]], [*marked[gaps], marked[-1]]
    return [(int(first), int(last)) for first, last in zip(firsts, lasts, strict=True)]
