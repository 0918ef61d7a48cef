"""Runs of consecutive true flags."""

import numpy as np

from pytest_arthoi.metrics.utils import Flags


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the first and last index of each maximal run, in order."""
    if not np.count_nonzero(flags):
        return []
    padded = np.zeros(len(flags) + 2, dtype=bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def longest_run(flags: Flags) -> int:
    """Return the length of the longest run, or 0."""
    return max((last - first + 1 for first, last in runs(flags)), default=0)


def final_run(flags: Flags) -> int:
    """Return the length of the run that reaches the last index, or 0."""
    interruption = first_true(~flags[::-1])
    return len(flags) if interruption is None else interruption


def first_true(flags: Flags) -> int | None:
    """Return the first index that is true, or None."""
    return int(flags.argmax()) if np.count_nonzero(flags) else None
