"""Verdicts. They read atomic results and their own limits, never the rollout (C3)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.record import GateResult
from pytest_arthoi.engine.rules import Rule
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.stacks import choose

if TYPE_CHECKING:
    from pytest_arthoi.engine.measurements import Measurements


class Verdict(NamedTuple):
    passed: bool | None
    failure_reason: str | None
    gates: list[GateResult]


def judge(gates: Iterable[Gate], measurements: "Measurements") -> Verdict:
    """Return the verdict of gates that no protocol has made rules of."""
    return decide(map(Rule, gates), measurements)


def decide(rules: Iterable[Rule], measurements: "Measurements") -> Verdict:
    """Fail first on the termination, then on the first gate that fails."""
    results, passed, reason, undecided = [], True, None, False
    for rule in rules:
        result = _applied(rule, measurements)
        results.append(result.copy())
        if (holds := result["passed"]) is None:
            undecided |= rule.if_null == "undecided"
        elif holds is not True:  # In a stack, it has a flag for each rollout.
            reason = choose(passed, choose(holds, None, result["name"]), reason)
            passed = passed & holds
    if undecided:
        return Verdict(None, None, results)
    if not (completion := measurements.completion).completed:
        return Verdict(False, completion.termination, results)
    return Verdict(passed, reason, results)


def skipped_gates(rules: Iterable[Rule], measurements: "Measurements") -> list[str]:
    """Return the names of the gates that pass only because the rollout lacks their arrays."""
    present = measurements.rollout.present
    skipped = (
        rule.name
        for rule in rules
        if rule.if_null == "skip"
        and (
            (metric := measurements.get(rule.metric)) is None
            or metric.lacks_arrays
            or not present.issuperset(rule.needs)
        )
    )
    return list(dict.fromkeys(skipped))


def violations(rule: Rule, measurements: "Measurements") -> Flags | None:
    """Return the frames that violate a gate which `fails_at_a_frame`, or None if none does."""
    result = _applied(rule, measurements)
    if result["value"] is None or result["passed"]:
        return None
    values = measurements.value(result["signal"])
    return _for_its_type(rule, measurements).violations(values, measurements.rollout)


def _for_its_type(rule: Rule, measurements: "Measurements") -> Rule:
    return rule.by_type.get(measurements.motion_type, rule) if rule.by_type else rule


def _applied(rule: Rule, measurements: "Measurements") -> GateResult:
    """Apply a rule once, however many verdicts and metrics ask."""
    if rule not in measurements.applied:
        metric = measurements.get(rule.metric)
        value = None if metric is None else getattr(metric, rule.quantity)
        result = _for_its_type(rule, measurements).result(value, measurements.rollout)
        measurements.applied[rule] = result
    return measurements.applied[rule]
