"""Select an array's columns, and put them in the order of the rollout's names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.layout.form import Entry, as_range
from pytest_arthoi.rollout.layout.places import Labels
from pytest_arthoi.rollout.values import normalise

_NEVER_MEET = {"ref_contact": False, "ref_contact_distance": np.inf}
"""A reference need not list the parts and links that never meet. A simulated array must."""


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


def select(
    array: NDArray[Any], axis: int, entry: Entry, names: list[str] | None
) -> tuple[NDArray[Any], list[str] | None]:
    """Apply `columns` and `drop`. Return the array and the names of the columns that are left."""
    length = array.shape[axis]
    dropped = indices(entry.drop or (), length, names)
    kept = [c for c in indices(entry.columns or [":"], length, names) if c not in dropped]
    return take(array, kept, axis), names and [names[column] for column in kept]


def match(
    name: str, array: NDArray[Any], axis: int, found: Labels, wanted: list[str], *, whole: bool
) -> NDArray[Any]:
    """Return the array with a column for each wanted name. With `whole`, none may be left over."""
    if found.names == wanted:
        return array
    column_of = {each: column for column, each in enumerate(found.names)}
    lacking = [each for each in wanted if each not in column_of]
    if lacking and name not in _NEVER_MEET:
        raise RolloutError(f"{found.key}: {unknown_name('name', lacking[0], found.names)}")
    for spare in sorted(column_of.keys() - set(wanted)):
        if whole or (name == "ref_contact" and array.take(column_of[spare], axis).any()):
            raise RolloutError(f"{found.key}: {unknown_name('name', spare, wanted)}")
    if lacking:
        never = np.full_like(array.take([0], axis), _NEVER_MEET[name], np.result_type(array, "f"))
        array = np.concatenate((array, never), axis)
    return take(array, [column_of.get(each, len(column_of)) for each in wanted], axis)


def spread_pairs(
    name: str, array: NDArray[Any], pairs: list[list[str]], names: Mapping[str, list[str]]
) -> NDArray[Any]:
    """Turn one column per (part, link) pair into (rows, parts, links)."""
    if array.shape[1:] != (len(pairs),):
        raise RolloutError(f"has shape {array.shape}, expected a column for each of the pairs")
    if len(set(map(tuple, pairs))) < len(pairs):
        raise RolloutError("pairs holds a pair twice; give each once")
    places = []
    for side, named_by in enumerate(("part_names", "link_names")):
        if named_by not in names:
            raise RolloutError(f"pairs needs {named_by}; add it to the layout")
        places.append([indices([pair[side]], 0, names[named_by])[0] for pair in pairs])
    shape = len(array), len(names["part_names"]), len(names["link_names"])
    if name not in _NEVER_MEET and len(pairs) < shape[1] * shape[2]:
        raise RolloutError(
            f"pairs lists {len(pairs)} of the {shape[1] * shape[2]} pairs, and contact is never "
            "invented; keep only the measured parts and links in part_names and link_names"
        )
    values = normalise(name, array, "flag" if name == "ref_contact" else "number")
    spread = np.full(shape, _NEVER_MEET.get(name, 0), values.dtype)
    spread[:, places[0], places[1]] = values
    return spread
