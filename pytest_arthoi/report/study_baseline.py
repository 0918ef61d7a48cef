"""The top of a study's report: the baseline, and how each method compares with it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pytest_arthoi.report.tables.table import text_of
from pytest_arthoi.report.tables.wording import figure_of, heading, sampling_unit_of
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.words import counted


class Against(NamedTuple):
    """One method against the baseline."""

    method: str
    verdict: str
    """Empty where there is no single verdict."""
    words: str


def against_baseline(result: StudyResult | ProtocolComparison) -> tuple[str | None, list[Against]]:
    """Return the baseline's name, and a line for each other method of each split."""
    if isinstance(result, StudyResult):
        lines = [
            Against(
                _name(row),
                row.get("verdict") or "",
                _difference(row, sampling_unit_of(result.summary)),
            )
            for row in _headline(result.summary)
        ]
        return result.summary["baseline"], lines
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    summaries = [study.summary for study in result.studies.values()]
    for row in (row for summary in summaries for row in _headline(summary)):
        counts[_name(row)].update(filter(None, [row.get("verdict")]))
    return summaries[0]["baseline"], [
        Against(method, "", ", ".join(f"{v} under {counted(n, 'protocol')}" for v, n in of.items()))
        for method, of in counts.items()
    ]


def _headline(summary: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The differences in success or, without a verdict, in the paper's first figure."""
    ledger = summary["ledger"]
    metric = ledger[0]["metric"] if ledger and not summary["protocol"]["primary"] else "success"
    for row in summary["comparisons"]:
        if (row["metric"], row["condition"], row["motion_type"]) == (metric, "all", "all"):
            yield row


def _name(row: Mapping[str, Any]) -> str:
    return str(row["method"]) + ("" if row["split"] == "visible" else f", {row['split']} split")


def _difference(row: Mapping[str, Any], sampling_unit: str) -> str:
    name, _, unit = heading(row).replace("%", "points").removesuffix(")").partition(" (")
    words = f"{name} {text_of(figure_of(row, signed=True))} {unit}".rstrip()
    if more := row.get("more_units"):
        words += f"; about {counted(more, f'more {sampling_unit}')} would give a verdict"
    return words if row["low"] is not None else f"{words}, no interval"
