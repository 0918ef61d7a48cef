"""Put many files into a folder as one set: they are written to a draft, and then moved in.

The *fronts* are the files that lead to the others, such as an index page or a manifest. The old
fronts go first and the new ones come last, so no front ever stands beside a mix of two runs.
If a run is killed while its files move, the next run in that folder moves the rest.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.folder_lock import alone_in

_DRAFT, _READY, _PLAN = ".arthoi-draft-", ".arthoi-ready", ".arthoi-plan.json"


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield an empty draft inside `folder`. Several runs may each have one at the same time."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for killed in folder.glob(f"{_DRAFT}*/files"):
            with suppress(ArthoiError), alone_in(killed.parent, wait_s=0):
                shutil.rmtree(killed.parent, ignore_errors=True)
        with (
            tempfile.TemporaryDirectory("", _DRAFT, folder, ignore_cleanup_errors=True) as own,
            alone_in(Path(own), wait_s=0),
        ):
            (draft := Path(own, "files").absolute()).mkdir()
            yield draft
    except OSError as error:
        raise ArthoiError(f"{folder}: cannot be written: {error.strerror or error}") from None


@contextmanager
def settled(folder: Path, *, wait_s: float) -> Iterator[None]:
    """Hold the folder's lock, after completing what a killed run began to move in."""
    with alone_in(folder, wait_s=wait_s):
        _complete(folder)
        yield


def files_in(draft: Path) -> list[str]:
    """Return the paths of a draft's files, relative to it."""
    return sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())


def move_in(draft: Path, folder: Path, fronts: Sequence[str], stale: Iterable[str]) -> None:
    """Move a draft's files to the same places in a `settled` folder, and delete the `stale` ones.

    Everything that needs room on the disk is done before the first old file goes.
    """
    for parent in {Path(name).parent for name in files_in(draft)}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    fronts = [name for name in fronts if (draft / name).exists()]
    (draft / _PLAN).write_text(json.dumps({"fronts": fronts, "stale": list(stale)}))
    try:
        draft.rename(folder / _READY)
        for name in fronts:
            (folder / name).unlink(missing_ok=True)
        _complete(folder)
    except KeyboardInterrupt:
        _complete(folder)
        raise


def _complete(folder: Path) -> None:
    """Move a finished draft in, unless an old front is still there. This can be repeated."""
    ready = folder / _READY
    if (ready / _PLAN).exists():
        plan = json.loads((ready / _PLAN).read_text())
        waiting = [name for name in plan["fronts"] if (ready / name).exists()]
        if not any((folder / name).exists() for name in waiting):
            for name in plan["stale"]:
                _delete(folder / name, folder.resolve())
            others = [name for name in files_in(ready) if name not in (*waiting, _PLAN)]
            for name in *others, *waiting:
                (place := folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(ready / name, place)
    shutil.rmtree(ready, ignore_errors=True)


def _delete(file: Path, folder: Path) -> None:
    """Delete a file that is inside the folder, and the subfolders that this leaves empty."""
    parent = file.parent.resolve()
    if parent.is_relative_to(folder):
        file.unlink(missing_ok=True)
        with suppress(OSError):  # It is not empty.
            while parent != folder:
                parent.rmdir()
                parent = parent.parent
