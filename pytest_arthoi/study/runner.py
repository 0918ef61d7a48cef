"""Score the rows of a manifest under one or several protocols, reading each file once.

with open_cache(out) as cache:
    old, new = score_rows(rows, [old_protocol, new_protocol], cache)
    new.states[0], new.column("success"), new.record(0)
"""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import Record
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.storage.hashes import digest
from pytest_arthoi.study.cache import Cache, fingerprint, running_code
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.scoring import Follower, Head, Job, unpack
from pytest_arthoi.study.workers import run_job

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout, LayoutSource

State: TypeAlias = Literal["scored", "missing", "invalid"]
Progress: TypeAlias = Callable[[int, int], None]


class Results:
    """What one judge says of each row, in the order of `rows`. A row starts as missing."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.states: list[State] = ["missing"] * len(rows)
        self.failure_reasons: list[str | None] = ["missing"] * len(rows)
        """The record's, or `missing` or `invalid`."""
        self.motion_types: list[str | None] = [None] * len(rows)
        self.errors: dict[int, str] = {}
        """The cause of each invalid row, without the file's name."""
        self.figures: dict[str, Floats] = {}
        """The records' numbers, by their path under `metrics`. NaN where a row has none."""

    def scored(self) -> list[int]:
        """Return the indices of the rows that have a result."""
        return [index for index, state in enumerate(self.states) if state == "scored"]

    def scored_rows(self) -> list[Row]:
        """Return those rows."""
        return [self.rows[index] for index in self.scored()]

    def reject(self, index: int, cause: str) -> None:
        """Make a row invalid."""
        self.states[index] = self.failure_reasons[index] = "invalid"
        self.errors[index], self.motion_types[index] = cause, None


class Scores(Results):
    """One protocol's results. Whole records stay in the cache."""

    def __init__(
        self, rows: Sequence[Row], protocol: Protocol, layout: "Layout | None", cache: Cache
    ) -> None:
        super().__init__(rows)
        self.protocol, self.layout, self.cache = protocol, layout, cache
        paths = list(figure_units(protocol))
        self.refused: set[int] = set()
        """The invalid rows whose file is sound, but cannot serve this protocol."""
        self._numbers = np.full((len(rows), len(paths) + 1), np.nan)
        self.figures = dict(zip(paths, self._numbers.T, strict=False))
        self.heads = [Head()] * len(rows)
        self.stamps = [b""] * len(rows)
        """What stands for the content of each row's files; empty if there is none."""
        self.reference_hashes = [b""] * len(rows)
        """Each scored row's `checksum_of`."""
        self.cached = 0
        """How many rows came from the cache."""
        self.scope = digest(
            *(protocol.signature, protocol.status, protocol.evidence or "", *paths),
            running_code(protocol.outside_sources),
            # Unlike the layout's signature, this keeps the order of `flags`: the first one wins.
            json.dumps(layout.config) if layout else "",
        )
        """What stands for the protocol and the layout."""

    def column(self, path: str) -> Floats:
        """Return `success` or a path under `metrics`, such as `progress.hold`, for every row."""
        return self.figures[path]

    def deciding(self, index: int) -> dict[str, Any] | None:
        """Return the record's entry of the gate on which a row failed, if it failed on one."""
        gate = self.heads[index].failed_gate
        return gate and {"value": float(self._numbers[index, -1])} | gate

    def record(self, index: int) -> Record | None:
        """Return a row's record, or None if it is missing or invalid. The cache must be open."""
        return json.loads(self.record_json(index)) if self.states[index] == "scored" else None

    def record_json(self, index: int) -> bytes:
        """Return a scored row's record as one line of JSON. The cache must be open."""
        body = self.cache.get(self._key(self.rows[index].file), self.stamps[index])
        if body is None:
            raise ArthoiError("the cache was damaged during this run; run the same command again")
        return unpack(body, len(self.figures))[3]

    def reject(self, index: int, cause: str) -> None:
        """Make a row invalid."""
        super().reject(index, cause)
        self.heads[index], self._numbers[index] = Head(), np.nan

    def _key(self, file: str) -> bytes:
        return self.scope + os.fsencode(file)

    def _take(self, indices: Sequence[int], stamp: bytes, body: bytes) -> None:
        reference, head, numbers, _ = unpack(body, len(self.figures))
        for index in indices:
            self.stamps[index] = stamp
            if head.refusal:
                self.reject(index, head.refusal)
                self.refused.add(index)
            else:
                self.states[index], self.failure_reasons[index] = "scored", head.failure_reason
                self.motion_types[index], self.heads[index] = head.motion_type, head
                self.reference_hashes[index] = reference
                self._numbers[index] = np.frombuffer(numbers, "<f8")


