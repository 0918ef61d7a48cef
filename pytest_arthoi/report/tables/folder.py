"""R13 for a set of files: those of one run are never found beside those of another."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath

LISTING = ".arthoi-outputs"
"""Names the last run's files. It lies outside the cache, which may be deleted at any time."""


@contextmanager
def replacing(folder: Path, inputs: Iterable[StrPath]) -> Iterator[Path]:
    """Yield an empty folder whose files replace the last run's, if the block ends normally.

    The caller holds the folder's lock. Only files that an earlier run listed are removed.
    `summary.json` goes first and comes last, so it marks a whole set.
    """
    draft, listing = folder / ".cache" / "draft", folder / LISTING
    kept = {Path(source).resolve() for source in inputs}
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft
        new = sorted(file.relative_to(draft) for file in draft.rglob("*") if file.is_file())
        new.sort(key=lambda name: (name.name == "summary.json", -len(name.parts)))
        for target in (folder / name for name in new):
            if target.resolve() in kept or target.is_dir():
                problem = "is a folder" if target.is_dir() else "is an input of this command"
                raise ArthoiError(f"{target}: {problem}; write to another folder")
            target.parent.mkdir(parents=True, exist_ok=True)
        (draft / LISTING).write_text("".join(f"{name.as_posix()}\n" for name in new), "utf-8")
        old = listing.read_text("utf-8", "replace").splitlines() if listing.exists() else []
        for file in (folder / name for name in reversed(old)):
            inside = file.is_file() and file.resolve().is_relative_to(folder.resolve())
            if inside and file.resolve() not in kept:
                file.unlink()
        for name in Path(LISTING), *new:
            (draft / name).replace(folder / name)
        for parent in sorted({p for name in old for p in Path(name).parents}, reverse=True):
            with suppress(OSError):  # It is not empty.
                if (folder / parent).resolve().is_relative_to(folder.resolve()):
                    (folder / parent).rmdir()
    except OSError as error:
        where = error.filename or folder
        where = folder if Path(where).is_relative_to(draft) else where
        raise ArthoiError(f"{where}: cannot be written: {error.strerror}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
