"""A1 and A2: which verdicts would change if a team switched evaluators.

audit = run_audit("manifest.csv", "stored", "final_metrics_v1")
audit.matrix["pass_fail"], audit.causes, audit.flips[0].deciding
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import StrPath
from pytest_arthoi.protocol import Protocol, ProtocolSource
from pytest_arthoi.study.audit.rankings import rankings
from pytest_arthoi.study.audit.runner import Bench, Heard, Viewer, hear_rows
from pytest_arthoi.study.audit.sides import STORED as STORED
from pytest_arthoi.study.audit.sides import Function as Function
from pytest_arthoi.study.audit.sides import check_stored, describe_side, load_side
from pytest_arthoi.study.audit.values import shifts
from pytest_arthoi.study.cache import open_cache
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.runner import Progress, Scores
from pytest_arthoi.study.schedule import cross_check, plan

AUDIT_VERSION = 1
SIDES = ("old", "new")


class Flip(NamedTuple):
    """A rollout that one side passes and the other fails."""

    place: int
    """Its row's index in `Audit.rows`."""
    row: Row
    old: bool
    new: bool
    cause: str
    """The failing side's reason."""
    deciding: dict[str, list[dict[str, Any]]]
    """For `old` and `new`, the values that bear on the cause."""
    error: str | None
    """Why the failing side refused the rollout, if the cause is `invalid`."""

    @property
    def direction(self) -> str:
        """`pass_fail` or `fail_pass`: old, then new."""
        return "pass_fail" if self.old else "fail_pass"


@dataclass(frozen=True)
class Audit:
    """The result, which names no method's rate unless `rankings` was asked for."""

    old: dict[str, str]
    """Its `kind` (`protocol`, `function` or `stored`) and `name`; a protocol's `status` too."""
    new: dict[str, str]
    rows: list[Row]
    """Every visible row that stays in the denominator, as a study schedules them."""
    matrix: dict[str, int]
    flips: list[Flip]
    shifts: list[dict[str, Any]]
    invalid: list[tuple[Row, str, str]]
    """(row, `old` or `new`, cause) for each refusal. It fails on that side."""
    missing: int
    sealed: int
    """How many private rows were left unopened."""
    excluded: dict[str, str]
    stored_by_engine: dict[str, int]
    """How many stored verdicts say that this engine made them, by protocol."""
    rankings: dict[str, Any] | None

    @property
    def causes(self) -> dict[tuple[str, str], int]:
        """The number of flips by (direction, cause), the commonest first."""
        counts = Counter((flip.direction, flip.cause) for flip in self.flips)
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def as_json(self) -> dict[str, Any]:
        """Return the content of `audit.json`."""
        content = {
            "schema_version": AUDIT_VERSION,
            "old": self.old,
            "new": self.new,
            "matrix": self.matrix,
            "causes": [
                {"direction": direction, "cause": cause, "count": count}
                for (direction, cause), count in self.causes.items()
            ],
            "flips": [
                _named(flip.row)
                | {"old": flip.old, "new": flip.new, "cause": flip.cause}
                | {"deciding": flip.deciding, "error": flip.error}
                for flip in self.flips
            ],
            "shifts": self.shifts,
            "invalid": [
                _named(row) | {"side": side, "error": why} for row, side, why in self.invalid
            ],
            "missing": self.missing,
            "private_rows_left_out": self.sealed,
            "excluded": self.excluded,
            "stored_by_engine": self.stored_by_engine,
        }
        return content | ({"rankings": self.rankings} if self.rankings else {})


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
    if STORED in sides:
        check_stored(rows, listed)
    if layout is not None:
        from pytest_arthoi.rollout.layout import load_layout

        layout = load_layout(layout)
    bench, heard = Bench(sides, layout, viewer), []
    for each in hear_rows(bench, rows, jobs):
        heard.append(each)
        if progress:
            progress(len(heard), len(rows))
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


def _named(row: Row) -> dict[str, Any]:
    return {"method": row.method, "case": row.case, "seed": row.seed, "condition": row.condition}
