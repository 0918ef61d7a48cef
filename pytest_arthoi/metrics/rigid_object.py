"""HDMI's object rules, which its tasks switch off for every object that has a joint."""

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.utils import Floats


class RigidObject(Metric):
    """The base's errors, for an object with no joint. For a door they are 0."""

    reads = ("object_joint_pos",)
    uses = (ObjectRoot,)

    def _if_rigid(self, errors: Floats) -> Floats:
        has_joints = "object_joint_pos" in self.rollout and self.prefix("object_joint_pos").shape[1]
        return np.zeros(self.frames) if has_joints else errors

    @signal("m")
    def error_m(self) -> Floats:
        """The position error of a rigid object's base."""
        return self._if_rigid(self.of(ObjectRoot).error_m)

    @signal("rad", "object_root_quat", "ref_object_root_quat")
    def error_rad(self) -> Floats:
        """The rotation error of a rigid object's base."""
        return self._if_rigid(self.of(ObjectRoot).error_rad)
