"""The cells of a manifest, as people and spreadsheets save it."""

import csv
import difflib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath

REQUIRED = ("method", "case", "seed", "object", "rollout")
COSTS = ("wall_seconds", "gpu_hours", "transitions", "training_samples")
COLUMNS = (
    *REQUIRED,
    *("condition", "split", "motion_type", "category", "exclude", "scheduled_frames"),
    *COSTS,
)
MAX_BYTES = 1 << 30
_TITLE_LINES = 20
_SURROGATE = re.compile("[\ud800-\udfff]")  # Python writes these for a name that is not UTF-8.
_IDENTITY = (*REQUIRED, "condition", "split")

Cells: TypeAlias = Iterator[tuple[int, dict[str, str]]]


def read_cells(path: StrPath) -> Cells:
    """Yield each row's line number and its text by column."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError("is past the limit of 1 GiB for a manifest")
        with Path(path).open(encoding="utf-8-sig", newline="") as stream:
            head = list(islice(stream, _TITLE_LINES))
            is_json = re.match(r"[\s[]*\{", "".join(head))
            yield from _json_cells(chain(head, stream)) if is_json else _csv_cells(head, stream)
    except OSError as error:
        raise ArthoiError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ArthoiError(f"{path}: is not UTF-8 text; save it as CSV UTF-8") from None
    except (ValueError, csv.Error) as error:
        raise ArthoiError(f"{path}: {error}") from None


def _column(title: str) -> str:
    """A known column by its own name, however it is spaced or capitalised; another as it is."""
    name = re.sub(r"[\s_-]+", "", title).lower()
    return next((column for column in COLUMNS if column.replace("_", "") == name), title.strip())


@lru_cache(maxsize=64)
def _columns(titles: tuple[str, ...]) -> list[str]:
    columns = [_column(title) for title in titles]
    unused = [column for column in COLUMNS if column not in columns]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise ValueError(f"the column {column!r} stands twice; keep one")
        # Passing over `splt` would open private rows, and over `excluded` keep a broken case.
        near = difflib.get_close_matches(column.lower(), unused, 1, 0.85)
        if near and column not in COLUMNS:
            raise ValueError(f"the column {column!r} looks like {near[0]!r}; correct or rename it")
    if absent := [column for column in REQUIRED if column not in columns]:
        raise ValueError(
            f"has no column {', '.join(absent)}; a manifest needs {', '.join(REQUIRED)}, "
            f"and this has {', '.join(columns):.200}"
        )
    return columns


def _find_header(head: Sequence[str]) -> tuple[int, str]:
    """Return the index and the separator of the line that names the most required columns."""

    def named(candidate: tuple[int, str]) -> int:
        index, separator = candidate
        titles = next(csv.reader([head[index]], delimiter=separator, skipinitialspace=True), [])
        return len(set(REQUIRED) & set(map(_column, titles)))

    if not any(map(str.strip, head)):
        raise ValueError(f"is empty; a manifest starts with the line {','.join(REQUIRED)}")
    return max(((index, each) for index in range(len(head)) for each in ",;\t|"), key=named)


def _csv_cells(head: Sequence[str], rest: Iterable[str]) -> Cells:
    skipped, separator = _find_header(head)
    lines = chain(head[skipped:], rest)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        titles = [title.strip() for title in next(reader)]
        columns = _columns(tuple(titles))
        width = 1 + max(index for index, column in enumerate(columns) if column)
        # A row may stop early, but not before a column whose blank would change what it is.
        least = 1 + max(index for index, column in enumerate(columns) if column in _IDENTITY)
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if not any(cells) or cells == titles:
                continue
            if len(cells) < least or any(cells[width:]):
                raise ValueError(
                    f"has {len(cells)} cells under {width} columns; complete "
                    f"the row, remove it, or put quotes around a name that holds {separator!r}"
                )
            row = dict(zip(columns, cells, strict=False))
            row.pop("", None)
            yield skipped + reader.line_num, row
    except UnicodeDecodeError:
        raise
    except (ValueError, csv.Error) as error:
        raise ValueError(f"line {skipped + reader.line_num}: {error}") from None


def _json_cells(lines: Iterable[str]) -> Cells:
    # Numbers stay as they are typed, since a seed or a name is text.
    decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str)
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            pairs = decoder.decode(text)
        except (ValueError, RecursionError):
            pairs = None
        if not isinstance(pairs, tuple):
            raise ValueError(f"line {line}: is no JSON object; JSON Lines has one {{…}} per line")
        try:
            columns = _columns(tuple(key for key, _ in pairs))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        cells = {}
        for column, (_, value) in zip(columns, pairs, strict=True):
            if _SURROGATE.search(f"{column}{value}"):
                raise ValueError(f"line {line}: {column!a}: is not Unicode text; rename it")
            if not isinstance(value, tuple | list):
                cells[column] = "" if value is None else str(value).strip()
            elif column in COLUMNS:
                raise ValueError(f"line {line}: {column}: expected text or a number")
        yield line, cells
