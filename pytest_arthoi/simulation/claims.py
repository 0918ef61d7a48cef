"""What a scenario asserts: of the simulator's state, and of each protocol's record."""

import json
from typing import Literal, Self, TypeGuard

from pydantic import JsonValue, NonNegativeFloat, model_validator

from pytest_arthoi.storage.config import Model


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Bound(Model):
    """Either `equals`, for a number `within` a tolerance, or a range with `min`, `max` or both."""

    equals: JsonValue = None
    """The exact value: any JSON value."""
    within: NonNegativeFloat | None = None
    """For a number, the tolerance of `equals`."""
    min: float | None = None
    """The smallest value, in place of `equals`."""
    max: float | None = None
    """The largest value, in place of `equals`."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self._is_range and self.equals is not None:
            raise ValueError("give `equals`, or `min` and `max`, not both")
        if not self._is_range and "equals" not in self.model_fields_set:
            raise ValueError("give `equals`, `min` or `max`")
        if self.within is not None and not _is_number(self.equals):
            raise ValueError("`within` goes with a number under `equals`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"`min` is {self.min:g}, which is above `max`")
        return self

    @property
    def _is_range(self) -> bool:
        return self.min is not None or self.max is not None

    def holds(self, actual: object) -> bool:
        """Return whether `actual` is as stated. `true` is not 1, and `null` is in no range."""
        if not _is_number(actual):
            return not self._is_range and not _is_number(self.equals) and actual == self.equals
        if self._is_range:
            return (self.min is None or actual >= self.min) and (
                self.max is None or actual <= self.max
            )
        if not _is_number(self.equals):
            return False
        return abs(actual - self.equals) <= (self.within or 0) + 1e-9

    def describe(self) -> str:
        """Return the expected value in words."""
        if self.min is not None and self.max is not None:
            return f"between {self.min:g} and {self.max:g}"
        if self._is_range:
            return f"at most {self.max:g}" if self.min is None else f"at least {self.min:g}"
        value = json.dumps(self.equals, ensure_ascii=False)
        return f"{value} ± {self.within:g}" if self.within else value


class Expectation(Bound):
    """What one field of a protocol's record must be, and the clause that says so."""

    clause: str
    """The code of the rule from which the value follows."""
    field: str
    """A dotted path in the record, such as `metrics.progress.phases.0.value`."""


Measure = Literal[
    "final",
    "peak",
    "travel",
    "reading",
    "motor_force",
    "touch_s",
    "longest_gap_s",
    "nearest_m",
    "lowest_m",
    "moved_m",
    "off_reference_m",
]
PAIR_MEASURES = ("touch_s", "longest_gap_s", "nearest_m")


class Claim(Bound):
    """What must have happened in the simulator for the scenario to show what its name says."""

    measure: Measure
    """Of a channel: its `final`, `peak` or `travel`; the joint's last `reading` in rad or m; the
    largest `motor_force`. Of two bodies: `touch_s` with 0.5 N or more, the `longest_gap_s` between
    touches, or the `nearest_m` distance. Of one body: its `lowest_m` height, or its largest
    distance from its start (`moved_m`) or its reference (`off_reference_m`)."""
    of: str
    """A channel, such as `door_deg`, or a body. `human`, `floor` and `ram` are bodies too."""
    against: str | None = None
    """The other body, for the measures of a pair."""
    until_s: NonNegativeFloat | None = None
    """Look at the simulation up to this time alone."""

    @model_validator(mode="after")
    def _pair(self) -> Self:
        if (self.measure in PAIR_MEASURES) != (self.against is not None):
            raise ValueError(f"`against` goes with these measures: {', '.join(PAIR_MEASURES)}")
        return self
