"""The values that decided a flip, and the shift in each figure that both sides report."""

import math
from typing import Any

import numpy as np

from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import TOLERANCE
from pytest_arthoi.rollout.format import TERMINATIONS
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.runner import Results, Scores

_SECTIONS = {"object_joint": "object_motion", "hold": "progress", "nan": "completion"}
_SECTIONS |= dict.fromkeys(TERMINATIONS, "completion")
_MOST_VALUES = 8


def deciding_values(results: Results, index: int, cause: str) -> list[dict[str, Any]]:
    """Return the values of one side that bear on a flip's cause.

    They are its gates of that name, or all its gates if it has none of that name. Of another
    evaluator only the figures are known, so each entry has just a `signal` and a `value`.
    """
    section = _SECTIONS.get(cause, cause)
    if not isinstance(results, Scores):
        every = ((path, float(values[index])) for path, values in results.figures.items())
        numbers = [(path, value) for path, value in every if not math.isnan(value)]
        related = [(path, value) for path, value in numbers if section in path] or numbers
        return [{"signal": path, "value": value} for path, value in related[:_MOST_VALUES]]
    if (record := results.record(index)) is None:
        return []
    if section == "completion":
        completion = record["metrics"]["completion"]
        ran, owed = completion["valid_frames"], completion["scheduled_frames"]
        gate = {"name": completion["termination"], "signal": "completion.valid_frames"}
        gate |= {"reduce": None, "value": ran, "comparison": "at_least", "limit": owed}
        return [gate | {"unit": "frames", "passed": completion["completed"]}]
    gates = [dict(gate) for gate in record["gates"][record["protocol"]["primary"] or ""]]
    return [gate for gate in gates if gate["name"] == cause] or gates


def shifts(old: Results, new: Results) -> list[dict[str, Any]]:
    """Return each shared figure's means over the rollouts for which both sides have it.

    Methods are pooled, so that no ranking shows. Figures in joint units go by motion type.
    """
    units: dict[str, str] = {}
    for each in (old, new):
        units |= figure_units(each.protocol) if isinstance(each, Scores) else {}
    stated = zip(new.motion_types, old.motion_types, old.rows, strict=True)
    types = np.array([first or second or row.motion_type or "" for first, second, row in stated])
    before, after, rows = old.figures, new.figures, []
    for path in sorted((before.keys() & after.keys()) - {"success"}):
        unit = units.get(path, "joint" * path.startswith("object_motion."))
        both = ~np.isnan(before[path] + after[path])
        for kind in sorted(UNIT_OF) if unit.startswith("joint") else ["all"]:
            if (chosen := both & ((types == kind) | (kind == "all"))).any():
                first, second = before[path][chosen], after[path][chosen]
                change, own_unit = second - first, unit.replace("joint", UNIT_OF.get(kind, "joint"))
                rows.append(
                    {"metric": path, "motion_type": kind, "unit": own_unit, "rollouts": len(first)}
                    | {"old": _mean(first), "new": _mean(second), "shift": _mean(change)}
                    | {"largest_shift": float(change[np.abs(change).argmax()])}
                    | {"changed": int(np.count_nonzero(np.abs(change) > TOLERANCE))}
                )
    return rows


def _mean(values: Floats) -> float:
    """Exactly rounded, so that it does not depend on the order of the rows."""
    return math.fsum(values.tolist()) / len(values)
