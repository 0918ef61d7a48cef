"""G7 and G8: whether the lock still holds.

`arthoi lock` writes an entry only when G1 to G6 are met, and records all that they read. So a lock
that matches in every part shows that they still are.
"""

from functools import cached_property

from pytest_arthoi.engine.lock_file import Entry, State, read_history
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.stamps import Locked
from pytest_arthoi.migration.state import (
    VISIBLE_ROLLOUTS,
    additions,
    changes,
    evidence_of,
    state_of,
)
from pytest_arthoi.migration.tasks import new_references
from pytest_arthoi.study.sealed import GATE_FILE
from pytest_arthoi.words import counted


def since_unsealing(history: list[Entry]) -> list[Entry]:
    """Return the first unsealing and all that followed."""
    first = next((at for at, entry in enumerate(history) if entry.event == "unseal"), None)
    return [] if first is None else history[first:]


class Lock:
    """A project's lock, compared with its files as they are now. Raises if it is damaged."""

    def __init__(self, project: Project) -> None:
        self.project, self.history = project, project.history
        self.unsealed = since_unsealing(self.history)
        self._locking = project.command("lock")

    @cached_property
    def state(self) -> State:
        return state_of(self.project)

    @cached_property
    def evidence(self) -> dict[str, str]:
        return evidence_of(self.project)

    @cached_property
    def neighbours(self) -> list[list[Entry]]:
        """The history of each other gate in this folder that has unsealed the same cases."""
        found, own = [], self.project.lock_file
        for file in sorted(set(own.parent.glob("*.lock")) - {own}):
            if not any(file.with_suffix(suffix).exists() for suffix in (".yaml", ".yml")):
                continue
            try:
                theirs = since_unsealing(history := read_history(file))
            except ArthoiError:  # It is another program's lock.
                continue
            if theirs and set(theirs[0].state.private_cases) & set(self.state.private_cases):
                found.append(history)
        return found

    @cached_property
    def binding(self) -> list[Entry]:
        """The entries since the unsealing, of this gate and of its neighbours."""
        return [x for each in (self.history, *self.neighbours) for x in since_unsealing(each)]

    @property
    def references(self) -> dict[str, str]:
        """The latest locked reference of each case."""
        entries = (entry for each in (self.history, *self.neighbours) for entry in each)
        return {task: text for entry in entries for task, text in entry.references.items()}

    @property
    def records(self) -> Locked:
        """The latest stamp of each row."""
        every = (entry.records for entry in self.history if entry.records)
        return {row: (was, each.fields) for each in every for row, was in each.rows.items()}

    @property
    def needs_upgrade(self) -> bool:
        """Whether the installed pytest-arthoi is not the locked one."""
        return bool(self.history) and self.history[-1].state.engine != self.state.engine

    def stale_evidence(self) -> list[str]:
        """Name what G3 to G6 read, and has changed since they were last seen to be met."""
        locked = self.history[-1].evidence
        return [name for name, now in self.evidence.items() if locked.get(name) != now]

    def require_no_change_since_unsealing(self) -> None:
        """Raise `NotMet` for what no new lock can accept."""
        project, witness = self.project, self.project.gate.unsealed
        if witness and witness.lock not in [entry.hash for entry in self.unsealed]:
            fault = "does not record that" if self.history else "is gone"
            raise NotMet(
                f"{project.name} says that the private rows were unsealed on {witness.date}, "
                f"but {project.lock_name} {fault}.",
                f"restore the latest {project.lock_name} from version control; no new lock can "
                "replace it",
            )
        found = [change for entry in self.binding for change in changes(entry.state, self.state)]
        engines = {history[-1].state.engine for history in self.neighbours}
        if engines and not self.unsealed and self.state.engine not in engines:
            found.append("pytest-arthoi: record its upgrade in the gate that unsealed them")
        if found:
            raise NotMet(
                f"Changed after the private rows were unsealed on {self.binding[0].date}:"
                f"{listing(dict.fromkeys(found))}\nNo approval or new lock can make this final.",
                "go back to what was locked. To keep the change, report its results as "
                "provisional, or start a new gate on private objects that nobody has seen",
            )

    def require_same_engine(self) -> None:
        """Raise `NotMet` until `arthoi lock` has recorded an upgrade."""
        if self.needs_upgrade:
            locked = self.history[-1].state
            was, now = (f"{each.engine_version} ({each.engine})" for each in (locked, self.state))
            raise NotMet(
                f"The lock is for pytest-arthoi {was}, and {now} is installed.",
                f"run {self._locking}. It scores the rollouts again, and records the upgrade if "
                "no result differs",
            )

    def require_match(self) -> Entry:
        """Return the latest entry if all that it holds is unchanged, or raise `NotMet`."""
        self.require_no_change_since_unsealing()
        name = self.project.lock_name
        if not self.history:
            raise NotMet(f"There is no {name}.", f"run {self._locking}, and commit {name}")
        latest = self.history[-1]
        if found := list(changes(latest.state, self.state)):
            raise NotMet(
                f"Changed since the lock of {latest.date}:{listing(found)}",
                f"undo the change, or run {self._locking} again while the private rows are sealed",
            )
        self.require_same_engine()
        if new := additions(latest.state, self.state):
            raise NotMet(
                f"New since the lock of {latest.date}:{listing(new)}",
                f"run {self._locking}, which records an amendment",
            )
        return latest

    def require_same_references(self) -> None:
        """Raise `NotMet` if a visible rollout has another reference than the locked one."""
        if self.history and VISIBLE_ROLLOUTS in self.stale_evidence():
            new_references(self.project, self.project.scores.scored_rows(), self.references)


