"""Hashes of bytes, plain data, files and source code."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_arthoi.storage.files import PACKAGE


def digest(*parts: str | bytes) -> bytes:
    """Return sixteen bytes that stand for the parts."""
    whole = hashlib.sha256()
    for part in parts:
        content = os.fsencode(part)
        whole.update(b"%d:%b" % (len(content), content))
    return whole.digest()[:16]


def hash_of_data(value: Any) -> str:
    """Return the SHA-256 of plain data, in hex. The order of keys does not count."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def hash_of_content(file: Path) -> str:
    """Return the SHA-256 of a file, in hex."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def source_files(*, only: Iterable[str] = ("",), but: Iterable[str] = ()) -> list[Path]:
    """Return this package's Python files under the folders `only`, and not under `but`."""
    left_out = tuple(f"{PACKAGE / name}{os.sep}" for name in but)
    found = (file for name in only for file in (PACKAGE / name).rglob("*.py"))
    return sorted(file for file in found if not str(file).startswith(left_out))


def hash_of_source(files: Iterable[Path]) -> bytes:
    """Hash source files, wherever they are installed and whatever their line endings."""
    named = ((file.name, file.read_bytes().replace(b"\r\n", b"\n")) for file in files)
    return digest(*(part for pair in named for part in pair))
