"""A `Table` as Markdown, CSV or terminal text. A user's name stays text in each."""

import re
from collections.abc import Callable, Sequence

from tabulate import tabulate

from pytest_arthoi.report.formats.table import Cell, Figure, Table, text_of
from pytest_arthoi.storage.sheets import csv_text
from pytest_arthoi.words import printable

MAX_PRINTED_ROWS = 200
"""Longer tables are whole only in CSV."""

# An underscore between letters is no emphasis, so most names stay as they are.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def shortened(table: Table) -> Table:
    """Return the table with at most `MAX_PRINTED_ROWS` rows, and a caption that says so."""
    if len(table.rows) <= MAX_PRINTED_ROWS:
        return table
    note = f"The first {MAX_PRINTED_ROWS} of {len(table.rows):,} rows; {table.name}.csv has all."
    return table._replace(rows=table.rows[:MAX_PRINTED_ROWS], caption=f"{table.caption} {note}")


def escaped_cells(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    """Return the header and the rows as text. Only names need `escape`."""
    return [
        [escape(cell) if isinstance(cell, str) else text_of(cell) for cell in row]
        for row in (table.headers, *table.rows)
    ]


def _tabulated(table: Table, escape: Callable[[str], str], style: str) -> str:
    header, *rows = escaped_cells(table, escape)
    sides = ["right" if numeric else "left" for numeric in table.numeric]
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides)


def as_plain(table: Table) -> str:
    """Return the title and the rows, for a terminal."""
    return f"{printable(table.title)}\n{_tabulated(shortened(table), printable, 'plain')}"


def markdown_text(text: str) -> str:
    """Escape whatever Markdown would read as markup."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def as_markdown(table: Table) -> str:
    """Return the caption and a GitHub table."""
    table = shortened(table)
    lines = _tabulated(table, markdown_text, "pipe")
    return f"**{markdown_text(table.title)}.** {markdown_text(table.caption)}\n\n{lines}\n"


def as_csv(table: Table, source: str) -> str:
    """Return every row at full precision, with columns for the ends of each interval.

    `source`, the protocol's name, signature and status, fills the last column.
    """
    wide = [
        any(isinstance(cell, Figure) and cell.low is not None for cell in column)
        for column in zip(*table.rows, strict=True)
    ]
    header = [
        printable(f"{title}{end}")
        for title, has_ends in zip(table.headers, wide, strict=True)
        for end in (("", " low", " high") if has_ends else ("",))
    ]
    lines: list[Sequence[object]] = [[*header, "Protocol"] if source else header]
    for row in table.rows:
        cells = [each for pair in zip(row, wide, strict=True) for each in _csv_cells(*pair)]
        lines.append([*cells, source] if source else cells)
    return csv_text(lines)


def _csv_cells(cell: Cell, has_ends: bool) -> Sequence[object]:
    if isinstance(cell, Figure):
        ends = [None if each is None else float(f"{each:.15g}") for each in cell.shown]
        return ends[: 3 if has_ends else 1]
    return [printable(cell) if isinstance(cell, str) else cell, *[None] * (2 * has_ends)]
