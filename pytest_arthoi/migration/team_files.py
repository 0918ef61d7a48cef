"""Hashes of a team's files. No comment, key order, line ending or absolute path is part of one."""

import io
import json
import os
import tokenize
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from pytest_arthoi.engine.lock_file import hash_of
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.config import parse_yaml

_TAIL_BYTES = 1 << 14


def hash_of_file(path: Path) -> str:
    """Hash a source file: Python without its comments, YAML and JSON as data."""
    try:
        content = path.read_bytes().replace(b"\r\n", b"\n")
    except OSError as error:
        raise ArthoiError(f"{path}: cannot be read: {error.strerror}") from None
    try:
        match path.suffix.lower():
            case ".py":
                return hash_of(_code_lines(content))
            case ".json":
                return hash_of(json.loads(content))
            case ".yaml" | ".yml":
                return hash_of(parse_yaml(content, path))
    except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError):
        pass  # What cannot be parsed counts byte by byte.
    return hash_of(content)


def _code_lines(content: bytes) -> list[str]:
    """Return the lines without comments. Tokens and syntax trees differ between Pythons."""
    first, *tokens = tokenize.tokenize(io.BytesIO(content).readline)
    lines = content.decode(first.string).removeprefix("\ufeff").split("\n")
    empty = set()
    for token in tokens:
        row, column = token.start[0] - 1, token.start[1]
        if token.type == tokenize.COMMENT:
            lines[row] = lines[row][:column].rstrip()
        elif token.type == tokenize.NL and not lines[row].strip():
            empty.add(row)
    return "\n".join(x for row, x in enumerate(lines) if row not in empty).rstrip().split("\n")


def hash_of_arrays(files: Iterable[Path]) -> str:
    """Hash a row's files, whatever the compression and the order of their arrays."""
    return hash_of([_members(file) for file in files])


def _members(file: Path) -> Any:
    try:
        with ZipFile(file) as archive:
            listed = sorted((x.filename, x.file_size, x.CRC) for x in archive.infolist())
            return listed, archive.testzip()
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        return _stamp(file)


def hash_of_rollouts(files: Iterable[Path]) -> str:
    """Hash many files quickly, absent ones too. An `.npz` ends with its arrays' checksums."""
    return hash_of([_stamp(file) for file in dict.fromkeys(files)])


def _stamp(file: Path) -> Any:
    try:
        if not file.is_file():
            return None
        if file.suffix.lower() != ".npz":
            return hash_of_file(file)
        with file.open("rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - _TAIL_BYTES))
            return size, zlib.crc32(stream.read())
    except (OSError, ValueError):
        return "unreadable"
