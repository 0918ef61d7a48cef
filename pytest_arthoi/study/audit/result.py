"""What an audit finds, and its form in `audit.json`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.runner import Results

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
    """An audit's result. It has no rate per method, unless rankings were asked for."""

    old: dict[str, str]
    """The old side's `kind` (`protocol`, `function`, `stored` or `column`), `name`, and so on."""
    new: dict[str, str]
    """The same for the new side."""
    rows: list[Row]
    """Every visible row that stays in the denominator, as a study schedules them."""
    matrix: dict[str, int]
    """The numbers `pass_pass`, `pass_fail`, `fail_pass` and `fail_fail`: old, then new."""
    flips: list[Flip]
    """The rollouts that only one side passes."""
    shifts: list[dict[str, Any]]
    """How each figure that both sides report has changed."""
    invalid: list[tuple[Row, str, str]]
    """(row, `old` or `new`, cause) for each refusal. It fails on that side."""
    missing: int
    """The number of absent rollouts."""
    sealed: int
    """How many private rows were left unopened."""
    excluded: dict[str, str]
    """The reason for each case that the manifest excludes."""
    stored_by_engine: dict[str, int]
    """How many stored verdicts say that this engine made them, by protocol."""
    rankings: dict[str, Any] | None
    """Each method's two rates and ranks."""
    results: tuple[Results, Results] = field(repr=False, compare=False)
    """What the old and the new side say of each row."""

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


def _named(row: Row) -> dict[str, Any]:
    return {"method": row.method, "case": row.case, "seed": row.seed, "condition": row.condition}
