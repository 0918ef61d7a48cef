"""The eight conditions, G1 to G8.

A check returns one line that says what it verified, or raises `NotMet` with the next step. None
depends on another having run, and none opens a private row's file.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration import (
    acceptances,
    aggregator,
    approvals,
    backend,
    contact,
    design,
    evaluator,
    match,
)
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project
from pytest_arthoi.storage.files import StrPath


class Condition(NamedTuple):
    title: str
    checks: tuple[Callable[[Project], str], ...]


CONDITIONS = {
    "G1": Condition("thresholds approved", (partial(approvals.check, condition="G1"),)),
    "G2": Condition("aggregation approved", (partial(approvals.check, condition="G2"),)),
    "G3": Condition("contact is real", (contact.check,)),
    "G4": Condition("old and new audited", (acceptances.check, evaluator.check)),
    "G5": Condition("every row counts", (design.check_rows, aggregator.check_rows)),
    "G6": Condition("units and intervals", (design.check_objects, aggregator.check_objects)),
    "G7": Condition("locked and switched", (match.check_lock, backend.check)),
    "G8": Condition("no change after unsealing", (match.check_seal,)),
}
BEFORE_THE_LOCK = tuple(CONDITIONS)[:6]


def run_check(project: Project, name: str) -> str:
    """Check one condition. An input that it cannot use fails it, too."""
    try:
        return "; ".join(filter(None, (check(project) for check in CONDITIONS[name].checks)))
    except NotMet:
        raise
    except (ArthoiError, OSError) as error:  # Some checks write copies, and a disk can be full.
        raise NotMet(str(error), f"correct that, and run {project.command('gate')}") from None


def gate_checks(path: StrPath) -> dict[str, Callable[[], str]]:
    """Return the eight checks by name. An absent or damaged gate file raises `ArthoiError`."""
    project = Project(path)
    return {name: partial(run_check, project, name) for name in CONDITIONS}


def report(project: Project, names: Iterable[str], say: Callable[[str], None]) -> None:
    """Say a line on each of these conditions. Then raise the failure that is to be solved first."""
    failures = {}
    for name in names:
        try:
            state, line = "pass", run_check(project, name)
        except NotMet as failure:
            failures[name] = failure
            state, line = "FAIL", failure.problem.splitlines()[0].removesuffix(":")
        say(f"{name} {state}  {CONDITIONS[name].title}: {line}")
    if failures:
        name = _first_to_solve(project, list(failures))
        raise NotMet(f"{name}: {failures[name].problem}", failures[name].next_step)


def _first_to_solve(project: Project, failed: list[str]) -> str:
    """Return the first that failed, or G8 if the unsealing forbids the change anyway."""
    if "G8" in failed:
        with suppress(ArthoiError):
            try:
                match.Lock(project).require_no_change_since_unsealing()
            except NotMet:
                return "G8"
    return failed[0]
