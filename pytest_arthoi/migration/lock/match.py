"""G7: whether a lock still holds.

`arthoi lock` writes a lock only when G1 to G6 pass, and records all that they read. So a lock that
matches in every part shows that the gate passes.
"""

from functools import cached_property

from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.lock.file import Entry, read_history, since_unsealing
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, from_here, listing
from pytest_arthoi.migration.lock.signatures import SIGNED_GATES, check_signature
from pytest_arthoi.migration.lock.state import State, evidence_of
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.storage.files import StrPath


class Lock:
    """A project's lock, held against its files as they are now. Raises if the lock is damaged."""

    def __init__(self, project: Project) -> None:
        self.project, self.history = project, read_history(project.lock_file)
        self.unsealed = since_unsealing(self.history)
        self._name, self._locking = from_here(project.lock_file), project.command("lock")

    @cached_property
    def state(self) -> State:
        return State.of(self.project)

    @cached_property
    def evidence(self) -> dict[str, str]:
        return evidence_of(self.project)

    @cached_property
    def binding(self) -> list[Entry]:
        """The entries since the unsealing, also of a gate beside this one on the same cases."""
        entries, own = list(self.unsealed), self.project.lock_file
        for file in sorted(set(own.parent.glob("*.lock")) - {own}):
            if not any(file.with_suffix(suffix).exists() for suffix in (".yaml", ".yml")):
                continue
            try:
                theirs = since_unsealing(read_history(file))
            except ArthoiError:  # It is another program's lock.
                continue
            if theirs and set(theirs[0].state.private_cases) & set(self.state.private_cases):
                entries += theirs
        return entries

    def stale_evidence(self) -> list[str]:
        """Name what G3 to G6 read, and has changed since they were last seen to pass."""
        locked = self.history[-1].evidence
        return [name for name, now in self.evidence.items() if locked.get(name) != now]

    def require_no_change_since_unsealing(self) -> None:
        """Raise `GateFailed` for what no new lock can mend."""
        witness = self.project.gate.unsealed
        if witness and witness.lock not in [entry.hash for entry in self.unsealed]:
            fault = "does not record that" if self.history else "is gone"
            raise GateFailed(
                f"{self.project.name} says that the private rows were unsealed on {witness.date}, "
                f"but {self._name} {fault}.",
                f"restore the latest {self._name} from version control; no new lock can replace it",
            )
        changes = [change for entry in self.binding for change in self.state.changes(entry.state)]
        if changes:
            raise GateFailed(
                f"Changed after the private rows were unsealed on {self.binding[0].date}:"
                f"{listing(dict.fromkeys(changes))}\n"
                "This fails for good: no signature and no new lock can make it final.",
                "go back to what was locked. To keep the change, report its results as "
                "provisional, or start a new gate on private objects that nobody has seen",
            )

    def require_match(self) -> Entry:
        """G7: return the latest entry, or raise `GateFailed`."""
        self.require_no_change_since_unsealing()
        if not self.history:
            raise GateFailed(
                f"Nothing is locked: there is no {self._name}.",
                f"when G1 to G6 pass, run {self._locking} and commit {self._name}",
            )
        latest = self.history[-1]
        if changes := list(self.state.changes(latest.state)):
            raise GateFailed(
                f"Changed since the lock of {latest.date}:{listing(changes)}",
                f"undo the change, or run {self._locking} again while the private rows are sealed",
            )
        if methods := self.state.new_methods(latest.state):
            raise GateFailed(
                f"The manifest has methods that the lock does not:{listing(methods)}",
                f"run {self._locking}, which records them as an amendment",
            )
        return latest

    def require_final(self, manifest: StrPath, protocol: Protocol, layout: Layout | None) -> None:
        """Raise `GateFailed` unless a study of these is the locked one, and the gate passes."""
        project, locked = self.project, self.require_match().state
        given = (
            ("manifest", project.is_manifest(manifest)),
            ("protocol", protocol.signature == locked.protocol),
            ("layout", (layout.signature if layout else None) == locked.layout),
        )
        for name, same in given:
            if not same:
                stated = getattr(project.gate, name) or "none"
                raise GateFailed(
                    f"This study's {name} is not the locked one.",
                    f"give the {name} that {project.name} names: {stated}",
                )
        for gate in SIGNED_GATES:
            check_signature(project, gate)
        if stale := self.stale_evidence():
            raise GateFailed(
                f"Changed since the gate was last seen to pass: {', '.join(stale)}.",
                f"run {self._locking}, which checks the gate again",
            )
