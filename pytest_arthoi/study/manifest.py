"""The manifest: one row per planned rollout. Reading it touches no rollout's file."""

import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple
from unicodedata import normalize

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.manifest_cells import COLUMNS, COSTS, REQUIRED, read_cells, seed_key
from pytest_arthoi.storage.sheets import flag_of

DEFAULT_CONDITION = "default"
"""The condition of a row that names none."""

_SPLITS = {"visible": "visible", "private": "private"}
_MOTION_TYPES = dict.fromkeys(("revolute", "continuous", "hinge"), "revolute") | dict.fromkeys(
    ("prismatic", "slide"), "prismatic"
)
_BLANKS = {"", "-", "--", "–", "—", "/", "<na>", "#nv", "na", "n/a", "#n/a", "nan", "none", "null"}
_DECIMAL_COMMA = re.compile(r"\d+,(\d{1,2}|\d{4,})|0,\d+")  # 1,234 could be either
_THOUSANDS_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_LARGEST = 1e300  # Sums of such costs stay finite.
_KEPT = {"keep", "include", "included", "ok"}


class Row(NamedTuple):
    """One planned rollout. Names, the seed among them, are text."""

    method: str
    case: str
    seed: str
    object: str
    rollout: str
    """As the manifest has it, with forward slashes. Empty in a row that the schedule added."""
    condition: str = DEFAULT_CONDITION
    split: str = "visible"
    motion_type: str | None = None
    category: str | None = None
    exclude: str | None = None
    scheduled_frames: int | None = None
    wall_seconds: float | None = None
    gpu_hours: float | None = None
    transitions: float | None = None
    training_samples: float | None = None
    extra: Mapping[str, str] = {}
    """The row's other columns."""
    line: int = 0
    folder: str = ""
    """The manifest's folder, absolute."""

    @property
    def key(self) -> tuple[str, str, str, str]:
        """(method, case, seed, condition), which no two rows share."""
        return self.method, self.case, self.seed, self.condition

    @property
    def path(self) -> Path:
        """The rollout's file, absolute."""
        return Path(self.folder, self.rollout)

    @property
    def file(self) -> str:
        """`path` as text, which costs far less to make."""
        return os.path.join(self.folder, self.rollout)  # noqa: PTH118

    @property
    def label(self) -> str:
        """The row's name in a message."""
        condition = "" if self.condition == DEFAULT_CONDITION else f", {self.condition}"
        return f"{self.method}, {self.case}{condition}, seed {self.seed or 'none'}"


def read_manifest(path: StrPath) -> list[Row]:
    """Return every row of a CSV or JSON Lines manifest, private and excluded ones too, in order.

    Raises `ArthoiError`, naming the line and the cause.
    """
    folder = os.fspath(Path(path).absolute().parent)
    sheet, rows = read_cells(path), []
    numbers: dict[str, dict[str, int]] = {column: {} for column in (*COSTS, "scheduled_frames")}
    for line, cells in sheet.rows:
        for column in numbers.keys() & cells.keys():
            numbers[column].setdefault(cells[column], line)
        try:
            rows.append(_row(cells, line, folder))
        except ValueError as error:
            raise ArthoiError(f"{path}: line {line}: {error}") from None
    if not rows:
        raise ArthoiError(f"{path}: has no rows; add one for each planned rollout")
    try:
        _check_points(numbers, sheet.separator)
        _check_together(rows)
    except ValueError as error:
        raise ArthoiError(f"{path}: {error}") from None
    return rows


def _row(cells: Mapping[str, str], line: int, folder: str) -> Row:
    fields: dict[str, Any] = {}
    extra = {}
    for column, text in cells.items():
        if column not in COLUMNS:
            extra[column] = text
        elif text:
            try:
                fields[column] = _READERS.get(column, intern)(text)
            except ValueError as error:
                raise ValueError(f"{column}: {error}") from None
    if absent := [column for column in REQUIRED if column not in fields]:
        raise ValueError(f"has no {', '.join(absent)}; every row needs {', '.join(REQUIRED)}")
    return Row(**fields, extra=extra, line=line, folder=folder)


def _choice(text: str, choices: Mapping[str, str]) -> str:
    if text.lower() not in choices:
        raise ValueError(unknown_name("value", text, choices))
    return choices[text.lower()]


