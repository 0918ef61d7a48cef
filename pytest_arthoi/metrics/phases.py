"""When the reference moves each joint, and so which joints the task is about (F3, F4)."""

import math
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.metric_base.settings import UNIT_OF, MotionType, PerType, Positive, Threshold
from pytest_arthoi.metrics.joints import Joint, Joints
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import TOLERANCE, at_least, at_most
from pytest_arthoi.metrics.utils.reduce import extent
from pytest_arthoi.metrics.utils.runs import runs
from pytest_arthoi.metrics.utils.series import centred, smoothed_steps
from pytest_arthoi.metrics.utils.stacks import largest, smallest
from pytest_arthoi.storage.config import Model

LONGEST_WINDOW = 1e18
"""Frames. No rollout is that long; the cap keeps an absurd setting a whole number."""
ARRIVED = 0.9
"""The share of a phase's travel at which a joint has arrived at its goal."""


class Segmentation(Model):
    smooth_seconds: Threshold
    """The length of the moving average that smooths the reference."""
    max_gap_seconds: Threshold
    """A pause up to this length does not end a phase."""
    min_speed: PerType[Positive]
    """The speed from which the reference moves, in rad/s and in m/s."""
    min_travel: PerType[Positive]
    """The smallest travel of a phase, in rad and in m."""


class PhaseSettings(Segmentation):
    type: Literal["auto", "revolute", "prismatic"]
    """The motion type that the active joints must have."""


class Phase(NamedTuple):
    """Frames [start, end] of one movement. `rest_end` is the frame before the joint moves again."""

    start: int
    end: int
    rest_end: int
    origin: float
    travel: float

    @property
    def arrival(self) -> float:
        """The position at which a joint has covered `ARRIVED` of the travel."""
        return self.origin + (ARRIVED - TOLERANCE) * self.travel

    def farthest(self, positions: Floats) -> float | None:
        """Return the position that is farthest the way that this phase goes, or None."""
        return largest(positions) if self.travel > 0 else smallest(positions)


class ActiveJoint(NamedTuple):
    joint: Joint
    phases: list[Phase]
    moving: Flags
    """Its movement frames, over the valid prefix."""


class Phases(Metric):
    """Movement phases come from the reference alone, or from `ref_phases` where a file has it."""

    clauses = ("F3", "F4")
    stacks = True
    Settings = PhaseSettings
    settings: PhaseSettings
    uses = (Joints,)
    reads = ("ref_phases", "joint_active")

    def prepare(self) -> None:
        joints = self.of(Joints).all
        self._speeds: dict[int, Floats] = {}
        frozen = self._frozen(joints) if "ref_phases" in self.rollout else None
        marks = self.rollout["joint_active"].tolist() if "joint_active" in self.rollout else None
        self.active: list[ActiveJoint] = []
        self.moving: Flags = np.zeros(self.frames, dtype=bool)
        """The valid movement frames of any active joint."""
        for joint in joints:
            if marks is not None and not marks[joint.column]:
                continue
            if spans := self._detected(joint) if frozen is None else frozen[joint.column]:
                self.active.append(self._activate(joint, spans))
                self.moving |= self.active[-1].moving
            elif marks is not None:
                raise RolloutError(
                    f"joint_active marks {joint.name!r}, but its reference has no movement phase "
                    "(F3); unmark it, or check ref_object_joint_pos and ref_phases"
                )
        self.motion_type = self._motion_type()

    @cached_property
    def ranges(self) -> list[float]:
        """max r − min r for each active joint."""
        return [high - low for low, high in (extent(active.joint.r) for active in self.active)]

    def speed(self, positions: Floats) -> Floats:
        """Return the speed of the smoothed positions, per second. Needs two or more."""
        fps = self.rollout.fps
        half_width = min(self.settings.smooth_seconds * fps / 2 + TOLERANCE, LONGEST_WINDOW)
        return centred(smoothed_steps(positions.T, math.floor(half_width))).T * fps

    def reference_speed(self, joint: Joint) -> Floats:
        """Return the `speed` of a joint's reference."""
        if joint.column not in self._speeds:
            self._speeds[joint.column] = self.speed(joint.r)
        return self._speeds[joint.column]

    def _detected(self, joint: Joint) -> list[tuple[int, int]]:
        settings, fps, speed = self.settings, self.rollout.fps, self.reference_speed(joint)
        min_speed = settings.min_speed.of(joint.motion_type)
        forward = [(a, b, 1) for a, b in runs(at_least(speed, min_speed))]
        backward = [(a, b, -1) for a, b in runs(at_most(speed, -min_speed))]
        joined: list[tuple[int, int, int]] = []
        for a, b, direction in sorted(forward + backward):
            if joined and joined[-1][2] == direction:
                gap_seconds = (a - joined[-1][1] - 1) / fps
                if at_most(gap_seconds, settings.max_gap_seconds):
                    a = joined.pop()[0]
            joined.append((a, b, direction))
        r = joint.r.item
        return [(a, b) for a, b, sign in joined if self._far_enough(joint, sign * (r(b) - r(a)))]

    def _far_enough(self, joint: Joint, travel: float) -> bool:
        return travel > 0 and at_least(travel, self.settings.min_travel.of(joint.motion_type))

    def _frozen(self, joints: list[Joint]) -> list[list[tuple[int, int]]]:
        spans: list[list[tuple[int, int]]] = [[] for _ in joints]
        scheduled = self.rollout.scheduled_frames
        for column, a, b in sorted(self.rollout["ref_phases"].tolist()):
            problem = None
            if not (0 <= column < len(joints) and 0 <= a < b < scheduled):
                problem = f"expected 0 ≤ joint < {len(joints)} and 0 ≤ first < last < {scheduled}"
            elif not self._far_enough(joint := joints[column], abs(joint.r[b] - joint.r[a])):
                travel = f"{abs(joint.r[b] - joint.r[a]):.4g} {UNIT_OF[joint.motion_type]}"
                problem = f"the reference moves {travel} in it, expected at least min_travel"
            elif spans[column] and a < spans[column][-1][1]:
                problem = "it overlaps the phase before it, and may share an end frame at most"
            if problem:
                raise RolloutError(f"ref_phases has the row {[column, a, b]}: {problem} (F4)")
            spans[column].append((a, b))
        return spans

    def _activate(self, joint: Joint, spans: list[tuple[int, int]]) -> ActiveJoint:
        moving = np.zeros(self.frames, dtype=bool)
        phases = []
        for (a, b), (next_start, _) in pairwise([*spans, (self.rollout.scheduled_frames, 0)]):
            origin, goal = joint.r.item(a), joint.r.item(b)
            phases.append(Phase(a, b, max(b, next_start - 1), origin, goal - origin))
            moving[a : b + 1] = True
        return ActiveJoint(joint, phases, moving)

    def _motion_type(self) -> MotionType:
        if not self.active:
            raise RolloutError(
                "no joint is active: none has a movement phase and, if joint_active is there, its "
                "mark (F3); check ref_object_joint_pos, ref_phases, min_speed and min_travel"
            )
        joints = [active.joint for active in self.active]
        found = joints[0].motion_type
        if any(joint.motion_type != found for joint in joints):
            listed = ", ".join(f"{joint.name} ({joint.motion_type})" for joint in joints)
            raise RolloutError(
                f"the active joints mix radians and metres: {listed} (F3); "
                "mark those of one type in joint_active"
            )
        if self.settings.type not in ("auto", found):
            raise RolloutError(
                f"joint_types makes the active joints {found}, but the protocol's "
                f"object_motion.type is {self.settings.type} (F3); correct one, or use `auto`"
            )
        return found
