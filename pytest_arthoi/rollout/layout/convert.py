"""Turn one source array into the format's: its columns, its unit, its quaternion order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.rollout.axes import UNITS
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.columns import Columns, indices, take
from pytest_arthoi.rollout.layout.form import Entry
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import normalise

_BLOCK_VALUES = 1 << 14


class Converter:
    """`prismatic` says which of the object's joints slide, once that is known."""

    def __init__(self, places: Places) -> None:
        self._layout, self.columns = places.layout, Columns(places)
        self.prismatic: list[bool] | None = None

    def __call__(
        self, name: str, array: NDArray[Any], origin: NDArray[Any] | None, *, in_place: bool
    ) -> NDArray[Any]:
        """Return the array in the format's terms. `origin` is subtracted from a position.

        With `in_place`, the array may be written to.
        """
        entry = self._layout.entry(name)
        try:
            if entry.components:
                if array.ndim < 2:
                    raise RolloutError(f"has shape {array.shape}, expected an axis of components")
                last = array.ndim - 1
                array = take(array, indices(entry.components, array.shape[last], None), last)
            if entry.magnitude:
                _need_last(array, 3, "magnitude")
                array = lengths(normalise(name, array, "number"))
            if entry.absolute:
                array = np.abs(normalise(name, array, "number"))
            array = self.columns.arranged(name, array, entry)
            if entry.order == "xyzw":
                _need_last(array, 4, "order")
                array = _w_first(array if in_place and array.flags.c_contiguous else array.copy())
            if origin is not None:
                _need_last(array, 3, "origins")
                array = np.subtract(normalise(name, array, "number"), origin, dtype=np.float64)
            return self._in_si(name, array, entry, in_place) if entry.unit else array
        except RolloutError as error:
            raise RolloutError(f"{name}: {error}") from None

    def _in_si(self, name: str, array: NDArray[Any], entry: Entry, in_place: bool) -> NDArray[Any]:
        per_si = dict(UNITS[unit] for unit in entry.unit or ())
        divisor: Any = next(iter(per_si.values()))
        if ARRAYS[name].sizes[-1] == "J" and self.prismatic is not None:
            dimensions = ["length" if each else "angle" for each in self.prismatic]
            if not per_si.keys() & set(dimensions):
                raise RolloutError(f"unit: {', '.join(entry.unit or ())} fits none of joint_types")
            _need_last(array, len(dimensions), "joint_types")
            divisor = np.array([per_si.get(each, 1) for each in dimensions])  # type: ignore[call-overload]
        elif len(per_si) > 1:
            raise RolloutError("two units need joint_types to say which column has which")
        if array.dtype.kind not in "fiu" or max(per_si.values()) == 1:
            return array
        # In float64 whatever the file stores: in float32, 300 mm would be more than 0.3 m.
        converted = array.astype(np.float64, copy=not in_place)
        converted /= divisor
        return converted


def _w_first(xyzw: NDArray[Any]) -> NDArray[Any]:
    """Reorder in place: shift each block by one value and put every w back, within the cache."""
    flat = xyzw.reshape(-1)
    for start in range(0, len(flat), _BLOCK_VALUES):
        block = flat[start : start + _BLOCK_VALUES]
        before = block.copy()
        block[1:], block[::4] = before[:-1], before[3::4]
    return xyzw


def _need_last(array: NDArray[Any], length: int, option: str) -> None:
    if array.shape[-1:] != (length,):
        raise RolloutError(f"has shape {array.shape}, but `{option}` needs a last axis of {length}")
