"""Hashes of records and of a study's figures, by which another release can be compared."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from pytest_arthoi.engine.lock_file import Records, hash_of
from pytest_arthoi.migration.project import Project
from pytest_arthoi.storage.dotted import flattened
from pytest_arthoi.study.columns import gather
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.summary import Summary, settings_of, summarise

Result: TypeAlias = Mapping[str, Any] | str
"""A row's record, or `missing` or `invalid`."""

Locked: TypeAlias = Mapping[str, tuple[str, Sequence[str]]]
"""By row: the stamp of its record, and the fields that the stamp covers."""

Figures: TypeAlias = dict[str, list[str]]
"""By figure and list of the summary: a hash of its means, and one of its intervals."""

_GRID, _OFF_ROUND_NUMBERS = 1e6, 0.381966
_LISTS = ("estimates", "comparisons", "sweeps", "sweep_areas", "categories", "efficiency", "ledger")
_PLACE = ("method", "condition", "category", "motion_type", "threshold", "figure")


def new_records(splits: Sequence[Scores], locked: Locked) -> Records | None:
    """Return the stamp of each record that `locked` does not have, or None if it has all."""
    fields = fields_of(unlike(splits, locked))
    rows = {row: stamp(result, fields) for row, result in unlike(splits, locked)}
    return Records(fields=fields, rows=rows) if rows else None


def unlike(splits: Sequence[Scores], locked: Locked) -> Iterator[tuple[str, Result]]:
    """Yield each listed row whose record `locked` does not have as it is now."""
    for scores in splits:
        for index, row in enumerate(scores.rows):
            result = scores.record(index) or scores.states[index]
            was = locked.get(row.label)
            if row.rollout and not (was and stamp(result, was[1]) == was[0]):
                yield row.label, result


def fields_of(results: Iterable[tuple[str, Result]]) -> list[str]:
    """Return the dotted paths that any of these records has."""
    return sorted({path for _, result in results for path in _values(result)})


def verdict(result: Result) -> str:
    """Return a row's verdict in words."""
    if isinstance(result, str):
        return result
    return "pass" if result["success"] else f"fail ({result['failure_reason']})"


def stamp(result: Result, fields: Sequence[str]) -> str:
    """Return a row's verdict, and a hash of these fields of its record."""
    if isinstance(result, str):
        return result
    values = _values(result)
    kept = {path: _rounded(values[path]) for path in fields if values.get(path) is not None}
    return f"{verdict(result)} {hash_of(kept)}"


def study_figures(
    project: Project, splits: Sequence[Scores], baseline: str | None = None
) -> dict[str, Figures]:
    """Make the study of each split, and hash it. Any baseline shows the differences."""
    settings = settings_of(project.protocol)
    found: dict[str, Figures] = {}
    for scores in splits:
        against = baseline or scores.rows[0].method
        study = summarise(scores, project.schedule(), gather(scores, {}), settings, "", against, {})
        found |= figures_in(study)
    return found


def figures_in(summary: Summary) -> dict[str, Figures]:
    """Return the hashes of a study's summary, by split."""
    groups = defaultdict(list)
    for name in _LISTS:
        for each in summary[name]:
            groups[each["split"], f"{each['metric']} ({name})"].append(each)
    found: dict[str, Figures] = {}
    for (split, name), entries in groups.items():
        places = {repr([each.get(key) for key in _PLACE]): each for each in entries}
        found.setdefault(split, {})[name] = [
            hash_of({at: _rounded([each.get(key) for key in keys]) for at, each in places.items()})
            for keys in (("value", "paper"), ("low", "high", "verdict"))
        ]
    return found


def _values(result: Result) -> dict[str, Any]:
    """Return a record's figures and verdicts, and the numbers that its gates compared."""
    if isinstance(result, str):
        return {}
    gates = flattened(result["gates"], "gates")
    numbers = {path: value for path, value in gates.items() if path.endswith(".value")}
    return flattened(result["metrics"], "metrics") | numbers


def _rounded(value: Any) -> Any:
    """Keep six decimals, or six digits of a large number. The last bits differ between machines."""
    if isinstance(value, list):
        return list(map(_rounded, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return math.floor(math.asinh(value) * _GRID + _OFF_ROUND_NUMBERS)
    return value
