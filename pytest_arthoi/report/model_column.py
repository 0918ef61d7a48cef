"""Which URDF or MJCF file draws the object of a manifest's row."""

from collections.abc import Sequence
from pathlib import Path

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.sealed import Sealed

COLUMN = "model"
_SUFFIXES = (".urdf", ".xml", ".mjcf", ".mjb", ".mjz")


def stated_model(row: Row) -> str:
    """Return a row's model file as the manifest has it, or "". Other text in `model` is a note."""
    for title, text in row.extra.items():
        if title.lower() == COLUMN and text.lower().endswith(_SUFFIXES):
            return text.replace("\\", "/")
    return ""


class Models:
    """A row's own `model` comes first. `urdf` serves the others, if they are of one object."""

    def __init__(self, manifest: Sequence[Row], urdf: StrPath | None = None) -> None:
        self._urdf = None if urdf is None else Path(urdf)
        visible = [row for row in manifest if row.split == "visible"]
        stated = {(row.folder, stated_model(row)) for row in visible if row.extra}
        files = [Path(*file) for file in stated if file[1]] + [Path(f) for f in [urdf] if f]
        if files:
            Sealed(manifest).refuse(files, "a model")
        if urdf is not None:
            load_task(urdf)
            if len(objects := {row.object for row in visible if not stated_model(row)}) > 1:
                raise ArthoiError(
                    f"the manifest has {len(objects)} objects, and --urdf draws one; leave it "
                    f"out, and name each object's file in a `{COLUMN}` column"
                )

    def of(self, row: Row) -> Path | None:
        """Return the file that draws this row's object."""
        return Path(row.folder, stated) if (stated := stated_model(row)) else self._urdf
