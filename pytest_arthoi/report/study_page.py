"""A study's `report.html`: charts, tables with intervals, and a list that opens replays."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from pytest_arthoi.report.model_column import Models, stated_model
from pytest_arthoi.report.page import packed, render
from pytest_arthoi.report.record_text import describe_protocol
from pytest_arthoi.report.replays import Replay, list_name, write_replays
from pytest_arthoi.report.study_baseline import against_baseline
from pytest_arthoi.report.study_charts import ranking_charts, study_charts
from pytest_arthoi.report.study_list import coded, rollout_list, sample, viewable
from pytest_arthoi.report.tables.formats import shortened
from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.report.tables.table import Figure, Table, text_of
from pytest_arthoi.report.view_command import path_from, view_options
from pytest_arthoi.storage.files import StrPath, write_text
from pytest_arthoi.storage.publishing import save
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
    stated = [stated_model(row) for row in rows]
    with_private = result.summary["counts"]["private_left_out"] and any(stated)
    models = Models(read_manifest(manifest) if with_private else rows)
    replays = [
        Replay(f"rollout-{at + 1}", at, rows[at], {"": scores.protocol}, models.of(rows[at]))
        for at in sample(scores, REPLAY_BUDGET // protocols)
    ]
    index = "../report.html", "All rollouts"
    write_replays(draft / REPLAYS, out / REPLAYS, replays, index, [scores], scores.layout, jobs=1)
    options, files = view_options([scores.protocol], scores.layout, f"{REPLAYS}/")
    for name, text in files.items():
        save(draft / REPLAYS / name, text)
    present = {name for name in set(stated) if name and Path(rows[0].folder, name).is_file()}
    return {
        "list": list_name(replays, [scores]),
        "replays": [(replay.place, replay.name) for replay in replays],
        "commands": {
            "folder": path_from(out, os.path.realpath(rows[0].folder)),
            "options": options,
            "models": coded("model", [name * (name in present) for name in stated]),
            "viewable": packed(np.array(viewable(scores), dtype=np.int16)),
        },
    }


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
        tables, links = tables or study_tables(summary), []
        source = describe_protocol(summary["protocol"])
    else:
        methods = sorted({row["method"] for row in summary["rankings"]})
        links, source = list(result.studies), "every protocol that can score these rollouts"
        title = f"{counted(len(methods), 'method')} under {counted(len(links), 'protocol')}"
        data, tables = {"charts": list(ranking_charts(summary))}, tables or ranking_tables(summary)
    baseline, against = against_baseline(result)
    page = render(
        "study",
        data | {"methods": methods},
        title=title,
        source=source,
        notes=summary["notes"],
        links=links,
        has_rollouts="rollouts" in data,
        several=len(methods) > 1,
        baseline=baseline,
        against=against,
        tables=[(table, list(_lines(table))) for table in map(shortened, tables)],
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
