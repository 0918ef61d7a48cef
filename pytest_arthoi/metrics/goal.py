"""Whether the object's joints get to a stated goal. It reads no reference."""

from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure, finite, signal
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import TOLERANCE
from pytest_arthoi.metrics.utils.runs import final_run, first_true
from pytest_arthoi.metrics.utils.series import unwrap

LEAST_WAY = 5e-4
"""In m or rad. A joint at rest in a simulator moves by this much, so a nearer goal is its start."""


class TaskJoint(NamedTuple):
    """One joint on its way to its goal. The series cover the valid frames."""

    column: int
    name: str
    motion_type: str
    goal: float
    q: Floats
    direction: float
    """+1 or −1: the way from the first position to the goal."""
    progress: Floats
    """(q − q[0]) / (goal − q[0]), kept within 0 and 1. It is 1 exactly where the goal is met."""


class Goal(Metric):
    """A task joint is at its goal when it is there or past it, seen from its first position.

    The task joints are those that `joint_active` marks or, without that array, all joints. Each
    is judged in its own unit, and the joint with the least progress counts.
    """

    needs = ("joint_names", "joint_types", "object_joint_pos", "object_joint_goal")
    reads = ("joint_active",)

    def prepare(self) -> None:
        rollout = self.rollout
        marked = np.ones(len(rollout["joint_names"]), dtype=bool)
        if "joint_active" in rollout:
            marked = rollout["joint_active"]
        if not marked.any():
            raise RolloutError(
                "the task has no joint: joint_names is empty, or joint_active marks none. "
                "Mark the joints that must reach object_joint_goal"
            )
        self.joints = [self._task_joint(column) for column in marked.nonzero()[0].tolist()]

    def _task_joint(self, column: int) -> TaskJoint:
        name = self.rollout.names("joint_names")[column]
        slides = self.rollout.names("joint_types")[column] == "prismatic"
        motion_type = "prismatic" if slides else "revolute"
        stored, goals = self.prefix("object_joint_pos"), self.rollout["object_joint_goal"]
        goal = float(goals[column])
        q: Floats = stored[:, column].astype(np.float64)
        if not self.frames:
            return TaskJoint(column, name, motion_type, goal, q, 1.0, q)
        q = q if slides else unwrap(q)
        # A joint that rests on its goal has met it, even if only one of the two is in float32.
        rounding = float(max(np.finfo(stored.dtype).eps, np.finfo(goals.dtype).eps)) / 2
        slack = TOLERANCE + rounding * abs(goal)
        if abs(goal - q[0]) <= slack + LEAST_WAY:
            raise RolloutError(
                f"object_joint_goal: {name} starts at its goal, {goal:g} {UNIT_OF[motion_type]}, "
                "so it has no way to go. Give it another goal, or mark only the task's joints in "
                "joint_active"
            )
        direction = float(np.sign(goal - q[0]))
        share = ((q - q[0]) / (goal - q[0])).clip(0, 1) + 0.0
        progress = np.where(direction * (q - goal) >= -slack, 1.0, share)
        return TaskJoint(column, name, motion_type, goal, q, direction, progress)

    def _seconds_to(self, flags: Flags) -> float | None:
        frame = first_true(flags)
        return None if frame is None else frame / self.rollout.fps

    @figure()
    def motion_type(self) -> str | None:
        """`revolute` or `prismatic`; null if the task has joints of both types."""
        first, *others = {joint.motion_type for joint in self.joints}
        return None if others else first

    @figure()
    def progress(self) -> float:
        """The share of the way to the goal at the last valid frame, from 0 to 1."""
        return float(self.share[-1:].max(initial=0.0))

    @figure()
    def peak_progress(self) -> float:
        """The largest share of the way to the goal at any valid frame."""
        return float(self.share.max(initial=0.0))

    @figure("s")
    def time_to_goal_seconds(self) -> float | None:
        """The time from the first frame until all task joints are at their goals; null if never."""
        return self._seconds_to(self.at_goal)

    @figure("s")
    def held_seconds(self) -> float:
        """How long all task joints have been at their goals when the rollout ends."""
        return final_run(self.at_goal) / self.rollout.fps

    @figure()
    def per_joint(self) -> dict[str, dict[str, Any]]:
        """Each task joint's `unit`, `start`, `goal`, `final` position, `progress` and time."""
        return {
            joint.name: {
                "unit": UNIT_OF[joint.motion_type],
                "start": float(joint.q[0]) if self.frames else None,
                "goal": joint.goal,
                "final": finite(joint.q[-1]) if self.frames else None,
                "progress": float(joint.progress[-1:].max(initial=0.0)),
                "time_to_goal_seconds": self._seconds_to(joint.progress == 1),
            }
            for joint in self.joints
        }

    @signal()
    def share(self) -> Floats:
        """The share of the way to the goal, of the task joint with the least progress."""
        least: Floats = np.min([joint.progress for joint in self.joints], axis=0)
        return least

    @signal()
    def at_goal(self) -> Flags:
        """Whether all task joints are at or past their goals."""
        return np.equal(self.share, 1)
