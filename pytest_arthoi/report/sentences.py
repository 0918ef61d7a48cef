"""A verdict for people who have not read the protocol. `record_text.py` has the exact form."""

from collections.abc import Mapping
from typing import Any

from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.report.record_text import (
    SIGNS,
    amount,
    deciding_gate,
    describe_gate,
    frames_run,
    gate_subject,
)

_ENDS = {  # termination: (what happens, its name)
    "fall": ("The robot falls", "the fall"),
    "nan": ("The simulation stops being finite", "a value is not finite"),
    "crash": ("The simulator crashes", "the crash"),
    "timeout": ("The rollout times out", "the timeout"),
}
_EARLY = ("The rollout ends early", "the early end")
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
    ("handling.stalled", _RUN): (
        "longest contact gap, joint stalled",
        "Contact is missing and the joint does not follow for {} in a row",
    ),
    ("handling.coverage", None): (
        "contact coverage while moving",
        "Contact is made on {} of the movement frames that require it",
    ),
    ("endpoints.midway_shortfall", None): (
        "shortfall at a goal on the way",
        "The joint stays short of a goal on the way by {} of the reference's range",
    ),
    ("endpoints.final_error", None): (
        "error at the last frame",
        "At the last frame the joint is off by {} of the reference's range",
    ),
    ("endpoints.final_shortfall", None): (
        "shortfall at the last frame",
        "At the last frame the joint is short by {} of the reference's range",
    ),
    ("endpoints.shortfall", _RUN): (
        "longest time short of a rest position",
        "The joint is short of where the reference rests for {} in a row",
    ),
    ("endpoints.head_start", None): (
        "head start at the first frame",
        "The joint starts ahead by {} of the reference's range",
    ),
    ("motor.help_share", None): (
        "frames with a motor's help",
        "A motor of the object helps on {} of the movement frames",
    ),
    ("object_root.error_m", _RUN): (
        "longest base excursion",
        "The object's base is too far off for {} in a row",
    ),
    ("goal.held_seconds", None): ("time at the goal", "The joints stay at the goal for {}"),
    ("progress.value", None): ("progress", "The joint makes {} of the reference's movement"),
    ("progress.hold", None): ("hold", "The joint holds {} of the reference's movement"),
}
_FLAGS = {  # (signal, reducer), where true is needed: (its name in a table, its failure)
    ("goal.at_goal", "ever"): ("at the goal at some frame", "The goal is never reached"),
    ("goal.at_goal", "last"): (
        "at the goal at the end",
        "The joints are not at the goal at the end",
    ),
}
_SIGNALS = {
    "human.error_m": "body error",
    "object_motion.error": "joint error",
    "object_root.error_m": "error of the object's base",
    "endpoints.shortfall": "shortfall at rest",
    "goal.at_goal": "at the goal",
    "object_root.error_rad": "rotation error of the object's base",
    "posture.root_height_m": "height of the root",
    "link_error.worst_m": "position error of the worst link",
    "link_error.worst_rad": "rotation error of the worst link",
    "key_bodies.error_m": "error of the key bodies",
    "object_points.error_m": "error of the object's points",
    "hand_contact.lost_seconds": "time in a row without contact",
    "hand_contact.total_lost_seconds": "total time without contact",
    "closest.position_m": "position error at the closest frame",
    "closest.rotation_rad": "rotation error at the closest frame",
    "closest.hinge_rad": "hinge error at the closest frame",
    "hinge.angle_rad": "hinge angle",
    "lift.seconds": "time lifted",
}
_REDUCED = {None: "{}", "last": "{} at the end"}
_REDUCED |= {name: f"{name} {{}}" for name in ("mean", "largest", "smallest")}
_BOUNDS = {
    "at_most": "at most {} is allowed",
    "below": "it must be under {}",
    "at_least": "at least {} is needed",
    "above": "it must be over {}",
}


