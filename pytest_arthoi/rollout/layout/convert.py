"""Turn one source array into the format's: its columns, its unit, its quaternion order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.rollout.axes import NAMED_BY, UNITS, named_axes, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.columns import indices, match, select, spread_pairs, take
from pytest_arthoi.rollout.layout.form import Entry
from pytest_arthoi.rollout.layout.places import Labels, Places
from pytest_arthoi.rollout.values import check_parents, normalise

_BLOCK_VALUES = 1 << 14
_POINTING = frozenset({*NAMED_BY.values(), "body_parents", "link_parents", "ref_phases"})
"""Arrays that name the columns of others, or point at them."""


class Converter:
    """Knows the rollout's names and joint types, once their arrays have passed through it."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.names: dict[str, list[str]] = {}
        self.prismatic: list[bool] | None = None
        self._in_order = places.files.main if places.columns_are_in_order() else None
        self._with_options = places.form.with_options

    def __call__(
        self,
        name: str,
        array: NDArray[Any],
        origin: NDArray[Any] | None = None,
        *,
        in_place: bool = False,
    ) -> NDArray[Any]:
        """Return the array in the format's terms. `origin` is subtracted from a position."""
        entry = self._places.entry(name)
        try:
            if entry.components:
                _need_axes(array, 2, "components")
                last = array.ndim - 1
                array = take(array, indices(entry.components, array.shape[last], None), last)
            if entry.magnitude:
                _need_last(array, 3, "magnitude")
                array = lengths(normalise(name, array, "number"))
            if entry.absolute:
                array = np.abs(normalise(name, array, "number"))
            if name in ("body_parents", "link_parents"):
                array = self._parents(name, array)
            elif ARRAYS[name].sizes and not self._keeps_its_columns(name, array, entry):
                array = self._columns(name, array, entry)
            if entry.order == "xyzw":
                _need_last(array, 4, "order")
                array = _w_first(array if in_place and array.flags.c_contiguous else array.copy())
            if origin is not None:
                _need_last(array, 3, "origins")
                array = np.subtract(normalise(name, array, "number"), origin, dtype=np.float64)
            return self._in_si(name, array, entry, in_place) if entry.unit else array
        except RolloutError as error:
            raise RolloutError(f"{name}: {error}") from None

    def leaves_as_it_is(self, name: str, array: NDArray[Any]) -> bool:
        """Return whether an array is only renamed, which is the usual case."""
        return (
            name not in self._with_options
            and name not in _POINTING
            and self._places[name].file is self._in_order
            and array.ndim == len(ARRAYS[name].sizes)
        )

    def _keeps_its_columns(self, name: str, array: NDArray[Any], entry: Entry) -> bool:
        """Most arrays do, and matching names costs more than reading a short one."""
        return (
            self._places[name].file is self._in_order
            and array.ndim == len(ARRAYS[name].sizes)
            and name not in _POINTING
            and not (entry.names or entry.link_names or entry.columns or entry.drop or entry.pairs)
        )

    def _columns(self, name: str, array: NDArray[Any], entry: Entry) -> NDArray[Any]:
        kind, sizes, _ = ARRAYS[name]
        first = 1 if rows_of(name) else 0
        if name == "ref_phases":
            return self._phases(array)
        if array.ndim == first:  # The axis of a single joint, name or pair is left out.
            array = array[..., np.newaxis]
        _need_axes(array, first + 1, "columns")
        if kind == "names":
            if entry.columns or entry.drop:
                array = select(array, 0, entry, normalise(name, array, "text").tolist())[0]
            self.names[name] = normalise(name, array.reshape(-1), kind).tolist()
            return array
        axes = [] if entry.pairs else named_axes(name)
        named_by = axes[0][1] if axes else None
        labels = self._labels(name, array, first, named_by)
        if entry.columns or entry.drop:
            array, left = select(array, first, entry, labels and labels.names)
            labels = labels and Labels(left or [], labels.key)
            wanted = set(self.names.get(named_by or "", ()))
            if entry.columns and labels and wanted.isdisjoint(labels.names):
                labels = None  # The layout gives the chosen columns new names.
        if entry.pairs:
            return spread_pairs(name, array, entry.pairs, self.names)
        if named_by is None and array.ndim > len(sizes) and array.shape[first] == 1:
            return array.squeeze(first)
        array = self._match(name, array, first, labels, named_by)
        for axis, links in axes[1:]:
            if array.ndim > axis:
                array = self._match(
                    name, array, axis, self._labels(name, array, axis, links), links
                )
        return array

    def _labels(
        self, name: str, array: NDArray[Any], axis: int, named_by: str | None
    ) -> Labels | None:
        entry = self._places.entry(name)
        stated = entry.link_names if axis == 2 else entry.names
        labels = self._places.labels(name, stated, named_by)
        if labels is None or len(labels.names) == array.shape[axis]:
            return labels
        if (
            not stated
            and not labels.key.startswith("ref_")
            and named_by in self._places.form.arrays
        ):
            return None  # The file's names are those of something else, such as the robot's joints.
        raise RolloutError(
            f"has {array.shape[axis]} columns in its shape {array.shape}, "
            f"but {labels.key} has {len(labels.names)} names"
        )

    def _match(
        self, name: str, array: NDArray[Any], axis: int, labels: Labels | None, named_by: str | None
    ) -> NDArray[Any]:
        if labels is None or named_by is None:
            return array
        if named_by not in self.names:
            raise RolloutError(
                f"its columns are named by {labels.key}, but {named_by} is missing; add it"
            )
        entry = self._places.entry(name)
        chosen = named_by in self._places.form.arrays or entry.names or entry.link_names
        return match(name, array, axis, labels, self.names[named_by], whole=not chosen)

    def _parents(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        """Parents point at columns, so they follow the columns' order.

        A body whose parent was left out gets −1. A link rides on its nearest ancestor that is kept.
        """
        parents = normalise(name, array.reshape(-1), "integer").tolist()
        kept = self._columns(name, np.arange(len(parents)), self._places.entry(name)).tolist()
        column_of = {each: column for column, each in enumerate(kept)}
        if name == "link_parents":
            check_parents("it", parents)
            for link in kept:
                while parents[link] != -1 and parents[link] not in column_of:
                    parents[link] = parents[parents[link]]
        return np.array([column_of.get(parents[each], -1) for each in kept], int)

    def _phases(self, array: NDArray[Any]) -> NDArray[Any]:
        """Frozen phases point at joints by column, so they follow the joints' order."""
        joints = "ref_object_joint_pos"
        if joints not in self._places or not array.size or array.shape[-1:] != (3,):
            return array
        stored = self._places[joints].load()
        numbers = np.arange(stored.shape[-1] if stored.ndim > 1 else 1)[np.newaxis]
        kept = self._columns(joints, numbers, self._places.entry(joints))[0].tolist()
        phases = normalise("ref_phases", array, "integer").reshape(-1, 3).copy()
        if stray := set(phases[:, 0].tolist()) - set(kept):
            raise RolloutError(f"names the joint column {min(stray)}; valid: {kept}")
        phases[:, 0] = [kept.index(column) for column in phases[:, 0]]
        return phases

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


def _need_axes(array: NDArray[Any], count: int, option: str) -> None:
    if array.ndim < count:
        raise RolloutError(f"has shape {array.shape}, expected an axis of {option}")


def _need_last(array: NDArray[Any], length: int, option: str) -> None:
    if array.shape[-1:] != (length,):
        raise RolloutError(f"has shape {array.shape}, but `{option}` needs a last axis of {length}")