def _condition(text: str) -> str:
    if text.lower() in ("all", "worst"):
        raise ValueError(f"{text!r} is the name of a summary over conditions; rename it")
    return intern(text)


def _exclusion(text: str) -> str | None:
    if (flag := flag_of(text)) or (flag is None and re.fullmatch(r"-?[\d.,]+", text)):
        raise ValueError(f"found {text!r}; write the reason, which is printed with the results")
    return None if flag is False or text.lower() in _BLANKS | _KEPT else text


def _amount(text: str) -> float | None:
    if text.lower() in _BLANKS:
        return None
    try:
        number = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"found {text!r}, expected a plain number that is not negative, as 1234.5")
    if number > _LARGEST:
        raise ValueError(f"found {text!r}, which is past the limit of {_LARGEST:g}")
    return number


def _frames(text: str) -> int | None:
    if (number := _amount(text)) is not None and not number.is_integer():
        raise ValueError(f"found {text!r}, expected a whole number")
    return None if number is None else int(number)


_READERS: dict[str, Callable[[str], Any]] = {
    "rollout": lambda text: text.replace("\\", "/"),
    "condition": _condition,
    "split": lambda text: _choice(text, _SPLITS),
    "motion_type": lambda text: None if text.lower() in _BLANKS else _choice(text, _MOTION_TYPES),
    "exclude": _exclusion,
    "scheduled_frames": _frames,
    **dict.fromkeys(COSTS, _amount),
}


def _check_points(numbers: Mapping[str, Mapping[str, int]], separator: str) -> None:
    """Refuse `12.500` where a point may mark thousands. `numbers`: each text's line, by column."""
    commas = any("," in text for texts in numbers.values() for text in texts)
    for column, texts in numbers.items():
        pointed = [text for text in texts if "." in text]
        unclear = [text for text in pointed if _THOUSANDS_POINT.fullmatch(text)]
        if unclear and (commas or (separator == ";" and unclear == pointed)):
            text = unclear[0]
            raise ValueError(
                f"line {texts[text]}: {column}: found {text!r}, in a file whose points may mark "
                f"thousands; write {text.replace('.', '')} or {text}0"
            )


def _check_together(rows: list[Row]) -> None:
    keys: dict[tuple[str, ...], Row] = {}
    cases: dict[str, Row] = {}
    categories: dict[str, Row] = {}
    for row in rows:
        key = row.method, row.case, seed_key(row.seed), row.condition
        if (first := keys.setdefault(key, row)) is not row:
            raise _clash(row, first, f"repeats ({row.label}); each rollout has one row")
        first = cases.setdefault(row.case, row)
        if row.object != first.object:
            problem = f"has two objects, {first.object!r} and {row.object!r}"
            raise _clash(row, first, f"case {row.case!r} {problem}; a case has one")
        if bool(row.exclude) != bool(first.exclude):
            problem = "is excluded in some rows only; give `exclude` in all its rows or in none"
            raise _clash(row, first, f"case {row.case!r} {problem}")
        if (
            row.category
            and (first := categories.setdefault(row.case, row)).category != row.category
        ):
            problem = f"has two categories, {first.category!r} and {row.category!r}"
            raise _clash(row, first, f"case {row.case!r} {problem}; a case has one")
    # Two spellings would count as two objects, or as two methods that each miss half their cases.
    for column in ("method", "case", "object", "condition", "category"):
        spellings: dict[str, Row] = {}
        for name, row in {getattr(row, column): row for row in reversed(rows)}.items():
            if name and (other := spellings.setdefault(_as_seen(name), row)) is not row:
                names = f"{getattr(other, column)!r} and {name!r}"
                problem = (
                    f"{names} differ only in letter case, spacing, a final .0 or unseen characters"
                )
                raise _clash(row, other, f"{column}: {problem}; use one spelling, or another name")


def _as_seen(name: str) -> str:
    seen = "".join(filter(str.isprintable, normalize("NFKC", name))).casefold()
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(seen.replace("_", " ").split()))


def _clash(row: Row, other: Row, problem: str) -> ValueError:
    first, second = sorted((row.line, other.line))
    return ValueError(f"lines {first} and {second}: {problem}")
