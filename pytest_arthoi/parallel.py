"""Work through a list in batches, in this process or on joblib's workers."""

import os
from collections.abc import Callable, Iterator, Sequence
from threading import Thread
from time import perf_counter, sleep
from typing import TypeVar

from pytest_arthoi.errors import ArthoiError

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_WORKERS_SECONDS = 4.0
"""Left to itself, a run starts workers only when this much work remains."""
_LARGEST_BATCH = 64


def in_batches(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[Result]:
    """Yield `work` of each batch, in the order in which they finish."""
    done, size, start = 0, 1, perf_counter()
    while done < len(items) and jobs in (None, 1):
        batch = items[done : done + size]
        yield work(batch)
        done += len(batch)
        elapsed = perf_counter() - start
        size = max(1, min(_LARGEST_BATCH, int(0.25 * done / max(elapsed, 1e-6))))
        remaining = elapsed / done * (len(items) - done)
        if jobs is None and elapsed > 0.25 and remaining > WORTH_WORKERS_SECONDS:
            break
    if done < len(items):
        yield from _on_joblib(work, items[done:], jobs or -1)


def batches_of(items: Sequence[Item], workers: int) -> list[Sequence[Item]]:
    """Return enough batches to keep each worker busy to the end."""
    size = max(1, min(_LARGEST_BATCH, len(items) // (8 * workers)))
    return [items[start : start + size] for start in range(0, len(items), size)]


def _on_joblib(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed, effective_n_jobs

    workers = min(effective_n_jobs(jobs), len(items))
    parallel = Parallel(
        workers, return_as="generator_unordered", batch_size=1, idle_worker_timeout=10,
        initializer=end_with, initargs=(os.getpid(),),
    )  # fmt: skip
    try:
        yield from parallel(map(delayed(work), batches_of(items, workers)))
    except BrokenExecutor:
        raise ArthoiError(
            "a worker was killed, perhaps for lack of memory; run the same command again with "
            "fewer --jobs"
        ) from None


def end_with(parent: int) -> None:
    """Make this worker end when its parent does, which cannot tell it after `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent:
            sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # Windows keeps a dead parent's id; there the idle timeout ends it.
        Thread(target=watch, daemon=True).start()
