"""Which numbers of a record a study keeps."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pytest_arthoi.engine import Protocol

LARGEST = 1e300
"""A diverging run's error is cut to this, so that sums stay finite."""
_NUMBERS = (float, int)


def figure_units(protocol: Protocol) -> dict[str, str]:
    """Return the unit of `success` and of each path under a record's `metrics`."""
    units = {"success": ""}
    for metric, names in protocol.report.items():
        units |= {f"{metric.section}.{name}": metric.quantities[name].unit for name in names}
    return units | {f"success.{verdict}.passed": "" for verdict in protocol.verdicts}


def figure_paths(protocol: Protocol) -> list[str]:
    """Return the paths in the order of the columns of `Scores.values`."""
    return list(figure_units(protocol))


def numbers_of(record: Mapping[str, Any], paths: Sequence[str]) -> list[float]:
    """Return the figures as numbers. Null is NaN, and so are text and breakdowns by name."""
    numbers = []
    for path in paths:
        value: Any = record
        for key in _keys(path):
            value = value and value[key]
        if not isinstance(value, _NUMBERS):
            value = math.nan
        numbers.append(math.copysign(LARGEST, value) if abs(value) > LARGEST else value)
    return numbers


@cache
def _keys(path: str) -> list[str]:
    return [path] if path == "success" else ["metrics", *path.split(".")]


def motion_type_of(record: Mapping[str, Any]) -> str | None:
    """Return the `motion_type` of whichever section states one."""
    sections = filter(None, record["metrics"].values())
    return next((each["motion_type"] for each in sections if each.get("motion_type")), None)
