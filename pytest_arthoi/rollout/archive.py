"""Read an `.npz` one array at a time: headers before data, and never a pickle."""

import io
import math
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, NamedTuple, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.storage.files import StrPath

_SMALL_BYTES, _CHUNK_BYTES = 1 << 12, 1 << 18
_MAX_HEADER_BYTES = 1 << 16
_NO_PICKLE = "and nothing is ever unpickled"
_HOW_TO_SAVE = "write it with `np.savez(path, **arrays)`"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError, SyntaxError,
    TokenError, TypeError,
)  # fmt: skip


class PickledError(RolloutError):
    """An array of Python objects. It is an error only once something needs the array."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is an object array, {_NO_PICKLE}; save it as "
            f"`{name}=np.array({name}, dtype=str)`, or with dtype=float if it holds numbers"
        )


class Header(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]

    @property
    def nbytes(self) -> int:
        """The array's size once decoded."""
        return math.prod(self.shape) * self.dtype.itemsize


def _read_header(stream: IO[bytes]) -> Header:
    major, _ = npy.read_magic(stream)
    length = stream.read(2 if major == 1 else 4)
    text = stream.read(min(int.from_bytes(length, "little"), _MAX_HEADER_BYTES))
    return _parsed_header(major, length + text)


@lru_cache(maxsize=256)  # Parsing costs more than reading a small array, and headers repeat.
def _parsed_header(major: int, content: bytes) -> Header:
    read = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    header = Header(*read(io.BytesIO(content)))
    if min(header.shape, default=0) < 0:
        raise ValueError(f"its shape is {header.shape}")
    return header


def _damaged(name: str, error: Exception) -> RolloutError:
    return RolloutError(f"{name} is damaged or cut off ({error}); save it again")


def _read_data(stream: IO[bytes], header: Header) -> NDArray[Any]:
    data = np.empty(header.nbytes, dtype=np.uint8)
    view = data.data
    for start in range(0, len(view), _CHUNK_BYTES):
        part = view[start : start + _CHUNK_BYTES]
        if len(chunk := stream.read(len(part))) < len(part):
            raise EOFError(f"it holds less than its shape {header.shape} needs")
        part[:] = chunk
    if stream.read(1):
        raise ValueError(f"it holds more than its shape {header.shape} needs")
    order: Any = "F" if header.fortran_order else "C"
    return np.ndarray(header.shape, header.dtype, data, order=order)


def _no_archive(path: StrPath) -> str:
    """Say what a file is that does not open as an archive."""
    with Path(path).open("rb") as stream:
        start = stream.read(128)
    if not start:
        return "is empty"
    if start.startswith(b"PK"):
        return "is a damaged or truncated archive"
    if start.startswith(npy.MAGIC_PREFIX) and b"'|O'" not in start:
        return "is a single array (.npy)"
    if start.startswith((b"\x80", npy.MAGIC_PREFIX)):
        return f"is a pickle, {_NO_PICKLE}"
    return "is not an .npz archive"


class Archive:
    """An open `.npz`. Its errors do not name the file: the caller adds that."""

    def __init__(self, path: StrPath) -> None:
        self._exits = ExitStack()
        self._begun: dict[str, tuple[Header, IO[bytes]]] = {}
        """Streams read as far as their data. Each is dropped, with its inflater, once loaded."""
        try:
            self.names = self._list(path)
        except OSError as error:
            raise RolloutError(f"cannot be read: {error.strerror}; expected an .npz file") from None
        except _DAMAGE:
            raise RolloutError(f"{_no_archive(path)}; {_HOW_TO_SAVE}") from None
        self._exits.callback(self._close_begun)
        if len(set(self.names)) < len(self.names):
            self._exits.close()
            twice = Counter(self.names).most_common(1)[0][0]
            raise RolloutError(f"holds {twice} twice; {_HOW_TO_SAVE}")
        if len(self.names) < 2 and all(self.header(name).dtype.hasobject for name in self.names):
            self._exits.close()  # as from torch.save, or from np.savez with a dict for an argument
            raise RolloutError(f"holds a pickle or no array at all, {_NO_PICKLE}; {_HOW_TO_SAVE}")

    def _list(self, path: StrPath) -> list[str]:
        """A small file is read at once: `zipfile` makes several system calls for each member."""
        file = Path(path)
        is_small = 0 < file.stat().st_size <= _CHUNK_BYTES
        opened = zipfile.ZipFile(io.BytesIO(file.read_bytes()) if is_small else file)
        self._zip = self._exits.enter_context(opened)
        return [name[:-4] for name in self._zip.namelist() if name.endswith(".npy")]

    def _open(self, name: str) -> IO[bytes]:
        """A small member is read at once, as each read through `zipfile` has a high fixed cost."""
        info = self._zip.getinfo(f"{name}.npy")
        stream = self._zip.open(info)
        if info.file_size > _SMALL_BYTES:
            return stream
        with stream:
            return io.BytesIO(stream.read(_SMALL_BYTES))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def _close_begun(self) -> None:
        while self._begun:
            self._begun.popitem()[1][1].close()

    def header(self, name: str) -> Header:
        """Return an array's shape and type without decoding it."""
        if name not in self._begun:
            stream = None
            try:
                stream = self._open(name)
                self._begun[name] = _read_header(stream), stream
            except _DAMAGE as error:
                if stream:
                    stream.close()
                raise _damaged(name, error) from None
        return self._begun[name][0]

    def load(self, name: str) -> NDArray[Any]:
        """Decode one array, going on from its header, which costs as much as a small array."""
        header = self.header(name)
        stream = self._begun.pop(name)[1]
        if header.dtype.hasobject:
            raise PickledError(name)
        try:
            with stream:
                return _read_data(stream, header)
        except _DAMAGE as error:
            raise _damaged(name, error) from None


class SingleArray(Archive):
    """An open `.npy`, as an archive whose one key is the file's bare name."""

    def _list(self, path: StrPath) -> list[str]:
        self._path = Path(path)
        self._path.stat()
        return [self._path.stem]

    def _open(self, name: str) -> IO[bytes]:
        return self._path.open("rb")


def load_arrays(path: StrPath) -> dict[str, NDArray[Any]]:
    """Return every array of a file as it is stored."""
    with Archive(path) as archive:
        return {name: archive.load(name) for name in archive.names}


@contextmanager
def temporary_file(arrays: Mapping[str, Any], name: str = ROLLOUT_FILE) -> Iterator[Path]:
    """Yield a file with these arrays, alone in a folder, for code that takes only a path."""
    import tempfile  # Scoring does not need it.

    with tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
        with (file := Path(folder, name)).open("wb") as stream:
            np.savez(stream, **arrays)
        yield file
