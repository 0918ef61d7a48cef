"""The list of a study's rollouts in its report, and the sample of them that gets a replay."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pytest_arthoi.report.model_column import stated_model
from pytest_arthoi.report.page import packed
from pytest_arthoi.report.sentences import ending_cells, gate_cells
from pytest_arthoi.report.summary.wording import heading, is_share
from pytest_arthoi.study.extensions import extensions_of, extra_columns
from pytest_arthoi.study.result import StudyResult
from pytest_arthoi.study.runner import Scores

MOST_PER_GROUP = 2
_NAMES = ("split", "method", "case", "object", "category", "condition", "seed", "motion_type")
_ALSO_LISTED = ("contact.coverage", "human.mpjpe_global_mm")
_FIGURES = 6


def viewable(scores: Scores) -> list[bool]:
    """Return which rows a page may open. A private row stays shut, also after an unsealing."""
    pairs = zip(scores.rows, scores.states, strict=True)
    return [state == "scored" and row.split == "visible" for row, state in pairs]


def sample(scores: Scores, budget: int) -> list[int]:
    """Return the rows that get a replay: the first few of each method and reason to fail.

    Each group gets one, and more while the whole stays within `budget`. So does one success of
    each method. Other cases come before other seeds of the same case.
    """
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index in np.flatnonzero(viewable(scores)).tolist():
        groups[scores.rows[index].method, scores.failure_reasons[index] or ""].append(index)
    each, chosen = budget // max(1, len(groups)), []
    for (_, reason), indices in sorted(groups.items()):
        count = max(1, min(MOST_PER_GROUP, each)) if reason else min(1, each)
        firsts = {scores.rows[index].case: index for index in reversed(indices)}.values()
        chosen += sorted(list(dict.fromkeys([*sorted(firsts), *indices[: 2 * count]]))[:count])
    return chosen


def _coded(title: str, values: Sequence[str | None]) -> dict[str, Any]:
    """Return a text column as its distinct names and a number per row, which is small and quick."""
    names = sorted({value or "" for value in values})
    if all(name.isdecimal() for name in names if name):
        names.sort(key=len)  # Seed 10 follows seed 9.
    code = {name: index for index, name in enumerate(names)}
    return {"title": title, "names": names, "values": packed([code[v or ""] for v in values])}


def command_columns(scores: Scores) -> dict[str, Any]:
    """Return which rows get a command that writes their replay, and the model that it names."""
    stated, folder = list(map(stated_model, scores.rows)), scores.rows[0].folder
    present = {name for name in set(stated) if name and Path(folder, name).is_file()}
    return {
        "models": _coded("model", [name * (name in present) for name in stated]),
        "viewable": packed(np.array(viewable(scores), dtype=np.int16)),
    }


def rollout_list(result: StudyResult) -> dict[str, Any]:
    """Return the list's columns, as the page's script reads them."""
    columns, scores = result.rollout_columns, result.scores
    texts = [_coded(name.replace("_", " "), columns[name]) for name in _NAMES]
    passed = "success" if result.protocol.primary else "scored"
    undecided = (np.isnan(scores.column("success")) & bool(result.protocol.primary)).tolist()
    pairs = zip(scores.failure_reasons, undecided, strict=True)
    verdicts = [reason or ("undecided" if unknown else passed) for reason, unknown in pairs]
    varying = [c for c in texts if len(c["names"]) > 1 or c["title"] in ("method", "case")]
    return {
        "columns": [*varying, _coded("verdict", verdicts), *_figures(result)],
        "passed": passed,
        "files": columns["rollout"],
        "gates": _deciding(scores),
    }


def _figures(result: StudyResult) -> list[dict[str, Any]]:
    """A figure in rad or m is left out, as one column would mix the two."""
    unitless = {
        column.metric: {"metric": column.metric, "unit": column.unit}
        for column in result.figures
        if column.part == "estimates" and "joint" not in column.unit
    }
    others = [name for name in unitless if not name.startswith(("completion.", "success"))]
    main = (name for each in extensions_of(result.protocol.name) for name in each.main)
    wanted = dict.fromkeys(["completion.coverage", *main, *_ALSO_LISTED, *extra_columns()])
    flags = ("success", "sweep", "arrival")  # The verdict column has these, or a table does.
    chosen = [name for name in wanted if name in unitless and not name.startswith(flags)]
    chosen += [name for name in others if name not in chosen][: max(0, _FIGURES - len(chosen))]
    columns = result.rollout_columns
    return [
        {"title": heading(row), "values": packed(columns[name] * (100 if is_share(row) else 1))}
        for name, row in ((name, unitless[name]) for name in chosen)
    ]


def _deciding(scores: Scores) -> dict[str, Any]:
    """Why each row fails. Rows share a few `kinds`, each a gate's subject and what it needs."""
    kinds = {("", ""): 0}
    codes, found = np.zeros(len(scores.rows)), [""] * len(scores.rows)
    valid, scheduled = (scores.column(f"completion.{n}_frames") for n in ("valid", "scheduled"))
    for index, reason in enumerate(scores.failure_reasons):
        if reason is None:
            continue
        if scores.states[index] != "scored":
            subject, needs = scores.errors.get(index, "the file is absent"), ""
        elif gate := scores.deciding(index):
            subject, found[index], needs = gate_cells(gate)
        else:
            frames = int(valid[index]), int(scheduled[index])
            subject, found[index], needs = ending_cells(reason, *frames)
        codes[index] = kinds.setdefault((subject, needs), len(kinds))
    return {"kinds": list(kinds), "codes": packed(codes), "found": found}
