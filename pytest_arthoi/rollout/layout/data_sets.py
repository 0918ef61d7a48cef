"""Open a file by its suffix, and find the episodes of one that holds many."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.layout.form import Episodes
from pytest_arthoi.rollout.sources import DATA_SETS, HDF5, Memory, Part, RolloutSource, label_of
from pytest_arthoi.storage.files import StrPath


def open_data_set(path: StrPath, exits: ExitStack, limit_bytes: float) -> Any:
    """Return the `DataSet` of `hdf5` or of `parquet`, or None for a file of another kind."""
    if not (name := os.fspath(path).lower()).endswith(DATA_SETS):
        return None
    extra = "hdf5" if name.endswith(HDF5) else "parquet"
    try:
        if extra == "hdf5":
            from pytest_arthoi.rollout import hdf5

            return exits.enter_context(closing(hdf5.DataSet(path)))
        from pytest_arthoi.rollout import parquet

        return exits.enter_context(closing(parquet.DataSet(path, limit_bytes)))
    except ImportError as error:  # No fault of the file, so a study must not count it as invalid.
        raise ArthoiError(
            f"{path}: needs {error.name}; run `pip install 'pytest-arthoi[{extra}]'`"
        ) from None


def parts(
    source: RolloutSource,
    episodes: Episodes | None,
    exits: ExitStack,
    limit_bytes: float,
    *,
    one: bool,
) -> list[Part]:
    """Return each episode that a layout selects. With `one`, it must select exactly one."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise RolloutError(f"found {type(source).__name__}, expected a path or a mapping")
    if isinstance(source, Mapping) and episodes is None:
        return [Part("", partial(Memory, source))]
    path = label_of(source)
    data = open_data_set(path, exits, limit_bytes)
    if episodes is None:
        return [Part("", data.whole if data else lambda: exits.enter_context(Archive(path)))]
    if data is None or path.lower().endswith(HDF5) != bool(episodes.groups):
        raise RolloutError(
            "the layout's `episodes` does not fit this file: `groups` is for .h5 and .hdf5, and "
            "`column` for .parquet"
        )
    found = data.episodes(episodes.groups or episodes.column)
    if not found:
        raise RolloutError("holds no episode")
    if episodes.index in found:
        return [found[episodes.index]]
    if episodes.index is not None or (one and len(found) > 1):
        raise RolloutError(
            f"holds {len(found)} episodes, numbered {min(found)} to {max(found)}; set "
            "`episodes.index` to one of them, or take them all with `arthoi import batched`"
        )
    return list(found.values())
