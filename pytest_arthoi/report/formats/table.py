"""A table that knows no format. All its text is plain, and each format escapes it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self, TypeAlias

ABSENT = "–"


class Figure(NamedTuple):
    """A number with its interval, at full precision."""

    value: float | None
    low: float | None = None
    high: float | None = None
    percent: bool = False
    """A share from 0 to 1 that is shown in per cent."""
    signed: bool = False

    @property
    def shown(self) -> tuple[float | None, ...]:
        """Value, low and high, in the unit that the table states."""
        return tuple(100 * each if each and self.percent else each for each in self[:3])


Cell: TypeAlias = str | int | Figure | None


class Table(NamedTuple):
    name: str
    """The stem of its files: lower-case letters and underscores."""
    title: str
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(cls, name: str, title: str, caption: str, lines: Sequence[Mapping[str, Cell]]) -> Self:
        """Return the table of lines that each name their cells with the same headers."""
        headers = list(lines[0]) if lines else []
        return cls(name, title, caption, headers, [list(line.values()) for line in lines])

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, and so is aligned to the right."""
        columns = zip(*self.rows, strict=True)
        return [not any(isinstance(cell, str) for cell in column) for column in columns]


def text_of(cell: Cell) -> str:
    """Return a cell as it is read: `62.5 [41.0, 80.2]`, to three digits or to 0.1 %.

    A share gets more digits where it would pass for none or all, as 99.96 would.
    """
    if not isinstance(cell, Figure):
        return ABSENT if cell is None else str(cell)
    value, low, high = cell.shown
    if value is None:
        return ABSENT
    size = abs(value) or abs(high or 0)
    digits = max(0, 2 - math.floor(math.log10(size))) if size else 0
    if cell.percent:
        digits = next((n for n in range(1, 5) if round(abs(value), n) not in (0, 100)), 1)
    if cell.signed and not cell.percent and low is not None and high is not None and high > low:
        digits = min(digits, max(0, 2 - math.floor(math.log10(high - low))))

    def number(each: float, sign: str = "") -> str:
        plain = abs(each) < 1e7 and digits <= 6
        return format(each, f"{sign}z.{digits}f" if plain else f"{sign}z.2e").replace("-", "−")

    text = number(value, "+" if cell.signed and value else "")
    return text if low is None or high is None else f"{text} [{number(low)}, {number(high)}]"
