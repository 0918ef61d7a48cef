"""What the study report's charts draw. Every number comes from `summary.json`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import Any, TypeAlias

from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.report.tables.table import Figure, text_of
from pytest_arthoi.report.tables.wording import heading, is_share, sampling_unit_of

Flat: TypeAlias = Mapping[str, Any]
Chart: TypeAlias = dict[str, Any]

_SWEEPS = {
    "hold": "hold at least",
    "displacement": "displacement at least",
    "endpoint_error": "endpoint error at most",
}


def study_charts(summary: Flat) -> Iterator[Chart]:
    """Yield each split's charts, over all conditions. `kind` names the script that draws one."""
    splits = list(dict.fromkeys(row["split"] for row in summary["estimates"]))
    for split in splits:
        overall = {
            name: [r for r in summary[name] if r["split"] == split and r["condition"] == "all"]
            for name in ("estimates", "sweeps")
        }
        rates = [
            r for r in overall["estimates"] if (r["metric"], r["motion_type"]) == ("success", "all")
        ]
        failures = [row for row in summary["failures"] if row["split"] == split]
        ledger = [row for row in summary["ledger"] if row["split"] == split]
        charts = [
            *_outcomes(rates, failures, summary),
            *_sweeps(overall["sweeps"]),
            *_ledger(ledger),
        ]
        yield from (_of_split(chart, split, splits) for chart in charts)


def _of_split(chart: Chart, split: str, splits: Sequence[str]) -> Chart:
    only_visible = list(splits) == ["visible"]
    title = chart["title"] if only_visible else f"{chart['title']}, {split} split"
    return chart | {"title": title, "split": split}


def _estimate(row: Flat) -> dict[str, Any]:
    text = text_of(Figure(row["value"], row["low"], row["high"], percent=True))
    return {key: row[key] for key in ("method", "value", "low", "high")} | {"text": text}


def _outcomes(rates: Sequence[Flat], failures: Sequence[Flat], summary: Flat) -> Iterator[Chart]:
    if not rates:
        return
    confidence, unit = summary["aggregation"]["confidence"], sampling_unit_of(summary)
    level = f"{100 * confidence:g} % intervals over {unit}s"
    yield {
        "kind": "rates",
        "title": "Success (%)",
        "note": level if any(row["low"] is not None for row in rates) else "no interval",
        "rows": [_estimate(row) for row in rates],
    }
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in failures:
        counts[row["method"]][row["reason"]] += row["count"]
    yield {
        "kind": "reasons",
        "title": "Failure reasons (% of rollouts)",
        "note": "click a bar to list its rollouts",
        "reasons": sorted({row["reason"] for row in summary["failures"]}),
        "rows": [
            {
                "method": r["method"],
                "total": r["scheduled"],
                "counts": [*counts[r["method"]].items()],
            }
            for r in rates
        ],
    }


def _sweeps(rows: Sequence[Flat]) -> Iterator[Chart]:
    """One chart for hold, and one per motion type for the sweeps in joint units."""
    curves: dict[tuple[str, str], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if (row["metric"] == "hold") == (row["motion_type"] == "all") and row["value"] is not None:
            point = [row[key] for key in ("threshold", "value", "low", "high")]
            curves[row["metric"], row["motion_type"]][row["method"]].append(point)
    for (metric, kind), methods in curves.items():
        unit = f" ({UNIT_OF[kind]})" if kind in UNIT_OF else ""
        yield {
            "kind": "sweep",
            "title": f"{metric.replace('_', ' ').capitalize()} sweep",
            "note": "" if kind == "all" else kind,
            "axis": f"completed, and {_SWEEPS.get(metric, metric)}{unit}",
            "curves": list(methods.items()),
        }


def _ledger(rows: Sequence[Flat]) -> Iterator[Chart]:
    """Only figures from which the paper's rule drops rollouts, or that it changes, get a chart."""
    figures: dict[tuple[str, str], list[Flat]] = defaultdict(list)
    for row in rows:
        figures[row["figure"], row["motion_type"]].append(row)
    for (name, kind), methods in figures.items():
        if any(row["dropped"] or abs(row["gap"] or 0) > 1e-9 for row in methods):
            scale = 100 if is_share(methods[0]) else 1
            unit = "%" if scale == 100 else methods[0]["unit"]
            yield {
                "kind": "ledger",
                "title": f"{name}{'' if kind == 'all' else f', {kind}'}{unit and f' ({unit})'}",
                "note": methods[0]["rule"],
                "rows": [
                    {"method": row["method"], "text": f"{row['dropped']} dropped"}
                    | {key: row[key] and scale * row[key] for key in ("value", "paper")}
                    for row in methods
                ],
            }


def ranking_charts(summary: Flat) -> Iterator[Chart]:
    """Yield the ranks of the methods under each protocol, the best on average first."""
    splits = list(dict.fromkeys(row["split"] for row in summary["rankings"]))
    for split in splits:
        rows = [r for r in summary["rankings"] if r["split"] == split and r["rank"] is not None]
        protocols = list(dict.fromkeys(row["protocol"] for row in rows))
        sharing = Counter((row["protocol"], row["rank"]) for row in rows)
        lines: dict[str, list[Any]] = {row["method"]: [None] * len(protocols) for row in rows}
        for row in rows:
            value = text_of(Figure(row["value"], percent=is_share(row)))
            lines[row["method"]][protocols.index(row["protocol"])] = {
                "rank": row["rank"],
                "tied": sharing[row["protocol"], row["rank"]] > 1,
                "words": f"{row['method']}, {row['protocol']}: {heading(row)} {value}",
            }
        ordered = sorted(lines.items(), key=lambda line: mean(e["rank"] for e in line[1] if e))
        note = "over every planned rollout; = marks a tie"
        chart = {"kind": "ranks", "title": "Rank under each protocol", "note": note}
        yield _of_split(chart | {"protocols": protocols, "lines": ordered}, split, splits)
