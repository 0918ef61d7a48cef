"""Compare a new release with the locked one, by what each says of the same rollouts."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from pytest_arthoi.engine.lock_file import Entry, Records, flattened, hash_of
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.notes import counted
from pytest_arthoi.study.runner import Scores

Result: TypeAlias = Mapping[str, Any] | str
"""A row's record, or `missing` or `invalid`."""

Locked: TypeAlias = dict[str, tuple[str, Sequence[str]]]
"""By row: the stamp of its record, and the fields that the stamp covers."""

_GRID, _OFF_ROUND_NUMBERS = 1e6, 0.381966


def locked_records(history: Sequence[Entry]) -> Locked:
    """Return the latest stamp that the lock has of each row."""
    every = (entry.records for entry in history if entry.records)
    return {row: (stamp, each.fields) for each in every for row, stamp in each.rows.items()}


def new_records(scores: Scores, locked: Locked) -> Records | None:
    """Return the stamps of the rows whose record the lock does not have as it is now."""
    return _records_of(lambda: _unlike(scores, locked))


def _records_of(results: Callable[[], Iterator[tuple[str, Result]]]) -> Records | None:
    fields = sorted({path for _, result in results() for path in _values(result)})
    rows = {name: _stamp(result, fields) for name, result in results()}
    return Records(fields=fields, rows=rows) if rows else None


def _unlike(scores: Scores, locked: Locked) -> Iterator[tuple[str, Result]]:
    for index, row in enumerate(scores.rows):
        result = scores.record(index) or scores.states[index]
        stamp, fields = locked.get(row.label, ("", ()))
        if row.rollout and _stamp(result, fields) != stamp:
            yield row.label, result


def _values(result: Result) -> dict[str, Any]:
    """Return a record's figures and verdicts, and the numbers that its gates compared."""
    if isinstance(result, str):
        return {}
    gates = flattened(result["gates"], "gates")
    numbers = {path: value for path, value in gates.items() if path.endswith(".value")}
    return flattened(result["metrics"], "metrics") | numbers


def _stamp(result: Result, fields: Sequence[str]) -> str:
    if isinstance(result, str):
        return result
    values = _values(result)
    kept = {path: _rounded(values[path]) for path in fields if values.get(path) is not None}
    verdict = "pass" if result["success"] else f"fail ({result['failure_reason']})"
    return f"{verdict} {hash_of(kept)}"


def _rounded(value: Any) -> Any:
    """Keep six decimals, or six digits of a large number. The last bits differ between machines."""
    if isinstance(value, list):
        return list(map(_rounded, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return math.floor(math.asinh(value) * _GRID + _OFF_ROUND_NUMBERS)
    return value


def require_same_records(project: Project, unsealed: Sequence[Entry], study: Path | None) -> Scores:
    """Score again all that the locked release scored, and raise `NotMet` if a record differs.

    `study` is a `records.jsonl` of the locked release, for a lock that holds no records.
    """
    state = project.history[-1].state
    seen = {name for entry in unsealed for name in entry.private}
    rows = [*project.visible, *(row for row in project.private if row.rollout in seen)]
    rows = [row for row in rows if row.method in state.manifest]
    locked = locked_records(project.history)
    afresh = "" if unsealed else f". Or start again with {project.command('lock --afresh')}"
    if study and (records := _records_of(partial(_read_study, study, state.protocol))):
        locked = {row: (stamp, records.fields) for row, stamp in records.rows.items()} | locked
    if unknown := [row.label for row in rows if row.label not in locked]:
        raise NotMet(
            f"There is no record by pytest-arthoi {state.engine_version} of "
            f"{counted(len(unknown), 'row')}:{listing(unknown, 3)}",
            f"run {project.command('lock --records results/records.jsonl')} with the file "
            f"that `arthoi study{' --unseal' * bool(unsealed)}` wrote under that version{afresh}",
        )
    scores = project.score(rows, unsealed=bool(unsealed))
    causes = {scores.rows[index].label: f": {cause}" for index, cause in scores.errors.items()}
    faults = []
    for name, result in _unlike(scores, locked):
        was, now = (_verdict(stamp) for stamp in (locked[name][0], _stamp(result, ())))
        change = "a figure differs" if was == now else f"was {was}, and is {now}"
        faults.append(f"{name}: {change}{causes.get(name, '')}")
    if faults:
        raise NotMet(
            f"The installed pytest-arthoi differs from the locked one in {len(faults):,} of "
            f"{counted(len(rows), 'record')}:{listing(faults, None)}",
            "if one of these files has changed or is not here, restore it. If not, install the "
            f"locked version, {state.engine_version}, again{afresh}",
        )
    return scores


def _verdict(stamp: str) -> str:
    return stamp.rpartition(" ")[0] or stamp


def _read_study(file: Path, signature: str) -> Iterator[tuple[str, Result]]:
    """Only the locked release could write the status `final`, so no other's records pass."""
    try:
        with file.open("rb") as lines:
            for record in map(json.loads, lines):
                header = record["protocol"]
                if (header["status"], header["signature"]) != ("final", signature):
                    raise ValueError(f"it says {header['status']} {header['signature']}")
                names = (record[key] for key in ("method", "case", "seed", "object", "rollout"))
                row = Row(*names)._replace(condition=record.get("condition", DEFAULT_CONDITION))
                yield row.label, record if "gates" in record else record["failure_reason"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ArthoiError(
            f"{file}: is not the records.jsonl of a `final` study under protocol {signature}: "
            f"{error}; run the study again with the locked version of pytest-arthoi"
        ) from None
