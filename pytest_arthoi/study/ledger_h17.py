"""D7 for HumanTracker's protocols, whose own summaries (H17) stand in the ledger."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import isnan
from typing import Any

from pytest_arthoi.intervals.resampling import Floats
from pytest_arthoi.study.estimates import Flat
from pytest_arthoi.study.humantracker import h17_summaries
from pytest_arthoi.study.ledger import ledger_row
from pytest_arthoi.study.manifest import Row

_H17_FIGURES = {
    "success_rate": ("success",),
    "avg_traj_length": ("tracking.length_ratio",),
    "MPJPE": ("tracking.joint_pos_mae", "tracking.mpjpe"),
    "MPJVE": ("tracking.joint_vel_mae",),
    "score": ("humanscore",),
}


def humantracker_summaries(
    rows: Sequence[Row], values: Mapping[str, Floats], scored: Sequence[bool]
) -> dict[str, dict[str, Any]]:
    """Return H17's summaries of one split, from just those parts of the records that they read."""

    def record(index: int) -> Flat:
        numbers = {path: float(column[index]) for path, column in values.items()}
        known = {
            path: value for path, value in numbers.items() if scored[index] and not isnan(value)
        }
        metrics: Flat = defaultdict(dict)
        for path, value in known.items():
            section, _, name = path.partition(".")
            metrics[section][name] = value
        top = {name: known.get(name) for name in ("success", "humanscore")}
        return {
            "method": rows[index].method,
            "category": rows[index].category,
            "metrics": metrics,
            **top,
        }

    return h17_summaries(map(record, range(len(rows))))


def humantracker_ledger(summaries: Mapping[str, Flat], estimates: Sequence[Flat]) -> Iterator[Flat]:
    """Yield H17's overall figures beside those by intention to treat."""
    overall = (row for row in estimates if row["condition"] == row["motion_type"] == "all")
    honest = {(row["method"], row["metric"]): row for row in overall}
    for name in dict.fromkeys(
        key for each in summaries.values() for key in each["overall_summary"]
    ):
        for method, each in summaries.items():
            summary = each["overall_summary"]
            value, total = summary.get(name), summary["total"]
            value = 100 * value if value and name == "score" else value
            rule = "per frame" if name in ("MPJPE", "score") else "per trial"
            rule, kept = (
                (rule, total)
                if name == "success_rate"
                else (f"finite only, {rule}", summary["valid"])
            )
            for metric in _H17_FIGURES.get(name, (f"tracking.{name}",)):
                if row := honest.get((method, metric)):
                    yield ledger_row(name, rule, value, total, kept, row)
