"""G4, first half: the evaluator that production will call computes this protocol."""

import contextlib
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pytest_arthoi.conformance import evaluators
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.diagnosis import agree
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.conformance.scenarios.library import Entry, Library
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.migration.conditions.rollouts import plain_arrays, visible_rollouts
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, listing
from pytest_arthoi.migration.lock.sources import module_of
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.notes import counted


def team_function(project: Project, spec: str) -> evaluators.Evaluator:
    """Import a function from the gate file's folder, and see that it is the code that is hashed."""
    file = module_of(spec, project.folder).file
    evaluator = evaluators.load_function(spec, folder=project.folder)
    loaded = evaluator.file
    if loaded is None or not file.samefile(loaded):
        raise ArthoiError(f"{spec}: Python imports {loaded} and not {file}; rename your module")
    return evaluator


def _production(project: Project) -> evaluators.Evaluator:
    stated = project.gate.evaluator
    if stated.function:
        return team_function(project, stated.function)
    if stated.command:
        with contextlib.chdir(project.folder):
            return evaluators.load_command(stated.command)
    return evaluators.BUILT_IN


def check(project: Project) -> str:
    sources, evaluator = project.sources, _production(project)
    trial = Trial(project.protocol, evaluator, failures_dir=project.folder / "arthoi-failures")
    if evaluator.built_in:
        return f"the built-in engine passes {_conforming(project, trial)} checks"
    rows = _equal_on_visible_rows(project, trial)
    return (
        f"{evaluator.label} ({counted(len(sources), 'source file')}) passes "
        f"{_conforming(project, trial)} checks, and equals the engine on {counted(rows, 'row')}"
    )


def _checks(trial: Trial) -> Iterator[tuple[str, Callable[[Trial], None]]]:
    """The plugin's suite without live physics. Generated input is for a team's evaluator only."""
    for each in checks_for(trial.protocol):
        if each.stage == "case" or not trial.evaluator.built_in:
            yield each.name, each.run
    for entry in Library().entries.values():
        if entry.speaks_of(trial.protocol.name):
            yield entry.name, partial(_frozen_scenario, entry)


def _frozen_scenario(entry: Entry, trial: Trial) -> None:
    shipped = load_protocol(trial.protocol.name)
    if trial.evaluator.built_in:  # Expectations are about the shipped numbers.
        judge(entry.scenario, entry.frozen, shipped, shipped.name).require_sound(shipped)
    elif judge(entry.scenario, entry.frozen, trial.protocol, "").record is None:
        trial.expect_refusal(entry.frozen, None, entry.scenario.refused.get(shipped.name, "F3"))
    else:
        agree(trial, entry.frozen)


def _conforming(project: Project, trial: Trial) -> int:
    passed = 0
    for name, run in _checks(trial):
        try:
            run(trial)
        except CheckSkipped:
            continue
        except CheckFailed as failure:
            raise GateFailed(
                f"The evaluator {trial.evaluator.label} does not conform. It fails {name}:"
                f"{listing(str(failure).splitlines(), None)}",
                _mending(project),
            ) from None
        passed += 1
    return passed


def _equal_on_visible_rows(project: Project, trial: Trial) -> int:
    equal = 0
    for row, rollout in visible_rollouts(project):
        try:
            equal += _compare(project, trial, row, rollout)
        except CheckFailed as failure:
            raise GateFailed(
                f"The evaluator {trial.evaluator.label} differs from the built-in engine on:"
                f"{listing([row.rollout, *str(failure).splitlines()], None)}",
                _mending(project),
            ) from None
    if not equal:
        raise GateFailed(
            "The engine scores no visible row, so there is nothing to compare the evaluator on.",
            "run `arthoi study` on the manifest, which lists each cause",
        )
    return equal


def _compare(project: Project, trial: Trial, row: Row, rollout: Rollout | str) -> bool:
    """Return whether there was a record to compare. Under a layout it gets a version 1 file."""
    if isinstance(rollout, str):
        return False  # R4 to R8 bind the built-in engine alone.
    given: Path | dict[str, object] = plain_arrays(rollout) if project.layout else row.path
    try:
        expected = build_record(measure(rollout, trial.protocol), trial.protocol)
    except RolloutError:
        trial.expect_refusal(given, None, "P11")
        return False
    trial.compare(expected, trial.record(given))
    return True


def _mending(project: Project) -> str:
    stated = project.gate.evaluator
    options = {"protocol": project.gate.protocol}
    options |= {"evaluator": stated.function or "", "evaluator-cmd": stated.command or ""}
    words = (f"--arthoi-{name}={value}" for name, value in options.items() if value)
    mend = "mend the evaluator" if stated.function or stated.command else "reinstall pytest-arthoi"
    return f"{mend}. In the gate's folder, `pytest {shlex.join(words)}` runs every check"
