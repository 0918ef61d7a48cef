"""The joints that a task is about, for rules that read no movement phases."""

from functools import cached_property, reduce

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.metrics.joints import Joint, Joints
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.storage.config import Model

MIN_RANGE = {"revolute": 0.15, "prismatic": 0.03}
"""A reference that stays within this, in rad or m, is at rest."""


def extremes(joint: Joint) -> tuple[float, float]:
    """Return the end of the reference's range that is nearer its start, and the other: the goal.

    For a door that opens these are q_min and q_max. Were they so for one that closes too, it
    would succeed before it had moved.
    """
    low, high = float(joint.r.min()), float(joint.r.max())
    return (low, high) if joint.r[0] - low <= high - joint.r[0] else (high, low)


def farthest_share(joint: Joint) -> Floats:
    """Return the largest (q − q_min) / (q_max − q_min) up to each frame."""
    near, goal = extremes(joint)
    return np.maximum.accumulate((joint.q - near) / (goal - near))


class TaskJointSettings(Model):
    only_widest: bool = False
    """Whether, of several, only the joint with the widest range in the reference counts."""


class TaskJoints(Metric):
    """Those that `joint_active` marks or, without it, those that the reference moves."""

    Settings = TaskJointSettings
    settings: TaskJointSettings
    reads = ("joint_active",)
    may_use = (Joints,)

    def prepare(self) -> None:
        joints = self.context.get(Joints)
        self.all: list[Joint] = [] if joints is None else joints.all
        """Empty for a rigid object."""
        self.chosen = [joint for joint in self.all if self._is_chosen(joint)]
        if self.settings.only_widest and self.chosen:
            self.chosen = [max(self.chosen, key=lambda joint: (np.ptp(joint.r), joint.name))]

    def _is_chosen(self, joint: Joint) -> bool:
        if "joint_active" in self.rollout:
            return bool(self.rollout["joint_active"][joint.column])
        return bool(joint.r.max() - joint.r.min() >= MIN_RANGE[joint.motion_type])

    @cached_property
    def reached(self) -> Floats:
        """`farthest_share` of the chosen joint that is least far. It refuses a task with none."""
        if not self.chosen or any(joint.r.min() == joint.r.max() for joint in self.chosen):
            raise RolloutError(
                "ref_object_joint_pos gives no range to reach: every joint that joint_active marks "
                f"must move or, without it, one by {MIN_RANGE['revolute']} rad or "
                f"{MIN_RANGE['prismatic']} m"
            )
        return reduce(np.minimum, map(farthest_share, self.chosen))

    def refuse_half_described_joints(self) -> None:
        """An object whose joints are only partly there must not be taken for a rigid one."""
        missing = [name for name in Joints.needs if name not in self.rollout]
        if 0 < len(missing) < len(Joints.needs):
            raise RolloutError(
                f"the object has joints, but these arrays are missing: {', '.join(missing)}. "
                "Save them, or leave out every joint array of a rigid object"
            )
