"""A2: the values that decided a flip, and the shift in each metric that both sides report."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import TOLERANCE
from pytest_arthoi.rollout.format import TERMINATIONS
from pytest_arthoi.study.audit.sides import Outcome
from pytest_arthoi.study.figures import LARGEST

_SECTIONS = {"object_joint": "object_motion", "hold": "progress", "nan": "completion"}
_SECTIONS |= dict.fromkeys(TERMINATIONS, "completion")
_MOST_VALUES = 8
_DEEPEST = 3


def foreign_numbers(value: Any, path: str = "") -> Iterator[tuple[str, float]]:
    """Yield each finite number under another evaluator's `metrics`, with its path."""
    if isinstance(value, Mapping) and path.count(".") < _DEEPEST - 1:
        for key, entry in value.items():
            yield from foreign_numbers(entry, f"{path}.{key}" if path else str(key))
    elif isinstance(value, int | float | np.integer | np.floating) and -LARGEST <= value <= LARGEST:
        yield path, float(value)


def deciding_values(outcome: Outcome, cause: str) -> list[dict[str, Any]]:
    """Return the values of one side that bear on a flip's cause.

    They are its gates of that name, or all its gates if it has none of that name. Of another
    evaluator only the figures are known, so each entry has just a `signal` and a `value`.
    """
    record = outcome.record
    if record is None:
        return []
    section = _SECTIONS.get(cause, cause)
    if outcome.measurements is None:
        numbers = list(foreign_numbers(record.get("metrics")))
        related = [(path, value) for path, value in numbers if section in path] or numbers
        return [{"signal": path, "value": value} for path, value in related[:_MOST_VALUES]]
    if section == "completion":
        completion = record["metrics"]["completion"]
        ran, owed = completion["valid_frames"], completion["scheduled_frames"]
        gate = {"name": completion["termination"], "signal": "completion.valid_frames"}
        gate |= {"reduce": None, "value": ran, "comparison": "at_least", "limit": owed}
        return [gate | {"unit": "frames", "passed": completion["completed"]}]
    gates: list[dict[str, Any]] = record["gates"][record["protocol"]["primary"]]
    return [gate for gate in gates if gate["name"] == cause] or gates


class Paired(NamedTuple):
    """The figures that both sides give for one rollout."""

    paths: tuple[str, ...]
    values: Floats
    """(2, paths): old, then new. NaN where one is null."""


def shifts(
    rollouts: Iterable[tuple[str | None, Paired]], units: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Return each shared metric's means over the rollouts for which both sides have it.

    Methods are pooled, so that no ranking shows. Figures in joint units go by motion type (S4).
    """
    alike: dict[tuple[str | None, tuple[str, ...]], list[Floats]] = defaultdict(list)
    for motion_type, paired in rollouts:
        alike[motion_type, paired.paths].append(paired.values)
    columns: dict[tuple[str, str, str], list[Floats]] = defaultdict(list)
    for (motion_type, paths), listed in alike.items():
        for path, column in zip(paths, np.stack(listed).T, strict=True):
            unit, kind = units.get(path, "joint" * path.startswith("object_motion.")), "all"
            if unit.startswith("joint"):
                if motion_type not in UNIT_OF:
                    continue
                unit, kind = unit.replace("joint", UNIT_OF[motion_type]), motion_type
            columns[path, kind, unit].append(column[:, ~np.isnan(column).any(axis=0)])
    rows = []
    for (path, kind, unit), parts in sorted(columns.items()):
        old, new = np.concatenate(parts, axis=1)
        if len(old):
            change = new - old
            rows.append(
                {"metric": path, "motion_type": kind, "unit": unit, "rollouts": len(old)}
                | {"old": _mean(old), "new": _mean(new), "shift": _mean(change)}
                | {"largest_shift": float(change[np.abs(change).argmax()])}
                | {"changed": int(np.count_nonzero(np.abs(change) > TOLERANCE))}
            )
    return rows


def _mean(values: Floats) -> float:
    """Exactly rounded, so that it does not depend on the order of the rows."""
    return math.fsum(values.tolist()) / len(values)
