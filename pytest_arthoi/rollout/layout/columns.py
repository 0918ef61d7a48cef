"""Select an array's columns, and put them in the order of the rollout's names."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.axes import NAMED_BY, named_axes, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.format.core import NEVER_MEET
from pytest_arthoi.rollout.layout.files import Place
from pytest_arthoi.rollout.layout.form import Entry, as_range
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import check_parents, normalise


class _Labels(NamedTuple):
    """The names of a source's columns, and the key that gave them."""

    names: list[str]
    key: str


def indices(items: Sequence[int | str], length: int, names: Sequence[str] | None) -> list[int]:
    """Return the columns that a list of names, indices and ranges stands for."""
    found: list[int] = []
    for item in items:
        if names and item in names:
            found.append(names.index(str(item)))
        elif span := as_range(item):
            if max(abs(span.start or 0), abs(span.stop or 0)) > length:
                raise RolloutError(f"the range {item} goes past the {length} columns")
            found += range(length)[span]
        elif isinstance(item, int):
            if not -length <= item < length:
                raise RolloutError(f"there is no column {item}; valid: 0 to {length - 1}")
            found.append(item % length)
        elif names is None:
            raise RolloutError(f"{item!r} is a name, but the columns have none; state `names`")
        else:
            raise RolloutError(unknown_name("name", item, names))
    if len(set(found)) < len(found):
        raise RolloutError(f"{list(items)} holds a column twice; give each once")
    return found


def take(array: NDArray[Any], columns: list[int], axis: int) -> NDArray[Any]:
    """Return these columns, as a view if they are neighbours in order."""
    if columns and columns == list(range(columns[0], columns[0] + len(columns))):
        return array[(slice(None),) * axis + (slice(columns[0], columns[-1] + 1),)]
    return array.take(columns, axis)


def _select(
    array: NDArray[Any], axis: int, entry: Entry, names: list[str] | None
) -> tuple[NDArray[Any], list[str]]:
    """Apply `columns` and `drop`. Return the array and the names of the columns that are left."""
    length = array.shape[axis]
    dropped = indices(entry.drop or (), length, names)
    kept = [c for c in indices(entry.columns or [":"], length, names) if c not in dropped]
    return take(array, kept, axis), [names[column] for column in kept] if names else []


