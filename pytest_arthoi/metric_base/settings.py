"""Types of settings that several metrics and gates share."""

from itertools import pairwise
from typing import Annotated, Any, Generic, Literal, TypeAlias, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag

from pytest_arthoi.storage.config import Model

T = TypeVar("T")

MotionType: TypeAlias = Literal["revolute", "prismatic"]
UNIT_OF = {"revolute": "rad", "prismatic": "m"}

Threshold: TypeAlias = Annotated[float, Field(ge=0)]
Positive: TypeAlias = Annotated[float, Field(gt=0)]


def _a_share(value: float) -> float:
    if value > 1:
        raise ValueError(f"found {value:g}, expected a share from 0 to 1; write 30 % as 0.3")
    return value


Share: TypeAlias = Annotated[
    Threshold, AfterValidator(_a_share), Field(json_schema_extra={"maximum": 1})
]


def resolved(unit: str, motion_type: MotionType | None) -> str:
    """Return the unit with `joint` as rad or m, if the motion type is known."""
    return unit.replace("joint", UNIT_OF[motion_type]) if motion_type else unit


def _ascending(grid: list[float]) -> list[float]:
    if len(grid) < 2 or any(a >= b for a, b in pairwise(grid)):
        raise ValueError(f"found {grid}, expected two or more numbers in ascending order")
    return grid


Grid: TypeAlias = Annotated[list[Threshold], AfterValidator(_ascending)]


def _switch(value: Any) -> str:
    return "<off>" if value is False else "<on>"


OrOff: TypeAlias = Annotated[
    Annotated[T, Tag("<on>")] | Annotated[Literal[False], Tag("<off>")], Discriminator(_switch)
]
"""A setting that `false`, and nothing else, switches off (C2)."""


class PerType(Model, Generic[T]):
    """One value for each motion type, as radians and metres never share a number."""

    revolute: T
    prismatic: T

    def of(self, motion_type: MotionType) -> T:
        """Return the value for one motion type."""
        return self.revolute if motion_type == "revolute" else self.prismatic
