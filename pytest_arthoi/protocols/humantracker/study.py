"""HumanTracker's own summaries and HumanScore, as parts of a study."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from pytest_arthoi.protocols.humantracker.summaries import JOINT_ERRORS, PLAIN_MEANS, summaries
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.extensions import Extension, ExtraColumn, Flat, Split, Trait
from pytest_arthoi.study.ledger import ledger_row

_RULES = {
    "success_rate": ("per trial", ["success"]),
    "MPJPE": ("finite only, per frame", list(JOINT_ERRORS)),
    **{name: ("finite only, per trial", [figure]) for name, figure in PLAIN_MEANS.items()},
    "score": ("finite only, per frame", ["humanscore"]),
}
"""For each of HumanTracker's figures: how it is aggregated, and the study's name for it."""


def _summarise(summary: Flat, split: Split) -> None:
    if "tracking.length_ratio" in split.values:
        theirs = summary.setdefault("humantracker", {})[split.name] = summaries(split)
        summary["ledger"] += _ledger(theirs, split.estimates)


def _ledger(theirs: Mapping[str, Flat], estimates: Sequence[Flat]) -> Iterator[Flat]:
    """Yield HumanTracker's overall figures beside those by intention to treat."""
    overall = {method: each["overall_summary"] for method, each in theirs.items()}
    pooled = (row for row in estimates if row["condition"] == row["motion_type"] == "all")
    honest = {(row["method"], row["metric"]): row for row in pooled}
    for name in dict.fromkeys(name for each in overall.values() for name in each if name in _RULES):
        rule, metrics = _RULES[name]
        for method, summary in overall.items():
            value = summary.get(name)
            value = 100 * value if value and name == "score" else value
            kept = summary["total" if name == "success_rate" else "valid"]
            for metric in metrics:
                if row := honest.get((method, metric)):
                    yield ledger_row(name, rule, value, summary["total"], kept, row)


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
