"""`arthoi lock`: check G1 to G6 and every reference, and record what was checked."""

from collections.abc import Callable
from pathlib import Path

import yaml

from pytest_arthoi.engine import load_protocol
from pytest_arthoi.engine.lock_file import Event
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.conditions import BEFORE_THE_LOCK, report
from pytest_arthoi.migration.editing import change
from pytest_arthoi.migration.history import new_entry, record
from pytest_arthoi.migration.match import Lock
from pytest_arthoi.migration.project import Project, from_here, listing
from pytest_arthoi.migration.state import additions, changes
from pytest_arthoi.migration.tasks import OF_SEED, new_references, task_of
from pytest_arthoi.migration.upgrade import compare
from pytest_arthoi.storage.files import write_text
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.words import counted


def write_lock(
    project: Project,
    say: Callable[[str], None] = lambda line: None,
    *,
    study: Path | None = None,
    afresh: bool = False,
    reason: str = "",
) -> None:
    """Lock, lock again or amend, whichever is due. If a check fails, nothing is written.

    `study` is a `records.jsonl` by the locked release. With `afresh`, a sealed project may have
    other records and references than the lock. A `reason` accepts that an upgrade changes a study's
    figures.
    """
    lock = Lock(project)
    lock.require_no_change_since_unsealing()
    if afresh and lock.binding:
        raise ArthoiError("--afresh is only for a gate whose private rows are still sealed")
    # Hashed before the checks, so that an edit while they run is not locked unchecked.
    state, _ = lock.state, lock.evidence
    event, notes = _due(lock, afresh)
    private: list[Scores] = []
    if lock.needs_upgrade and event != "lock":
        compared, (_, *private) = compare(lock, study, reason)
        event, notes = "amendment", notes + compared
    report(project, BEFORE_THE_LOCK, say)

    same_layout = not lock.history or lock.history[-1].state.layout == state.layout
    held = lock.references if same_layout and not afresh else {}
    references = new_references(project, [*project.scores.scored_rows(), *project.private], held)
    notes += [f"locked: {counted(len(references), 'reference')}"] * bool(references)
    known = {name.partition(OF_SEED)[0] for name in (*held, *references)}
    if unseen := sorted(set(map(task_of, project.private)) - known):
        say(f"No file is here of these cases, so unsealing locks their reference:{listing(unseen)}")
    if not notes:
        record(lock, None)
        say(f"{project.lock_name} already matches.")
        return
    entry = new_entry(lock, event, notes, references, [project.scores, *private])
    if project.named_protocol.signature != state.protocol:
        say(_keep_locked_protocol(project))
    record(lock, entry)
    say(f"Recorded in {project.lock_name}: {event}{listing(notes, None)}")
    say(f"Commit {project.lock_name} and {project.name}. Studies of this manifest now say `final`.")
    say(f"Next: run {project.command('gate')}")


def _due(lock: Lock, afresh: bool) -> tuple[Event, list[str]]:
    """Return the kind of entry that the changes call for, and a note on each."""
    if not lock.history:
        return "lock", [f"locked: protocol {lock.state.protocol}"]
    locked = lock.history[-1].state
    changed = [f"changed: {each}" for each in changes(locked, lock.state)]
    changed += ["locked afresh"] * afresh
    new = [f"new: {each}" for each in additions(locked, lock.state)]
    notes = [*changed, *new, *(f"checked again: {name}" for name in lock.stale_evidence())]
    return "lock" if changed else "amendment" if new else "recheck", notes


def _keep_locked_protocol(project: Project) -> str:
    """Save the locked numbers as a file, as the shipped protocol has new defaults. Say so."""
    file = project.file.with_name(f"{project.file.stem}_protocol.yaml")
    if not file.exists():
        write_text(file, yaml.safe_dump(project.protocol.config, sort_keys=False))
    if load_protocol(file).signature != project.protocol.signature:
        raise ArthoiError(f"{from_here(file)}: is in the way of the locked protocol; move it")
    change(project.file, {"protocol": file.name})
    return (
        f"{project.gate.protocol} has other defaults in this release. The gate now names "
        f"{from_here(file)}, which has the locked ones. Commit it, and give it or "
        f"{project.lock_name} as your protocol."
    )
