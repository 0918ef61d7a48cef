"""Copy live arrays many times at little cost, and turn the copies into arrays later."""

import numpy as np

from pytest_arthoi.rollout.recorder.names import Array


class Snapshots:
    """Watches contiguous float64 arrays, such as views into an `MjData`.

    A NumPy call costs as much as a small physics step, so a copy is one join of raw bytes.
    """

    def __init__(self, **live: Array) -> None:
        self._live = live
        self._buffers = [array.data for array in live.values() if array.size]
        self._copies: list[bytes] = []

    def __len__(self) -> int:
        return len(self._copies)

    def take(self) -> None:
        """Copy the arrays as they are now."""
        self._copies.append(b"".join(self._buffers))

    def drain(self, count: int | None = None) -> dict[str, Array]:
        """Remove the first `count` copies, or all, and return them stacked under their names."""
        copies = self._copies[:count]
        del self._copies[:count]
        ends = np.cumsum([array.size for array in self._live.values()])
        table = np.frombuffer(b"".join(copies)).reshape(len(copies), ends[-1])
        return {
            name: table[:, end - array.size : end].reshape(len(copies), *array.shape)
            for (name, array), end in zip(self._live.items(), ends, strict=True)
        }


def span(indices: Array) -> slice:
    """Return the smallest slice that holds all of `indices`."""
    return slice(indices.min(), indices.max() + 1) if len(indices) else slice(0, 0)


def joined(chunks: list[dict[str, Array]]) -> dict[str, Array]:
    """Join the rows of each array, and leave out the arrays that have no columns in this model."""
    keys = [key for key, array in chunks[0].items() if array.size]
    return {key: np.concatenate([chunk[key] for chunk in chunks]) for key in keys}
