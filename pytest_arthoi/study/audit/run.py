"""From a manifest and two sides to an `Audit`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.audit.bench import Bench, Heard, Task, Viewer
from pytest_arthoi.study.audit.rankings import rankings
from pytest_arthoi.study.audit.result import SIDES, Audit, Flip
from pytest_arthoi.study.audit.sides import STORED, Function, check_stored, describe_side, load_side
from pytest_arthoi.study.audit.values import shifts
from pytest_arthoi.study.batches import in_batches
from pytest_arthoi.study.cache import open_cache
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.runner import Progress, Scores
from pytest_arthoi.study.schedule import cross_check, plan
from pytest_arthoi.study.sealed import Sealed


def run_audit(
    manifest: StrPath,
    old: ProtocolSource | Function,
    new: ProtocolSource | Function,
    *,
    layout: Any = None,
    with_rankings: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    viewer: Viewer | None = None,
) -> Audit:
    """Judge the manifest's visible rows by both sides. It writes nothing and caches nothing.

    A side is a protocol, `"stored"`, or a `Function`. Private rows are never opened.
    """
    sides = [load_side(old), load_side(new)]
    listed = read_manifest(manifest)
    schedule = plan(listed)
    if not (rows := schedule.rows):
        raise ArthoiError(f"{manifest}: has no visible row, and an audit opens no private one")
    Sealed(listed).refuse_rows(rows)
    if STORED in sides:
        check_stored(rows, listed)
    if layout is not None:
        from pytest_arthoi.rollout.layout import load_layout

        layout = load_layout(layout)
    bench = Bench(sides, layout, viewer)
    heard = _hear_all(bench, rows, jobs, progress)
    protocols = {at: side for at, side in enumerate(sides) if isinstance(side, Protocol)}
    for index, refused in _at_odds_with_schedule(rows, heard, protocols).items():
        heard[index] = bench.hear((index, rows[index], refused))

    before, after = ([each.said[at].success for each in heard] for at in (0, 1))
    cells = Counter(zip(before, after, strict=True))
    words = {True: "pass", False: "fail"}
    paired = (
        (each.said[1].motion_type or each.said[0].motion_type or row.motion_type, each.paired)
        for row, each in zip(rows, heard, strict=True)
        if each.paired
    )
    units = {path: unit for p in protocols.values() for path, unit in figure_units(p).items()}
    aggregation = next((p.aggregation for p in reversed(protocols.values()) if p.aggregation), None)
    stored = (each.said[at] for each in heard for at in (0, 1) if sides[at] == STORED)
    return Audit(
        old=describe_side(sides[0]),
        new=describe_side(sides[1]),
        rows=rows,
        matrix={f"{words[a]}_{words[b]}": cells[a, b] for a in words for b in words},
        flips=[_flip(at, rows[at], each) for at, each in enumerate(heard) if each.deciding],
        shifts=shifts(paired, units),
        invalid=[
            (row, side, said.error)
            for row, each in zip(rows, heard, strict=True)
            for side, said in zip(SIDES, each.said, strict=True)
            if said.error
        ],
        missing=sum(any(said.reason == "missing" for said in each.said) for each in heard),
        sealed=schedule.sealed,
        excluded=schedule.excluded,
        stored_by_engine=dict(Counter(said.signed_by for said in stored if said.signed_by)),
        rankings=rankings(rows, before, after, aggregation) if with_rankings else None,
    )


def _hear_all(
    bench: Bench, rows: Sequence[Row], jobs: int | None, progress: Progress | None
) -> list[Heard]:
    """A team's function is only ever called in this process."""
    tasks: list[Task] = [(index, row, {}) for index, row in enumerate(rows)]
    heard: dict[int, Heard] = {}
    for batch in in_batches(bench.hear_batch, tasks, 1 if bench.in_process else jobs):
        heard |= batch
        if progress:
            progress(len(heard), len(rows))
    return [heard[index] for index in range(len(rows))]


def _at_odds_with_schedule(
    rows: Sequence[Row], heard: Sequence[Heard], protocols: dict[int, Protocol]
) -> dict[int, dict[int, str]]:
    """Apply a study's cross-checks (S1), so that a protocol's side has that study's verdicts."""
    refused: dict[int, dict[int, str]] = {}
    with open_cache() as unused:
        for at, protocol in protocols.items():
            scores = Scores(rows, protocol, None, unused)
            frames = scores.column("completion.scheduled_frames")
            for index, said in enumerate(each.said[at] for each in heard):
                if said.scheduled_frames:
                    scores.states[index], scores.motion_types[index] = "scored", said.motion_type
                    frames[index] = said.scheduled_frames
            cross_check(scores)
            for index, cause in scores.errors.items():
                refused.setdefault(index, {})[at] = cause
    return refused


def _flip(place: int, row: Row, heard: Heard) -> Flip:
    old, new = heard.said
    failing = new if old.success else old
    deciding = dict(zip(SIDES, heard.deciding, strict=True))
    return Flip(place, row, old.success, new.success, str(failing.reason), deciding, failing.error)
