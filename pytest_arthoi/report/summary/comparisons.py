"""The table of differences from the baseline, and what an inconclusive one would need."""

from collections.abc import Iterator

from pytest_arthoi.intervals.planning import POWER
from pytest_arthoi.report.formats.table import Cell, Figure, Table
from pytest_arthoi.report.summary.rows import Flat, grouped, where
from pytest_arthoi.report.summary.wording import (
    about_intervals,
    figure_of,
    heading,
    of_split,
)
from pytest_arthoi.words import counted


def comparisons_table(summary: Flat, rows: list[Flat]) -> Table:
    """Return a line per condition and method, with a column for each figure of `rows`."""
    metrics = {row["metric"]: heading(row, signed=True) for row in rows}
    unit, judged = summary["aggregation"]["sampling_unit"], "success" in metrics
    unsettled = any(row.get("resolution") is not None for row in rows)
    body: list[list[Cell]] = []
    for key, group in grouped(rows, "condition", "method").items():
        line = {row["metric"]: row for row in group}
        success = line.get("success", {})
        more = map(success.get, ("more_units_to_margin", "more_units"))
        needs = Figure(success.get("resolution"), percent=True), *more
        figures = [figure_of(line[metric], signed=True) for metric in metrics]
        body.append([*key, *[success.get("verdict")] * judged, *figures, *needs * unsettled])
    headers = ["Condition", "Method", *["Verdict"] * judged, *metrics.values()]
    sentences = [f"Each method minus {summary['baseline']}, paired by {unit}."]
    if judged:
        margin = _points(summary["aggregation"]["margin"])
        sentences += [
            f"The verdict compares the whole interval of success with a margin of {margin}."
        ]
    if unsettled:
        headers += [
            "Half width (points)",
            f"More {unit}s for the margin",
            f"More {unit}s for a verdict",
        ]
        sentences += [
            "For an inconclusive verdict, the last columns give the interval's half width, and "
            f"about how many more {unit}s would narrow it to the margin, or would give a "
            f"verdict with a chance of {100 * POWER:g} %."
        ]
    caption = " ".join([*sentences, about_intervals(summary, rows)])
    return Table("comparisons", "Differences from the baseline", caption, headers, body)


def inconclusive_sentences(summary: Flat) -> Iterator[str]:
    """Say how wide each inconclusive overall comparison is, and how many units it needs."""
    rows = where(summary["comparisons"], condition="all", motion_type="all", verdict="inconclusive")
    unit, margin = summary["aggregation"]["sampling_unit"], summary["aggregation"]["margin"]
    for row in rows:
        pair = of_split(f"{row['method']} against {row['baseline']}", row["split"])
        start = f"{pair} is inconclusive:"
        if row["resolution"] is None:
            yield f"{start} it has no interval ({row['reason']})."
            continue
        narrow, settle = row["more_units_to_margin"], row["more_units"]
        words = [f"{start} the difference in success is known to ± {_points(row['resolution'])}."]
        if narrow:
            more = counted(narrow, f"more {unit}")
            words.append(f"About {more} would narrow that to the margin of {_points(margin)}.")
        if settle:
            more = counted(settle, f"more {unit}")
            words.append(f"About {more} would give a verdict with a chance of {100 * POWER:g} %.")
        else:
            words.append(f"The difference is at the margin, so more {unit}s may give no verdict.")
        yield " ".join(words)


def _points(share: float) -> str:
    return f"{100 * share:.3g} points"
