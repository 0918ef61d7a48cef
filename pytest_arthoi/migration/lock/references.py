"""G7: whether the protocol accepts a row's reference, without reading a simulated array."""

from collections.abc import Iterable
from pathlib import Path

from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, listing
from pytest_arthoi.rollout.reader import read_reference
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.notes import counted


def cause_of(error: Exception, file: Path) -> str:
    """Return an error's message without the file's name in front."""
    return str(error).removeprefix(f"{file}: ")


def reference_of(project: Project, row: Row) -> Measurements | str:
    """Return the protocol's reading of a row's reference, or why it refuses it.

    No simulated array is read, so this is safe for a private row.
    """
    protocol, layout = project.protocol, project.layout
    try:
        measurements = measure(read_reference(row.path, layout), protocol)
        measurements.get(Phases)
        measurements.get(Contact)
    except RolloutError as error:
        return cause_of(error, row.path)
    return measurements


def require_references(project: Project, rows: Iterable[Row], done: str) -> None:
    """A reference that is refused only after the unsealing could never be mended."""
    refused = [
        f"{row.rollout} ({row.split}): {reference}"
        for row in rows
        if isinstance(reference := reference_of(project, row), str)
    ]
    if refused:
        raise GateFailed(
            f"Nothing was {done}, as the protocol refuses {counted(len(refused), 'reference')}:"
            f"{listing(refused)}",
            "mend the reference or the protocol, or give the case an `exclude` reason in the "
            "manifest. Move a damaged file away: its row then fails as missing",
        )
