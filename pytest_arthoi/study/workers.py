"""Run a job on batches of files, in this process, on joblib's workers or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.parallel import batches_of, in_batches
from pytest_arthoi.study.scoring import Job, OtherCode, Placed, Scored, code_of, score_files

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 120


def run_job(
    job: Job, rows: Sequence[Placed], jobs: int | None, scheduler: str | None
) -> Iterator[Scored]:
    """Yield the results in batches, in the order in which they finish."""
    if not rows:
        return
    sent, left = job._replace(code=code_of(job.protocols)), dict(rows)
    if scheduler is not None:
        yield from _on_dask(sent._replace(remote=True), rows, scheduler)
        return
    try:
        for batch in in_batches(partial(score_files, sent), rows, jobs):
            yield batch
            for place, _ in batch:
                del left[place]
    except OtherCode:  # The source was edited since this process loaded it.
        yield from in_batches(partial(score_files, job), list(left.items()), 1)


def _on_dask(job: Job, rows: Sequence[Placed], scheduler: str) -> Iterator[Scored]:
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
            yield from _through(client, job, rows)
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


def _through(client: Any, job: Job, rows: Sequence[Placed]) -> Iterator[Scored]:
    """Keep a few batches per thread under way. Dask reruns those of a worker that dies."""
    import distributed

    wait: Any = distributed.wait
    client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    threads = max(1, sum(client.nthreads().values()))
    batches = iter(batches_of(rows, threads))
    running: set[Any] = set()
    while True:
        for batch in islice(batches, max(0, 4 * threads - len(running))):
            running.add(client.submit(score_files, job, batch, pure=False))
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
