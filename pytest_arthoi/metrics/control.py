"""How smooth the motion is, and how hard the controller works (D4)."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, finite, signal
from pytest_arthoi.metrics.episode import Episode
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import above, at_least
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.metrics.utils.reduce import any_per_row, mean, scaled, share
from pytest_arthoi.metrics.utils.series import unwrap

_SATURATED = 0.99
_AT_LIMIT = 1 - 1e-6
"""A clipped torque that was stored in float32 can be this little short of its limit."""


class Control(Metric):
    """Jerk is the mean size of (x[t + 3] − 3 x[t + 2] + 3 x[t + 1] − x[t]) · fps³."""

    clauses = ("D4",)
    may_use = (Joints, Episode)

    def _jerk(self, values: Floats, *, points: bool = False) -> float | None:
        third = np.diff(values.astype(np.float64), 3, axis=0)
        fps = self.rollout.fps
        return scaled(mean(lengths(third) if points else np.abs(third)), fps * fps * fps)

    @cached_property
    def _action_sizes(self) -> Floats:
        return np.abs(self.prefix("action"))

    @figure("m/s³", "body_pos")
    def body_jerk(self) -> float | None:
        """The jerk of the human's bodies."""
        return self._jerk(self.prefix("body_pos"), points=True)

    @figure("rad/s³", "dof_pos")
    def dof_jerk(self) -> float | None:
        """The jerk of the human's joints, unwrapped."""
        return self._jerk(unwrap(self.prefix("dof_pos").astype(np.float64)))

    @figure("m/s³", "object_root_pos")
    def object_jerk(self) -> float | None:
        """The jerk of the object's base."""
        return self._jerk(self.prefix("object_root_pos"), points=True)

    @figure()
    def object_joint_jerk(self) -> dict[str, float | None] | None:
        """The jerk of each of the object's joints, in rad/s³ or m/s³ as its type is."""
        joints = self.context.get(Joints)
        if joints is None:
            return None
        jerks = {joint.name: self._jerk(joint.q) for joint in joints.all}
        return {name: None if jerk is None else finite(jerk) for name, jerk in jerks.items()}

    @figure("", "action")
    def action_saturation(self) -> float | None:
        """The share of all actions with |a| > 0.99."""
        return share(above(self._action_sizes, _SATURATED))

    @figure("", "action")
    def clip099(self) -> float | None:
        """The share of frames whose largest |a| ≥ 0.99, in the episode if there is one."""
        episode = self.context.get(Episode)
        sizes = self._action_sizes[: self.frames if episode is None else episode.steps]
        return share(any_per_row(at_least(sizes, _SATURATED)))

    @figure("W", "dof_torque", "dof_vel")
    def mean_power_w(self) -> float | None:
        """The mean power Σ |τ · q̇| of the human's joints."""
        return mean(self.power_w)

    @figure("J", "dof_torque", "dof_vel")
    def energy_j(self) -> float | None:
        """The energy that the human's joints use: their power, summed over time."""
        return scaled(self.mean_power_w, self.frames / self.rollout.fps)

    @figure("", "dof_torque", "dof_torque_limit")
    def torque_saturation(self) -> float | None:
        """The share of all torques that are at their limit."""
        limits = self.rollout["dof_torque_limit"].astype(np.float64) * _AT_LIMIT
        return share(np.abs(self.prefix("dof_torque")) >= limits)

    @signal("W", "dof_torque", "dof_vel")
    def power_w(self) -> Floats:
        """Σ |τ · q̇| over the human's joints."""
        each = np.multiply(self.prefix("dof_torque"), self.prefix("dof_vel"), dtype=np.float64)
        total: Floats = np.abs(each) @ np.ones(each.shape[1])
        return total
