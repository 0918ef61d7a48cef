"""The joints that a task is about, for rules that read no movement phases."""

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.metrics.joints import Joint, Joints

MIN_RANGE = {"revolute": 0.15, "prismatic": 0.03}
"""A reference that stays within this, in rad or m, is at rest."""


class TaskJoints(Metric):
    """Those that `joint_active` marks or, without it, those that the reference moves."""

    reads = ("joint_active",)
    may_use = (Joints,)

    def prepare(self) -> None:
        joints = self.context.get(Joints)
        self.all: list[Joint] = [] if joints is None else joints.all
        """Empty for a rigid object."""
        self.chosen = [joint for joint in self.all if self._is_chosen(joint)]

    def _is_chosen(self, joint: Joint) -> bool:
        if "joint_active" in self.rollout:
            return bool(self.rollout["joint_active"][joint.column])
        return bool(joint.r.max() - joint.r.min() >= MIN_RANGE[joint.motion_type])

    def refuse_half_described_joints(self) -> None:
        """An object whose joints are only partly there must not be taken for a rigid one."""
        missing = [name for name in Joints.needs if name not in self.rollout]
        if 0 < len(missing) < len(Joints.needs):
            raise RolloutError(
                f"the object has joints, but these arrays are missing: {', '.join(missing)}. "
                "Save them, or leave out every joint array of a rigid object"
            )
