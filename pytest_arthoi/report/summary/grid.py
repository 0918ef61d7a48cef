"""The common shape of a study's tables: a line per method, a column per figure."""

from itertools import pairwise

from pytest_arthoi.report.formats.table import Cell, Figure, Table
from pytest_arthoi.report.summary.rows import Flat, grouped
from pytest_arthoi.report.summary.wording import about_intervals, figure_of, heading, titled

_WITHOUT_INTERVAL = "progress.idle_baseline"  # The reference alone decides it.


def grid(summary: Flat, name: str, title: str, caption: str, rows: list[Flat], *keys: str) -> Table:
    """Return a line per `keys` and method, with its rollouts, its coverage and its figures."""
    keys = (*keys, "method")
    headings = {metric: heading(of[-1]) for metric, of in grouped(rows, "metric").items()}
    lines = [{row["metric"]: row for row in line} for line in grouped(rows, *keys).values()]
    counted = _needing_a_count(list(headings), lines)
    headers = [*map(titled, keys), "Rollouts", "Coverage (%)"]
    for metric, text in headings.items():
        count = f"n{counted.index(metric) + 1}" if metric in counted and counted[1:] else "n"
        headers += [text, count] if metric in counted else [text]
    body = []
    for line in lines:
        first = next(iter(line.values()))
        cells: list[Cell] = [first[key] for key in (*keys, "scheduled")]
        cells.append(Figure(first["coverage"], percent=True))
        for metric in headings:
            row = line[metric]
            bare = metric == _WITHOUT_INTERVAL
            cells.append(Figure(row["value"], percent=True) if bare else figure_of(row))
            cells += [row["rollouts"]] * (metric in counted)
        body.append(cells)
    if counted:
        caption += " n counts the rollouts that have the figures to its left."
    caption += " " + about_intervals(summary, [r for r in rows if r["metric"] != _WITHOUT_INTERVAL])
    return Table(name, title, caption, headers, body)


def _needing_a_count(metrics: list[str], lines: list[dict[str, Flat]]) -> list[str]:
    """Neighbours with equal counts share one. There is none if every rollout has every figure."""
    shown = [metric for metric in metrics if metric != _WITHOUT_INTERVAL]
    if all(line[m]["rollouts"] == line[m]["scheduled"] for line in lines for m in shown):
        return []
    counts = {metric: [line[metric]["rollouts"] for line in lines] for metric in shown}
    return [left for left, right in pairwise(shown) if counts[left] != counts[right]] + shown[-1:]