class Columns:
    """Knows the rollout's `names`, once their arrays have passed through it."""

    def __init__(self, places: Places) -> None:
        self._places, self._layout = places, places.layout
        self.names: dict[str, list[str]] = {}
        self._in_order = all(map(self._is_in_order, NAMED_BY.values()))

    def _is_in_order(self, named_by: str) -> bool:
        """Return whether the rollout's own file lists no such names but the rollout's."""
        main, entry = self._places.files.main, self._layout.entry(named_by)
        own = entry.key or named_by
        if f"ref_{named_by}" in main.keys:
            return False
        if own not in main.keys and named_by not in main.keys:
            return True
        return self._places.get(named_by) == (main, own) and not (entry.columns or entry.drop)

    def arranged(self, name: str, array: NDArray[Any], entry: Entry) -> NDArray[Any]:
        """Return an array with the columns that its entry keeps, in the rollout's order."""
        kind, sizes, _ = ARRAYS[name]
        if name in ("body_parents", "link_parents"):
            return self._parents(name, array)
        if name == "ref_phases":
            return self._phases(array)
        if kind == "names":
            array = np.atleast_1d(array)
            if entry.columns or entry.drop:
                array = _select(array, 0, entry, normalise(name, array, "text").tolist())[0]
            self.names[name] = normalise(name, array.reshape(-1), kind).tolist()
            return array
        stays = (  # Most arrays do, and matching names costs more than reading a short one.
            self._in_order
            and self._places[name].file is self._places.files.main
            and array.ndim == len(sizes)
            and not (entry.names or entry.link_names or entry.columns or entry.drop or entry.pairs)
        )
        return array if stays or not sizes else self._by_name(name, array)

    def _by_name(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        entry, first = self._layout.entry(name), 1 if rows_of(name) else 0
        if array.ndim == first:  # The axis of a single joint or pair is left out.
            array = array[..., np.newaxis]
        if array.ndim < first:
            raise RolloutError(f"has shape {array.shape}, expected an axis of columns")
        axes = [] if entry.pairs else named_axes(name)
        named_by = axes[0][1] if axes else None
        labels = self._labels(name, array, first, named_by)
        if entry.columns or entry.drop:
            array, left = _select(array, first, entry, labels and labels.names)
            # Chosen columns that have none of the rollout's names get those names.
            renamed = entry.columns and set(left).isdisjoint(self.names.get(named_by or "", ()))
            labels = None if renamed or not labels else _Labels(left, labels.key)
        if entry.pairs:
            return self._spread(name, array, entry.pairs)
        if named_by is None:
            picked = array.ndim > len(ARRAYS[name].sizes) and array.shape[first] == 1
            return array.squeeze(first) if picked else array
        array = self._match(name, array, first, labels, named_by)
        for axis, links in axes[1:]:
            if array.ndim > axis:
                labels = self._labels(name, array, axis, links)
                array = self._match(name, array, axis, labels, links)
        return array

    def _labels(
        self, name: str, array: NDArray[Any], axis: int, named_by: str | None
    ) -> _Labels | None:
        """Return the names of a source's columns: those stated, or those in the same file."""
        entry = self._layout.entry(name)
        if stated := entry.link_names if axis == 2 else entry.names:
            homes = [self._places[name].file, self._places.files.main]
            place = self._places.locate(stated, f"names of {name}", homes, named_by or "names")
        elif named_by and (found := self._names_beside(name, named_by)):
            place = found
        else:
            return None
        names = normalise(place.key, place.load().reshape(-1), "names").tolist()
        if len(names) == array.shape[axis]:
            return _Labels(names, place.key)
        if not stated and not place.key.startswith("ref_") and named_by in self._layout.arrays:
            return None  # The file's names are those of something else, such as the robot's joints.
        raise RolloutError(
            f"has {array.shape[axis]} columns in its shape {array.shape}, "
            f"but {place.key} has {len(names)} names"
        )

    def _names_beside(self, name: str, named_by: str) -> Place | None:
        """The rollout's own names describe columns as they come out, unless it selects by them."""
        file, entry, names = self._places[name].file, *map(self._layout.entry, (name, named_by))
        keys = [f"ref_{named_by}"] * name.startswith("ref_") + [names.key or named_by, named_by]
        place = next((Place(file, key) for key in keys if key in file.keys), None)
        items = [*(entry.columns or ()), *(entry.drop or ())]
        by_name = any(isinstance(item, str) and not as_range(item) for item in items)
        selects = by_name or names.columns or names.drop
        return place if selects or place != self._places.get(named_by) else None

    def _match(
        self, name: str, array: NDArray[Any], axis: int, found: _Labels | None, named_by: str
    ) -> NDArray[Any]:
        """Return the array with a column for each of the rollout's names."""
        if found is None or found.names == (wanted := self.names.get(named_by)):
            return array
        if wanted is None:
            raise RolloutError(
                f"its columns are named by {found.key}, but {named_by} is missing; add it"
            )
        column_of = {each: column for column, each in enumerate(found.names)}
        lacking = [each for each in wanted if each not in column_of]
        if lacking and name not in NEVER_MEET:
            raise RolloutError(f"{found.key}: {unknown_name('name', lacking[0], found.names)}")
        entry = self._layout.entry(name)
        may_have_more = named_by in self._layout.arrays or entry.names or entry.link_names
        for spare in sorted(column_of.keys() - set(wanted)):
            touches = name == "ref_contact" and array.take(column_of[spare], axis).any()
            if touches or not may_have_more:
                raise RolloutError(f"{found.key}: {unknown_name('name', spare, wanted)}")
        if lacking:
            never = np.full_like(
                array.take([0], axis), NEVER_MEET[name], np.result_type(array, "f")
            )
            array = np.concatenate((array, never), axis)
        return take(array, [column_of.get(each, len(column_of)) for each in wanted], axis)

    def _spread(self, name: str, array: NDArray[Any], pairs: list[list[str]]) -> NDArray[Any]:
        """Turn one column per (part, link) pair into (rows, parts, links)."""
        if array.shape[1:] != (len(pairs),):
            raise RolloutError(f"has shape {array.shape}, expected a column for each of the pairs")
        if len(set(map(tuple, pairs))) < len(pairs):
            raise RolloutError("pairs holds a pair twice; give each once")
        columns, sizes = [], []
        for side, named_by in enumerate(("part_names", "link_names")):
            if named_by not in self.names:
                raise RolloutError(f"pairs needs {named_by}; add it to the layout")
            columns.append([indices([pair[side]], 0, self.names[named_by])[0] for pair in pairs])
            sizes.append(len(self.names[named_by]))
        if name not in NEVER_MEET and len(pairs) < math.prod(sizes):
            raise RolloutError(
                f"pairs lists {len(pairs)} of the {math.prod(sizes)} pairs, and contact is never "
                "invented; keep only the measured parts and links in part_names and link_names"
            )
        values = normalise(name, array, ARRAYS[name].kind)
        spread = np.full((len(array), *sizes), NEVER_MEET.get(name, 0), values.dtype)
        spread[:, columns[0], columns[1]] = values
        return spread

    def _parents(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        """Parents point at columns, so they follow the columns' order.

        A body whose parent was left out gets −1. A link rides on its nearest ancestor that is kept.
        """
        parents = normalise(name, array.reshape(-1), "integer").tolist()
        kept = self._by_name(name, np.arange(len(parents))).tolist()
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
        stored = self._places[joints].load().shape
        numbers = np.arange(stored[-1] if len(stored) > 1 else 1)[np.newaxis]
        kept = self._by_name(joints, numbers)[0].tolist()
        phases = normalise("ref_phases", array, "integer").reshape(-1, 3).copy()
        if stray := set(phases[:, 0].tolist()) - set(kept):
            raise RolloutError(f"names the joint column {min(stray)}; valid: {kept}")
        phases[:, 0] = [kept.index(column) for column in phases[:, 0]]
        return phases
