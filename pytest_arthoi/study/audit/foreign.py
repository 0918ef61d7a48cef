"""The results of a side that is not the engine: a function, stored files or a manifest's column."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pytest_arthoi.engine import load_protocol
from pytest_arthoi.errors import ArthoiError, MemoryLackError, RolloutError, unknown_name
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.rollout.archive import temporary_file
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.dotted import value_at
from pytest_arthoi.storage.sheets import flag_of
from pytest_arthoi.study.audit.sides import COLUMN, STORED, Function
from pytest_arthoi.study.figures import LARGEST
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.runner import Progress, Results

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

_LISTED, _DEEPEST = 5, 3


class Foreign(Results):
    """They are never cached: nothing tells when another evaluator has changed."""

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__(rows)
        self.signed: Counter[str] = Counter()
        """How many records say that this engine made them, by protocol."""

    def take(self, index: int, record: object, source: str) -> None:
        """Only `success` is needed. Text such as "false" is refused, as it would read as true."""
        if not isinstance(record, Mapping) or "success" not in record:
            raise ArthoiError(f"{source}: found {record!r:.80}, expected a record with `success`")
        success = record["success"]
        if not isinstance(success, int | float | np.bool_ | np.integer) or success not in (0, 1):
            raise ArthoiError(f"{source}: success: found {success!r:.40}, expected true or false")
        reason = None if success else str(record.get("failure_reason") or "unspecified")
        self.states[index], self.failure_reasons[index] = "scored", reason
        self.motion_types[index] = _text(record, "metrics", "object_motion", "motion_type")
        if _text(record, "protocol", "signature") and (name := _text(record, "protocol", "name")):
            self.signed[name] += 1
        for path, value in _numbers(record.get("metrics")):
            if path not in self.figures:
                self.figures[path] = np.full(len(self.rows), np.nan)
            self.figures[path][index] = value


def foreign_results(
    side: Function | str,
    rows: Sequence[Row],
    manifest: Sequence[Row],
    layout: "Layout | None",
    progress: Progress | None,
) -> Foreign:
    """Ask a side about each of `rows`. `manifest` has the private and excluded rows too."""
    results = Foreign(rows)
    ask: Callable[[Foreign, int, Row], None]
    if isinstance(side, Function):
        ask = partial(_call, side, layout)
    elif side == STORED:
        _check_stored(rows, manifest)
        ask = _read_stored
    else:
        ask = partial(_read_cell, _column_named(side.removeprefix(COLUMN), rows))
    for index, row in enumerate(rows):
        if row.rollout:
            ask(results, index, row)
        if progress and isinstance(side, Function):
            progress(index + 1, len(rows))
    return results


def _exists(file: str | Path) -> bool:
    """A file that is there and shut is not missing."""
    try:
        return bool(os.stat(file))  # noqa: PTH116
    except (OSError, ValueError) as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)


def _call(side: Function, layout: "Layout | None", results: Foreign, index: int, row: Row) -> None:
    if not _exists(row.file):
        return
    config = load_protocol(side.protocol).config
    try:
        if layout is None:
            record = side.call(row.file, config)
        else:  # A function gets a version 1 file.
            with temporary_file(read_rollout(row.file, layout=layout).held()) as file:
                record = side.call(str(file), config)
    except MemoryLackError:
        raise
    except (Exception, SystemExit) as error:  # One bad rollout never stops the others.
        named = f"{row.file}: " * isinstance(error, RolloutError)
        results.reject(index, str(error).removeprefix(named) or type(error).__name__)
    else:
        results.take(index, record, f"{side.label}, on {row.rollout}")


def _check_stored(rows: Sequence[Row], manifest: Sequence[Row]) -> None:
    """Refuse unless each of `rows` that ran has a stored verdict that can only be its own."""
    names: dict[Path, set[str]] = {}
    for row in manifest:
        names.setdefault(row.path.parent, set()).add(row.path.name)
    absent = []
    for row in (row for row in rows if row.rollout):
        if not _exists(row.path.with_name(RECORD_FILE)):
            absent += [row.rollout] * _exists(row.file)
        elif len(names[row.path.parent]) > 1:
            raise ArthoiError(
                f"{row.path.parent}: holds several rollouts and one {RECORD_FILE}; "
                "stored verdicts need a folder for each rollout"
            )
    if absent:
        more = f" and {len(absent) - _LISTED} more" * (len(absent) > _LISTED)
        raise ArthoiError(
            f"no {RECORD_FILE} beside {', '.join(absent[:_LISTED])}{more}; publish each rollout's "
            "verdict there, or audit against your evaluator as module:function"
        )


def _read_stored(results: Foreign, index: int, row: Row) -> None:
    if not _exists(file := row.path.with_name(RECORD_FILE)):
        return
    try:
        record = json.loads(file.read_bytes())
    except OSError as error:
        raise ArthoiError(f"{file}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ArthoiError(f"{file}: is not JSON: {error}; publish the verdict again") from None
    results.take(index, record, str(file))


def _column_named(name: str, rows: Sequence[Row]) -> str:
    columns = sorted({column for row in rows for column in row.extra})
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if name not in columns and len(alike) != 1:
        raise ArthoiError(
            f"{COLUMN}{name}: {unknown_name('column of the manifest', name, columns)}"
        )
    return name if name in columns else alike[0]


def _read_cell(column: str, results: Foreign, index: int, row: Row) -> None:
    text, source = row.extra.get(column, ""), f"the manifest's line {row.line}"
    if (flag := flag_of(text)) is not None:
        results.take(index, {"success": flag, "failure_reason": f"{column} is false"}, source)
    elif _exists(row.file):
        raise ArthoiError(f"{source}: {column}: found {text!r}, expected true, false, 1 or 0")


def _numbers(value: Any, path: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, Mapping) and path.count(".") < _DEEPEST - 1:
        for key, entry in value.items():
            yield from _numbers(entry, f"{path}.{key}" if path else str(key))
    elif isinstance(value, int | float | np.integer | np.floating) and -LARGEST <= value <= LARGEST:
        yield path, float(value)


def _text(value: Any, *keys: str) -> str | None:
    found = value_at(value, *keys)
    return found if isinstance(found, str) else None
