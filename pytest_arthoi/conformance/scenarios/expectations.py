"""Does the built-in engine say of a rollout what its scenario expects?"""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import MISSING, shown
from pytest_arthoi.conformance.fields import as_field, clauses_of_field, reach, unit_of_field
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.rollout.reader import RolloutSource
from pytest_arthoi.simulation.scenario import Scenario


class Broken(NamedTuple):
    clause: str
    field: str
    problem: str


class Judged(NamedTuple):
    """`record` is None if the protocol refused the rollout, and `refusal` then says why."""

    record: AnyRecord | None
    refusal: str
    broken: list[Broken]

    def require_sound(self, protocol: Protocol) -> None:
        """Fail on any broken expectation."""
        if self.broken:
            lines = [f"{each.field}: {each.problem}" for each in self.broken]
            raise CheckFailed([each.clause for each in self.broken], "\n".join(lines), protocol)


def cited(scenario: Scenario, name: str) -> tuple[str, ...]:
    """Return the clauses that a scenario cites for the protocol of this name."""
    clauses = [each.clause for each in scenario.expect.get(name, ())]
    return tuple(dict.fromkeys([scenario.refused[name]] if name in scenario.refused else clauses))


def judge(scenario: Scenario, rollout: RolloutSource, protocol: Protocol, name: str = "") -> Judged:
    """Score a rollout against what the scenario lists under `name`: by default the protocol's."""
    name = name or protocol.name
    try:
        record = evaluate(rollout, protocol)
    except RolloutError as error:
        unexpected = [Broken("P4", "the record", f"expected one, got a refusal: {error}")]
        return Judged(None, str(error), unexpected if name in scenario.expect else [])
    broken = list(_unmet(scenario, record, protocol, name))
    if name in scenario.refused:
        broken.append(Broken(scenario.refused[name], "the record", "expected a refusal, got one"))
    caught_by = suite_of(protocol).caught_by(scenario) if name == protocol.name else {}
    for verdict, gates in caught_by.items():
        found = sorted({gate for gate, _ in catching(record, verdict) if scenario.knows_gate(gate)})
        if found != sorted(gates):
            problem = f"expected to be caught by {sorted(gates)}, got {found}"
            clause = clauses_of_field(f"success.{verdict}", protocol)[0]
            broken.append(Broken(clause, verdict, problem))
    return Judged(record, "", broken)


def _unmet(
    scenario: Scenario, record: AnyRecord, protocol: Protocol, name: str
) -> Iterator[Broken]:
    for expectation in scenario.expect.get(name, ()):
        field = as_field(expectation.field)
        reached, value = reach(record, field)
        value = value if reached == field else MISSING
        if value is MISSING or not expectation.holds(value):
            unit = unit_of_field(field, record, protocol)
            expected = f"{expectation.describe()} {unit}".rstrip()
            problem = f"expected {expected}, got {shown(value, unit)}"
            yield Broken(expectation.clause, expectation.field, problem)


def catching(record: AnyRecord, verdict: str) -> set[tuple[str, str]]:
    """Return the name and signal of each gate that fails. Completion alone stops a cut run."""
    if not record["metrics"]["completion"]["completed"]:
        return {("completion", "")}
    return {(g["name"], g["signal"]) for g in record["gates"][verdict] if g["passed"] is False}
