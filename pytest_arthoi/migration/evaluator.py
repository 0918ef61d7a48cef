"""G4, second half: the team's own evaluator, if it has one, computes the protocol."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial

from pytest_arthoi.conformance import evaluators
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.engine.lock_file import State, hash_of
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.match import Lock
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.sources import module_of
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout
from pytest_arthoi.storage.files import write_text
from pytest_arthoi.study import cache
from pytest_arthoi.words import counted

_PASSED = f"{cache.FOLDER}/conforming"
_SPOT_CHECKS = 12


def team_function(project: Project, spec: str) -> evaluators.Foreign:
    """Start a function from the gate's folder, and see that it is the code that is hashed."""
    file = module_of(spec, project.folder).file
    evaluator = evaluators.load_function(spec, folder=project.folder)
    if evaluator.file is None or not file.samefile(evaluator.file):
        raise ArthoiError(
            f"{spec}: Python imports {evaluator.file}, not {file}; rename your module"
        )
    return evaluator


def check(project: Project) -> str:
    """Compare it with the engine on every visible row, and run the suite on it."""
    stated = project.gate.evaluator
    if stated.function:
        evaluator = team_function(project, stated.function)
    elif stated.command:
        evaluator = evaluators.load_command(stated.command, folder=project.folder)
    else:
        return ""
    with closing(evaluator):
        trial = Trial(project.protocol, evaluator, failures_dir=project.folder / "arthoi-failures")
        rows = _run(project, trial, _visible_rows(project))
        return (
            f"{stated.label} equals the engine on {counted(rows, 'row')}, and "
            f"{_conformance(project, trial)}"
        )


def _conformance(project: Project, trial: Trial) -> str:
    """Run the suite: all of it once for each protocol, evaluator and engine, and later a sample."""
    lock, note = Lock(project), project.folder / _PASSED
    key = _key(lock.state)
    first = lock.unsealed[0].state if lock.unsealed else lock.state
    if _subject(first) == _subject(lock.state) and first.engine != lock.state.engine:
        # It can no longer be changed, so the checks of a later release must not fail it.
        return "passed the suite before the unsealing"
    noted = note.is_file() and note.read_bytes() == key.encode()
    if noted or any(_key(entry.state) == key for entry in lock.history):
        cases = [each for each in checks_for(trial.protocol) if each.stage == "case"]
        spread = cases[:: len(cases) // _SPOT_CHECKS or 1]
        _run(project, trial, ((each.name, each.run) for each in spread))
        return "has not changed since it passed the suite"
    passed = _run(project, trial, _suite(trial))
    with suppress(ArthoiError):  # In a read-only folder, the suite runs each time.
        write_text(note.with_name(".gitignore"), "*\n")
        write_text(note, key)
    return f"passes {counted(passed, 'check')}"


def _subject(state: State) -> list[object]:
    return [state.protocol, state.evaluator, state.sources]


def _key(state: State) -> str:
    return hash_of([_subject(state), state.engine])


Checks = Iterator[tuple[str, Callable[[Trial], None]]]


def _suite(trial: Trial) -> Checks:
    """Yield the plugin's checks, without live physics."""
    yield from ((each.name, each.run) for each in checks_for(trial.protocol))
    for entry in Library().entries.values():
        if entry.speaks_of(trial.protocol.name):
            yield entry.name, partial(_agrees, entry.frozen)


def _visible_rows(project: Project) -> Checks:
    """Yield a comparison for each row. Under a layout, the evaluator gets the common format."""
    for row in project.visible:
        with suppress(RolloutError):  # No evaluator is asked about a file that cannot be read.
            arrays = read_rollout(row.path, layout=project.layout).held()
            yield row.rollout, partial(_agrees, arrays if project.layout else row.path)


def _agrees(rollout: RolloutSource, trial: Trial) -> None:
    try:
        expected = evaluate(rollout, trial.protocol)
    except RolloutError:
        trial.expect_refusal(rollout, None, "P11")
    else:
        trial.compare(expected, trial.record(rollout))


def _run(project: Project, trial: Trial, checks: Checks) -> int:
    """Return how many checks passed, or raise `NotMet` at the first that fails."""
    passed, stated = 0, project.gate.evaluator
    for name, run in checks:
        try:
            run(trial)
        except CheckSkipped:
            continue
        except CheckFailed as failure:
            option = "--arthoi-evaluator" + "-cmd" * bool(stated.command)
            words = [f"--arthoi-protocol={project.stated_protocol}", f"{option}={stated.label}"]
            raise NotMet(
                f"The evaluator {stated.label} does not compute the protocol. It fails on {name}:"
                f"{listing(str(failure).splitlines(), None)}",
                f"correct it. {project.in_its_folder('pytest', *words)} runs every check",
            ) from None
        passed += 1
    return passed
