"""A verdict for people who have not read the protocol. `wording.py` has the exact form."""

from collections.abc import Mapping
from typing import Any

from pytest_arthoi.report.record_text import SIGNS, amount, describe_gate, gate_subject

_ENDS = {
    "fall": "The humanoid falls",
    "nan": "The simulation stops being finite",
    "crash": "The simulator crashes",
    "timeout": "The rollout times out",
    "early_termination": "The rollout ends early",
}
_RUN = "longest_run_seconds"
_PLAIN = {  # (signal, reducer): (its name in a table, its finding in a sentence)
    ("completion.valid_frames", None): ("valid", "The rollout lasts {}"),
    ("human.error_m", _RUN): ("longest body excursion", "The body is too far off for {} in a row"),
    ("human.error_m", "mean"): ("mean body error", "The body is {} off on average"),
    ("object_motion.error", _RUN): (
        "longest joint excursion",
        "The object's joint is too far off for {} in a row",
    ),
    ("object_motion.active_position_mae", None): (
        "mean joint error",
        "The object's joint is {} off on average",
    ),
    ("object_motion.idle_ratio", None): (
        "joint error against an idle object's",
        "The joint's error is {} of that of an object that never moves",
    ),
    ("object_root.error_m", "mean"): ("mean base error", "The object's base is {} off on average"),
    ("contact.missing", _RUN): ("longest contact gap", "Contact is missing for {} in a row"),
    ("contact.coverage", None): (
        "contact coverage",
        "Contact is made on {} of the frames that require it",
    ),
    ("progress.value", None): ("progress", "The joint makes {} of the reference's movement"),
    ("progress.hold", None): ("hold", "The joint holds {} of the reference's movement"),
}
_SIGNALS = {"human.error_m": "body error", "object_motion.error": "joint error"}
_BOUNDS = {
    "at_most": "at most {} is allowed",
    "below": "it must be under {}",
    "at_least": "at least {} is needed",
    "above": "it must be over {}",
}


def _amounts(gate: Mapping[str, Any]) -> tuple[str, str]:
    """A gate's value and limit. Known shares are percentages, and rounding never hides a miss."""
    value, limit = gate["value"], gate["limit"]
    words = amount(value, gate["unit"]), amount(limit, gate["unit"])
    if (gate["signal"], gate["reduce"]) in _PLAIN and not gate["unit"]:
        words = "null" if value is None else f"{100 * value:.3g} %", f"{100 * limit:.4g} %"
    if words[0] == words[1] and value != limit:
        return amount(repr(value), gate["unit"]), amount(repr(limit), gate["unit"])
    return words


def gate_cells(gate: Mapping[str, Any]) -> tuple[str, str, str]:
    """Return what a gate measures, what it found, and what it needs."""
    plain = _PLAIN.get((gate["signal"], gate["reduce"]))
    value, limit = _amounts(gate)
    return plain[0] if plain else gate_subject(gate), value, f"{SIGNS[gate['comparison']]} {limit}"


def verdict_sentence(record: Mapping[str, Any]) -> str:
    """Return why one of the engine's records passes or fails."""
    completion = record["metrics"]["completion"]
    if record["success"] is None:
        return "This protocol gives figures, and no verdict on this rollout"
    if record["success"]:
        return "The rollout runs to its end and passes every gate"
    if not completion["completed"]:
        frames = f"{completion['valid_frames']} of {completion['scheduled_frames']} frames"
        return f"{_ENDS[completion['termination']]} after {frames}"
    gates = record["gates"][record["protocol"]["primary"]]
    gate = next(gate for gate in gates if gate["passed"] is False)
    plain = _PLAIN.get((gate["signal"], gate["reduce"]))
    if not plain or gate["value"] is None or gate["comparison"] not in _BOUNDS:
        return f"The {gate['name']} gate fails: {describe_gate(gate)}"
    value, limit = _amounts(gate)
    return f"{plain[1].format(value)}; {_BOUNDS[gate['comparison']].format(limit)}"


def limit_words(limit: Mapping[str, Any]) -> str:
    """Return what one of a calibration's thresholds limits, as in `longest contact gap ≤`."""
    plain, sign = _PLAIN.get((limit["signal"], limit["reduce"])), SIGNS[limit["comparison"]]
    if limit["reduce"] == "each frame":
        return f"a frame is bad at {_SIGNALS.get(limit['signal'], limit['signal'])} {sign}"
    return f"{plain[0] if plain else gate_subject(limit)} {sign}"
