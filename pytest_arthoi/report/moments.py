"""The frames that decided a gate: where a page opens, and where its "show" goes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.runs import runs

Span: TypeAlias = tuple[int, int]
"""A first and a last frame."""

_BEHIND = {
    "contact": "contact.missing",
    "endpoints.midway_shortfall": "endpoints.shortfall",
    "goal.at_goal": "goal.share",
    "handling.coverage": "contact.missing",
    "handling.longest_stall_seconds": "handling.stalled",
    "human": "human.error_m",
    "object_motion": "object_motion.error",
    "object_root": "object_root.error_m",
    "progress": "object_motion.error",
    "sonic.height_excess_m": "sonic.height_m",
    "sonic.rotation_excess_rad": "sonic.rotation_rad",
}
"""For a gate that has no frame of its own: the signal to look at, by the gate's path or metric."""
_AT_AN_END = {
    "endpoints.head_start": 0,
    **dict.fromkeys(("endpoints.final_error", "endpoints.final_shortfall", "progress.hold"), -1),
    **dict.fromkeys(("object_motion.endpoint_error", "object_tracking.final_position_mm"), -1),
    **dict.fromkeys(("closest.position_m", "closest.rotation_rad", "closest.hinge_rad"), -1),
    **dict.fromkeys(("goal.held_seconds", "goal.progress"), -1),
}
"""The figures that the first or the last frame decides."""
_WHILE_MOVING = ("contact.movement_coverage", "handling.coverage")
_NEVER = (("ever", True), ("always", False))
"""The reducers and values of gates that fail because something never happens."""


def frames_against(gate: Gate, values: NDArray[Any], measurements: Measurements) -> Flags:
    """Return the frames of a gate's signal that count against the gate."""
    holds: Flags = (gate.frames or gate).holds(values, measurements.motion_type)
    against = holds if gate.frames and not gate.is_lower else ~holds
    return against & _judged(gate, values, measurements)


def timed_run(gate: Gate, values: NDArray[Any], measurements: Measurements) -> Span | None:
    """Return the run of frames whose length is the gate's value, if the gate times one."""
    if gate.frames is None or gate.reduce == "share":
        return None
    judged = _judged(gate, values, measurements)
    marked = gate.frames.holds(values, measurements.motion_type) & judged
    if gate.reduce == "final_run_seconds":
        return runs(marked)[-1] if marked[judged][-1:].any() else None
    return _longest(marked)


def deciding_frames(gate: Gate, measurements: Measurements) -> Span | None:
    """Return the frames that explain a failed gate best, or None if no frame does."""
    if not measurements.frames or (values := measurements.value(gate.signal)) is None:
        return None
    if gate.signal in _AT_AN_END:
        return (_AT_AN_END[gate.signal] % measurements.frames,) * 2
    if gate.reduce is None or values.ndim != 1 or (gate.reduce, gate.equals) in _NEVER:
        return _behind(gate.signal, measurements)
    if not len(judged := np.flatnonzero(_judged(gate, values, measurements))):
        return None
    if gate.reduce == "last":
        return (int(judged[-1]),) * 2
    against = frames_against(gate, values, measurements)
    if gate.reduce == "final_run_seconds" and gate.is_lower:
        return runs(against)[-1] if against.any() else None
    if gate.frames:
        return timed_run(gate, values, measurements) or _longest(against)
    if values.dtype == bool:
        return runs(against)[0] if against.any() else None
    least = gate.reduce == "smallest" or (gate.reduce == "mean" and gate.is_lower)
    return (int(judged[(np.argmin if least else np.argmax)(values[judged])]),) * 2


def _judged(gate: Gate, values: NDArray[Any], measurements: Measurements) -> Flags:
    """The frames that the gate does not spare."""
    frames, scheduled = np.arange(len(values)), measurements.rollout.scheduled_frames
    return (frames >= gate.spare_first) & (frames < scheduled - gate.spare_last)


def _longest(flags: Flags) -> Span | None:
    return max(runs(flags), key=lambda run: run[1] - run[0], default=None)


def _behind(path: str, measurements: Measurements) -> Span | None:
    signal = _BEHIND.get(path) or _BEHIND.get(path.partition(".")[0])
    if signal is None or (values := measurements.value(signal)) is None:
        return None
    if path in _WHILE_MOVING and (phases := measurements.get(Phases)):
        return _longest(values & phases.moving) or _longest(values)
    if path == "endpoints.midway_shortfall" and (phases := measurements.get(Phases)):
        values = values[: max(each.phases[-1].start for each in phases.active) + 1]
    return _longest(values) if values.dtype == bool else (int(values.argmax()),) * 2
