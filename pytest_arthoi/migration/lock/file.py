"""The lock file: a history that only grows. Each entry's hash covers all that came before it."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Final, Literal, TypeAlias

from pydantic import Field

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.lock.editing import with_value
from pytest_arthoi.migration.lock.gate_file import Version
from pytest_arthoi.migration.lock.hashes import hash_of
from pytest_arthoi.migration.lock.project import Project, from_here
from pytest_arthoi.migration.lock.state import State
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.files import write_json, write_text

LOCK_VERSION: Final = 1

Event: TypeAlias = Literal["lock", "amendment", "recheck", "unseal"]


class Entry(Model):
    event: Event
    date: str
    notes: list[str]
    """What was new, in words."""
    state: State
    evidence: dict[str, str]
    private: dict[str, str] = Field(default_factory=dict)
    """Of an unsealing: the hash of each private rollout that is scored for the first time."""
    hash: str = ""

    def hash_after(self, previous: str) -> str:
        """Only what the file holds counts, so a later release can add a field with a default."""
        return hash_of([previous, self.model_dump(exclude={"hash"}, exclude_unset=True)])


class LockFile(Model):
    schema_version: Version
    history: Annotated[list[Entry], Field(min_length=1)]


def read_history(file: Path) -> list[Entry]:
    """Return the entries, or none if there is no lock. A damaged file raises `ArthoiError`."""
    if not file.exists():
        return []
    name, previous, data = from_here(file), "", None
    try:
        data = json.loads(file.read_bytes())
        history = validate(LockFile, data, "its content").history
        for number, entry in enumerate(history, 1):
            if entry.hash != entry.hash_after(previous):
                raise ValueError(f"entry {number} does not match its hash")
            previous = entry.hash
    except (OSError, ValueError, RecursionError) as error:
        if _is_newer(data):
            raise ArthoiError(
                f"{name}: has a newer version; it needs a newer pytest-arthoi"
            ) from None
        raise ArthoiError(
            f"{name}: is damaged, or was edited by hand ({error}); restore it from version control"
        ) from None
    return history


def _is_newer(data: Any) -> bool:
    version = data.get("schema_version") if isinstance(data, dict) else None
    return isinstance(version, int) and version > LOCK_VERSION


def since_unsealing(history: list[Entry]) -> list[Entry]:
    """Return the first unsealing and all that followed."""
    first = next((at for at, entry in enumerate(history) if entry.event == "unseal"), None)
    return [] if first is None else history[first:]


def new_entry(
    event: Event, notes: list[str], state: State, evidence: dict[str, str], **more: Any
) -> Entry:
    """Return an entry that is dated now."""
    date = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    return Entry(event=event, date=date, notes=notes, state=state, evidence=evidence, **more)


def record(project: Project, history: list[Entry], entry: Entry | None) -> None:
    """Append an entry. From the unsealing on, the gate file names the latest one."""
    if entry or _witness(history) != (project.gate.unsealed and project.gate.unsealed.model_dump()):
        with project.alone():
            _append(project, history, entry)


def _witness(history: list[Entry]) -> dict[str, str] | None:
    unsealed = since_unsealing(history)
    return {"date": unsealed[0].date, "lock": history[-1].hash} if unsealed else None


def _append(project: Project, history: list[Entry], entry: Entry | None) -> None:
    if [each.hash for each in read_history(project.lock_file)] != [each.hash for each in history]:
        raise ArthoiError(f"{project.lock_file}: another command has changed it; run this again")
    if entry:
        sealed = entry.hash_after(history[-1].hash if history else "")
        history = [*history, entry.model_copy(update={"hash": sealed})]
    witness = _witness(history)
    gate_text = with_value(project.file, ["unsealed"], witness) if witness else None
    if entry:
        content = LockFile(schema_version=LOCK_VERSION, history=history).model_dump(
            exclude_unset=True
        )
        write_json(project.lock_file, content, inputs=[project.file])
    if gate_text:
        write_text(project.file, gate_text)
