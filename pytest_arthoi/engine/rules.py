"""A gate ready to apply: all that does not depend on the rollout is worked out once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pytest_arthoi.engine.gates import COMPARISONS, Gate
from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.engine.record import GateResult
from pytest_arthoi.errors import MetricError
from pytest_arthoi.metric_base import Arrays, finite
from pytest_arthoi.metric_base.settings import MotionType, resolved
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.runs import final_run, first_true, longest_run, run_lengths
from pytest_arthoi.metrics.utils.stacks import (
    Unstackable,
    at,
    count,
    largest,
    mean,
    share,
    smallest,
)

_REDUCERS: dict[str, Callable[[Any], Any]] = {
    "mean": mean,
    "largest": largest,
    "smallest": smallest,
    "last": lambda values: at(values, -1) if values.size else None,
    "ever": lambda flags: count(flags) > 0 if flags.size else None,
    "always": lambda flags: count(~flags) == 0 if flags.size else None,
}


class Rule:
    """One gate, with its limits and its unit for one motion type."""

    def __init__(self, gate: Gate, motion_type: MotionType | None = None) -> None:
        self.metric, quantity = quantity_named(gate.signal)
        self.quantity, self.if_null, self._reduce = quantity.name, gate.if_null, gate.reduce
        self.name, self.needs = gate.name, quantity.needs
        self._expects = None if quantity.annotated else gate.expects
        self._first, self._spared_last = gate.spare_first, gate.spare_last
        self.by_type: dict[MotionType | None, Rule] = {}
        """The rules that replace this one, if a limit is in rad or m."""
        if motion_type is None and (gate.frames or gate).per_type:
            self.by_type = {each: Rule(gate, each) for each in ("revolute", "prismatic")}
        self._holds, self._limit = COMPARISONS[gate.comparison], gate.limit(motion_type)
        self._wants_many = gate.is_lower
        self._marks, unit = None, resolved(quantity.unit, motion_type)
        if gate.frames:
            self._marks = COMPARISONS[gate.frames.comparison]
            self._frame_limit = gate.frames.limit(motion_type)
            unit = "" if gate.reduce == "share" else "s"
        self._without_a_value: GateResult = {
            "name": gate.name,
            "clause": gate.clause,
            "signal": gate.signal,
            "reduce": gate.reduce,
            "value": None,
            "comparison": gate.comparison,
            "limit": self._limit,
            "unit": unit,
            "passed": False if gate.if_null == "fail" else None,
            "first_bad_frame": None,
        }

    def result(self, value: Any, rollout: Arrays) -> GateResult:
        """Return the gate's entry in the record, given its figure or signal."""
        result = self._without_a_value.copy()
        if self._expects and value is not None:
            self._check(value, result["signal"])
        if value is not None and self._reduce:
            if self._first or self._spared_last:
                value = value[..., self._judged(rollout)]
            value, bad = self._reduced(value, rollout.fps)
            result["first_bad_frame"] = first_true(bad, offset=self._first)
        if value is not None:
            of_a_stack = type(value) is np.ndarray
            if of_a_stack and value.dtype.hasobject:  # It is null for some of the rollouts.
                raise Unstackable
            holds = self._holds(value, self._limit)
            result["value"], result["passed"] = value, holds if of_a_stack else bool(holds)
        return result

    def _check(self, value: Any, path: str) -> None:
        """Refuse a value of the wrong kind from a method that has no return annotation."""
        if isinstance(value, np.ndarray):
            fits = not value.size or (value.dtype.kind == "b") == (self._expects == "flag")
        else:
            fits = type(value) in ((bool,) if self._expects == "flag" else (int, float))
        if not fits:
            raise MetricError(
                f"{path} gives no {self._expects}, which the gate {self.name!r} needs; `equals` is "
                "for true and false, and the other comparisons are for one number"
            )

    def violations(self, values: Floats, rollout: Arrays) -> Flags:
        """Return the frames that violate a gate which `fails_at_a_frame`.

        A persistent violation begins at the frame with which its run becomes too long.
        """
        violated, judged = np.zeros(len(values), dtype=bool), self._judged(rollout)
        values = values[judged]
        if self._marks:
            values = run_lengths(self._marks(values, self._frame_limit)) / rollout.fps
        violated[judged] = ~self._holds(values, self._limit)
        return violated

    def _judged(self, rollout: Arrays) -> slice:
        return slice(self._first, max(0, rollout.scheduled_frames - self._spared_last))

    def _reduced(self, values: Floats, fps: float) -> tuple[Any, Flags]:
        """Return the gate's one number, and the frames that count against it."""
        if self._marks is None:
            value = _REDUCERS[str(self._reduce)](values)
            bad = ~self._holds(values, self._limit)
            is_number = value is not None and values.dtype.kind == "f"
            return finite(value) if is_number else value, bad
        marked = self._marks(values, self._frame_limit)
        if self._reduce == "share":
            value = share(marked)
        else:
            run = longest_run if self._reduce == "longest_run_seconds" else final_run
            value = run(marked) / fps
        return value, ~marked if self._wants_many else marked
