"""Compare a new release with the locked one, by what each says of the same rollouts."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pytest_arthoi import __version__
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration import stamps
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.match import Lock
from pytest_arthoi.migration.project import Project, from_here, listing
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.words import counted

_DAMAGED = (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError)
"""What reading a file raises if it is not as a study wrote it."""


class Before(NamedTuple):
    """What the locked release said."""

    records: stamps.Locked
    figures: dict[str, stamps.Figures]
    """By split."""
    baseline: str | None = None


def compare(lock: Lock, study: Path | None, reason: str) -> tuple[list[str], list[Scores]]:
    """Score again all that the locked release scored. Return notes, and each split's scores.

    Raises `NotMet` if a record differs, or if a study's figure does and no `reason` accepts that.
    `study` is a `records.jsonl` of the locked release, for a lock that holds no records.
    """
    project, state = lock.project, lock.history[-1].state
    splits = [project.score_split("visible", state.manifest)]
    if unsealings := [entry for entry in lock.unsealed if entry.event == "unseal"]:
        seen = {name for entry in unsealings for name in entry.private}
        splits.append(project.score_split("private", unsealings[-1].state.manifest, seen))
    figures = {split: each for entry in lock.history for split, each in entry.figures.items()}
    before = Before(lock.records, figures)
    source = []
    if not before.records and (study := study or _found_study(project)):
        before, source = _read_study(study, splits), [f"compared with: {from_here(study)}"]
    afresh = "" if unsealings else f". Or start again with {project.command('lock --afresh')}"
    back = f"install the locked version, {state.engine_version}, again{afresh}"

    rows = [row.label for scores in splits for row in scores.rows if row.rollout]
    if unknown := [row for row in rows if row not in before.records]:
        before = before._replace(figures={})  # They are those of other rows.
    if unknown and unsealings:
        raise NotMet(
            f"No record by pytest-arthoi {state.engine_version} was found of "
            f"{counted(len(unknown), 'row')}:{listing(unknown, 3)}",
            f"run {project.command('lock --records FILE')} with the records.jsonl of that "
            "version's `arthoi study --unseal`. If it is lost, run that study again in an "
            f"environment with {state.engine_version}, on the gate file that it wrote",
        )
    if faults := list(_faults(splits, before.records)):
        raise NotMet(
            f"The installed pytest-arthoi differs from the locked one in {len(faults):,} of "
            f"{counted(len(rows), 'record')}:{listing(faults, None)}",
            f"if one of these files has changed or is not here, restore it. If not, {back}",
        )
    changed = list(_changed_figures(project, splits, before))
    if changed and not reason.strip():
        accepting = project.command('lock --accept-figures "Why the new ones are right."')
        raise NotMet(
            f"The records are the same, but a study now gives other figures:{listing(changed)}",
            f"read the changelog, and correct what you have published. Then run {accepting}. To "
            f"keep the old figures, {back}",
        )
    notes = [f"upgrade: pytest-arthoi {state.engine_version} to {__version__}", *source]
    if same := len(rows) - len(unknown):
        notes[0] += f"; {counted(same, 'record')} the same"
    if unknown:
        notes.append(f"not compared, as none was kept: {counted(len(unknown), 'record')}")
    if not before.figures:
        notes.append("not compared, as none were kept: the means and intervals of a study")
    if changed:
        notes += [*(f"changed: {each}" for each in changed), f"accepted because: {reason.strip()}"]
    return notes, splits


def _faults(splits: list[Scores], locked: stamps.Locked) -> Iterator[str]:
    causes = {x.rows[at].label: f": {cause}" for x in splits for at, cause in x.errors.items()}
    for name, result in stamps.unlike(splits, locked):
        if name in locked:
            was, now = locked[name][0].rpartition(" ")[0] or locked[name][0], stamps.verdict(result)
            change = "a figure differs" if was == now else f"was {was}, and is {now}"
            yield f"{name}: {change}{causes.get(name, '')}"


def _changed_figures(project: Project, splits: list[Scores], before: Before) -> Iterator[str]:
    """Name each figure that both releases have, and that differs."""
    for split, now in stamps.study_figures(project, splits, before.baseline).items():
        locked = before.figures.get(split, {})
        for name in now:
            if locked.get(name, now[name]) != now[name]:
                part = "intervals" if locked[name][0] == now[name][0] else "means"
                yield f"the {part} of {name}, {split}"


def _found_study(project: Project) -> Path | None:
    """Return the `final` study near the gate that has the most rows. Of two, take the newer."""
    found = []
    for folder in {project.folder, project.manifest.parent}:
        for file in (x for at in ("", "*/", "*/*/") for x in folder.glob(f"{at}records.jsonl")):
            with suppress(*_DAMAGED, StopIteration), file.open("rb") as lines:
                next(_final_records(file, project.protocol.signature))
                found.append((sum(1 for _ in lines), file.stat().st_mtime, file))
    return max(found)[2] if found else None


def _read_study(file: Path, today: list[Scores]) -> Before:
    """Return what a study said, without what an option added, such as the diagnostics."""
    signature, figures, baseline = today[0].protocol.signature, {}, None
    made = set(stamps.fields_of(stamps.unlike(today, {})))
    try:
        fields = sorted(made.intersection(stamps.fields_of(_final_records(file, signature))))
        records = {r: (stamps.stamp(x, fields), fields) for r, x in _final_records(file, signature)}
    except _DAMAGED as error:
        raise ArthoiError(
            f"{file}: is not the records.jsonl of a `final` study under protocol {signature}: "
            f"{error}; run the study again with the locked version of pytest-arthoi"
        ) from None
    with suppress(*_DAMAGED):  # A note says that it was not compared.
        summary = json.loads(file.with_name("summary.json").read_bytes())
        if summary["baseline"] in (None, *(row.method for row in today[0].rows)):
            figures, baseline = stamps.figures_in(summary), summary["baseline"]
    return Before(records, figures, baseline)


def _final_records(file: Path, signature: str) -> Iterator[tuple[str, Any]]:
    """Yield each row's result. It must say `final`, which only the locked release could write."""
    with file.open("rb") as lines:
        for record in map(json.loads, filter(bytes.strip, lines)):
            header = record["protocol"]
            if (header["status"], header["signature"]) != ("final", signature):
                raise ValueError(f"it says {header['status']} {header['signature']}")
            names = (record[key] for key in ("method", "case", "seed", "object", "rollout"))
            row = Row(*names)._replace(condition=record.get("condition", DEFAULT_CONDITION))
            yield row.label, record if "gates" in record else record["failure_reason"]
