"""Which numbers of a record a study keeps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.metrics.utils import Floats

LARGEST = 1e300
"""A diverging run's error is cut to this, so that sums stay finite."""
_NUMBERS = (float, int)


def figure_units(protocol: Protocol) -> dict[str, str]:
    """Return the unit of `success` and of each path under a record's `metrics`."""
    units = {"success": ""} | {path: each.unit for path, each in protocol.figures.items()}
    return units | {f"success.{verdict}.passed": "" for verdict in protocol.verdicts}


def numbers_of(record: Mapping[str, Any], protocol: Protocol) -> Floats:
    """Return the figures in the order of `figure_units`. Null, text and tables are NaN."""
    sections, values = record["metrics"], [record["success"]]
    for metric, names in protocol.report.items():
        section = sections[metric.section]
        values += [section[name] for name in names] if section else [None] * len(names)
    values += [sections["success"][verdict]["passed"] for verdict in protocol.verdicts]
    numbers = [value if isinstance(value, _NUMBERS) else np.nan for value in values]
    return np.array(numbers, dtype=np.float64).clip(-LARGEST, LARGEST)


def motion_type_of(record: Mapping[str, Any]) -> str | None:
    """Return the `motion_type` of whichever section states one."""
    sections = filter(None, record["metrics"].values())
    return next((each["motion_type"] for each in sections if each.get("motion_type")), None)
