"""Read the team's rollouts for a check."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.references import cause_of
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.manifest import Row


def visible_rollouts(project: Project) -> Iterator[tuple[Row, Rollout | str]]:
    """Yield each visible row that has a file, with its rollout or why that cannot be read."""
    layout = project.layout
    for row in project.visible:
        if row.path.exists():
            try:
                yield row, read_rollout(row.path, layout=layout)
            except RolloutError as error:
                yield row, cause_of(error, row.path)


def plain_arrays(rollout: Rollout) -> dict[str, Any]:
    """Return a rollout as the arrays of a version 1 file."""
    return {name: rollout[name] for name in rollout if rollout.holds(name)}
