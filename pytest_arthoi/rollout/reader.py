"""Read a rollout from a file or from memory."""

import os
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.files import StrPath
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES
from pytest_arthoi.rollout.units import check_units
from pytest_arthoi.rollout.validated import Rollout

RolloutSource: TypeAlias = StrPath | Mapping[str, Any]


@contextmanager
def naming(source: RolloutSource) -> Iterator[None]:
    """Put the file's name in front of any `RolloutError` from the block."""
    try:
        yield
    except RolloutError as error:
        label = os.fspath(source) if isinstance(source, str | os.PathLike) else "rollout"
        raise RolloutError(f"{label}: {error}") from None


def read_rollout(source: RolloutSource, *, keep: Container[str] | None = None) -> Rollout:
    """Return the validated rollout. Arrays that the format does not know are never decoded."""
    with naming(source):
        if isinstance(source, Mapping):
            rollout = _from_mapping(source, keep)
        elif isinstance(source, str | os.PathLike):
            rollout = _from_file(source, keep)
        else:
            raise RolloutError(f"found {type(source).__name__}, expected a path or a mapping")
        check_units(rollout)
    return rollout


def _from_file(path: StrPath, keep: Container[str] | None) -> Rollout:
    with Archive(path) as archive:
        headers = {name: archive.header(name) for name in ARRAYS if name in archive.names}
        if (size := sum(header.nbytes for header in headers.values())) > MAX_DECODED_BYTES:
            largest = max(headers, key=lambda name: headers[name].nbytes)
            raise RolloutError(
                f"decodes to {size / 2**30:.1f} GiB, past the limit of 2 GiB; the largest array "
                f"is {largest}, of shape {headers[largest].shape}"
            )
        return Rollout({name: header.shape for name, header in headers.items()}, archive.load, keep)


def _from_mapping(source: Mapping[str, Any], keep: Container[str] | None) -> Rollout:
    arrays = {name: _as_array(name, source) for name in ARRAYS if name in source}
    return Rollout({name: array.shape for name, array in arrays.items()}, arrays.__getitem__, keep)


def _as_array(name: str, source: Mapping[str, Any]) -> NDArray[Any]:
    try:
        array = np.asarray(source[name])
        return np.array(array.tolist()) if array.dtype.hasobject else array
    except (ValueError, TypeError, RuntimeError) as error:
        raise RolloutError(f"{name} cannot be read as an array: {error}") from None
