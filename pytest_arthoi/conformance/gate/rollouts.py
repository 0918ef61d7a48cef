"""Read the team's rollouts for a check."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.measurements import Measurements
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.lock.project import Project
from pytest_arthoi.study.manifest import Row


def cause_of(error: Exception, file: Path) -> str:
    """Return an error's message without the file's name in front."""
    return str(error).removeprefix(f"{file}: ")


def visible_rollouts(project: Project) -> Iterator[tuple[Row, Rollout | str]]:
    """Yield each visible row that has a file, with its rollout or why that cannot be read."""
    layout = project.layout
    for row in project.visible:
        if row.path.exists():
            try:
                yield row, read_rollout(row.path, layout=layout)
            except RolloutError as error:
                yield row, cause_of(error, row.path)


def reference_of(project: Project, row: Row) -> Measurements | str:
    """Return the protocol's reading of a row's reference, or why it refuses it.

    No simulated array is read, so this is safe for a private row.
    """
    protocol, layout = project.protocol, project.layout
    try:
        measurements = measure(read_reference(row.path, layout), protocol)
        measurements.get(Phases)
        measurements.get(Contact)
    except RolloutError as error:
        return cause_of(error, row.path)
    return measurements


def plain_arrays(rollout: Rollout) -> dict[str, Any]:
    """Return a rollout as the arrays of a version 1 file."""
    return {name: rollout[name] for name in rollout if rollout.holds(name)}
