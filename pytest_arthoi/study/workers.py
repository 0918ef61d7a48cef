"""Run a job on batches of files, in this process, on joblib's workers or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.parallel import batches_of, in_batches
from pytest_arthoi.study.scoring import Job, OtherCode, Scored, score_files

Batch: TypeAlias = tuple[Sequence[str], list[Scored | str]]

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 120


def run_job(
    job: Job, paths: Sequence[str], jobs: int | None, scheduler: str | None
) -> Iterator[Batch]:
    """Yield each batch of paths with its results, in the order in which they finish."""
    if scheduler is not None and paths:
        yield from _on_dask(job._replace(remote=True), paths, scheduler)
        return
    work, left = partial(_score_batch, job), dict.fromkeys(paths)
    try:
        for batch, results in in_batches(work, paths, jobs):
            yield batch, results
            for path in batch:
                del left[path]
    except OtherCode:  # The source was edited since this process loaded it.
        yield from in_batches(partial(_score_batch, job._replace(outside=None)), list(left), 1)


def _score_batch(job: Job, paths: Sequence[str]) -> Batch:
    return paths, score_files(job, paths)


def _on_dask(job: Job, paths: Sequence[str], scheduler: str) -> Iterator[Batch]:
    try:
        from distributed import Client
    except ImportError:
        raise ArthoiError("--scheduler needs Dask: pip install 'pytest-arthoi[dask]'") from None

    connect: Any = Client
    try:
        client = connect(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArthoiError(f"{scheduler}: no Dask scheduler answers there: {error}") from None
    log = logging.getLogger("distributed.client")
    muted, log.disabled = log.disabled, True  # It would print tracebacks before our one message.
    try:
        with client:
            yield from _through(client, job, paths)
    except ArthoiError:
        raise
    except ImportError as error:
        raise ArthoiError(f"{scheduler}: {error}; install it on every worker") from None
    except Exception as error:  # A lost scheduler raises one of many types, depending on when.
        cause = str(error).partition("\n")[0].rstrip(":.") or type(error).__name__
        raise ArthoiError(
            f"{scheduler}: the cluster failed: {cause}; what was scored is kept, so run the same "
            "command again"
        ) from None
    finally:
        log.disabled = muted


def _through(client: Any, job: Job, paths: Sequence[str]) -> Iterator[Batch]:
    """Keep a few batches per thread under way. Dask reruns those of a worker that dies."""
    import distributed

    wait: Any = distributed.wait
    client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    threads = max(1, sum(client.nthreads().values()))
    batches = iter(batches_of(paths, threads))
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
