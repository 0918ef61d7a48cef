"""Which numbers of a record a study keeps."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_arthoi.engine import Protocol

LARGEST = 1e300
"""A diverging run's error is cut to this, so that sums stay finite."""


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
        value = record["success"] if path == "success" else record["metrics"]
        for key in path.split(".") if "." in path else ():
            value = value and value[key]
        is_number = isinstance(value, int | float)
        numbers.append(max(-LARGEST, min(value, LARGEST)) if is_number else math.nan)
    return numbers


def motion_type_of(record: Mapping[str, Any]) -> str | None:
    """Return the `motion_type` of whichever section states one."""
    sections = filter(None, record["metrics"].values())
    return next((each["motion_type"] for each in sections if each.get("motion_type")), None)
