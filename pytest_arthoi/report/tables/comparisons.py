"""The table of differences from the baseline, and what an inconclusive one would need."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_arthoi.intervals.planning import POWER
from pytest_arthoi.report.tables.grid import Flat, where
from pytest_arthoi.report.tables.table import Cell, Figure, Table
from pytest_arthoi.report.tables.wording import (
    about_intervals,
    figure_of,
    heading,
    sampling_unit_of,
)
from pytest_arthoi.words import counted


def comparisons_table(summary: Flat, rows: list[Flat]) -> Table:
    """Return a line per condition and method, with a column for each figure of `rows`."""
    metrics = {row["metric"]: heading(row).replace("%", "points") for row in rows}
    lines: dict[tuple[str, str], dict[str, Flat]] = defaultdict(dict)
    for row in rows:
        lines[row["condition"], row["method"]][row["metric"]] = row
    unit, judged = sampling_unit_of(summary), "success" in metrics
    unsettled = any(row.get("resolution") is not None for row in rows)
    body: list[list[Cell]] = []
    for key, line in lines.items():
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
    unit, margin = sampling_unit_of(summary), summary["aggregation"]["margin"]
    for row in rows:
        split = f", {row['split']} split" * (row["split"] != "visible")
        start = f"{row['method']} against {row['baseline']}{split} is inconclusive:"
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
