"""The files that one rollout is read from: its own, and those that its layout names."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.archive import Archive, Header, PickledError, SingleArray
from pytest_arthoi.rollout.layout.data_sets import Part, parts
from pytest_arthoi.rollout.layout.form import Episodes
from pytest_arthoi.rollout.layout.loading import beside
from pytest_arthoi.rollout.sources import Memory, RolloutSource, Source, check_size
from pytest_arthoi.storage.config import parse_yaml, read_bytes


class File:
    """One open source. Each of its arrays is decoded once, and counts towards the limit of size."""

    def __init__(self, source: Source, label: str, owner: "Files") -> None:
        self.source, self.label, self._owner = source, label, owner
        self.keys = dict.fromkeys(source.names)
        self.arrays: dict[str, NDArray[Any]] = {}
        self._added: set[str] = set()

    def add(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Let the file answer for arrays that were computed from it."""
        self.arrays |= arrays
        self._added |= arrays.keys()
        self.keys |= dict.fromkeys(arrays)

    def header(self, key: str) -> Header:
        if key in self.arrays:
            return Header(self.arrays[key].shape, False, self.arrays[key].dtype)
        if key not in self.keys:
            raise RolloutError(f"{self.label}{unknown_name('key', key, self.keys)}")
        try:
            header = self._owner.headers[self.label + key] = self.source.header(key)
        except RolloutError as error:
            raise RolloutError(f"{self.label}{error}") from None
        return header

    def load(self, key: str) -> NDArray[Any]:
        if key not in self.arrays:
            if self.label + key not in self._owner.headers:
                self.header(key)
                self._owner.check_size()
            try:
                self.arrays[key] = self.source.load(key)
            except PickledError:
                raise
            except RolloutError as error:
                raise RolloutError(f"{self.label}{error}") from None
        return self.arrays[key]

    def release(self, key: str) -> bool:
        """Forget a decoded array. Return whether the caller now holds the only copy of it."""
        decoded = isinstance(self.source, Archive) and key not in self._added
        return decoded and self.arrays.pop(key, None) is not None


class Place(NamedTuple):
    file: File
    key: str

    def load(self) -> NDArray[Any]:
        return self.file.load(self.key)


class Files:
    """Opens each file once, and closes them all when `exits` does.

    `part` is the episode to read, or what a layout says of the episodes of a data set.
    """

    def __init__(
        self,
        rollout: RolloutSource,
        exits: ExitStack,
        limit_bytes: float,
        part: Part | Episodes | None = None,
    ) -> None:
        self.headers: dict[str, Header] = {}
        self._exits, self._limit_bytes = exits, limit_bytes
        self._others: dict[str, File] = {}
        if not isinstance(rollout, str | os.PathLike | Mapping):
            raise RolloutError(f"found {type(rollout).__name__}, expected a path or a mapping")
        self._path = "rollout" if isinstance(rollout, Mapping) else rollout
        if isinstance(rollout, Mapping) and part is None:
            self.main = File(Memory(rollout), "", self)
            return
        if not isinstance(part, Part):
            (part,) = parts(self._path, part, exits, limit_bytes, one=True)
        self.main = File(part.open(), "", self)

    def check_size(self) -> None:
        check_size(self.headers, self._limit_bytes)

    def open(self, name: str | None) -> File:
        """Return the file of this name beside the rollout, or for None the rollout's own."""
        if name is None:
            return self.main
        if name not in self._others:
            path = beside(self._path, name)
            self._others[name] = File(self._source(path), f"{path}: ", self)
        return self._others[name]

    def constant(self, name: str, value: Any) -> Place:
        return Place(File(Memory({name: value}), "the layout's ", self), name)

    def _source(self, path: Path) -> Source:
        suffix = path.suffix.lower()
        if suffix in (".json", ".yaml", ".yml"):
            return Memory(_parsed(read_bytes(path, RolloutError), path))
        try:
            if suffix == ".npy":
                return self._exits.enter_context(SingleArray(path))
            return parts(path, None, self._exits, self._limit_bytes, one=True)[0].open()
        except RolloutError as error:
            raise RolloutError(f"{path}: {error}") from None


@lru_cache(maxsize=16)
def _parsed(content: bytes, path: Path) -> dict[str, Any]:
    data = parse_yaml(content, path, RolloutError)
    return dict(_flattened(data, "")) if isinstance(data, dict) else {path.stem: data}


def _flattened(data: dict[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
