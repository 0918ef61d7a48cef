"""The files that one rollout is read from: its own, and those that its layout names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.archive import Archive, Header, PickledError, SingleArray
from pytest_arthoi.rollout.layout.data_sets import parts
from pytest_arthoi.rollout.layout.form import beside
from pytest_arthoi.rollout.sources import Memory, Source, check_size, naming
from pytest_arthoi.storage.config import parse_yaml, read_bytes
from pytest_arthoi.storage.files import StrPath

_T = TypeVar("_T")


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

    def shape(self, key: str) -> tuple[int, ...]:
        """Return an array's shape without decoding it."""
        if key in self.arrays:
            return self.arrays[key].shape
        if key not in self.keys:
            raise RolloutError(f"{self.label}{unknown_name('key', key, self.keys)}")
        header = self._owner.headers[self.label + key] = self._ask(self.source.header, key)
        return header.shape

    def load(self, key: str) -> NDArray[Any]:
        if key not in self.arrays:
            if self.label + key not in self._owner.headers:
                self.shape(key)
                self._owner.check_size()
            self.arrays[key] = self._ask(self.source.load, key)
        return self.arrays[key]

    def release(self, key: str) -> bool:
        """Forget a decoded array. Return whether the caller now holds the only copy of it."""
        decoded = isinstance(self.source, Archive) and key not in self._added
        return decoded and self.arrays.pop(key, None) is not None

    def _ask(self, read: Callable[[str], _T], key: str) -> _T:
        """A source's errors do not name its file."""
        try:
            return read(key)
        except PickledError:
            raise
        except RolloutError as error:
            raise RolloutError(f"{self.label}{error}") from None


class Place(NamedTuple):
    file: File
    key: str

    def load(self) -> NDArray[Any]:
        return self.file.load(self.key)

    def release(self) -> bool:
        return self.file.release(self.key)


class Files:
    """The rollout's own file, `main`, and those beside `path`. They close when `exits` does."""

    def __init__(self, path: StrPath, main: Source, exits: ExitStack, limit_bytes: float) -> None:
        self.headers: dict[str, Header] = {}
        self.main = File(main, "", self)
        self._path, self._exits, self._limit_bytes = path, exits, limit_bytes
        self._opened: dict[str | None, File] = {None: self.main}

    def check_size(self) -> None:
        check_size(self.headers, self._limit_bytes)

    def open(self, name: str | None) -> File:
        """Return the file of this name beside the rollout, or for None the rollout's own."""
        if name and name not in self._opened:
            path = beside(self._path, name)
            self._opened[name] = File(self._source(path), f"{path}: ", self)
        return self._opened[name]

    def constant(self, name: str, value: Any) -> Place:
        return Place(File(Memory({name: value}), "the layout's ", self), name)

    def _source(self, path: Path) -> Source:
        suffix = path.suffix.lower()
        if suffix in (".json", ".yaml", ".yml"):
            return Memory(_parsed(read_bytes(path, RolloutError), path))
        with naming(path):
            if suffix == ".npy":
                return self._exits.enter_context(SingleArray(path))
            return parts(path, None, self._exits, self._limit_bytes, one=True)[0].open()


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
