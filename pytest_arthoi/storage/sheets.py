"""Read CSV as people and spreadsheets save it, and write CSV in which text stays text.

A spreadsheet runs a cell that starts like a formula. The writer puts a `'` before such text, and
the reader takes it off again.
"""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath

Rows: TypeAlias = Iterator[tuple[int, dict[str, str]]]
"""Each row's line number, and its text by column."""

_TITLE_LINES = 20
# Some spreadsheets also split a cell at a semicolon or a tab.
_START, _FORMULA = r"(^|[;\t\n])", r"""(?=(?:['"]|[^\S\t\n])*[=+\-@＝＋－＠])"""
_LIVE, _QUOTED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")
# TRUE and FALSE as spreadsheets save them in other languages, and what people type.
_TRUE = """true t yes y on wahr ja vrai oui verdadero vero verdadeiro sí si sim waar sant sann sand
    tosi prawda pravda igaz doğru истина да 是 真 はい 예 참"""
_FALSE = """false f no n off falsch nein faux non falso não onwaar nee falskt falsk usann nej nei
    epätosi fałsz nepravda hamis yanlış yanliş ложь нет 否 假 偽 いいえ 아니오 거짓"""
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


def flag_of(text: str) -> bool | None:
    """Return what a cell says, if it says yes or no: `TRUE`, `FALSCH`, `no`, `1` or `0.0`."""
    if number := re.fullmatch(r"([01])([.,]0*)?([eE][-+]?0+)?", text):
        return number[1] == "1"
    return _FLAGS.get(text.lower())


class Form(NamedTuple):
    """The columns of one kind of file. Any other column is passed on under its own title."""

    name: str
    """What a message calls the file, such as `a manifest`."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    never_cut: tuple[str, ...] = ()
    """A row may stop early, but not before one of these columns."""
    max_mib: int = 1024


class Sheet(NamedTuple):
    """A CSV file. `rows` can be read once, and raises `ArthoiError` at a faulty line."""

    rows: Rows
    separator: str = ","
    title: str = ""
    """The lines above the header."""


def read_csv(path: StrPath, form: Form) -> Sheet:
    """Return a file's rows, without empty ones and without spaces around the cells."""
    return parse_csv(read_lines(path, form), form, path)


def read_lines(path: StrPath, form: Form) -> list[str]:
    """Return the lines of a UTF-8 file that is within the form's limit."""
    try:
        if Path(path).stat().st_size > form.max_mib << 20:
            raise ArthoiError(f"{path}: is past the limit of {form.max_mib:,} MiB for {form.name}")
        with Path(path).open(encoding="utf-8-sig") as stream:
            return list(stream)
    except OSError as error:
        raise ArthoiError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ArthoiError(
            f"{path}: is not UTF-8 text; save it as CSV UTF-8, or give the path of {form.name}"
        ) from None


def parse_csv(lines: Sequence[str], form: Form, path: StrPath) -> Sheet:
    """Do what `read_csv` does. The header is the line that names the most required columns."""

    def named(candidate: tuple[int, str]) -> int:
        line, separator = lines[candidate[0]][: csv.field_size_limit()], candidate[1]
        titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        return len(set(form.required) & {_column(title, form) for title in titles})

    head = [index for index, line in enumerate(lines[:_TITLE_LINES]) if line.strip()]
    if not head:
        raise ArthoiError(f"{path}: is empty; {form.name} starts with {','.join(form.required)}")
    start, separator = max(((index, each) for index in head for each in ",;\t|"), key=named)
    return Sheet(_rows(lines, start, separator, form, path), separator, "".join(lines[:start]))


def _rows(lines: Sequence[str], start: int, separator: str, form: Form, path: StrPath) -> Rows:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    table = (
        [(_QUOTED.sub(r"\1", cell) if "'" in cell else cell) for cell in map(str.strip, row)]
        for row in reader
    )
    try:
        titles = next(table)
        columns = column_names(tuple(titles), form)
        width = 1 + max(index for index, column in enumerate(columns) if column)
        least = 1 + max((columns.index(c) for c in form.never_cut if c in columns), default=0)
        for cells in table:
            if not any(cells) or cells == titles:
                continue
            if len(cells) < least or any(cells[width:]):
                raise ValueError(
                    f"has {len(cells)} cells under {width} columns; complete "
                    f"the row, remove it, or put quotes around a name that holds {separator!r}"
                )
            row = dict(zip(columns, cells + [""] * (width - len(cells)), strict=False))
            row.pop("", None)
            yield start + reader.line_num, row
    except (ValueError, csv.Error) as error:
        raise ArthoiError(f"{path}: line {start + reader.line_num}: {error}") from None


def _column(title: str, form: Form) -> str:
    """A known column by its own name, however it is spaced or capitalised; another as it is."""
    name = re.sub(r"[\s_-]+", "", title).lower()
    known = (*form.required, *form.optional)
    return next((column for column in known if column.replace("_", "") == name), title.strip())


@lru_cache(maxsize=64)
def column_names(titles: tuple[str, ...], form: Form) -> list[str]:
    """Return the column that each title stands for. Raises `ValueError` for a faulty header."""
    columns, known = [_column(title, form) for title in titles], (*form.required, *form.optional)
    unused = [column for column in known if column not in columns]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise ValueError(f"the column {column!r} stands twice; keep one")
        # Passing over `splt` would open private rows, and over `excluded` keep a broken case.
        near = difflib.get_close_matches(column.lower(), unused, 1, 0.85)
        if near and column not in known:
            raise ValueError(f"the column {column!r} looks like {near[0]!r}; correct or rename it")
    if absent := [column for column in form.required if column not in columns]:
        raise ValueError(
            f"has no column {', '.join(absent)}; {form.name} needs {', '.join(form.required)}, "
            f"and this has {', '.join(columns):.200}"
        )
    return columns


def csv_text(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    """Return the rows, the header first among them, as CSV. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([_inert(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue()


def _inert(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _LIVE.sub(r"\1'", text)
