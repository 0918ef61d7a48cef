"""The lock file: a history that only grows. Each entry's hash covers all that came before it."""

import json
from datetime import UTC, datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from pytest_arthoi.config import Model, validate
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import write_json, write_text
from pytest_arthoi.study.lock.editing import with_value
from pytest_arthoi.study.lock.gate_file import Version
from pytest_arthoi.study.lock.hashes import hash_of
from pytest_arthoi.study.lock.project import Project, from_here
from pytest_arthoi.study.lock.state import State

Event: TypeAlias = Literal["lock", "amendment", "recheck", "unseal"]


class Entry(Model):
    event: Event
    date: str
    notes: list[str]
    """What was new, in words."""
    state: State
    evidence: dict[str, str]
    hash: str = ""

    def hash_after(self, previous: str) -> str:
        return hash_of([previous, self.model_dump(exclude={"hash"})])


class LockFile(Model):
    schema_version: Version
    history: Annotated[list[Entry], Field(min_length=1)]


def read_history(project: Project) -> list[Entry]:
    """Return the entries, or none if there is no lock. A damaged file raises `ArthoiError`."""
    if not project.lock_file.exists():
        return []
    name, previous = from_here(project.lock_file), ""
    try:
        data = json.loads(project.lock_file.read_bytes())
        history = validate(LockFile, data, "its content").history
        for number, entry in enumerate(history, 1):
            if entry.hash != entry.hash_after(previous):
                raise ValueError(f"entry {number} does not match its hash")
            previous = entry.hash
    except (OSError, ValueError, RecursionError) as error:
        raise ArthoiError(
            f"{name}: is damaged, or was edited by hand ({error}); restore it from version control"
        ) from None
    return history


def since_unsealing(history: list[Entry]) -> list[Entry]:
    """Return the first unsealing and all that followed."""
    first = next((at for at, entry in enumerate(history) if entry.event == "unseal"), None)
    return [] if first is None else history[first:]


def new_entry(event: Event, notes: list[str], state: State, evidence: dict[str, str]) -> Entry:
    """Return an entry that is dated now."""
    date = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    return Entry(event=event, date=date, notes=notes, state=state, evidence=evidence)


def record(project: Project, history: list[Entry], entry: Entry | None) -> None:
    """Append an entry. From the unsealing on, the gate file names the latest one."""
    if [each.hash for each in read_history(project)] != [each.hash for each in history]:
        raise ArthoiError(f"{project.lock_file}: another command has changed it; run this again")
    if entry:
        sealed = entry.hash_after(history[-1].hash if history else "")
        history = [*history, entry.model_copy(update={"hash": sealed})]
    gate_text = None
    if unsealed := since_unsealing(history):
        witness = {"date": unsealed[0].date, "lock": history[-1].hash}
        if project.gate.unsealed is None or project.gate.unsealed.model_dump() != witness:
            gate_text = with_value(project.file, ["unsealed"], witness)
    if entry:
        content = LockFile(schema_version=1, history=history).model_dump()
        write_json(project.lock_file, content, inputs=[project.file])
    if gate_text:
        write_text(project.file, gate_text)
