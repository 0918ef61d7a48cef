"""`arthoi lock`: pass G1 to G6, check every reference, and record the hashes."""

from collections.abc import Callable

from pytest_arthoi.migration.conditions import BEFORE_THE_LOCK, run_check
from pytest_arthoi.migration.lock import Lock
from pytest_arthoi.migration.lock.file import Entry, new_entry, record
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, from_here, listing
from pytest_arthoi.migration.lock.references import require_references
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.notes import counted


def write_lock(gate_file: StrPath, say: Callable[[str], None] = lambda line: None) -> None:
    """Lock, lock again or amend, whichever is due. If it raises, nothing has been written."""
    lock = Lock(project := Project(gate_file))
    lock.require_no_change_since_unsealing()
    entry = _due(lock)  # Hashed before the checks, so that an edit meanwhile is not blessed.
    failed = []
    for name in BEFORE_THE_LOCK:
        try:
            say(f"{name} pass: {run_check(project, name)}")
        except GateFailed as failure:
            say(f"{name} FAIL:{listing(str(failure).splitlines(), None)}")
            failed.append(name)
    if failed:
        raise GateFailed(
            f"Nothing was locked, as the gate fails at {', '.join(failed)}.",
            f"take the step that each names, and run {project.command('lock')} again",
        )
    say(_check_references(project))
    record(project, lock.history, entry)
    name = from_here(project.lock_file)
    if entry is None:
        say(f"{name} already matches.")
    else:
        say(f"Recorded in {name}: {entry.event}{listing(entry.notes)}")
        say(f"Commit {name} and {project.name}. Studies of this manifest now say `final`.")


def _due(lock: Lock) -> Entry | None:
    state, evidence = lock.state, lock.evidence
    if not lock.history:
        return new_entry("lock", [], state, evidence)
    locked = lock.history[-1].state
    changes = [f"changed: {change}" for change in state.changes(locked)]
    methods = [f"new method: {method}" for method in state.new_methods(locked)]
    notes = [*changes, *methods, *(f"checked again: {name}" for name in lock.stale_evidence())]
    if not notes:
        return None
    return new_entry(
        "lock" if changes else "amendment" if methods else "recheck", notes, state, evidence
    )


def _check_references(project: Project) -> str:
    rows = [*project.visible, *project.private]
    present = [row for row in rows if row.path.exists()]
    require_references(project, present, "locked")
    private = sum(row.split == "private" for row in present)
    line = f"The protocol accepts {counted(len(present), 'reference')}, {private} of them private."
    if unseen := sorted({row.case for row in rows} - {row.case for row in present}):
        line += f" These cases have no file yet, and are checked later:{listing(unseen)}"
    return line
