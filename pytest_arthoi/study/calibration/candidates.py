"""B1: other values for each threshold, and the same rollout at half its frame rate."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.gates import Condition, Gate
from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.metric_base.settings import UNIT_OF, MotionType
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.validated import Rollout

_FACTORS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4)
_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_GATHERED = ("contact_force", "part_force", "environment_force")


class Threshold(NamedTuple):
    """One limit of one verdict, with that verdict's gates for each candidate value of it."""

    about: dict[str, Any]
    motion_type: MotionType | None
    """The only type to which the limit applies, if it is in joint units."""
    candidates: dict[float, list[Gate]]


def thresholds(protocol: Protocol) -> Iterator[Threshold]:
    """Yield each limit above zero once, the primary verdict's first. One moves at a time."""
    seen: set[str] = set()
    for verdict in sorted(protocol.verdicts, key=lambda name: name != protocol.primary):
        gates = protocol.verdicts[verdict] or []
        for place, gate in enumerate(gates):
            if (meaning := gate.model_dump_json()) not in seen:
                seen.add(meaning)
                yield from _limits(verdict, gates, place)


def _limits(verdict: str, gates: Sequence[Gate], place: int) -> Iterator[Threshold]:
    gate = gates[place]
    for condition in filter(None, (gate.frames, gate)):
        unit = quantity_named(gate.signal)[1].unit
        if condition is gate and gate.frames:
            unit = "" if gate.reduce == "share" else "s"
        kinds: list[MotionType | None] = ["revolute", "prismatic"] if condition.per_type else [None]
        for kind in kinds:
            current = condition.limit(kind)
            if isinstance(current, bool) or not current:
                continue
            values = [float(f"{current * factor:.3g}") for factor in _FACTORS if factor != 1]
            candidates = {}
            for value in sorted({current, *(_SHARES if not unit and current <= 1 else values)}):
                moved = _with_limit(condition, kind, value)
                changed = moved if condition is gate else gate.model_copy(update={"frames": moved})
                candidates[value] = [*gates[:place], changed, *gates[place + 1 :]]
            about: dict[str, Any] = {"verdict": verdict, "gate": gate.name, "signal": gate.signal}
            about |= {"reduce": gate.reduce if condition is gate else "each frame"}
            about |= {"comparison": condition.comparison, "motion_type": kind or "all"}
            unit_now = unit.replace("joint", UNIT_OF[kind]) if kind else unit
            yield Threshold(about | {"unit": unit_now, "current": current}, kind, candidates)


def _with_limit(condition: Condition, kind: MotionType | None, value: float) -> Any:
    limit = getattr(condition, condition.comparison)
    limit = limit.model_copy(update={kind: value}) if kind else value
    return condition.model_copy(update={condition.comparison: limit})


def at_half_rate(rollout: Rollout) -> dict[str, Any]:
    """Return the arrays that a recorder would have saved at half the rate: the even frames.

    A force is the largest over a frame's physics steps, so it takes in the dropped frame before it.
    """
    arrays = {name: rollout[name] for name in rollout if rollout.holds(name)}
    for name, array in arrays.items():
        if ARRAYS[name].sizes[:1] in (("S",), ("T",)):
            arrays[name] = array[::2].copy()
        if name in _GATHERED:
            arrays[name][1:] = np.maximum(array[2::2], array[1:-1:2])
    if "ref_phases" in arrays:
        arrays["ref_phases"] = arrays["ref_phases"] // [1, 2, 2]
    # A rollout that is one frame short must not become whole.
    short = rollout.valid_frames < rollout.scheduled_frames and rollout.termination == "completed"
    return arrays | {
        "fps": rollout.fps / 2,
        "valid_frames": (rollout.valid_frames + 1) // 2,
        "termination": "early_termination" if short else rollout.termination,
    }
