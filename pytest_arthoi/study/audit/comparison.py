"""From a manifest and two sides to an `Audit`: each side's results, compared row by row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypedDict, Unpack

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.audit.foreign import Foreign, foreign_results
from pytest_arthoi.study.audit.rates import rankings
from pytest_arthoi.study.audit.result import SIDES, Audit, Flip
from pytest_arthoi.study.audit.sides import STORED, Function, Side, describe_side, load_side
from pytest_arthoi.study.audit.values import deciding_values, shifts
from pytest_arthoi.study.cache import open_cache
from pytest_arthoi.study.cross_checks import cross_check
from pytest_arthoi.study.estimates import Settings
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.runner import Progress, Scores, layout_of, score_rows
from pytest_arthoi.study.schedule import Schedule, plan, require_files, require_seed_plan
from pytest_arthoi.study.scoring import Follower
from pytest_arthoi.study.sealed import Sealed

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout, LayoutSource


class AuditOptions(TypedDict, total=False):
    """The keywords of `run_audit` and `write_audit`."""

    layout: "LayoutSource | None"
    """Reads files with other key names: a layout's path or its content."""
    with_rankings: bool
    """Also give each method's two success rates and ranks."""
    seeds: Iterable[object]
    """The planned seeds, or `"listed"`, as in a study. Rankings need it if their numbers differ."""
    jobs: int | None
    """The number of workers for a protocol's side. By default they start if the audit is large."""
    progress: Progress | None
    """Is called with the number of files done, and the number of all."""


def run_audit(
    manifest: StrPath,
    old: ProtocolSource | Function,
    new: ProtocolSource | Function,
    *,
    cache: StrPath | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Judge a manifest's visible rows by two sides, and find the verdicts that differ.

    Args:
        manifest: The path of a study's manifest. Its private rows are never opened.
        old: A protocol, a `Function`, `"stored"` for each rollout's `evaluation.json`, or
            `"column:NAME"` for a column of the manifest.
        new: The other side, in the same way.
        cache: A folder that keeps a protocol's results for the next call. Without it, nothing
            is written.
        options: See `AuditOptions`.

    Returns:
        An `Audit`, with its `matrix`, `causes`, `flips` and `shifts`.
    """
    with open_audit(manifest, old, new, cache=cache, **options) as audit:
        return audit


@contextmanager
def open_audit(
    manifest: StrPath,
    old: ProtocolSource | Function,
    new: ProtocolSource | Function,
    *,
    cache: StrPath | None = None,
    layout: "LayoutSource | None" = None,
    with_rankings: bool = False,
    seeds: Iterable[object] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
    follower_of: "Callable[[Sequence[Protocol], Layout | None], Follower] | None" = None,
) -> Iterator[Audit]:
    """Yield what `run_audit` returns, while the records can be read and `cache` is locked.

    `follower_of` is used if both sides are protocols.
    """
    sides, listed = [load_side(old), load_side(new)], read_manifest(manifest)
    schedule, mapping = plan(listed, seeds), layout_of(layout)
    if not (rows := schedule.rows):
        raise ArthoiError(f"{manifest}: has no visible row, and an audit opens no private one")
    Sealed(listed).refuse_rows(rows)
    if with_rankings:
        require_seed_plan(schedule, manifest)
    if not all(isinstance(side, str) for side in sides):
        require_files(rows, manifest)
    foreign = [
        None
        if isinstance(side, Protocol)
        else foreign_results(side, rows, listed, mapping, progress)
        for side in sides
    ]
    with open_cache(cache) as store:
        protocols, scored = [side for side in sides if isinstance(side, Protocol)], []
        if protocols:
            follower = follower_of(protocols, mapping) if follower_of and protocols[1:] else None
            scored = score_rows(
                rows, protocols, store, layout=mapping, jobs=jobs, progress=progress,
                follower=follower,
            )  # fmt: skip
        for scores in scored:
            cross_check(scores)
        yield _compared(sides, [each or scored.pop(0) for each in foreign], schedule, with_rankings)


def _reasons(results: Scores | Foreign) -> list[str | None]:
    """Return why each row fails, or None if it passes. A verdict that is null does not pass."""
    if isinstance(results, Foreign):
        return results.failure_reasons
    pairs = zip(results.failure_reasons, results.column("success") == 1, strict=True)
    return [None if passed else reason or "undecided" for reason, passed in pairs]


def _compared(
    sides: Sequence[Side],
    results: Sequence[Scores | Foreign],
    schedule: Schedule,
    with_rankings: bool,
) -> Audit:
    rows, (old, new), flips = schedule.rows, results, []
    reasons = list(zip(_reasons(old), _reasons(new), strict=True))
    before, after = ([pair[at] is None for pair in reasons] for at in (0, 1))
    for at, pair in enumerate(reasons):
        if before[at] != after[at]:
            cause, error = str(pair[0] or pair[1]), old.errors.get(at) or new.errors.get(at)
            values = dict(zip(SIDES, (deciding_values(r, at, cause) for r in results), strict=True))
            flips.append(Flip(at, rows[at], before[at], after[at], cause, values, error))
    cells, words = Counter(zip(before, after, strict=True)), {True: "pass", False: "fail"}
    stated = [side.aggregation for side in sides if isinstance(side, Protocol) and side.aggregation]
    settings = Settings(stated[-1].interval, stated[-1].confidence) if stated else Settings()
    stored = (each for side, each in zip(sides, results, strict=True) if side == STORED)
    return Audit(
        old=describe_side(sides[0]),
        new=describe_side(sides[1]),
        rows=rows,
        matrix={f"{words[a]}_{words[b]}": cells[a, b] for a in words for b in words},
        flips=flips,
        shifts=shifts(old, new),
        invalid=[
            (rows[at], side, each.errors[at])
            for at in sorted(old.errors.keys() | new.errors.keys())
            for side, each in zip(SIDES, results, strict=True)
            if at in each.errors
        ],
        missing=sum("missing" in pair for pair in zip(old.states, new.states, strict=True)),
        sealed=schedule.sealed,
        excluded=schedule.excluded,
        stored_by_engine=dict(sum((e.signed for e in stored if isinstance(e, Foreign)), Counter())),
        rankings=rankings(rows, before, after, settings) if with_rankings else None,
        results=(old, new),
    )
