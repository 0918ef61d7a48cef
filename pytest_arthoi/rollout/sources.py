"""Where arrays come from: an `.npz` file, or a mapping in memory. Both answer the same calls."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import MemoryLackError, RolloutError
from pytest_arthoi.rollout.archive import Header
from pytest_arthoi.storage.files import StrPath

RolloutSource: TypeAlias = StrPath | Mapping[str, Any]
HDF5, PARQUET = (".h5", ".hdf5"), (".parquet",)
DATA_SETS = (*HDF5, *PARQUET)
"""How the names of files end that may hold many episodes."""


class Source(Protocol):
    names: list[str]

    def header(self, name: str) -> Header: ...

    def load(self, name: str) -> NDArray[Any]: ...


class Part(NamedTuple):
    """One episode of an open data set, or a whole file, which has no name."""

    name: str
    open: Callable[[], Source]


class Memory:
    """A mapping of array-likes. Each is converted when it is first asked for."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.names = [name for name in values if isinstance(name, str)]
        self._values = values
        self._arrays: dict[str, NDArray[Any]] = {}

    def header(self, name: str) -> Header:
        array = self.load(name)
        return Header(array.shape, False, array.dtype)

    def load(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            self._arrays[name] = as_array(name, self._values[name])
        return self._arrays[name]


def as_array(name: str, value: Any) -> NDArray[Any]:
    """Return an array-like as an array, through NumPy's protocols and without a copy."""
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value
    try:
        if isinstance(value, np.ndarray) and np.ma.is_masked(value):
            raise ValueError("it is masked; fill it with NaN, or state valid_frames")
        if getattr(value, "requires_grad", False):
            value = value.detach()
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            value = np.from_dlpack(value)
        array = np.asarray(value)
        return np.array(array.tolist()) if array.dtype.hasobject else array
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        advice = "; for a tensor, pass `.float().cpu()`" if hasattr(value, "cpu") else ""
        raise RolloutError(f"{name} cannot be read as an array: {error}{advice}") from None


def check_size(headers: Mapping[str, Header], limit_bytes: float) -> None:
    """Refuse arrays whose headers promise more than the limit, before any is decoded."""
    if (size := sum(header.nbytes for header in headers.values())) > limit_bytes:
        largest = max(headers, key=lambda name: headers[name].nbytes)
        raise RolloutError(
            f"decodes to {size / 2**30:.1f} GiB, past the limit of {limit_bytes / 2**30:g} GiB; "
            f"the largest array is {largest}, of shape {headers[largest].shape}"
        )


def label_of(source: object) -> str:
    """Return what a message calls a rollout."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "rollout"


def named(source: RolloutSource, error: RolloutError) -> RolloutError:
    """Return the error with the file's name in front."""
    return RolloutError(f"{label_of(source)}: {error}")


@contextmanager
def naming(source: RolloutSource) -> Iterator[None]:
    """Put the file's name in front of any `RolloutError` from the block."""
    try:
        yield
    except RolloutError as error:
        raise named(source, error) from None
    except MemoryLackError:
        raise
    except MemoryError:
        raise MemoryLackError(label_of(source)) from None


@contextmanager
def reading_as(kind: str, errors: tuple[type[Exception], ...], name: str = "") -> Iterator[None]:
    """Turn a library's `errors` into the refusal of a file of this kind, or of one array in it."""
    try:
        yield
    except (RolloutError, MemoryError):
        raise
    except errors as error:
        cause = " ".join(str(error).split())
        raise RolloutError(f"{name} cannot be read as {kind}: {cause}".lstrip()) from None


def cause_of(error: Exception, file: StrPath) -> str:
    """Return an error's message without the file's name in front."""
    return str(error).removeprefix(f"{file}: ")
