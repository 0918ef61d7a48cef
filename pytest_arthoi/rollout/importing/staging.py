"""R13 for an import: its files and its rows arrive together, beside those of any other import.

Rollouts are written to a draft, many imports at once. One at a time, each then takes the manifest
away, moves its files in, and puts the new manifest there. So no manifest ever lists a mix of two
imports' files, and the next import completes one that was killed in between.
"""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.importing.manifest import MANIFEST, Row, read_rows, write_rows
from pytest_arthoi.storage.folder_lock import alone_in

_WAIT_S = 600
_DRAFT, _READY, _STALE = ".import-", ".imported", "stale.json"


class Change(NamedTuple):
    rows: list[Row]
    """The whole new manifest."""
    stale: list[str]
    """Earlier rollouts to delete, by their paths in the folder."""


@contextmanager
def importing_into(out: Path, change: Callable[[list[Row]], Change]) -> Iterator[Path]:
    """Yield an empty folder whose files move to the same places in `out` if the block ends well.

    `change` gets the manifest's rows as they are by then, and may still refuse.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        _clear_up(out)
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=out, ignore_cleanup_errors=True) as own:
            draft = Path(own, "files")
            with alone_in(Path(own), wait_s=0):
                draft.mkdir()
                yield draft
                with alone_in(out, wait_s=_WAIT_S):
                    _complete(out)
                    _publish(draft, out, change)
    except OSError as error:
        raise ArthoiError(f"{out}: cannot be written: {error.strerror}") from None


def _clear_up(out: Path) -> None:
    """Deal with what killed imports left. A draft whose lock is held is still being written."""
    if (out / _READY).exists():
        with alone_in(out, wait_s=_WAIT_S):
            _complete(out)
    for draft in out.glob(f"{_DRAFT}*/files"):
        with suppress(ArthoiError), alone_in(draft.parent, wait_s=0):
            shutil.rmtree(draft.parent, ignore_errors=True)


def _publish(draft: Path, out: Path, change: Callable[[list[Row]], Change]) -> None:
    """All that needs room on the disk comes before the old manifest goes."""
    earlier = read_rows(out / MANIFEST)
    rows, stale = change(earlier)
    for folder in {file.parent for file in draft.rglob("*.npz")}:
        (out / folder.relative_to(draft)).mkdir(parents=True, exist_ok=True)
    write_rows(draft / MANIFEST, rows, out / MANIFEST)
    (draft / _STALE).write_text(json.dumps(stale))
    try:
        draft.rename(out / _READY)
        (out / MANIFEST).unlink(missing_ok=True)
        _complete(out)
    except KeyboardInterrupt:
        _complete(out)
        raise


def _complete(out: Path) -> None:
    """Move a finished draft in, unless the old manifest is still there. This can be repeated."""
    ready = out / _READY
    if (ready / MANIFEST).exists() and not (out / MANIFEST).exists():
        for name in json.loads((ready / _STALE).read_text()):
            if (out / name).parent.resolve().is_relative_to((out / "rollouts").resolve()):
                (out / name).unlink(missing_ok=True)
        for file in list(ready.rglob("*.npz")):
            shutil.move(file, out / file.relative_to(ready))
        (ready / MANIFEST).replace(out / MANIFEST)
    shutil.rmtree(ready, ignore_errors=True)