def layout_of(source: "LayoutSource | None") -> "Layout | None":
    """Load a layout. Without one, its code is not imported."""
    if source is None:
        return None
    from pytest_arthoi.rollout.layout import load_layout

    return load_layout(source)


def score_rows(
    rows: Sequence[Row],
    protocols: Sequence[Protocol],
    cache: Cache,
    *,
    layout: "Layout | None" = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    unsealed: bool = False,
    follower: Follower | None = None,
) -> list[Scores]:
    """Return one `Scores` per protocol. An absent or bad file is a row's state, never an error.

    `layout` is what `load_layout` returns. `jobs` is the number of workers: by default none for
    a small study and one per core for a large one. `scheduler` is a Dask address. `progress` is
    called with (files done, files). Private rows are refused unless the caller has recorded
    the unsealing in the lock, and says so with `unsealed`. Call `cross_check` on each result.
    """
    if not unsealed and any(row.split == "private" for row in rows):
        raise ArthoiError("private rows are scored only by `arthoi study --unseal`")
    if jobs is not None and jobs < 1 and jobs != -1:
        raise ArthoiError(f"jobs: found {jobs}, expected 1 or more, or −1 for one per core")

    def attempt() -> list[Scores]:
        scores = [Scores(rows, protocol, layout, cache) for protocol in protocols]
        files: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row.rollout:
                files[row.file].append(index)
        stamps = _take_cached(scores, files, layout, cache)
        done = len(files) - len(stamps)
        left = [(place, rows[place]) for place in stamps]
        for batch in run_job(Job(protocols, layout, follower), left, jobs, scheduler):
            entries = []
            for place, result in batch:
                file, stamp = rows[place].file, stamps[place]
                if isinstance(result, str):  # Not cached: a read may fail only this once.
                    _reject(scores, files[file], result)
                    continue
                for each, body in zip(scores, result, strict=True):
                    each._take(files[file], stamp, body)
                    entries.append((each._key(file), stamp, body))
            cache.put(entries)
            done += len(batch)
            if progress:
                progress(done, len(files))
        return scores

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        cache.rebuild_after(error)
        return attempt()


def _take_cached(
    scores: Sequence[Scores], files: dict[str, list[int]], layout: "Layout | None", cache: Cache
) -> dict[int, bytes]:
    """Fill in what the cache has. Return each other file's stamp, by the index of its first row."""
    left = {}
    for file, indices in files.items():
        try:
            stamp = digest(fingerprint(file), *_beside(file, layout))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            _reject(scores, indices, f"cannot be read: {cause}; expected an .npz file")
            continue
        bodies = [body for each in scores if (body := cache.get(each._key(file), stamp))]
        if len(bodies) < len(scores):
            left[indices[0]] = stamp
            continue
        for each, body in zip(scores, bodies, strict=True):
            each._take(indices, stamp, body)
            each.cached += len(indices)
    return left


def _beside(file: str, layout: "Layout | None") -> list[bytes]:
    """Return the fingerprints of the files that a layout reads with this rollout."""
    others = layout.files_read(file) if layout else ()
    return [fingerprint(other) if os.access(other, os.R_OK) else b"" for other in others]


def _reject(scores: Sequence[Scores], indices: Sequence[int], cause: str) -> None:
    for each in scores:
        for index in indices:
            each.reject(index, cause)
