"""A check, and the trial of one evaluator that it runs in. Neither knows of pytest."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance import profile as sources
from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.contract import sentence, suite_of
from pytest_arthoi.conformance.differences import Difference, differences
from pytest_arthoi.conformance.evaluators import BUILT_IN, Evaluator
from pytest_arthoi.conformance.fields import Field, core_fields, overlap, section_of
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.metric import evaluate
from pytest_arthoi.rollout.archive import load_arrays
from pytest_arthoi.rollout.reader import RolloutSource

R = TypeVar("R", bound=RolloutSource)

_FIELDS_SHOWN = 4
MANY_FAILURES = 25
"""Beyond this many, only a clause's first failure is shown and saved."""


class CheckFailed(Exception):
    """`clauses` are those that the evaluator broke: not always those that the check cites.

    `field` is the most upstream field that is wrong, or None if there was no record to look into.
    """

    def __init__(
        self, clauses: Iterable[str], detail: str, protocol: Protocol, field: Field | None = None
    ) -> None:
        self.detail, self.protocol, self.field = detail, protocol, field
        self.blame(*clauses)

    def blame(self, *clauses: str) -> None:
        """Name these clauses, in place of those named so far."""
        self.clauses = tuple(dict.fromkeys(clauses))

    def add(self, *lines: str) -> None:
        """Add lines to the message."""
        self.detail = "\n".join([self.detail, *lines])

    def __str__(self) -> str:
        heading = [f"{clause}: {sentence(clause, self.protocol)}" for clause in self.clauses]
        return "\n".join([*heading, *(f"  {line}" for line in self.detail.splitlines())])


class CheckSkipped(Exception):
    """The check asks for something that this evaluator does not claim."""


@dataclass
class Trial:
    """One evaluator, and how it is examined."""

    protocol: Protocol
    evaluator: Evaluator = BUILT_IN
    sections: frozenset[str] | None = None
    """The sections of the record that the evaluator claims; None for all."""
    profile: Literal["sources"] | None = None
    examples: int | None = None
    """Generated examples for each law and search; None for each one's own default."""
    seed: int = 0
    failures_dir: Path = Path("arthoi-failures")
    """Where a failure's rollout and protocol are saved. It is created only then."""
    failed_cases: Counter[str] = field(default_factory=Counter)
    """The worked cases that have failed so far, by clause. The trials of one run share it."""
    notes: list[str] = field(default_factory=list)
    """Differences on † rules, which the profile reports without failing."""

    def claims(self, field: str | Field) -> bool:
        """Return whether a field, such as `metrics.progress.value`, is in a claimed section."""
        return self.sections is None or section_of(field) in self.sections

    def require(self, *fields: str | Field) -> None:
        """Skip the check unless the evaluator claims one of these fields or sections."""
        if not any(map(self.claims, fields)):
            sections = " or ".join(dict.fromkeys(map(section_of, fields)))
            raise CheckSkipped(f"the evaluator does not claim {sections}")

    def note(self, clauses: Iterable[str], text: str) -> None:
        """Report a difference on a † rule."""
        if (line := f"{', '.join(clauses)}†: {text}") not in self.notes:
            self.notes.append(line)

    def given(self, rollout: R, config: Config | None = None) -> tuple[R | Arrays, Config]:
        """Return the rollout and protocol as the evaluator gets them under the profile."""
        config = self.protocol.config if config is None else config
        if self.profile is None:
            return rollout, config
        config = suite_of(self.protocol).profile.without_limits(config)
        return sources.with_phases(arrays_of(rollout), config), config

    def reference(self, rollout: RolloutSource, config: Config | None = None) -> AnyRecord:
        """Return the built-in engine's record of what `record` gives the evaluator."""
        return evaluate(*self.given(rollout, config))

    def record(self, rollout: RolloutSource, config: Config | None = None) -> AnyRecord:
        """Return the evaluator's record of a valid rollout, or fail. `config` is a protocol."""
        try:
            record = self.evaluator(*self.given(rollout, config))
        except CallFailed as error:
            what = f"the evaluator {error}"
            if isinstance(error, Refused):
                what = f"the evaluator refused or crashed on valid input: {error}"
            raise CheckFailed(["P11"], what, self.protocol) from error
        if not record.keys() & {"metrics", "success"}:
            what = f"the evaluator returned no record: it has no `metrics`, only {list(record)}"
            raise CheckFailed(["P11"], what, self.protocol)
        fields = {} if self.evaluator.built_in else core_fields(record, self.protocol)
        if any(value != value for value in fields.values()):
            found = differences(self.reference(rollout, config), record, self.protocol)
            nan = [each.field for each in found if each.actual != each.actual]
            self.judge(found, only=nan, remark="the evaluator returned NaN")
        return record

    def expect_refusal(self, rollout: RolloutSource, config: Config | None, clause: str) -> None:
        """Fail unless the evaluator raises, or exits with a status other than 0."""
        try:
            self.evaluator(rollout, self.protocol.config if config is None else config)
        except Refused:
            return
        except CallFailed as error:
            what = f"expected a refusal, but the evaluator {error}"
            raise CheckFailed([clause, "P11"], what, self.protocol) from error
        if self.profile and clause in suite_of(self.protocol).profile.clauses:
            self.note([clause], "expected a refusal, got a record")
            return
        raise CheckFailed([clause], "expected a refusal, got a record", self.protocol)

    def compare(self, expected: AnyRecord, actual: AnyRecord) -> None:
        """Fail on the most upstream of the claimed core fields that differ."""
        self.judge(differences(expected, actual, self.protocol))

    def judge(
        self,
        found: list[Difference],
        *,
        only: Collection[Field] | None = None,
        several_pairs: bool = False,
        remark: str = "",
    ) -> None:
        """Fail if a difference counts. With `only`, the others can just take the blame."""
        open_ = sources.excused(found, self.protocol, several_pairs) if self.profile else []
        found = [each for each in found if self.claims(each.field)]
        asked = [
            each for each in found if only is None or any(overlap(each.field, f) for f in only)
        ]
        for each in asked:
            if each in open_:
                self.note(each.clauses, f"{'.'.join(each.field[:3])} differs")
        if not (asked := [each for each in asked if each not in open_]):
            return
        cause = next(each for each in found if each not in open_)
        lines = [cause, *(each for each in asked if each != cause)]
        more = len(lines) - _FIELDS_SHOWN
        shown = [*map(str, lines[:_FIELDS_SHOWN]), f"and {more} more" * (more > 0), remark]
        raise CheckFailed(cause.clauses, "\n".join(filter(None, shown)), self.protocol, cause.field)


def arrays_of(rollout: RolloutSource) -> Arrays:
    """Return a rollout's arrays, as stored."""
    return dict(rollout) if isinstance(rollout, Mapping) else load_arrays(rollout)


@dataclass(frozen=True)
class Check:
    """One worked case, law or search."""

    name: str
    clauses: tuple[str, ...]
    test: Callable[[Trial], None]
    stage: Literal["case", "law", "search"]
    built_in_only: bool = False

    def applies_to(self, evaluator: Evaluator) -> bool:
        """Return whether it is a check of this evaluator. A search compares with the engine."""
        return self.stage != "search" if evaluator.built_in else not self.built_in_only

    def run(self, trial: Trial) -> None:
        """Return, or raise `CheckFailed` or `CheckSkipped`."""
        if not self.applies_to(trial.evaluator):
            raise CheckSkipped("this does not check this evaluator")
        self.test(trial)
