"""A study's `report.html`: charts, tables with intervals, and a list that opens replays."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pytest_arthoi.report.formats.table import Figure, Table, text_of
from pytest_arthoi.report.formats.text import shortened
from pytest_arthoi.report.model_column import Models, stated_model
from pytest_arthoi.report.page import render
from pytest_arthoi.report.printed_command import path_from, view_options
from pytest_arthoi.report.record_text import describe_protocol
from pytest_arthoi.report.replays import Replay, ReplayFolder
from pytest_arthoi.report.study_list import command_columns, rollout_list, sample
from pytest_arthoi.report.summary.baseline import across_protocols, against_baseline
from pytest_arthoi.report.summary.charts import ranking_charts, study_charts
from pytest_arthoi.report.summary.one_protocol import study_tables
from pytest_arthoi.report.summary.papers import ranking_tables
from pytest_arthoi.storage.files import StrPath, write_text
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.words import counted

REPLAYS = "replays"
REPLAY_BUDGET = 60
"""A run writes no more replays than this, unless it has more pairs of a method and a reason."""


def write_sample(
    result: StudyResult, draft: Path, out: Path, manifest: StrPath, protocols: int = 1
) -> dict[str, Any]:
    """Write a sample of replays into `draft`, which becomes `out`. The cache must be open.

    Return what `write_study_page` needs to link to them, and to print commands for the other rows.
    `protocols` is the number of reports that share the budget.
    """
    scores, rows = result.scores, result.scores.rows
    with_private = result.summary["counts"]["private_left_out"] and any(map(stated_model, rows))
    models = Models(read_manifest(manifest) if with_private else rows)
    replays = [
        Replay(f"rollout-{at + 1}", at, rows[at], {"": scores.protocol}, models.of(rows[at]))
        for at in sample(scores, REPLAY_BUDGET // protocols)
    ]
    folder = ReplayFolder(draft / REPLAYS, out / REPLAYS, ("../report.html", "All rollouts"))
    return {
        "list": folder.write_all(replays, [scores], scores.layout, jobs=1),
        "replays": [(replay.place, replay.name) for replay in replays],
        "commands": {
            "folder": path_from(out, rows[0].folder),
            "options": view_options([scores.protocol], scores.layout, folder.draft, f"{REPLAYS}/"),
            **command_columns(scores),
        },
    }


def tables_of(result: StudyResult | ProtocolComparison) -> list[Table]:
    """Return the tables of a study under one protocol, or under all."""
    return (study_tables if isinstance(result, StudyResult) else ranking_tables)(result.summary)


def write_study_page(
    result: StudyResult | ProtocolComparison,
    path: StrPath,
    tables: Sequence[Table] | None = None,
    replays: dict[str, Any] | None = None,
) -> None:
    """Write the report. `replays` is what `write_sample` returned, and `tables` saves work."""
    summary = result.summary
    data: dict[str, Any]
    if isinstance(result, StudyResult):
        rows = result.scores.rows
        methods = sorted({row.method for row in rows})
        nouns = {"case": {row.case for row in rows}, "object": {row.object for row in rows}}
        sizes = [counted(len(names), noun) for noun, names in {"method": methods, **nouns}.items()]
        title = f"{counted(len(rows), 'rollout')}: {', '.join(sizes)}"
        listed = rollout_list(result) | (replays or {"list": "", "replays": []})
        data = {"charts": list(study_charts(summary)), "rollouts": listed}
        links, source = [], describe_protocol(summary["protocol"])
        baseline, against = summary["baseline"], against_baseline(summary)
    else:
        methods = sorted({row["method"] for row in summary["rankings"]})
        links, source = list(result.studies), "every protocol that can score these rollouts"
        title = f"{counted(len(methods), 'method')} under {counted(len(links), 'protocol')}"
        data = {"charts": list(ranking_charts(summary))}
        summaries = [study.summary for study in result.studies.values()]
        baseline, against = summaries[0]["baseline"], across_protocols(summaries)
    page = render(
        "study",
        data | {"methods": methods},
        title=title,
        source=source,
        notes=summary["notes"],
        links=links,
        several=len(methods) > 1,
        baseline=baseline,
        against=against,
        tables=[
            (table, list(_lines(table))) for table in map(shortened, tables or tables_of(result))
        ],
    )
    write_text(path, page)


def _lines(table: Table) -> Iterator[list[tuple[str, str, str]]]:
    """Yield each row's cells as text, interval and link. A count of failures opens its rollouts."""
    split, _, name = table.name.rpartition("_")
    for row in table.rows:
        cells = []
        for column, (title, cell) in enumerate(zip(table.headers, row, strict=True)):
            text, interval, link = text_of(cell), "", ""
            if isinstance(cell, Figure):
                text, _, interval = text.partition(" ")
            elif name == "failures" and isinstance(cell, int) and cell:
                filters = {"split": split or "visible", "method": row[0]}
                filters |= {"verdict": title} if column > 1 else {}
                link = f"#{urlencode(filters | {'at': 'rollouts'}, errors='backslashreplace')}"
            cells.append((text, interval, link))
        yield cells
