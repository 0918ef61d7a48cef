"""Where the shipped data lives, and how a file is written whole or not at all."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

from pytest_arthoi.errors import ArthoiError

StrPath: TypeAlias = str | os.PathLike[str]

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "data").is_dir()
"""True in a wheel, whose data folders are inside the package; in a checkout they are beside it."""


def shipped(folder: Literal["golden", "protocols", "scenarios"]) -> Path:
    """Return one of the data folders that ship with the package."""
    return (PACKAGE / "data" if INSTALLED else PACKAGE.parent) / folder


@contextmanager
def whole_file(path: StrPath, *, inputs: Iterable[StrPath] = ()) -> Iterator[IO[bytes]]:
    """Yield a binary stream whose content replaces `path` only if the block ends normally.

    Refuses to replace any of `inputs`, the files that the caller's result was made from.
    """
    target = Path(path).resolve()
    if target.exists():
        if not target.is_file():
            raise ArthoiError(f"{path}: is a folder or a device; give the path of a file")
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise ArthoiError(f"{path}: is an input of this command; write to another path")
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArthoiError(f"{path}: cannot be written: {error.strerror or error}") from error


def write_text(path: StrPath, text: str, *, inputs: Iterable[StrPath] = ()) -> None:
    """Write UTF-8 text, whole or not at all."""
    with whole_file(path, inputs=inputs) as stream:
        stream.write(encoded(text))


def write_json(path: StrPath, value: Any) -> None:
    """Write JSON, whole or not at all."""
    write_text(path, json_text(value))


def json_text(value: Any) -> str:
    """Return strict JSON: it has no NaN."""
    return json.dumps(value, indent=2, allow_nan=False, ensure_ascii=False) + "\n"


def encoded(text: str) -> bytes:
    """Return UTF-8. Half a character, which JSON and file names may hold, is kept as its code."""
    return text.encode(errors="backslashreplace")
