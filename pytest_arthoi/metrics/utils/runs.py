"""Runs of consecutive true flags, along the last axis.

Like the reductions in `stacks`, each function that returns a number also takes a stack of series.
"""

# mypy: disable-error-code="no-any-return, return-value"
import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.stacks import choose


def _edges(flags: Flags) -> NDArray[np.intp]:
    """Return where each run starts and where it has just ended, in turn."""
    padded = np.zeros(len(flags) + 2, dtype=bool)
    padded[1:-1] = flags
    edges: NDArray[np.intp] = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the first and last index of each maximal run of one series, in order."""
    edges = _edges(flags).tolist()
    return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def longest_run(flags: Flags) -> int:
    """Return the length of the longest run, or 0."""
    if not np.count_nonzero(flags):
        return 0
    if flags.ndim > 1:
        return run_lengths(flags).max(axis=1)
    edges = _edges(flags)
    lengths = edges[1::2] - edges[::2]
    return lengths.item(lengths.argmax())


def final_run(flags: Flags) -> int:
    """Return the length of the run that reaches the end, or 0."""
    return first_from(~flags[..., ::-1], 0)


def first_true(flags: Flags, offset: int = 0) -> int | None:
    """Return the first index that is true, plus `offset`; or None."""
    if flags.ndim > 1:
        first = first_from(flags, 0)
        return choose(first < flags.shape[-1], first + offset, None)
    return first + offset if flags.size and flags.item(first := int(flags.argmax())) else None


def first_from(flags: Flags, start: int) -> int:
    """Return the first index from `start` on that is true, or the length if there is none."""
    size = flags.shape[-1]
    if flags.ndim == 1:
        first = first_true(flags[start:], start)
        return size if first is None else first
    later = flags & (np.arange(size) >= np.reshape(start, (-1, 1)))
    return np.where(later.any(axis=1), later.argmax(axis=1), size) if size else 0


def run_lengths(flags: Flags) -> NDArray[np.intp]:
    """Return the length of the run of true flags that ends at each index of the last axis."""
    count = np.arange(1, flags.shape[-1] + 1)
    lengths: NDArray[np.intp] = count - np.maximum.accumulate(count * ~flags, axis=-1)
    return lengths
