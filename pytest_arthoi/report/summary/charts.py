"""What the charts of a study's report draw. `kind` names the script that draws one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Any, TypeAlias

from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.report.formats.table import text_of
from pytest_arthoi.report.summary.rows import Flat, by_split, failures_by_method, grouped, where
from pytest_arthoi.report.summary.wording import (
    bare_figure,
    figure_of,
    heading,
    is_share,
    titled,
    unit_of,
)

Chart: TypeAlias = dict[str, Any]

_SWEEPS = {
    "hold": "hold at least",
    "displacement": "displacement at least",
    "endpoint_error": "endpoint error at most",
}


def study_charts(summary: Flat) -> Iterator[Chart]:
    """Yield each split's charts, over all conditions."""
    splits, reasons = by_split(summary), sorted(grouped(summary["failures"], "reason"))
    for split, part in splits.items():
        suffix = "" if list(splits) == ["visible"] else f", {split} split"
        for chart in (*_outcomes(part, reasons), *_sweeps(part), *_ledger(part)):
            yield chart | {"title": chart["title"] + suffix, "split": split}


def _outcomes(summary: Flat, reasons: Sequence[str]) -> Iterator[Chart]:
    rates = where(summary["estimates"], metric="success", condition="all", motion_type="all")
    if not rates:
        return
    settings, counts = summary["aggregation"], failures_by_method(summary)
    level = f"{100 * settings['confidence']:g} % intervals over {settings['sampling_unit']}s"
    yield {
        "kind": "rates",
        "title": "Success (%)",
        "note": level if any(row["low"] is not None for row in rates) else "no interval",
        "rows": [
            {key: row[key] for key in ("method", "value", "low", "high")}
            | {"text": text_of(figure_of(row))}
            for row in rates
        ],
    }
    yield {
        "kind": "reasons",
        "title": "Failure reasons (% of rollouts)",
        "note": "click a bar to list its rollouts",
        "reasons": reasons,
        "rows": [
            {
                "method": row["method"],
                "total": row["scheduled"],
                "counts": [*counts[row["method"]].items()],
            }
            for row in rates
        ],
    }


def _sweeps(summary: Flat) -> Iterator[Chart]:
    """One chart for hold, and one per motion type for the sweeps in joint units."""
    drawn = (
        row
        for row in where(summary["sweeps"], condition="all")
        if (row["metric"] == "hold") == (row["motion_type"] == "all") and row["value"] is not None
    )
    for (metric, kind), rows in grouped(drawn, "metric", "motion_type").items():
        unit = f" ({UNIT_OF[kind]})" if kind in UNIT_OF else ""
        yield {
            "kind": "sweep",
            "title": f"{titled(metric)} sweep",
            "note": "" if kind == "all" else kind,
            "axis": f"completed, and {_SWEEPS.get(metric, metric)}{unit}",
            "curves": [
                (method, [[row[k] for k in ("threshold", "value", "low", "high")] for row in curve])
                for method, curve in grouped(rows, "method").items()
            ],
        }


def _ledger(summary: Flat) -> Iterator[Chart]:
    """Only figures from which the paper's rule drops rollouts, or that it changes, get a chart."""
    for (name, kind), rows in grouped(summary["ledger"], "figure", "motion_type").items():
        if any(row["dropped"] or abs(row["gap"] or 0) > 1e-9 for row in rows):
            scale, unit = 100 if is_share(rows[0]) else 1, unit_of(rows[0])
            yield {
                "kind": "ledger",
                "title": f"{name}{'' if kind == 'all' else f', {kind}'}{unit and f' ({unit})'}",
                "note": rows[0]["rule"],
                "rows": [
                    {"method": row["method"], "text": f"{row['dropped']} dropped"}
                    | {key: row[key] and scale * row[key] for key in ("value", "paper")}
                    for row in rows
                ],
            }


def ranking_charts(summary: Flat) -> Iterator[Chart]:
    """Yield the ranks of the methods under each protocol, the best on average first."""
    for split, listed in grouped(summary["rankings"], "split").items():
        rows = [row for row in listed if row["rank"] is not None]
        protocols = list(grouped(rows, "protocol"))
        sharing = Counter((row["protocol"], row["rank"]) for row in rows)
        lines: dict[str, list[Any]] = {row["method"]: [None] * len(protocols) for row in rows}
        for row in rows:
            value = text_of(bare_figure(row))
            lines[row["method"]][protocols.index(row["protocol"])] = {
                "rank": row["rank"],
                "tied": sharing[row["protocol"], row["rank"]] > 1,
                "words": f"{row['method']}, {row['protocol']}: {heading(row)} {value}",
            }
        yield {
            "kind": "ranks",
            "title": "Rank under each protocol",
            "note": "over every planned rollout; = marks a tie",
            "protocols": protocols,
            "lines": sorted(lines.items(), key=lambda line: mean(e["rank"] for e in line[1] if e)),
            "split": split,
        }
