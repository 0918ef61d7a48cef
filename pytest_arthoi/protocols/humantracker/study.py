"""HumanTracker's own summaries and HumanScore, as parts of a study."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import isnan
from pathlib import Path

from pytest_arthoi.protocols.humantracker.summaries import h17_summaries
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.extensions import Extension, ExtraColumn, Flat, Split, Trait
from pytest_arthoi.study.ledger import ledger_row

_FIGURES = {
    "success_rate": ("success",),
    "avg_traj_length": ("tracking.length_ratio",),
    "MPJPE": ("tracking.joint_pos_mae", "tracking.mpjpe"),
    "MPJVE": ("tracking.joint_vel_mae",),
    "score": ("humanscore",),
}


def _summarise(summary: Flat, split: Split) -> None:
    """Add each tracker's summaries, from just those parts of the records that they read."""
    rows, values, scored = split.rows, split.values, split.scored
    if "tracking.length_ratio" not in values:
        return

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

    theirs = h17_summaries(map(record, range(len(rows))))
    summary.setdefault("humantracker", {})[split.name] = theirs
    summary["ledger"] += _ledger(theirs, split.estimates)


def _ledger(summaries: Mapping[str, Flat], estimates: Sequence[Flat]) -> Iterator[Flat]:
    """Yield HumanTracker's overall figures beside those by intention to treat."""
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
            for metric in _FIGURES.get(name, (f"tracking.{name}",)):
                if row := honest.get((method, metric)):
                    yield ledger_row(name, rule, value, total, kept, row)


def _humanscore(checkpoint: StrPath) -> Callable[[Path], float]:
    from pytest_arthoi.humanscore.column import humanscore_of

    return humanscore_of(checkpoint)


EXTENSION = Extension(
    traits={
        "humanscore": Trait("HumanScore", "higher"),
        "tracking.length_ratio": Trait(better="higher", if_missing=0.0),
        "tracking.termination_step": Trait(better="higher", if_missing=0.0),
    },
    summarise=_summarise,
    columns={"humanscore": ExtraColumn(_humanscore, "points", ceiling=100)},
)
