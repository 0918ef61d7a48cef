"""Copy live arrays many times at little cost, and turn the copies into a rollout's rows."""

from collections.abc import Callable, Mapping

import numpy as np

from pytest_arthoi.rollout.recorder.names import Array

CHUNK_FRAMES = 256
"""So many frames are reduced at once: enough to make NumPy's calls cheap, in little memory."""


class Snapshots:
    """Watches contiguous float64 arrays, such as views into an `MjData`.

    A NumPy call costs as much as a small physics step, so a copy is one join of raw bytes.
    `reduce` gets many copies as a table with a field for each name, and returns the rows to keep.
    """

    def __init__(
        self, live: Mapping[str, Array], reduce: Callable[[Array], dict[str, Array]]
    ) -> None:
        self._fields = np.dtype([(name, float, array.shape) for name, array in live.items()])
        self._buffers = [array.data for array in live.values() if array.size]
        self._reduce = reduce
        self._copies: list[bytes] = []
        self._chunks: list[dict[str, Array]] = []

    def take(self) -> None:
        """Copy the arrays as they are now."""
        self._copies.append(b"".join(self._buffers))
        if len(self._copies) == CHUNK_FRAMES:
            self._end_chunk()

    def arrays(self) -> dict[str, Array]:
        """Return a row of each array for each `take` so far."""
        if self._copies:
            self._end_chunk()
        return joined(self._chunks)

    def _end_chunk(self) -> None:
        table = np.ndarray(len(self._copies), self._fields, b"".join(self._copies))
        self._chunks.append(self._reduce(table))
        self._copies.clear()


def span(indices: Array) -> slice:
    """Return the smallest slice that holds all of `indices`."""
    return slice(indices.min(), indices.max() + 1) if len(indices) else slice(0, 0)


def joined(chunks: list[dict[str, Array]]) -> dict[str, Array]:
    """Join the rows of each array, and leave out the arrays that have no columns in this model."""
    keys = [key for key, array in chunks[0].items() if array.size]
    return {key: np.concatenate([chunk[key] for chunk in chunks]) for key in keys}
