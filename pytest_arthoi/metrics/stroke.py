"""DragMesh-2's measure: how much of the reference's range the joint covers."""

from functools import reduce

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.joints import Joint, Joints
from pytest_arthoi.metrics.task_joints import MIN_RANGE, TaskJoints
from pytest_arthoi.metrics.utils import Floats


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


class Stroke(Metric):
    """With several joints, each figure is that of the one which got least far."""

    uses = (Joints, TaskJoints)

    def prepare(self) -> None:
        self._joints = self.of(TaskJoints).chosen
        if not self._joints or any(joint.r.min() == joint.r.max() for joint in self._joints):
            raise RolloutError(
                "ref_object_joint_pos gives no range to reach: every joint that joint_active marks "
                f"must move or, without it, one by {MIN_RANGE['revolute']} rad or "
                f"{MIN_RANGE['prismatic']} m"
            )

    def _progress(self, frames: slice) -> float:
        shares = (
            (joint.q[frames] - joint.r[0]) / (extremes(joint)[1] - joint.r[0])
            for joint in self._joints
        )
        return min(float(each.max(initial=0.0)) for each in shares) + 0.0

    @figure()
    def progress(self) -> float:
        """max(0, (q − q_start) / (q_goal − q_start)) at the last valid frame. It can exceed 1."""
        return self._progress(np.s_[-1:])

    @figure()
    def peak_progress(self) -> float:
        """The largest progress at any valid frame."""
        return self._progress(np.s_[:])

    @signal()
    def reached(self) -> Floats:
        """The largest share of the reference's range that was reached so far."""
        return reduce(np.minimum, map(farthest_share, self._joints))