def check_lock(project: Project) -> str:
    """The first half of G7: say that the lock matches, or raise `NotMet`."""
    lock = Lock(project)
    lock.require_same_references()
    latest = lock.require_match()
    line = f"protocol {latest.state.protocol}, data and code match the lock of {latest.date}"
    if amendments := sum(entry.event == "amendment" for entry in lock.history):
        line += f", with {counted(amendments, 'amendment')}"
    if stale := lock.stale_evidence():
        line += (
            f" (changed since: {', '.join(stale)}; a study says `provisional` until you run "
            f"{project.command('lock')})"
        )
    return line


def check_seal(project: Project) -> str:
    """Check G8. It is met while the rows are still sealed, as the switch need not wait for them."""
    lock = Lock(project)
    lock.require_no_change_since_unsealing()
    private = counted(len(project.private), "private row")
    if not lock.history:
        raise NotMet(f"No lock seals the manifest's {private}.", f"run {project.command('lock')}")
    if not lock.unsealed:
        return f"{private} under seal"
    lock.require_same_engine()
    lock.require_same_references()
    if project.gate.unsealed is None:
        raise NotMet(
            f"The lock records an unsealing on {lock.unsealed[0].date}, but `unsealed` is gone "
            f"from {project.name}.",
            f"run {project.command('lock')}, which writes it again",
        )
    return f"nothing that is locked has changed since the unsealing on {lock.unsealed[0].date}"


def next_step(project: Project) -> str:
    """Return what is left to do when all eight conditions are met."""
    lock, gate = Lock(project), project.gate
    if lock.stale_evidence():
        return f"run {project.command('lock')}, so that a study says `final` again"
    if lock.unsealed or not project.private:
        return f"nothing. For CI, put `arthoi_gate = {project.name}` in your pytest configuration"
    words = ["arthoi", "study", gate.manifest, "--protocol", project.lock_file.name]
    words += [*project.data_options(), "--out", "results", "--unseal"]
    words += ["--gate", project.file.name] * (project.file.name != GATE_FILE)
    command = project.in_its_folder(*words)
    return f"when all methods are final, score the private rows with {command}"
