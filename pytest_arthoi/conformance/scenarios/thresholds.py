"""What a user's own thresholds do to the scenarios' verdicts."""

from typing import Literal, NamedTuple

from pytest_arthoi.conformance.contract import starting_point, suite_of
from pytest_arthoi.conformance.scenarios.expectations import catching
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.metric import evaluate_many
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.rollout.reader import RolloutSource
from pytest_arthoi.simulation.scenario import Scenario


class Effect(NamedTuple):
    """`let_through` is a negative scenario that passes although a gate that catches it is on."""

    kind: Literal["changed", "waived", "let_through"]
    text: str


def shipped_twin(protocol: Protocol) -> Protocol | None:
    """Return the shipped protocol of the same name, if there is one."""
    return load_protocol(protocol.name) if protocol.name in PROTOCOLS else None


def is_shipped(protocol: Protocol) -> bool:
    """Return whether a protocol means exactly what a shipped one does."""
    twin = shipped_twin(protocol)
    return twin is not None and twin.signature == protocol.signature


def verdict_of(result: AnyRecord | Exception) -> str:
    """Return a verdict in a word or two."""
    if isinstance(result, Exception):
        return "refused"
    return {True: "pass", False: f"fail ({result['failure_reason']})", None: "no verdict"}[
        result["success"]
    ]


def effect_of(protocol: Protocol, scenario: Scenario, rollout: RolloutSource) -> Effect | None:
    """Return how the verdict differs from that of the shipped protocol of the same name."""
    shipped, own = evaluate_many(rollout, [starting_point(protocol), protocol])
    before, after = verdict_of(shipped), verdict_of(own)
    if before == after:
        return None
    negative = suite_of(protocol).caught_by(scenario)
    if not negative or after != "pass" or isinstance(shipped, Exception):
        return Effect("changed", f"{before} → {after}")
    primary = str(protocol.primary)
    enabled = {(gate.name, gate.signal) for gate in protocol.verdicts[primary] or ()}
    still_on = catching(shipped, primary) & {*enabled, ("completion", "")}
    if not still_on:
        gates = ", ".join(scenario.caught_by)
        return Effect(
            "waived", f"{before} → pass, as {primary} has no test left to catch it ({gates})"
        )
    gates = ", ".join(sorted({name for name, _ in still_on}))
    return Effect("let_through", f"{before} → pass; it should be caught by {gates}")
