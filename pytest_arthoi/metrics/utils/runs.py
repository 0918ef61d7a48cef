"""Runs of consecutive true flags."""

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Flags


def _edges(flags: Flags) -> NDArray[np.intp]:
    """Return where each run starts and where it has just ended, in turn."""
    padded = np.zeros(len(flags) + 2, dtype=bool)
    padded[1:-1] = flags
    edges: NDArray[np.intp] = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the first and last index of each maximal run, in order."""
    edges = _edges(flags).tolist()
    return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def longest_run(flags: Flags) -> int:
    """Return the length of the longest run, or 0."""
    if first_true(flags) is None:
        return 0
    edges = _edges(flags)
    lengths = edges[1::2] - edges[::2]
    return int(lengths[lengths.argmax()])


def first_true(flags: Flags) -> int | None:
    """Return the first index that is true, or None."""
    return first if flags.size and flags.item(first := int(flags.argmax())) else None


def run_lengths(flags: Flags) -> NDArray[np.intp]:
    """Return the length of the run of true flags that ends at each index of the last axis."""
    count = np.arange(1, flags.shape[-1] + 1)
    lengths: NDArray[np.intp] = count - np.maximum.accumulate(count * ~flags, axis=-1)
    return lengths
