"""Add an entry to `gate.lock`."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pytest_arthoi.engine.lock_file import LOCK_VERSION, Entry, Event, LockFile, read_history
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.editing import editing
from pytest_arthoi.migration.match import Lock, since_unsealing
from pytest_arthoi.migration.stamps import new_records, study_figures
from pytest_arthoi.storage.files import write_json
from pytest_arthoi.study.runner import Scores


def new_entry(
    lock: Lock, event: Event, notes: list[str], references: dict[str, str], splits: Sequence[Scores]
) -> Entry:
    """Return an entry of today's state, with what the engine says of these splits."""
    return Entry(
        event=event,
        date=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        notes=notes,
        state=lock.state,
        evidence=lock.evidence,
        references=references,
        records=new_records(splits, {} if event == "lock" else lock.records),
        figures=study_figures(lock.project, splits),
    )


def record(lock: Lock, entry: Entry | None) -> None:
    """Append an entry, if there is one. From the unsealing on, the gate file names the latest."""
    project, history = lock.project, lock.history
    witness = project.gate.unsealed
    if entry is None and (not lock.unsealed or (witness and witness.lock == history[-1].hash)):
        return
    with editing(project.file) as (_, values):
        if read_history(project.lock_name) != history:
            raise ArthoiError(f"{project.lock_name}: another command has changed it; try again")
        if entry:
            chained = entry.hash_after(history[-1].hash if history else "")
            history = [*history, entry.model_copy(update={"hash": chained})]
            content = LockFile(schema_version=LOCK_VERSION, history=history)
            write_json(project.lock_file, content.model_dump(exclude_unset=True))
        if unsealed := since_unsealing(history):
            values["unsealed"] = {"date": unsealed[0].date, "lock": history[-1].hash}
