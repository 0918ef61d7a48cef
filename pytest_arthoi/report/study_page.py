"""V2: a study's `report.html`: charts, tables with intervals, and a list of its rollouts."""

from collections.abc import Sequence
from typing import Any

from pytest_arthoi.report.page import packed, render
from pytest_arthoi.report.study_charts import ranking_charts, study_charts
from pytest_arthoi.report.tables.formats import shortened
from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.report.tables.table import Cell, Figure, Table, text_of
from pytest_arthoi.report.tables.wording import heading, is_share, source_of
from pytest_arthoi.storage.files import StrPath, write_text
from pytest_arthoi.study.notes import counted
from pytest_arthoi.study.result import ProtocolComparison, StudyResult

_NAMES = ("split", "method", "case", "object", "category", "condition", "seed", "motion_type")
_LISTED = (
    *("completion.coverage", "progress.value", "progress.idle_baseline", "progress.hold"),
    *("contact.coverage", "human.mpjpe_global_mm", "humanscore"),
)
_FIGURES = 6


def write_study_page(
    result: StudyResult | ProtocolComparison, path: StrPath, tables: Sequence[Table] | None = None
) -> None:
    """Write the self-contained report. `tables` spares making those that the caller has made."""
    summary = result.summary
    data: dict[str, Any]
    if isinstance(result, StudyResult):
        rows = result.scores.rows
        methods = sorted({row.method for row in rows})
        nouns = {"case": {row.case for row in rows}, "object": {row.object for row in rows}}
        sizes = [counted(len(names), noun) for noun, names in {"method": methods, **nouns}.items()]
        title = f"{counted(len(rows), 'rollout')}: {', '.join(sizes)}"
        data = {"charts": list(study_charts(summary)), "rollouts": _rollouts(result)}
        tables, source, links = tables or study_tables(summary), source_of(summary["protocol"]), []
    else:
        methods = sorted({row["method"] for row in summary["rankings"]})
        links, source = list(result.studies), "every protocol that these rollouts can serve"
        title = f"{counted(len(methods), 'method')} under {counted(len(links), 'protocol')}"
        data, tables = {"charts": list(ranking_charts(summary))}, tables or ranking_tables(summary)
    page = render(
        "study",
        data | {"methods": methods},
        title=title,
        source=source,
        notes=summary["notes"],
        links=links,
        has_rollouts="rollouts" in data,
        tables=[
            (table, [list(map(_cell, row)) for row in table.rows])
            for table in map(shortened, tables)
        ],
    )
    write_text(path, page)


def _cell(cell: Cell) -> tuple[str, str]:
    """A cell's text, and its interval apart from it."""
    if not isinstance(cell, Figure):
        return text_of(cell), ""
    value, _, interval = text_of(cell).partition(" ")
    return value, interval


def _coded(title: str, values: Sequence[str | None]) -> dict[str, Any]:
    """A text column as its distinct names and a number per row, which is small and quick."""
    names = sorted({value or "" for value in values})
    if all(name.isdecimal() for name in names if name):
        names.sort(key=len)  # Seed 10 follows seed 9.
    code = {name: index for index, name in enumerate(names)}
    return {"title": title, "names": names, "values": packed([code[v or ""] for v in values])}


def _rollouts(result: StudyResult) -> dict[str, Any]:
    """The list's columns. A figure in rad or m is left out, as one column would mix the two."""
    columns = result.rollout_columns
    texts = [_coded(name.replace("_", " "), columns[name]) for name in _NAMES]
    passed = "success" if result.protocol.primary else "scored"
    verdicts = _coded("verdict", [reason or passed for reason in columns["failure_reason"]])
    unitless = {
        column.metric: {"metric": column.metric, "unit": column.unit}
        for column in result.figures
        if column.part == "estimates" and "joint" not in column.unit
    }
    others = (name for name in unitless if not name.startswith(("completion.", "success")))
    chosen = [name for name in _LISTED if name in unitless]
    chosen += [name for name in others if name not in chosen][: max(0, _FIGURES - len(chosen))]
    figures = [
        {"title": heading(row), "values": packed(columns[name] * (100 if is_share(row) else 1))}
        for name, row in ((name, unitless[name]) for name in chosen)
    ]
    varying = [c for c in texts if len(c["names"]) > 1 or c["title"] in ("method", "case")]
    return {
        "columns": [*varying, verdicts, *figures],
        "passed": passed,
        "files": columns["rollout"],
        "errors": list(result.scores.errors.items()),
    }
