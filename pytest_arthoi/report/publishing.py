"""R13 for a page and the files that it needs: a page never stands beside another run's files."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.folder_lock import alone_in

WAIT_S = 30.0
_DRAFT = ".arthoi-draft-"


@contextmanager
def publishing(
    out: StrPath, fronts: Sequence[str], inputs: Iterable[object], stale: str | None = None
) -> Iterator[Path]:
    """Yield an empty folder whose files move to the same places in `out`, if the block ends well.

    The block has `out` to itself. `fronts` are the files that people open: the old ones go first
    and the new ones come last. `stale` is a glob of the earlier run's other files.
    """
    folder = Path(out)
    kept = {Path(each).resolve() for each in inputs if isinstance(each, str | Path)}
    with alone_in(folder, wait_s=WAIT_S):
        try:
            for killed in folder.glob(f"{_DRAFT}*"):
                shutil.rmtree(killed, ignore_errors=True)
            # A name of its own, as the workers of a killed run may still be writing to theirs.
            with tempfile.TemporaryDirectory(
                prefix=_DRAFT, dir=folder, ignore_cleanup_errors=True
            ) as draft:
                yield Path(draft).absolute()
                _move_in(Path(draft), folder, list(map(Path, fronts)), kept, stale)
        except OSError as error:
            raise ArthoiError(f"{out}: cannot be written: {error.strerror or error}") from None


def _move_in(
    draft: Path, folder: Path, fronts: list[Path], kept: set[Path], stale: str | None
) -> None:
    new = [file.relative_to(draft) for file in draft.rglob("*") if file.is_file()]
    new.sort(key=lambda name: (name in fronts, len(name.parts), name))
    for target in (folder / name for name in new):
        if target.is_dir() or (target.exists() and target.resolve() in kept):
            problem = "is a folder" if target.is_dir() else "is an input of this command"
            raise ArthoiError(f"{target}: {problem}; write to another folder")
    for parent in {name.parent for name in new}:
        (folder / parent).mkdir(exist_ok=True)
    for file in (*(folder / name for name in fronts), *(folder.glob(stale) if stale else ())):
        file.unlink(missing_ok=True)
    for name in new:
        (draft / name).replace(folder / name)


def save(file: Path, text: str) -> None:
    """Write into a draft. Half a character, as JSON may hold, is kept as its code."""
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode(errors="backslashreplace"))


def save_json(file: Path, content: object) -> None:
    """Write strict JSON into a draft."""
    save(file, json.dumps(content, indent=2, allow_nan=False, ensure_ascii=False) + "\n")
