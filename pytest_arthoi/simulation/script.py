"""What the humanoid is to do: the reference's script, and how the performance departs from it."""

from itertools import pairwise
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from pytest_arthoi.storage.config import Model

Keyframes: TypeAlias = Annotated[dict[NonNegativeFloat, float], Field(min_length=1)]
"""Values by time in seconds. Minimum-jerk moves join them, and the end values hold."""
Side: TypeAlias = Literal["right", "left"]


class Hand(Model):
    """A hand that goes to a link's handle and follows it along the script's motion."""

    holds: str
    """The link's name."""
    grips_s: list[Annotated[list[float], Field(min_length=1, max_length=2)]] = Field(
        default=[[0.7]], min_length=1
    )
    """Each grip's start and end; the last may have no end. Reaching takes the 0.7 s before the
    first. The reference's grips become `ref_contact`."""
    short_m: NonNegativeFloat | None = None
    """The knuckles stay this far in front of the handle. They can push it, but not pull."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        times = [time for grip in self.grips_s for time in grip]
        if any(len(grip) < 2 for grip in self.grips_s[:-1]) or any(
            later <= earlier for earlier, later in pairwise(times)
        ):
            raise ValueError("grips_s must rise in time, and only the last may have no end")
        return self


class Pelvis(Model):
    """Where the pelvis goes, from its standing place."""

    forward_m: Keyframes = Field(default={0: 0})
    left_m: Keyframes = Field(default={0: 0})
    up_m: Keyframes = Field(default={0: 0})


class Script(Model):
    """A motion of the object, and the hands and pelvis that go with it."""

    motion: dict[str, Keyframes] = Field(default={})
    """Keyframes by channel, such as `door_deg` or `second_drawer_m`. In a performance they set the
    object's start and the hand's path, and physics does the rest."""
    hands: dict[Side, Hand] | None = None
    """`right`, `left`, both, or `{}`. By default the right hand holds the scene's first link."""
    pelvis: Pelvis | None = None
    """Keyframes under `forward_m`, `left_m` and `up_m`."""


class Reference(Script):
    """Posed frame by frame, with no physics. Its grips are the contact annotation."""

    frozen_phases: bool = False
    """Store each move between two keyframes in `ref_phases`."""
    active: list[str] | None = None
    """The channels whose joints are marked in `joint_active`. By default that is not stored."""

    @model_validator(mode="after")
    def _has_phases(self) -> Self:
        if self.frozen_phases and all(len({*keys.values()}) < 2 for keys in self.motion.values()):
            raise ValueError("frozen_phases needs a motion that moves")
        return self


class Performance(Script):
    """Played through the physics. What it leaves out is as in the reference."""

    collisions: bool = True
    """False lets the humanoid pass through the object: the negative contact replay."""
    fall_s: NonNegativeFloat | None = None
    """When the harness is removed and the joints lose their strength."""
    strength: Annotated[float, Field(gt=0, le=2)] = 1
    """A factor on the arms' stiffness and torque limits."""
    tremor_m: Annotated[float, Field(ge=0, le=0.5)] = 0
    """The size of a smooth random error in the path that the hands are given."""
    start_error_rad: NonNegativeFloat = 0
    """The size of a random error in the starting angles of the waist and arms."""
    seed: NonNegativeInt = 0
    """The seed of both random errors."""


class Edits(Model):
    """Changes to the recorded file, for what a backend does and physics does not."""

    stop_s: PositiveFloat | None = None
    """Keep only the frames before this time."""
    termination: Literal["completed", "fall", "early_termination", "crash", "timeout"] = "completed"
    """The termination that the file declares."""
    padding: Literal["none", "zeros", "nan", "as_simulated"] = "none"
    """What stands in the rows after `stop_s`."""
    nan_s: NonNegativeFloat | None = None
    """Put one NaN in `body_pos` at this time."""
    wrap_angles: bool = False
    """Store the object's angles in (−π, π]."""
