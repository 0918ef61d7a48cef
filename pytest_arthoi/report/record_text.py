"""A record in words: its verdict, its gates and its figures, as plain text."""

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import GateResult

SIGNS = {"at_most": "≤", "below": "<", "at_least": "≥", "above": ">", "equals": "="}
_REDUCED = {
    "share": "share of frames marked in",
    "longest_run_seconds": "longest run in",
    "final_run_seconds": "final run in",
    "ever": "any frame of",
    "always": "every frame of",
}
_FLAG_WORDS = {
    None: ("true", "false"),
    "last": ("true at the end", "false at the end"),
    "ever": ("true in some frame", "false in every frame"),
    "always": ("true in every frame", "false in some frame"),
}


def amount(value: Any, unit: str = "") -> str:
    """Return a value to four significant digits, with its unit."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return f"{text} {unit}".rstrip()


def source_of(protocol: Mapping[str, Any]) -> str:
    """Return what is quoted beside a result: a protocol's name, signature and status."""
    return f"{protocol['name']} {protocol['signature']} ({protocol['status']})"


def describe_protocol(protocol: Mapping[str, Any]) -> str:
    """Return `source_of` a protocol, and then its evidence if it states any."""
    return "; ".join(filter(None, (source_of(protocol), protocol.get("evidence"))))


def gate_subject(gate: Mapping[str, Any]) -> str:
    """Return what one entry of a record's `gates` measures, as in `mean of human.error_m`."""
    reduce = _REDUCED.get(gate["reduce"], f"{gate['reduce']} of" if gate["reduce"] else "")
    return f"{reduce} {gate['signal']}".lstrip()


def describe_gate(gate: Mapping[str, Any]) -> str:
    """Return what one entry of a record's `gates` measured, against its limit."""
    if gate["comparison"] == "equals" and gate["value"] is not None:
        true, false = _FLAG_WORDS[gate["reduce"]]
        found, needed = (true, false) if gate["value"] else (false, true)
        missed: bool = gate["value"] != gate["limit"]
        return f"{gate['signal']} is {found}" + f"; it must be {needed}" * missed
    value, limit = amount(gate["value"], gate["unit"]), amount(gate["limit"], gate["unit"])
    if value == limit and gate["value"] != gate["limit"]:  # Rounding must not hide the difference.
        value = amount(repr(gate["value"]), gate["unit"])
    needs = f"needs {SIGNS[gate['comparison']]} {limit}"
    return f"{gate_subject(gate)} is {value}, {needs}"


def describe_verdict(record: Mapping[str, Any]) -> str:
    """Return the primary verdict in one sentence, with the value that decided it."""
    if record["success"] is None:
        return "No verdict: this protocol reports figures only"
    if record["success"]:
        return f"Success: {record['protocol']['primary']} passed"
    gate = deciding_gate(record)
    cause = describe_gate(gate) if gate else f"the rollout ends after {frames_run(record)}"
    return f"Failure ({record['failure_reason']}): {cause}"


def frames_run(record: Mapping[str, Any]) -> str:
    """Return `60 of 101 frames`."""
    return "{valid_frames} of {scheduled_frames} frames".format_map(record["metrics"]["completion"])


def deciding_gate(record: Mapping[str, Any]) -> GateResult | None:
    """Return the gate that makes a record fail, or None if an early end does."""
    if not record["metrics"]["completion"]["completed"]:
        return None
    gates: list[GateResult] = record["gates"][record["protocol"]["primary"]]
    return next(gate for gate in gates if gate["passed"] is False)


def remarks(record: Mapping[str, Any]) -> Iterator[str]:
    """Yield what a reader must know beside the verdict."""
    if (arrival := record["metrics"].get("arrival")) and arrival.get("late"):
        delay = amount(arrival.get("delay_seconds"), "s")
        yield f"The object reaches its goal {delay} late, and progress does not count that"
    if skipped := record["skipped_gates"]:
        yield f"Skipped, because the rollout lacks their arrays: {', '.join(skipped)}"


def describe_record(record: Mapping[str, Any], protocol: Protocol) -> str:
    """Return the short table that `arthoi score` prints."""
    rows = [
        ({True: "pass", False: "FAIL", None: "skip"}[gate["passed"]], describe_gate(gate))
        for gate in record["gates"].get(protocol.primary, ())
    ]
    figures = list(describe_figures(record, protocol))
    width = max(len(name) for name, _ in figures)
    return "\n".join(
        [
            describe_protocol(record["protocol"]),
            describe_verdict(record),
            *remarks(record),
            *(f"  {mark}  {text}" for mark, text in rows),
            "",
            *(f"{name:<{width}}  {text}" for name, text in figures),
        ]
    )


def describe_figures(record: Mapping[str, Any], protocol: Protocol) -> Iterator[tuple[str, str]]:
    """Yield the path of each figure and verdict that the record has, and its value in words."""
    metrics = record["metrics"]
    joint_unit = (metrics.get("object_motion") or {}).get("position_unit", "rad or m")
    for path, figure in protocol.figures.items():
        section, _, name = path.rpartition(".")
        value = (metrics[section] or {}).get(name)
        if value is not None and not isinstance(value, dict | list) and "_unit" not in name:
            yield path, amount(value, figure.unit.replace("joint", joint_unit))
    for name, verdict in metrics["success"].items():
        outcome = {True: "pass", False: f"fail ({verdict['failure_reason']})", None: "undecided"}
        yield f"success.{name}", outcome[verdict["passed"]]