def _plain(gate: Mapping[str, Any]) -> tuple[str, str] | None:
    """A gate's name in a table and its finding. A metric of another package keeps its own names."""
    key: Any = gate["signal"], gate["reduce"]
    signal, reduce = key
    if key in _PLAIN or key in _FLAGS:
        return _PLAIN.get(key) or _FLAGS[key]
    if signal in _SIGNALS and reduce in _REDUCED and gate["comparison"] != "equals":
        subject = _REDUCED[reduce].format(_SIGNALS[signal])
        return subject, f"The {subject} is {{}}"
    return None


def _amounts(gate: Mapping[str, Any]) -> tuple[str, str]:
    """A gate's value and limit. Known shares are percentages, and rounding never hides a miss."""
    value, limit = gate["value"], gate["limit"]
    share = (gate["signal"], gate["reduce"]) in _PLAIN and not gate["unit"]

    def words(number: Any, digits: int) -> str:
        if isinstance(number, bool):
            return "yes" if number else "no"
        return f"{100 * number:.{digits}g} %" if share else amount(number, gate["unit"])

    needed = "" if limit is None else words(limit, 4)
    if value is None:
        return "skipped" if gate.get("passed") is None else "no value", needed
    if words(value, 3) == needed and value != limit:
        return amount(repr(value), gate["unit"]), amount(repr(limit), gate["unit"])
    return words(value, 3), needed


def gate_cells(gate: Mapping[str, Any]) -> tuple[str, str, str]:
    """Return what a gate measures, what it found, and what it needs."""
    plain, (value, limit) = _plain(gate), _amounts(gate)
    bare = gate["comparison"] == "equals" or not limit
    needs = limit if bare else f"{SIGNS[gate['comparison']]} {limit}"
    return plain[0] if plain else gate_subject(gate), value, needs


def ending_cells(
    termination: str, valid_frames: int, scheduled_frames: int
) -> tuple[str, str, str]:
    """Return the same three cells for a rollout that did not run to its end."""
    name = _ENDS.get(termination, _EARLY)[1]
    needs = f"all {scheduled_frames}" if valid_frames < scheduled_frames else "a normal end"
    return f"frames before {name}", str(valid_frames), needs


def signal_words(path: str) -> tuple[str, str]:
    """Return a signal's title, and the first line of its docstring as a note."""
    note = (quantity_named(path)[1].__doc__ or "").partition("\n")[0].rstrip(".").replace("`", "")
    return _SIGNALS[path].capitalize() if path in _SIGNALS else path, note[:1].lower() + note[1:]


def verdict_sentence(record: Mapping[str, Any]) -> str:
    """Return why one of the engine's records passes or fails."""
    if record["success"] is None:
        return "This protocol gives figures, and no verdict on this rollout"
    if record["success"]:
        checked = " that could be checked" if record["skipped_gates"] else ""
        return f"The rollout passes every gate{checked}"
    if not (gate := deciding_gate(record)):
        return f"{_ENDS.get(record['failure_reason'], _EARLY)[0]} after {frames_run(record)}"
    key = gate["signal"], gate["reduce"]
    if gate["value"] is None:
        return f"The {gate['name']} gate fails, because {gate_cells(gate)[0]} has no value"
    if key in _FLAGS and gate["limit"] is True:
        return _FLAGS[key][1]
    plain = _plain(gate)
    if not plain or gate["comparison"] not in _BOUNDS:
        return f"The {gate['name']} gate fails: {describe_gate(gate)}"
    value, limit = _amounts(gate)
    return f"{plain[1].format(value)}; {_BOUNDS[gate['comparison']].format(limit)}"


def limit_words(limit: Mapping[str, Any]) -> str:
    """Return what one of a calibration's thresholds limits, as in `longest contact gap ≤`."""
    plain, sign = _plain(limit), SIGNS[limit["comparison"]]
    if limit["reduce"] == "each frame":
        return f"a frame is bad at {_SIGNALS.get(limit['signal'], limit['signal'])} {sign}"
    return f"{plain[0] if plain else gate_subject(limit)} {sign}"
