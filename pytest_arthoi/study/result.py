"""What `run_study` returns. pandas loads when the first data frame is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_arthoi.engine import Protocol
from pytest_arthoi.study.columns import Figures
from pytest_arthoi.study.extensions import extra_columns
from pytest_arthoi.study.records import record_lines
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.summary import Summary

if TYPE_CHECKING:
    from pandas import DataFrame

_FIGURE = ("motion_type", "metric", "unit", "value", "low", "high")


def _frame(rows: Any, columns_if_empty: Sequence[str] = ()) -> "DataFrame":
    from pandas import DataFrame

    frame = DataFrame(rows) if rows else DataFrame(columns=list(columns_if_empty))
    return frame.astype(
        {name: float for name in ("value", "low", "high", "paper") if name in frame}
    )


@dataclass(frozen=True, eq=False)
class StudyResult:
    """A study under one protocol."""

    summary: Summary = field(repr=False)
    """The content of `summary.json`."""
    scores: Scores = field(repr=False)
    figures: Figures = field(repr=False)
    """Each figure of each rollout, by intention to treat, in the order of `scores.rows`."""

    def __repr__(self) -> str:
        return f"<StudyResult {self.protocol.name} {self.summary['counts']}>"

    @property
    def protocol(self) -> Protocol:
        return self.scores.protocol

    @cached_property
    def rollout_columns(self) -> dict[str, Any]:
        """`rollouts` without pandas: a list per text column, a float array (NaN: null) per figure.

        The text columns are split, method, case, seed, condition, object, category, rollout,
        motion_type, state (`scored`, `missing` or `invalid`), failure_reason and error.
        """
        scores = self.scores
        names = ("split", "method", "case", "seed", "condition", "object", "category", "rollout")
        return {
            **{name: [getattr(row, name) for row in scores.rows] for name in names},
            "motion_type": scores.motion_types,
            "state": scores.states,
            "failure_reason": scores.failure_reasons,
            "error": [scores.errors.get(index) for index in range(len(scores.rows))],
            **{
                c.metric: v
                for c, v in self.figures.items()
                if c.part in ("estimates", "efficiency")
            },
        }

    @cached_property
    def rollouts(self) -> "DataFrame":
        """One row per scheduled rollout. Joint units are rad or m, by `motion_type`."""
        return _frame(self.rollout_columns)

    @cached_property
    def estimates(self) -> "DataFrame":
        """Each figure per split, method, condition and motion type, with interval and counts."""
        return _frame(self.summary["estimates"])

    @cached_property
    def comparisons(self) -> "DataFrame":
        """Each method minus the baseline."""
        columns = ("split", "method", "baseline", "condition", *_FIGURE, "verdict")
        return _frame(self.summary["comparisons"], columns)

    @cached_property
    def failures(self) -> "DataFrame":
        """How many rollouts failed for each reason."""
        return _frame(self.summary["failures"], ("split", "method", "condition", "reason", "count"))

    @cached_property
    def sweeps(self) -> "DataFrame":
        """R(θ) at each threshold of the protocol's grids."""
        return _frame(
            self.summary["sweeps"], ("split", "method", "condition", "threshold", *_FIGURE)
        )

    @cached_property
    def ledger(self) -> "DataFrame":
        """The paper's figures by its rule (`paper`) and by intention to treat (`value`)."""
        return _frame(self.summary["ledger"], ("figure", "method", *_FIGURE, "paper", "dropped"))

    def record_lines(self) -> Iterator[bytes]:
        """Yield the lines of `records.jsonl`. Only inside `open_study`, which holds the records."""
        added = {c.metric: v for c, v in self.figures.items() if c.metric in extra_columns()}
        return record_lines(self.scores, self.summary["protocol"], added)


@dataclass(frozen=True, eq=False)
class ProtocolComparison:
    """The same rollouts under every shipped protocol.

    `summary` has `protocols` (those that ran), `not_applicable` [{protocol, reason}] and
    `rankings` [{split, protocol, method, figure, metric, unit, value, low, high, rollouts,
    scheduled, coverage, rank, paper, paper_rank}].
    """

    summary: Summary = field(repr=False)
    studies: Mapping[str, StudyResult]

    @cached_property
    def rankings(self) -> "DataFrame":
        """Each method's headline figure and rank under each protocol."""
        return _frame(self.summary["rankings"], ("split", "protocol", "method", "value", "rank"))
