"""What a worker does: score files, and pack each result as the cache keeps it."""

import json
import math
import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.errors import ArthoiError, MemoryLackError, MetricError, RolloutError
from pytest_arthoi.metric import Record, read_by, records_of
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.sources import cause_of
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.cache import ENGINE, running_code
from pytest_arthoi.study.figures import figure_paths, motion_type_of, numbers_of
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.references import checksum_of

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

encode = json.JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":")).encode


class OtherCode(ArthoiError):
    """A worker would not give the results that the process which asks would."""


class RowFile(str):
    """A rollout's path that also tells a worker its first row, and that row's index."""

    row: Row
    place: int


class Follower(NamedTuple):
    """More work on a rollout that was just scored, which saves reading and measuring it again.

    It may be left out for any file, and it changes no result.
    """

    arrays: frozenset[str]
    work: Callable[[RowFile, Rollout, Sequence[Record | RolloutError], Shared], None]


class Job(NamedTuple):
    """All that a worker needs besides the paths."""

    protocols: Sequence[Protocol]
    layout: "Layout | None"
    engine: bytes = ENGINE
    remote: bool = False
    outside: bytes | None = None
    """What stands for the code of other packages, in the process that asks."""
    follower: Follower | None = None


Scored: TypeAlias = list[bytes]
"""One file's results, one for each protocol. `unpack` reads them."""


class Head(NamedTuple):
    """What a study needs of a record besides its figures. Many rollouts have the same."""

    refusal: str | None = None
    failure_reason: str | None = None
    motion_type: str | None = None
    failed_gate: dict[str, Any] | None = None
    skipped_gates: Sequence[str] = ()


def outside_code(protocols: Sequence[Protocol]) -> bytes:
    """Stand for the code of other packages that this process runs under these protocols."""
    return running_code([file for protocol in protocols for file in protocol.outside_sources])


@lru_cache(maxsize=8)
def _runs(outside: bytes | None, *protocols: Protocol) -> bool:
    return outside in (None, outside_code(protocols))


def score_files(job: Job, paths: Sequence[str]) -> list[Scored | str]:
    """Return each file's results, or the reason why it cannot be read."""
    if job.engine != ENGINE or not _runs(job.outside, *job.protocols):
        raise OtherCode(
            "a worker runs other code than this process; install the same pytest-arthoi, NumPy, "
            "extras and plug-ins everywhere, and restart both after an edit"
        )
    figures = [figure_paths(protocol) for protocol in job.protocols]
    scored: list[Scored | str] = []
    for path in paths:
        if job.remote and not os.access(path, os.R_OK):
            raise ArthoiError(f"{path}: a worker cannot read it; share the folder under this path")
        try:
            results = zip(
                _evaluate(path, job.protocols, job.layout, job.follower), figures, strict=True
            )
            scored.append([_pack(*result, own, path) for result, own in results])
        except RolloutError as error:  # No output holds the study's absolute path.
            scored.append(cause_of(error, path))
        except MetricError as error:
            raise MetricError(f"{path}: {error}") from error.__cause__
        except MemoryError:  # The machine failed, not the method.
            raise MemoryLackError(path) from None
        except Exception as error:  # One bad rollout never stops the others.
            scored.append(f"could not be scored: {type(error).__name__}: {error}")
    return scored


def _evaluate(
    path: str,
    protocols: Sequence[Protocol],
    layout: "Layout | None",
    follower: Follower | None = None,
) -> list[tuple[Record | RolloutError, bytes]]:
    """An array that only one protocol reads, and cannot, must not spoil the file for the rest."""
    keep = read_by(*protocols)
    try:
        rollout = read_rollout(
            path, keep=keep | follower.arrays if follower else keep, layout=layout
        )
    except RolloutError:
        if follower:
            return _evaluate(path, protocols, layout)
        if len(protocols) == 1:
            raise
        results: list[tuple[Record | RolloutError, bytes]] = []
        for protocol in protocols:
            try:
                results += _evaluate(path, [protocol], layout)
            except RolloutError as error:
                results.append((error, bytes(16)))
        if all(isinstance(result, RolloutError) for result, _ in results):
            raise
        return results
    reference = checksum_of(rollout)
    then = partial(follower.work, path, rollout) if follower and isinstance(path, RowFile) else None
    return [(result, reference) for result in records_of(rollout, protocols, then)]


def _pack(
    result: Record | RolloutError, reference: bytes, paths: Sequence[str], file: str
) -> bytes:
    """The checksum, the head, the numbers, the record: a rerun need not parse the last."""
    if isinstance(result, RolloutError):
        return reference + f"{encode(Head(cause_of(result, file)))}\n".encode()
    gates = result["gates"].get(result["protocol"]["primary"] or "", ())
    reason, failed, value = result["failure_reason"], None, math.nan
    for gate in gates:
        if failed is None and gate["passed"] is False and gate["name"] == reason:
            failed = {key: each for key, each in gate.items() if key != "first_bad_frame"}
            if isinstance(gate["value"], float):
                value = gate["value"]
                del failed["value"]
    head = Head(None, reason, motion_type_of(result), failed, result.get("skipped_gates", ()))
    numbers = np.array([*numbers_of(result, paths), value], dtype="<f8").tobytes()
    return b"%b%b\n%b%b" % (reference, encode(head).encode(), numbers, encode(result).encode())


def unpack(body: bytes, figures: int) -> tuple[bytes, Head, bytes, bytes]:
    """Return a body's reference checksum, head, numbers as float64, and record as JSON.

    The numbers are the figures, and then the value of the failed gate.
    """
    head, _, rest = body[16:].partition(b"\n")
    return body[:16], _head(head), rest[: 8 * figures + 8], rest[8 * figures + 8 :]


@lru_cache(maxsize=1024)
def _head(text: bytes) -> Head:
    return Head(*json.loads(text))
