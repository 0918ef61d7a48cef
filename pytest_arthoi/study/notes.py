"""What a reader must be told beside a study's figures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.schedule import unequal_seeds
from pytest_arthoi.words import counted


def notes_on(
    summary: Mapping[str, Any], rows: Sequence[Row], motion_types: Sequence[str | None]
) -> list[str]:
    """Return one sentence for each thing that is absent, left out or shared."""
    counts, notes = summary["counts"], []
    for state in ("missing", "invalid"):
        if counts[state]:
            share = f"{counts[state]:,} of {counted(counts['scheduled'], 'rollout')}"
            notes.append(f"{state.capitalize()}, and counted as failed: {share}.")
    files = [row.rollout for row in rows if row.rollout]
    if unlisted := len(rows) - len(files):
        notes.append(f"Missing because the manifest has no row: {counted(unlisted, 'rollout')}.")
    if summary["seeds"] and (where := unequal_seeds(rows)):
        notes.append(f"The numbers of seeds differ, and are taken as listed: {where}.")
    untyped = {row.case for row, kind in zip(rows, motion_types, strict=True) if kind is None}
    if untyped and any(motion_types):
        notes.append(
            "Of mixed or unknown motion type, and so in no figure by type: "
            f"{counted(len(untyped), 'case')}, such as {min(untyped)}. If a case has one type, "
            "give motion_type in the manifest."
        )
    if sealed := counts["private_left_out"]:
        notes.append(f"{counted(sealed, 'private row')} left out; only --unseal scores them.")
    notes += [f"Case {row['case']} is excluded: {row['reason']}" for row in summary["excluded"]]
    if shared := summary["objects_in_both_splits"]:
        notes.append(f"In both splits, and so not held out: {', '.join(shared)}.")
    if repeats := len(files) - len(set(files)):
        notes.append(f"The file of another row is named again by {counted(repeats, 'row')}.")
    return notes + _single_units(summary, rows)


def _single_units(summary: Mapping[str, Any], rows: Sequence[Row]) -> list[str]:
    names: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        for unit, name in ("object", row.object), ("case", row.case), ("seed", seed_key(row.seed)):
            names[row.split][unit].add(name)
    stated, notes = summary["aggregation"]["sampling_unit"], []
    for split, units in names.items():
        if len(units[stated] - {""}) == 1:
            note = f"No intervals: the {split} split has one {stated}, and an interval needs two"
            others = [f"--sampling-unit {unit}" for unit in units if len(units[unit] - {""}) > 1]
            hint = f" For a claim about this {stated} alone, use {' or '.join(others)}."
            notes.append(f"{note} or more.{hint * bool(others)}")
    return notes
