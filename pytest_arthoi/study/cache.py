"""Results kept on disk, so that a killed run resumes and memory holds no records.

An entry is served only to the same file, protocol, layout and engine source that made it.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from pytest_arthoi import IMPORTED_NS
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.folder_lock import alone_in
from pytest_arthoi.storage.hashes import digest, hash_of_source, source_files

WAIT_SECONDS = 30.0
_TAIL_BYTES = 1 << 13
FOLDER = ".arthoi-cache"
_SOURCES = source_files(but=("cli", "conformance", "migration", "report", "simulation"))
_THIS_PROCESS = os.urandom(16)
_NO_DAMAGE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def running_engine() -> bytes:
    """Stand for the code that makes a result: an editable install changes under one version."""
    return digest(np.__version__, str(bool(find_spec("trimesh"))), running_code(_SOURCES))


def running_code(sources: Sequence[Path]) -> bytes:
    """Stand for these source files, as this process may have loaded them.

    Modules load on first use, so after an edit since the package was imported, this process may
    run either version or a mix. It then gets a stamp that no other process has.
    """
    times: dict[Path, tuple[int, int]] = {}
    for file in sources:
        with suppress(FileNotFoundError):
            stat = file.stat()
            times[file] = stat.st_mtime_ns, stat.st_ctime_ns
    source, now = _hash_at(*times.items()), time.time_ns()
    edited = any(IMPORTED_NS < each <= now for both in times.values() for each in both)
    return digest(_THIS_PROCESS, source) if edited else source


@lru_cache(maxsize=32)
def _hash_at(*times: tuple[Path, object]) -> bytes:
    return hash_of_source(file for file, _ in times)


def fingerprint(path: StrPath) -> bytes:
    """Stand for a file's content without reading all of it. Raises `OSError`.

    Size and modification time can survive an edit. The change time cannot be set back, and an
    `.npz` ends with the checksum of each array, which serves where that time is coarse or absent.
    """
    flags = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
    descriptor = os.open(path, flags)
    try:
        stat = os.fstat(descriptor)
        os.lseek(descriptor, max(0, stat.st_size - _TAIL_BYTES), os.SEEK_SET)
        tail = zlib.crc32(os.read(descriptor, _TAIL_BYTES))
    finally:
        os.close(descriptor)
    return b"%d %d %d %d %d" % (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino, tail)


class Cache:
    """One entry per key, so a changed file's result replaces the old one. Use `open_cache`."""

    def __init__(self, file: Path | None) -> None:
        self._file, self._engine = file, running_engine()
        try:
            self._connect()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite may quote the damage.
            self.rebuild_after(error)

    def _connect(self) -> None:
        self._database = sqlite3.connect(self._file or "")  # "" is a file that SQLite deletes
        self._database.executescript(
            "PRAGMA page_size = 65536; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;"
            "CREATE TABLE IF NOT EXISTS results_v1 (key BLOB PRIMARY KEY, crc INTEGER, body BLOB)"
        )

    def rebuild_after(self, error: Exception) -> None:
        """Start again with an empty file. If the disk is at fault, keep the results and raise."""
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NO_DAMAGE:
            raise error
        if hasattr(self, "_database"):
            self.close()
        if self._file:
            self._file.unlink(missing_ok=True)
        self._connect()

    def get(self, key: bytes, stamp: bytes) -> bytes | None:
        """Return the body stored under this key and this stamp, if it is whole."""
        query = "SELECT crc, CAST(body AS BLOB) FROM results_v1 WHERE key = ?"
        crc, body = self._database.execute(query, (key,)).fetchone() or (None, None)
        start = self._engine + stamp
        if body and body.startswith(start) and crc == zlib.crc32(body, zlib.crc32(key)):
            return bytes(body[len(start) :])
        return None

    def put(self, entries: Iterable[tuple[bytes, bytes, bytes]]) -> None:
        """Store each (key, stamp, body), all or none."""
        rows = ((key, self._engine + stamp + body) for key, stamp, body in entries)
        with self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO results_v1 VALUES (?, ?, ?)",
                ((key, zlib.crc32(body, zlib.crc32(key)), body) for key, body in rows),
            )

    def close(self) -> None:
        self._database.close()


@contextmanager
def open_cache(folder: StrPath | None = None) -> Iterator[Cache]:
    """Yield the cache in `folder`/.arthoi-cache, or a temporary one.

    The block has the folder to itself: a second run waits, and is then refused. The system
    releases the lock when a run is killed.
    """
    with ExitStack() as exits:
        file = None
        try:
            if folder is not None:
                file = Path(folder, FOLDER, "results.sqlite")
                exits.enter_context(
                    alone_in(Path(folder), wait_s=WAIT_SECONDS, name=f"{FOLDER}/lock")
                )
                if not file.with_name(".gitignore").exists():
                    file.with_name(".gitignore").write_text("*\n")
            cache = exits.enter_context(closing(Cache(file)))
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise ArthoiError(f"{folder}: cannot be written: {cause}; choose another") from None
        try:
            yield cache
        except sqlite3.Error as error:
            raise ArthoiError(
                f"{file or 'the cache'}: cannot be used: {error}; make room on its disk, and run "
                "the same command again"
            ) from None
