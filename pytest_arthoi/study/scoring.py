"""What a worker does: score files, and pack each result as the cache keeps it."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import Record, evaluate_many
from pytest_arthoi.study.cache import ENGINE
from pytest_arthoi.study.figures import figure_paths, motion_type_of, numbers_of

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

encode = json.JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":")).encode


class OtherCode(ArthoiError):
    """A worker would not give the results that the process which asks would."""


class Job(NamedTuple):
    """All that a worker needs besides the paths."""

    protocols: Sequence[Protocol]
    layout: "Layout | None"
    engine: bytes = ENGINE
    remote: bool = False


def score_files(job: Job, paths: Sequence[str]) -> list[list[bytes] | str]:
    """Return, per file, one body per protocol, or the reason why the file cannot be read."""
    if job.engine != ENGINE:
        raise OtherCode(
            "a worker runs other code than this process; install the same pytest-arthoi, NumPy "
            "and extras everywhere, and restart both after an edit"
        )
    figures = [figure_paths(protocol) for protocol in job.protocols]
    scored: list[list[bytes] | str] = []
    for path in paths:
        if job.remote and not os.access(path, os.R_OK):
            raise ArthoiError(f"{path}: a worker cannot read it; share the folder under this path")
        try:
            results = _evaluate(path, job)
            scored.append([_pack(*pair, path) for pair in zip(results, figures, strict=True)])
        except RolloutError as error:
            scored.append(_cause(error, path))
        except Exception as error:  # One bad rollout never stops the others.
            scored.append(f"could not be scored: {type(error).__name__}: {error}")
    return scored


def _evaluate(path: str, job: Job) -> list[Record | RolloutError]:
    """An array that only one protocol reads, and cannot, must not spoil the file for the rest."""
    try:
        return evaluate_many(path, job.protocols, layout=job.layout)
    except RolloutError:
        if len(job.protocols) == 1:
            raise
        results: list[Record | RolloutError] = []
        for protocol in job.protocols:
            try:
                results += evaluate_many(path, [protocol], layout=job.layout)
            except RolloutError as error:
                results.append(error)
        if all(isinstance(result, RolloutError) for result in results):
            raise
        return results


def _cause(error: RolloutError, path: str) -> str:
    """Leave the absolute path out: the outputs do not depend on where the study lies."""
    return str(error).removeprefix(f"{path}: ")


def _pack(result: Record | RolloutError, paths: Sequence[str], file: str) -> bytes:
    """A line of text, the figures as float64, the record: a rerun need not parse the record."""
    if isinstance(result, RolloutError):
        return f"{encode([None, None, _cause(result, file)])}\n".encode()
    head = encode([result["failure_reason"], motion_type_of(result), None])
    numbers = np.array(numbers_of(result, paths), dtype="<f8")
    return b"%b\n%b%b" % (head.encode(), numbers.tobytes(), encode(result).encode())


def unpack(body: bytes, figures: int) -> tuple[bytes, bytes, bytes]:
    """Return a body's [failure reason, motion type, refusal] as JSON, its figures, its record."""
    head, _, rest = body.partition(b"\n")
    return head, rest[: 8 * figures], rest[8 * figures :]
