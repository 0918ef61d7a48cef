"""G1 and G2: people approve every setting that decides a result."""

import shlex
from datetime import UTC, datetime
from typing import Any

from pytest_arthoi.engine.lock_file import hash_of
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.migration import version1
from pytest_arthoi.migration.editing import editing
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.state import changed_values, shown
from pytest_arthoi.storage.dotted import flattened

APPROVED = ("G1", "G2")

_SECTIONS_OF_G2 = (
    "aggregation.",
    "paper.",
    "object_motion.",
    "settings.phases.",
    "settings.progress.",
)


def values_of(project: Project, condition: str) -> dict[str, Any]:
    """Return what an approval covers. G2 has the phases and the aggregation, and G1 the rest."""
    if condition not in APPROVED:
        problem = unknown_name("condition to approve", condition, APPROVED)
        raise ArthoiError(f"{problem}. The others are checked, and need no approval")
    settings = flattened(project.protocol.meaning)
    of_g2 = {path for path in settings if path.startswith(_SECTIONS_OF_G2)} - {"aggregation.margin"}
    if condition == "G1":
        return {path: value for path, value in settings.items() if path not in of_g2}
    if not project.checkpoint_rule:
        command = project.command('gate set --checkpoint-rule "The last checkpoint of each run."')
        raise NotMet(
            "The gate does not say how you choose the checkpoint that is evaluated.",
            f"say it in your own words, as in {command}",
        )
    stated = {
        "checkpoint_rule": project.checkpoint_rule,
        "layout": project.layout and project.layout.signature,
        "seeds": project.seeds,
        "excluded_cases": sorted({row.case for row in project.rows if row.exclude}),
    }
    values = {path: value for path, value in settings.items() if path in of_g2}
    return values | {name: value for name, value in stated.items() if value}


def approve(project: Project, conditions: list[str], by: str) -> None:
    """Add a person's approval. It replaces only an earlier one of the same person."""
    if not by.strip() or not by.isprintable():
        raise ArthoiError(f"--by: found {by!r}, expected the name of the person who approves")
    person = {"by": by.strip(), "date": datetime.now(UTC).date().isoformat()}
    given = [
        {"condition": each, **person, "values": values_of(project, each)} for each in conditions
    ]
    _replace(project, conditions, by, [each | {"hash": hash_of(each)} for each in given])


def withdraw(project: Project, conditions: list[str], by: str) -> None:
    """Remove a person's approval."""
    gate = project.gate
    given = [*gate.signatures.items(), *((each.condition, each) for each in gate.approvals)]
    names = dict.fromkeys(each.by for condition, each in given if each and condition in conditions)
    if by.strip() not in names:
        raise ArthoiError(f"--withdraw: {unknown_name('approver', by, names)}")
    _replace(project, conditions, by, [])


def _replace(project: Project, conditions: list[str], by: str, new: list[dict[str, Any]]) -> None:
    with editing(project.file) as (gate, values):
        others = (a for a in gate.approvals if a.by != by.strip() or a.condition not in conditions)
        values["approvals"] = [*(each.model_dump() for each in others), *new]
        for condition, signed in gate.signatures.items():
            if signed and signed.by == by.strip() and condition in conditions:
                values[f"signatures.{condition}"] = None


def check(project: Project, condition: str) -> str:
    """Say who approved, or raise `NotMet`. Each approval must be of today's values."""
    values, faults = values_of(project, condition), {}
    for name, signed in project.gate.signatures.items():
        if signed and name == condition:
            approved = version1.approved_values(project, signed, values)
            left = (path for path in values if path not in approved)
            faults[signed.by, signed.date] = [f"{x} is {shown(values[x])}" for x in left]
    for each in project.gate.approvals:
        if each.condition == condition:
            edited = each.hash != hash_of(each.model_dump(exclude={"hash"}))
            found = ["the approval was edited by hand"] * edited
            faults[each.by, each.date] = found or changed_values(each.values, values)
    if not faults:
        approving = project.command(f'gate approve {condition} --by "Your Name"')
        raise NotMet(
            f"Nobody has approved the {len(values)} values of {condition}.",
            f"each person who answers for them runs {approving}, which first shows them",
        )
    for (by, date), found in faults.items():
        if found:
            approving = project.command(f"gate approve {condition} --by {shlex.quote(by)}")
            raise NotMet(
                f"The approval by {by!r} on {date} does not cover today's values:{listing(found)}",
                f"undo the change, or let that person run {approving} again. `--withdraw` in "
                "place of `--by` removes the approval",
            )
    people = " and ".join(f"{by!r} on {date}" for by, date in faults)
    return f"{len(values)} values are as approved by {people}"
