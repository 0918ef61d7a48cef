"""The reference of each case. The lock holds them, so no method can bring an easier one."""

import json
from collections.abc import Iterable, Iterator, Mapping

from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, cause_of, listing
from pytest_arthoi.rollout.reader import read_reference
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.notes import counted
from pytest_arthoi.study.references import Reference


def task_of(row: Row) -> str:
    """Return the name of a row's case and condition, which share one reference."""
    return row.case if row.condition == DEFAULT_CONDITION else f"{row.case} ({row.condition})"


def measured_reference(project: Project, row: Row) -> tuple[Rollout, Measurements]:
    """Read a row's reference as the protocol does, or raise `RolloutError`.

    No simulated array is read, so this is safe for a private row.
    """
    rollout = read_reference(row.path, project.layout)
    build_record(measurements := measure(rollout, project.protocol), project.protocol)
    return rollout, measurements


def fingerprints(project: Project, rows: Iterable[Row]) -> Iterator[tuple[Row, Reference]]:
    """Yield the reference of each row that has a file. Then raise if the protocol refused any."""
    refused = []
    for row in (row for row in rows if row.path.is_file()):
        try:
            whole = Reference.of(measured_reference(project, row)[0])
            read = {name: a for name, a in whole.means.items() if name in project.protocol.arrays}
            yield row, whole._replace(means=read)
        except RolloutError as error:
            refused.append(f"{row.rollout} ({row.split}): {cause_of(error, row.path)}")
    if refused:  # After the unsealing, nobody could correct these.
        raise NotMet(
            f"The protocol refuses {counted(len(refused), 'reference')}:{listing(refused)}",
            "correct the reference or the protocol, or give the case an `exclude` reason in the "
            "manifest. Move a damaged file away: its row then fails as missing",
        )


def scored_rows(project: Project) -> list[Row]:
    """Return the visible rows that have a record. The others fail, whatever their reference."""
    scores = project.scores
    return [row for row, state in zip(scores.rows, scores.states, strict=True) if state == "scored"]


def new_references(
    project: Project, rows: Iterable[Row], locked: Mapping[str, str]
) -> dict[str, str]:
    """Return each reference that `locked` lacks, or has fewer arrays of.

    Raises `NotMet` if a row brings another reference than its case has.
    """
    known = {task: Reference.from_json(json.loads(text)) for task, text in locked.items()}
    faults, new = [], {}
    for row, reference in fingerprints(project, rows):
        first = known.get(task := task_of(row))
        if first and (difference := first.difference(reference, project.protocol.arrays)):
            faults.append(f"{row.rollout}: {task}: {difference}")
        elif first is None or reference.means.keys() > first.means.keys():
            known[task] = new[task] = reference.condensed()
    if faults:
        raise NotMet(
            f"These rollouts do not have their case's {'locked ' * bool(locked)}reference:"
            f"{listing(faults)}",
            "run them on the same reference as the others. While the private rows are sealed, "
            f"you may replace it in all methods and run {project.command('lock --afresh')}",
        )
    return {task: json.dumps(new[task].as_json()) for task in sorted(new)}
