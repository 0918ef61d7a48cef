"""One writer at a time. The system releases the lock of a process that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_arthoi.errors import ArthoiError

LOCK = ".arthoi-lock"


@contextmanager
def alone_in(folder: Path, *, wait_s: float, name: str = LOCK) -> Iterator[None]:
    """Hold the lock of a folder, which is made if needed. A second run waits, then is refused."""
    from filelock import FileLock, Timeout  # It takes 25 ms to import.

    lock = FileLock(folder / name, timeout=wait_s)
    try:
        lock.acquire()
    except Timeout:
        raise ArthoiError(
            f"{folder}: another run is writing there; wait for it, or choose another folder"
        ) from None
    except OSError as error:
        raise ArthoiError(f"{folder}: cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
