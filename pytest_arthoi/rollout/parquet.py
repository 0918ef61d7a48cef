"""Read a Parquet file with a row for each frame, or each of the episodes in it."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.archive import Header
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.sources import Part, as_array, reading_as
from pytest_arthoi.rollout.values import normalise
from pytest_arthoi.storage.files import StrPath

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_reading = partial(reading_as, "Parquet", (OSError, UnicodeError, pa.ArrowException))


def _as_numpy(name: str, column: Any) -> NDArray[Any]:
    """Return a column with an axis for each level of lists. An absent number becomes NaN."""
    column = getattr(column, "storage", column)
    shape = [len(column)]
    while isinstance(column.type, _LISTS):
        sizes = pc.unique(pc.list_value_length(column)).to_pylist()
        if len(sizes) > 1 or None in sizes:
            raise RolloutError(f"{name} has lists of several lengths, expected one for all rows")
        shape.append(sizes[0] if sizes else 0)
        column = column.flatten()
    if column.null_count and not pa.types.is_floating(column.type):
        raise RolloutError(f"{name} has empty cells, expected a value in each row")
    return as_array(name, column.to_numpy(zero_copy_only=False)).reshape(shape)


class DataSet:
    """An open Parquet file. Each column is decoded once, for all episodes."""

    def __init__(self, path: StrPath, limit_bytes: float) -> None:
        with _reading():
            self._file = pq.ParquetFile(path)
            self.names: list[str] = self._file.schema_arrow.names
            normalise("its list of columns", np.array(self.names, str), "names")
        self._left, self._limit = limit_bytes, limit_bytes
        self._columns: dict[str, NDArray[Any]] = {}
        self._first_rows: dict[str, Header] = {}

    def close(self) -> None:
        self._file.close()

    def guess(self) -> dict[str, str] | None:
        """Return the `episodes` of a layout, if a column is named as in LeRobot."""
        found = [name for name in self.names if name in ("episode_index", "episode")]
        return {"column": found[0]} if found else None

    def first_row(self, name: str) -> Header:
        """Return the shape and type of one row. Pictures and other records are never decoded."""
        if name not in self._first_rows:
            kind = self._file.schema_arrow.field(name).type
            while isinstance(kind := getattr(kind, "storage_type", kind), _LISTS):
                kind = kind.value_type
            header = Header((), False, np.dtype(object))
            if not (pa.types.is_nested(kind) or "binary" in str(kind)):
                header = Header((), False, np.dtype(float))  # if the first cell is empty
                with _reading(name), suppress(RolloutError):
                    for batch in islice(self._file.iter_batches(1, columns=[name]), 1):
                        row = _as_numpy(name, batch.column(name))
                        header = Header(row.shape[1:], False, row.dtype)
            self._first_rows[name] = header
        return self._first_rows[name]

    def column(self, name: str) -> NDArray[Any]:
        """Decode one column."""
        if name not in self._columns:
            row = self.first_row(name)
            if row.dtype.hasobject:
                raise RolloutError(f"{name} holds no numbers, flags or text")
            self._left -= row.nbytes * self._file.metadata.num_rows
            if self._left < 0:
                raise RolloutError(
                    f"with {name}, the columns decode to more than the limit of "
                    f"{self._limit / 2**30:g} GiB"
                )
            with _reading(name):
                stored = self._file.read([name], use_threads=False).column(name)
                self._columns[name] = _as_numpy(name, stored.combine_chunks())
        return self._columns[name]

    def whole(self) -> "Rows":
        """Return the file as one episode, unless it says that it holds several."""
        if (guess := self.guess()) and (count := len(self.episodes(guess["column"]))) > 1:
            raise RolloutError(
                f"holds {count} episodes; write `episodes: {{column: {guess['column']}}}` in a "
                "layout"
            )
        return Rows(self, np.arange(self._file.metadata.num_rows))

    def episodes(self, column: str) -> dict[int, Part]:
        """Return each episode by its number."""
        if column not in self.names:
            raise RolloutError(f"episodes.column: {unknown_name('column', column, self.names)}")
        numbers = normalise(column, self.column(column).ravel(), "integer")
        order = numbers.argsort(kind="stable")
        distinct, starts = np.unique(numbers[order], return_index=True)
        return {
            number: Part(f"{column} {number}", partial(Rows, self, rows))
            for number, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)
        }


def _is_repeated(name: str) -> bool:
    """A table repeats in every row what the format holds once, such as `fps`."""
    return name in ARRAYS and not rows_of(name) and name != "termination"


class Rows:
    """The columns of one episode. A table need not keep its rows in order, or have them all."""

    def __init__(self, data: DataSet, rows: NDArray[np.intp]) -> None:
        self.names, self._data, self._rows = data.names, data, rows
        if "frame_index" in self.names and rows.size:
            frames = normalise("frame_index", data.column("frame_index").ravel()[rows], "integer")
            order = frames.argsort(kind="stable")
            if frames.min() > 1 or (np.diff(frames[order]) != 1).any():
                raise RolloutError(
                    f"frame_index runs from {frames.min()} to {frames.max()} in {len(rows)} rows, "
                    "expected each frame of one episode once"
                )
            self._rows = rows[order]

    def header(self, name: str) -> Header:
        """Return an array's shape and type."""
        row = self._data.first_row(name)
        return row if _is_repeated(name) else row._replace(shape=(len(self._rows), *row.shape))

    def load(self, name: str) -> NDArray[Any]:
        """Decode one array."""
        values: NDArray[Any] = self._data.column(name)[self._rows]
        if not _is_repeated(name):
            return values
        if (values != values[:1]).any():
            raise RolloutError(f"{name} changes within an episode, expected the same in each row")
        return values[0, ...]
