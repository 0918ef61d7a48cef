"""One writer at a time. The system releases the lock of a process that is killed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_arthoi.errors import ArthoiError


@contextmanager
def alone_in(folder: Path, *, wait_s: float, name: str = ".lock") -> Iterator[None]:
    """Hold the lock of a folder, which is made if need be. A second run waits, then is refused.

    SQLite's lock on an empty database is the standard library's portable file lock.
    """
    file = folder / name
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and file.stat().st_size:
            os.truncate(file, 0)
        lock = sqlite3.connect(file, timeout=wait_s)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise ArthoiError(f"{folder}: cannot be written: {cause}") from None
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = "another run is writing there; wait for it" if busy else f"{error}; mend that"
            raise ArthoiError(f"{folder}: {cause}, or choose another folder") from None
        yield
