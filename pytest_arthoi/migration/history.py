"""Add an entry to `gate.lock`."""

from datetime import UTC, datetime

from pytest_arthoi.engine.lock_file import LOCK_VERSION, Entry, LockFile, read_history
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.editing import editing
from pytest_arthoi.migration.match import since_unsealing
from pytest_arthoi.migration.project import Project
from pytest_arthoi.storage.files import write_json


def now() -> str:
    """Return the date of a new entry."""
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")


def record(project: Project, entry: Entry | None) -> None:
    """Append an entry, if there is one. From the unsealing on, the gate file names the latest."""
    history = project.history
    witness = project.gate.unsealed
    if entry is None and (
        not since_unsealing(history) or (witness and witness.lock) == history[-1].hash
    ):
        return
    with editing(project.file) as (_, values):
        if [x.hash for x in read_history(project.lock_name)] != [x.hash for x in history]:
            raise ArthoiError(f"{project.lock_name}: another command has changed it; try again")
        if entry:
            chained = entry.hash_after(history[-1].hash if history else "")
            history = [*history, entry.model_copy(update={"hash": chained})]
            content = LockFile(schema_version=LOCK_VERSION, history=history)
            write_json(project.lock_file, content.model_dump(exclude_unset=True))
        if unsealed := since_unsealing(history):
            values["unsealed"] = {"date": unsealed[0].date, "lock": history[-1].hash}
