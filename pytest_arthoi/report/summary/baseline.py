"""The top of a study's report: how each method compares with the baseline."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pytest_arthoi.report.formats.table import text_of
from pytest_arthoi.report.summary.rows import Flat, where
from pytest_arthoi.report.summary.wording import figure_of, label_of, of_split, unit_of
from pytest_arthoi.words import counted


class Against(NamedTuple):
    """One method against the baseline."""

    method: str
    verdict: str
    """Empty where there is no single verdict."""
    words: str


def against_baseline(summary: Flat) -> list[Against]:
    """Return a line for each other method of each split.

    It gives the difference in success or, without a verdict, in the paper's first figure.
    """
    ledger, lines = summary["ledger"], []
    metric = ledger[0]["metric"] if ledger and not summary["protocol"]["primary"] else "success"
    for row in where(summary["comparisons"], metric=metric, condition="all", motion_type="all"):
        difference = text_of(figure_of(row, signed=True))
        words = f"{label_of(row)} {difference} {unit_of(row, signed=True)}".rstrip()
        if more := row.get("more_units"):
            units = counted(more, f"more {summary['aggregation']['sampling_unit']}")
            words += f"; about {units} would give a verdict"
        if row["low"] is None:
            words += ", no interval"
        lines.append(
            Against(of_split(row["method"], row["split"]), row.get("verdict") or "", words)
        )
    return lines


def across_protocols(summaries: Iterable[Flat]) -> list[Against]:
    """Return a line for each other method, which counts its verdicts under these protocols."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for summary in summaries:
        for line in against_baseline(summary):
            counts[line.method].update(filter(None, [line.verdict]))
    return [
        Against(method, "", ", ".join(f"{v} under {counted(n, 'protocol')}" for v, n in of.items()))
        for method, of in counts.items()
    ]
