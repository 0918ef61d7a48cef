"""A gate: a signal, a reducer, a comparison and a limit. Every verdict is a list of these."""

import operator
import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Discriminator, Field, Tag, model_validator

from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.metric_base.settings import MotionType, PerType, Threshold
from pytest_arthoi.metrics.utils import compare
from pytest_arthoi.storage.config import Model

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "at_most": compare.at_most,
    "below": compare.below,
    "at_least": compare.at_least,
    "above": compare.above,
    "equals": operator.eq,
}
OF_MARKED_FRAMES = ("share", "longest_run_seconds", "final_run_seconds")
_SHARE = re.compile(
    r"(share|coverage|\.(rate|recall|auc|ratio)|length_ratio|^progress\.\w+|^shortcuts\.\w+)$"
)
"""The paths of the figures that lie between 0 and 1."""


def _form(limit: Any) -> str:
    return "<per type>" if isinstance(limit, dict | PerType) else "<number>"


Limit: TypeAlias = Annotated[
    Annotated[Threshold, Tag("<number>")] | Annotated[PerType[Threshold], Tag("<per type>")],
    Discriminator(_form),
]


class Condition(Model):
    """One comparison with one limit, written as in `at_most: 0.2`."""

    at_most: Limit | None = None
    """A limit. State exactly one of these five keys."""
    below: Limit | None = None
    """A limit that itself fails."""
    at_least: Limit | None = None
    """A lower limit."""
    above: Limit | None = None
    """A lower limit that itself fails."""
    equals: bool | None = None
    """The value that a flag must have."""

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if sum(getattr(self, name) is not None for name in COMPARISONS) != 1:
            raise ValueError(f"expected exactly one of {', '.join(COMPARISONS)}")
        return self

    @cached_property
    def comparison(self) -> str:
        """The name of the comparison that is stated."""
        return next(name for name in COMPARISONS if getattr(self, name) is not None)

    @property
    def is_upper(self) -> bool:
        """Whether the value must stay under the limit."""
        return self.comparison in ("at_most", "below")

    @property
    def is_lower(self) -> bool:
        """Whether the value must stay over the limit."""
        return self.comparison in ("at_least", "above")

    @cached_property
    def per_type(self) -> bool:
        """Whether the limit depends on the motion type."""
        return isinstance(getattr(self, self.comparison), PerType)

    def limit(self, motion_type: MotionType | None) -> Any:
        """Return the limit that applies to this motion type."""
        limit = getattr(self, self.comparison)
        if self.per_type:
            return None if motion_type is None else limit.of(motion_type)
        return limit

    def holds(self, value: Any, motion_type: MotionType | None) -> Any:
        """Return whether the condition holds, for a number or for each frame of a signal."""
        return COMPARISONS[self.comparison](value, self.limit(motion_type))


class Gate(Condition):
    """Passes if `signal`, reduced to one number, meets the condition."""

    name: str
    """The `failure_reason` of a rollout that fails here first."""
    signal: str
    """A signal or a figure, such as `human.error_m`."""
    reduce: (
        Literal[
            "mean", "largest", "smallest", "last", "share", "longest_run_seconds",
            "final_run_seconds", "ever", "always",
        ]
        | None
    ) = None  # fmt: skip
    """How a signal becomes one value. Leave it out for a figure."""
    frames: Condition | None = None
    """Marks the frames that `share` and the runs count, as in `{above: 0.1}`."""
    spare_first: Annotated[int, Field(ge=0)] = 0
    """The number of frames at the start that are not judged."""
    spare_last: Annotated[int, Field(ge=0)] = 0
    """The number of frames at the end of the schedule that are not judged."""
    if_null: Literal["fail", "skip", "undecided"] = "fail"
    """Without a value the gate can `fail`, which also makes its arrays required. Or the verdict can
    `skip` it, or be `undecided`, which is null."""
    clause: str | None = None
    """The code of the rule that it applies."""

    @model_validator(mode="after")
    def _fits_its_signal(self) -> Self:
        quantity = quantity_named(self.signal)[1]
        if (quantity.kind == "figure") != (self.reduce is None):
            advice = "remove `reduce`" if self.reduce else "add `reduce`"
            raise ValueError(f"{self.signal} is a {quantity.kind}; {advice}")
        if (self.reduce in OF_MARKED_FRAMES) != (self.frames is not None):
            raise ValueError(f"`frames` goes with, and only with, {', '.join(OF_MARKED_FRAMES)}")
        if self.reduce is None and (self.spare_first or self.spare_last):
            raise ValueError(f"{self.signal} is a figure, and has no frames to spare")
        self._fits_its_values(quantity.holds if quantity.annotated else self.expects)
        if self.reduce == "share" or (_SHARE.search(self.signal) and not self.reduce):
            self._fits_a_share(self.limit(None))
        in_joint_units = quantity.unit.startswith("joint")
        if (self.frames or self).per_type != in_joint_units or (self.frames and self.per_type):
            raise ValueError(
                "a limit in rad or m, and no other, is written {revolute: …, prismatic: …}; "
                f"{self.signal} is in {'rad or m' if in_joint_units else 'another unit'}"
            )
        return self

    def _fits_a_share(self, limit: float | None) -> None:
        if limit is not None and limit > 1:
            raise ValueError(
                f"{self.comparison}: found {limit:g}, expected a share from 0 to 1; "
                "write 30 % as 0.3"
            )

    def _fits_its_values(self, holds: str) -> None:
        if holds in ("text", "table"):
            raise ValueError(f"{self.signal} is a {holds} figure; a gate needs a number or a flag")
        suited = ("ever", "always") if holds == "flag" else ("mean", "largest", "smallest")
        if self.reduce not in (None, "last", *suited, *OF_MARKED_FRAMES):
            reducers = ", ".join(("last", *suited, *OF_MARKED_FRAMES))
            raise ValueError(f"{self.signal} is a {holds}; reduce it by one of {reducers}")
        if (self.frames or self).comparison == "equals" and holds == "number":
            raise ValueError(
                f"{self.signal} is a number, and `equals` is for true and false; "
                "use at_most, below, at_least or above"
            )
        if (self.frames or self).comparison != "equals" and holds == "flag":
            raise ValueError(f"{self.signal} is true or false; compare it by `equals`")
        if self.frames and self.comparison == "equals":
            raise ValueError(f"{self.reduce} is a number; use at_most, below, at_least or above")

    @property
    def expects(self) -> Literal["number", "flag"]:
        """What each value of its signal must be."""
        return "flag" if (self.frames or self).comparison == "equals" else "number"

    @property
    def fails_at_a_frame(self) -> bool:
        """Whether this is a first or a persistent violation: one that nothing later can undo."""
        if self.reduce in ("ever", "always"):
            return self.equals is (self.reduce == "always")
        if self.is_upper:
            return self.reduce in ("largest", "longest_run_seconds")
        return self.reduce == "smallest"
