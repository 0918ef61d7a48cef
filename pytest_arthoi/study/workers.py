"""S8: run a job on batches of files, in this process, on joblib's workers or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from itertools import islice
from time import perf_counter
from typing import Any, TypeAlias

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.study.scoring import Job, OtherCode, score_files

Batch: TypeAlias = tuple[Sequence[str], list[list[bytes] | str]]

WORTH_WORKERS_SECONDS = 4.0
"""Left to itself, a study starts workers only when this much work remains."""
CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 120
_LARGEST_BATCH = 64
_RESUME = "what was scored is kept, so run the same command again"


def run_job(
    job: Job, paths: Sequence[str], jobs: int | None, scheduler: str | None
) -> Iterator[Batch]:
    """Yield each batch of paths with its results, in the order in which they finish."""
    if not paths:
        return
    if scheduler is not None:
        yield from _on_dask(job._replace(remote=True), paths, scheduler)
        return
    done = 0
    if jobs in (None, 1):
        size, start = 1, perf_counter()
        while done < len(paths):
            batch = paths[done : done + size]
            yield batch, score_files(job, batch)
            done += len(batch)
            elapsed = perf_counter() - start
            size = max(1, min(_LARGEST_BATCH, int(0.25 * done / max(elapsed, 1e-6))))
            remaining = elapsed / done * (len(paths) - done)
            if jobs is None and elapsed > 0.25 and remaining > WORTH_WORKERS_SECONDS:
                break
    left = dict.fromkeys(paths[done:])
    try:
        for batch, results in _on_joblib(job, list(left), jobs or -1) if left else ():
            yield batch, results
            for path in batch:
                del left[path]
    except OtherCode:  # The source was edited since this process loaded it.
        yield from run_job(job, list(left), 1, None)


def _batches(paths: Sequence[str], workers: int) -> list[Sequence[str]]:
    size = max(1, min(_LARGEST_BATCH, len(paths) // (8 * workers)))
    return [paths[start : start + size] for start in range(0, len(paths), size)]


def _score_batch(job: Job, paths: Sequence[str]) -> Batch:
    return paths, score_files(job, paths)


def _on_joblib(job: Job, paths: Sequence[str], jobs: int) -> Iterator[Batch]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed, effective_n_jobs

    workers = min(effective_n_jobs(jobs), len(paths))
    # Workers that outlive a killed run leave once they have been idle for this many seconds.
    parallel = Parallel(
        workers, return_as="generator_unordered", batch_size=1, idle_worker_timeout=10
    )
    try:
        yield from parallel(delayed(_score_batch)(job, batch) for batch in _batches(paths, workers))
    except BrokenExecutor:
        raise ArthoiError(
            f"a worker was killed, perhaps for lack of memory; {_RESUME} with fewer --jobs"
        ) from None


def _on_dask(job: Job, paths: Sequence[str], scheduler: str) -> Iterator[Batch]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ArthoiError("--scheduler needs Dask: pip install 'pytest-arthoi[dask]'") from None
    from concurrent.futures import CancelledError

    connect: Any = Client
    try:
        client = connect(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArthoiError(f"{scheduler}: no Dask scheduler answers there: {error}") from None
    with client:
        try:
            yield from _through(client, job, paths)
        except (KilledWorker, CancelledError, OSError) as error:
            raise ArthoiError(f"{scheduler}: the cluster failed: {error}; {_RESUME}") from None
        except ImportError as error:
            raise ArthoiError(f"{scheduler}: {error}; install it on every worker") from None


def _through(client: Any, job: Job, paths: Sequence[str]) -> Iterator[Batch]:
    """Keep a few batches per thread under way. Dask reruns those of a worker that dies."""
    from distributed import wait

    client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    threads = max(1, sum(client.nthreads().values()))
    batches = iter(_batches(paths, threads))
    running: set[Any] = set()
    while True:
        for batch in islice(batches, max(0, 4 * threads - len(running))):
            running.add(client.submit(_score_batch, job, batch, pure=False))
        if not running:
            return
        try:
            with client.as_current():
                finished, running = wait(running, timeout=5, return_when="FIRST_COMPLETED")
        except TimeoutError:
            client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
            continue
        yield from client.gather(list(finished))
        threads = max(threads, sum(client.nthreads().values()))
