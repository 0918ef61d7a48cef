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
from pytest_arthoi.storage.hashes import digest
from pytest_arthoi.study.cache import running_code, running_engine
from pytest_arthoi.study.figures import motion_type_of, numbers_of
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.references import checksum_of

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

encode = json.JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":")).encode


class OtherCode(ArthoiError):
    """A worker would not give the results that the process which asks would."""


class Follower(NamedTuple):
    """More work on a rollout that was just scored, which saves reading and measuring it again.

    It may be left out for any file, and it changes no result.
    """

    arrays: frozenset[str]
    work: Callable[[int, Row, Rollout, Sequence[Record | RolloutError], Shared], None]
    """Its first arguments are the index of the file's first row, and that row."""


class Job(NamedTuple):
    """All that a worker needs besides the rows."""

    protocols: Sequence[Protocol]
    layout: "Layout | None"
    follower: Follower | None = None
    code: bytes | None = None
    """`code_of` the protocols in the process that asks, if the worker may be another."""
    remote: bool = False


Placed: TypeAlias = tuple[int, Row]
"""A row, after its index."""

Scored: TypeAlias = list[tuple[int, list[bytes] | str]]
"""Each row's index, with a body for each protocol, or with why its file cannot be read."""


class Head(NamedTuple):
    """What a study needs of a record besides its figures. Many rollouts have the same."""

    refusal: str | None = None
    failure_reason: str | None = None
    motion_type: str | None = None
    failed_gate: dict[str, Any] | None = None
    skipped_gates: Sequence[str] = ()


def code_of(protocols: Sequence[Protocol]) -> bytes:
    """Stand for the code that this process runs under these protocols, also of other packages."""
    return digest(running_engine(), *(running_code(each.outside_sources) for each in protocols))


@lru_cache(maxsize=8)
def _runs(code: bytes | None, *protocols: Protocol) -> bool:
    return code is None or code == code_of(protocols)


def score_files(job: Job, rows: Sequence[Placed]) -> Scored:
    """Score each row's file."""
    if not _runs(job.code, *job.protocols):
        raise OtherCode(
            "a worker runs other code than this process; install the same pytest-arthoi, NumPy, "
            "extras and plug-ins everywhere, and restart both after an edit"
        )
    return [(place, _scored(job, place, row)) for place, row in rows]


def _scored(job: Job, place: int, row: Row) -> list[bytes] | str:
    if job.remote and not os.access(row.file, os.R_OK):
        raise ArthoiError(f"{row.file}: a worker cannot read it; share the folder under this path")
    try:
        return _bodies(job, place, row)
    except RolloutError as error:  # No output holds the study's absolute path.
        return cause_of(error, row.file)
    except MetricError as error:
        raise MetricError(f"{row.file}: {error}") from error.__cause__
    except MemoryError:  # The machine failed, not the method.
        raise MemoryLackError(row.file) from None
    except Exception as error:  # One bad rollout never stops the others.
        return f"could not be scored: {type(error).__name__}: {error}"


def _bodies(job: Job, place: int, row: Row) -> list[bytes]:
    """An array that only one protocol reads, and cannot, must not spoil the file for the rest."""
    protocols, follower, file = job.protocols, job.follower, row.file
    keep = read_by(*protocols) | follower.arrays if follower else read_by(*protocols)
    try:
        rollout = read_rollout(file, keep=keep, layout=job.layout)
    except RolloutError:
        if follower:
            return _bodies(Job(protocols, job.layout), place, row)
        if len(protocols) == 1:
            raise
        bodies = []
        for protocol in protocols:
            try:
                bodies += _bodies(Job([protocol], job.layout), place, row)
            except RolloutError as error:
                bodies.append(_pack(error, protocol, bytes(16), file))
        if all(unpack(body, 0)[1].refusal for body in bodies):
            raise
        return bodies
    reference = checksum_of(rollout)
    results = records_of(
        rollout, protocols, follower and partial(follower.work, place, row, rollout)
    )
    return [_pack(*each, reference, file) for each in zip(results, protocols, strict=True)]


def _pack(result: Record | RolloutError, protocol: Protocol, reference: bytes, file: str) -> bytes:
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
    numbers = np.concatenate((numbers_of(result, protocol), [value]), dtype="<f8").tobytes()
    return b"%b%b\n%b%b" % (reference, encode(head).encode(), numbers, encode(result).encode())


def unpack(body: bytes, figures: int) -> tuple[bytes, Head, bytes, bytes]:
    """Return a body's reference checksum, head, numbers as float64, and record as JSON.

    The numbers are the figures, and then the value of the failed gate.
    """
    start = body.index(b"\n", 16) + 1
    end = start + 8 * (figures + 1)
    return body[:16], _head(body[16:start]), body[start:end], body[end:]


@lru_cache(maxsize=1024)
def _head(text: bytes) -> Head:
    return Head(*json.loads(text))
