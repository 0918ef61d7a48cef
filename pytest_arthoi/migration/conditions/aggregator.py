"""G5: the aggregator keeps every scheduled row, and reports coverage, whatever befalls a file."""

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytest_arthoi.conformance.evaluators import npz_bytes
from pytest_arthoi.migration.conditions.recount import (
    Flat,
    estimate,
    expecting,
    mean_over_cases,
    study_of,
    visible_study,
)
from pytest_arthoi.migration.conditions.rollouts import plain_arrays
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.rollout.axes import ENDINGS
from pytest_arthoi.rollout.layout import load_layout
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.notes import counted

_COPIES = 12
_UNITS = {"object_joint_pos": ["rad", "m"], "body_pos": "m"}
_LAYOUT_OF_COPIES = {
    "schema_version": 1,
    "arrays": {name: name for name in ENDINGS}
    | {side + name: {"unit": unit} for name, unit in _UNITS.items() for side in ("", "ref_")},
}
"""The originals' units are settled, perhaps by the team's layout, and R5 must not doubt them."""

_expect = expecting("The aggregator loses or miscounts a scheduled row")


class Counted(NamedTuple):
    """What one row must count as."""

    row: Row
    success: float = 0.0
    coverage: float = 0.0
    state: str = "scored"


def check(project: Project) -> str:
    study = visible_study(project)
    scores = study.scores
    success, coverage = (
        np.nan_to_num(scores.column(x)) for x in ("success", "completion.coverage")
    )
    rows = list(map(Counted, scores.rows, success.tolist(), coverage.tolist(), scores.states))
    listed = {r.key for r in project.rows if r.split == "visible" and not r.exclude}
    _expect("rows that are left out", sorted(listed - {each.row.key for each in rows})[:3], [])
    _recount(study.summary, rows, "on the manifest")

    # Passing rows lose most by damage, so a dropped one shows most.
    ran = sorted((each for each in rows if each.coverage), key=lambda each: -each.success)
    if not ran:
        raise GateFailed(
            "No visible rollout has a valid frame, so there is none to damage.",
            "run `arthoi study` on the manifest, and look at its failure reasons",
        )
    with tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
        manifest, copies = _damaged_copies(project, ran[:_COPIES], Path(folder))
        damaged = study_of(manifest, project.protocol, load_layout(_LAYOUT_OF_COPIES))
    _recount(damaged.summary, copies, "on damaged copies")
    counts = study.summary["counts"]
    return (
        f"{counted(len(rows), 'scheduled row')} in the denominator ({counts['missing']} missing, "
        f"{counts['invalid']} invalid), with coverage; so are copies of {len(ran[:_COPIES])} of "
        "them when removed, unlisted, truncated or corrupted"
    )


def _recount(summary: Flat, rows: Sequence[Counted], where: str) -> None:
    states = Counter(each.state for each in rows)
    for state in ("scored", "missing", "invalid"):
        _expect(f"{state} rows {where}", summary["counts"][state], states[state])
    for method in sorted({each.row.method for each in rows}):
        own = [each for each in rows if each.row.method == method]
        found = estimate(summary, method, "success")
        expected = {
            "rollouts": len(own),
            "value": mean_over_cases((each.row, each.success) for each in own),
            "coverage": mean_over_cases((each.row, each.coverage) for each in own),
        }
        for key, value in expected.items():
            _expect(f"success of {method} {where}, {key}", found.get(key), value)


def _damaged_copies(
    project: Project, originals: Sequence[Counted], folder: Path
) -> tuple[Path, list[Counted]]:
    """Write a study with one method for each kind of damage. Each has one case left whole."""
    lines, copies = [], []
    for number, original in enumerate(originals):
        rollout = read_rollout(original.row.path, layout=project.layout)
        endings = {name: np.array(getattr(rollout, name)) for name in ENDINGS}
        arrays, frames = plain_arrays(rollout) | endings, rollout.scheduled_frames
        whole, kept = npz_bytes(arrays), round(original.coverage * frames) // 2
        short = npz_bytes(arrays | {"valid_frames": np.array(kept)})
        lost = Counted(original.row)
        kinds = {
            "whole": (whole, original),
            "removed": (None, lost._replace(state="missing")),
            "unlisted": (None, lost._replace(state="missing")),
            "truncated run": (short, lost._replace(coverage=kept / frames)),
            "truncated file": (whole[: len(whole) // 2], lost._replace(state="invalid")),
            "corrupted": (whole[::-1], lost._replace(state="invalid")),
        }
        for method, (content, counts_as) in kinds.items():
            is_spared = number == 0 and len(originals) > 1
            name = f"{number} {'whole' if is_spared else method}.npz"
            if content and method in name:
                (folder / name).write_bytes(content)
            row = Row(method, f"case {number}", "0", original.row.object, name)
            if method != "unlisted" or number == 0:
                lines.append(json.dumps(dict(zip(Row._fields[:5], row, strict=False))))
            copies.append((original if is_spared else counts_as)._replace(row=row))
    (manifest := folder / "manifest.jsonl").write_text("\n".join(lines))
    return manifest, copies
