"""The reference of each case. The lock holds them, so no method can bring an easier one."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.rollout.reader import read_reference
from pytest_arthoi.rollout.sources import cause_of
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.references import Reference
from pytest_arthoi.words import counted

OF_SEED = ", seed "
_ROLES = {"joint_types": "joint_names", "joint_links": "joint_names", "link_parents": "link_names"}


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


def _roles(project: Project, rollout: Rollout) -> dict[str, str]:
    """Return what the names of a rollout say of its task, such as which link a joint moves."""
    read = {name for name in project.protocol.arrays if rollout.holds(name)}
    roles: dict[str, str] = {}
    for name, listed in _ROLES.items():
        if name in read and rollout.holds(listed):
            entries, values = rollout.names(listed), rollout[name].tolist()
            if name == "link_parents":
                values = [[*entries, "none"][at] for at in values]
            roles |= {f"{name} of {x!r}": y for x, y in zip(entries, values, strict=True)}
    if "body_pos" in project.protocol.arrays and rollout.holds("body_names"):
        roles["root_body"] = rollout.names("body_names")[rollout.root_body]
    return roles


class _Task(NamedTuple):
    reference: Reference
    roles: dict[str, str]

    @property
    def parts(self) -> set[str]:
        return {*self.reference.means, *self.roles}

    def difference(self, other: "_Task", arrays: Container[str]) -> str | None:
        """Say how two tasks differ, or return None."""
        # A link or a body that only one side knows is another simulator's name for it.
        ours, theirs = (set(chain(*each.reference.names.values())) for each in (self, other))
        for role, was in self.roles.items():
            now = other.roles.get(role, was)
            if now != was and not {was, now} & (ours ^ theirs):
                return f"{role} is {now!r}, not {was!r}"
        return self.reference.difference(other.reference, arrays)


def _tasks(project: Project, rows: Iterable[Row]) -> Iterator[tuple[Row, _Task]]:
    """Yield the task of each row that has a file. Then raise if the protocol refused any."""
    refused = []
    for row in (row for row in rows if row.path.is_file()):
        try:
            whole = Reference.of(rollout := measured_reference(project, row)[0])
            read = {name: a for name, a in whole.means.items() if name in project.protocol.arrays}
            yield row, _Task(whole._replace(means=read), _roles(project, rollout))
        except RolloutError as error:
            refused.append(f"{row.rollout} ({row.split}): {cause_of(error, row.path)}")
    if refused:  # After the unsealing, nobody could correct these.
        raise NotMet(
            f"The protocol refuses {counted(len(refused), 'reference')}:{listing(refused)}",
            "correct the reference or the protocol, or give the case an `exclude` reason in the "
            "manifest. Move a damaged file away: its row then fails as missing",
        )


def new_references(
    project: Project, rows: Iterable[Row], locked: Mapping[str, str]
) -> dict[str, str]:
    """Return each reference that `locked` lacks, or has fewer arrays of.

    Raises `NotMet` if a row brings another reference than its case has.
    """
    known, faults, new = {}, [], {}
    for name, content in zip(locked, map(json.loads, locked.values()), strict=True):
        known[name] = _Task(roles=content.pop("roles", {}), reference=Reference.from_json(content))
    for row, task in _tasks(project, rows):
        # A task without a reference may draw a new goal for each seed.
        name = task_of(row) + f"{OF_SEED}{seed_key(row.seed)}" * (not task.reference.frames)
        first = known.get(name)
        if first and (difference := first.difference(task, project.protocol.arrays)):
            faults.append(f"{row.rollout}: {name}: {difference}")
        elif first is None or task.parts > first.parts:
            known[name] = new[name] = _Task(task.reference.condensed(), task.roles)
    if faults:
        raise NotMet(
            f"These rollouts do not have their case's {'locked ' * bool(locked)}reference:"
            f"{listing(faults)}",
            "run them on the same reference as the others. While the private rows are sealed, "
            f"you may replace it in all methods and run {project.command('lock --afresh')}",
        )
    return {
        name: json.dumps(new[name].reference.as_json() | {"roles": new[name].roles})
        for name in sorted(new)
    }
