"""Read an HDF5 file, or each of the groups in it that hold one episode."""

import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import Header
from pytest_arthoi.rollout.sources import Part, as_array, reading_as
from pytest_arthoi.storage.files import StrPath

_NUMBERED = re.compile(r"(.*?)(\d+)")
_reading = partial(reading_as, "HDF5", (OSError, KeyError, ValueError, TypeError, RuntimeError))


def _data_sets(group: h5py.Group, *above: h5py.Group) -> Iterator[str]:
    """Yield the paths below a group. h5py's own walk skips links, and an array's second name."""
    for name in sorted(group, key=_text):
        item = group.get(name)  # A broken link is an error only for what needs it.
        if item is None or isinstance(item, h5py.Dataset):
            yield name
        elif isinstance(item, h5py.Group) and item not in (group, *above):
            yield from (f"{name}/{below}" for below in _data_sets(item, group, *above))


def _text(name: str | bytes) -> str:
    if isinstance(name, bytes):
        raise ValueError(f"the name {name!r} is not UTF-8")
    return name


class Group:
    """A group's data sets and attributes, by their paths below it."""

    def __init__(self, group: h5py.Group, *, xyzw: bool) -> None:
        self.xyzw = xyzw
        """Whether the file says that its quaternions are x, y, z, w."""
        self._group = group
        with _reading():
            sets = list(_data_sets(group))
            self.names = [*sets, *sorted(set(map(_text, group.attrs)).difference(sets))]

    def header(self, name: str) -> Header:
        """Return an array's shape and type without decoding it."""
        if name not in self._group:
            array = self.load(name)
            return Header(array.shape, False, array.dtype)
        with _reading(name):
            stored = self._group[name]
            is_text = h5py.check_string_dtype(stored.dtype) and stored.dtype.hasobject
            shape = (0,) if stored.shape is None else stored.shape
            return Header(shape, False, np.dtype("S16") if is_text else stored.dtype)

    def load(self, name: str) -> NDArray[Any]:
        """Decode one array."""
        with _reading(name):
            value = self._group[name][()] if name in self._group else self._group.attrs[name]
        return as_array(name, [] if isinstance(value, h5py.Empty) else value)


class DataSet:
    """An open HDF5 file. Its errors do not name the file: the caller adds that."""

    def __init__(self, path: StrPath) -> None:
        with _reading():
            self._file = h5py.File(path, "r")
            # Isaac Lab 3 marks its recordings so. Earlier ones are w, x, y, z.
            self._xyzw = "format_version" in self._file.attrs and (
                "data" in self._file
                and "env_args" in self._file["data"].attrs
                and bool(np.all(self._file.attrs["format_version"] == 1))
            )

    def close(self) -> None:
        self._file.close()

    def _in(self, folder: str) -> tuple[Any, list[str]]:
        """Return a group, and the names in it. There are none if it is absent."""
        parent = self._file.get(folder or "/")
        return parent, list(parent) if isinstance(parent, h5py.Group) else []

    def guess(self) -> dict[str, str] | None:
        """Return the `episodes` of a layout, if the file or its `data` holds numbered groups."""
        with _reading():
            for folder in ("data/", ""):
                parent, names = self._in(folder)
                found = [m for name in names if (m := _NUMBERED.fullmatch(name))]
                for stem, _ in Counter(each[1] for each in found).most_common(1):
                    first = next(each[0] for each in found if each[1] == stem)
                    if isinstance(parent.get(first), h5py.Group):
                        return {"groups": f"{folder}{stem}*"}
        return None

    def whole(self, path: str = "/") -> Group:
        """Return the file, or one group of it, as one episode."""
        with _reading(path):
            return Group(self._file[path], xyzw=self._xyzw)

    def episodes(self, pattern: str) -> dict[int, Part]:
        """Return the groups that match, by the number that ends their names, or else in order."""
        folder, _, own = pattern.strip("/").rpartition("/")
        with _reading():
            parent, names = self._in(folder)
            matching = [
                name
                for name in names
                if fnmatchcase(name, own) and parent.get(name, getclass=True) is h5py.Group
            ]
            if not matching:
                there = ", ".join((names or list(self._file))[:10]) or "none"
                raise RolloutError(f"episodes.groups: no group matches {pattern!r}; found: {there}")
        numbers = [int(m[2]) for name in matching if (m := _NUMBERED.fullmatch(name))]
        if len(set(numbers)) < len(matching):
            numbers = list(range(len(matching)))
        paths = (f"{folder}/{name}".lstrip("/") for name in matching)
        in_order = sorted(zip(numbers, paths, strict=True))
        return {number: Part(path, partial(self.whole, path)) for number, path in in_order}
