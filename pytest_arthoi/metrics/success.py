"""F12 to F15: verdicts. They read atomic results and their own limits, never the rollout (C3)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pytest_arthoi.metrics.base import finite
from pytest_arthoi.metrics.gates import Gate
from pytest_arthoi.metrics.measurements import Measurements
from pytest_arthoi.metrics.settings import MotionType
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.reduce import largest, mean, share, smallest
from pytest_arthoi.metrics.utils.runs import final_run, first_true, longest_run, run_lengths

_REDUCERS: dict[str, Callable[[Floats], float | bool | None]] = {
    "mean": mean,
    "largest": largest,
    "smallest": smallest,
    "last": lambda values: values[-1].item() if len(values) else None,
    "ever": lambda flags: bool(flags.any()) if len(flags) else None,
    "always": lambda flags: bool(flags.all()) if len(flags) else None,
}


class Verdict(NamedTuple):
    passed: bool | None
    failure_reason: str | None
    gates: list[dict[str, Any]]


def judge(gates: Sequence[Gate], measurements: Measurements) -> Verdict:
    """Fail first on the termination, then on the first gate that fails."""
    results = [dict(_applied(gate, measurements)) for gate in gates]
    for gate, result in zip(gates, results, strict=True):
        if result["passed"] is None and gate.if_null == "undecided":
            return Verdict(None, None, results)
    if not measurements.completion.completed:
        return Verdict(False, measurements.completion.termination, results)
    reason = next((result["name"] for result in results if result["passed"] is False), None)
    return Verdict(reason is None, reason, results)


def violations(gate: Gate, measurements: Measurements) -> Flags | None:
    """Return the frames that violate a gate which `fails_at_a_frame`, or None if none does.

    A persistent violation begins at the frame with which its run becomes too long.
    """
    result = _applied(gate, measurements)
    if result["value"] is None or result["passed"]:
        return None
    values = measurements.value(gate.signal)
    motion_type = measurements.motion_type if (gate.frames or gate).per_type else None
    if gate.frames:
        values = run_lengths(gate.frames.holds(values, motion_type)) / measurements.rollout.fps
    violated: Flags = ~gate.holds(values, motion_type)
    return violated


def _applied(gate: Gate, measurements: Measurements) -> dict[str, Any]:
    """Apply a gate once. It is kept with its result, so that no other gate can get its id."""
    if id(gate) not in measurements.applied:
        measurements.applied[id(gate)] = gate, _apply(gate, measurements)
    return measurements.applied[id(gate)][1]


def _apply(gate: Gate, measurements: Measurements) -> dict[str, Any]:
    motion_type = measurements.motion_type if (gate.frames or gate).per_type else None
    value, first_bad_frame = measurements.value(gate.signal), None
    unit = measurements.unit(gate.signal)
    if value is not None and gate.reduce:
        value, first_bad_frame = _reduce(gate, value, motion_type, measurements.rollout.fps)
    if gate.frames:
        unit = "" if gate.reduce == "share" else "s"
    passed = False if gate.if_null == "fail" else None
    if value is not None:
        passed = bool(gate.holds(value, motion_type))
    return {
        "name": gate.name,
        "clause": gate.clause,
        "signal": gate.signal,
        "reduce": gate.reduce,
        "value": value,
        "comparison": gate.comparison,
        "limit": gate.limit(motion_type),
        "unit": unit,
        "passed": passed,
        "first_bad_frame": first_bad_frame,
    }


def _reduce(
    gate: Gate, values: Floats, motion_type: MotionType | None, fps: float
) -> tuple[float | None, int | None]:
    """Return the gate's one number, and the first frame that counts against it."""
    if gate.frames is None:
        value = _REDUCERS[str(gate.reduce)](values)
        bad = ~gate.holds(values, motion_type)
        return finite(value) if isinstance(value, float) else value, first_true(bad)
    marked = gate.frames.holds(values, motion_type)
    if gate.reduce == "share":
        value = share(marked)
    else:
        value = (longest_run if gate.reduce == "longest_run_seconds" else final_run)(marked) / fps
    wants_many = gate.comparison in ("at_least", "above")
    return value, first_true(~marked if wants_many else marked)
