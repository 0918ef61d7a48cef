"""DexMachina's task reward."""

from typing import Literal

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.storage.config import Model


class TaskRewardSettings(Model):
    beta_position: Threshold
    """The weight of the base's position error, per m."""
    beta_rotation: Threshold
    """The weight of the base's rotation error, per rad."""
    beta_joint: Threshold
    """The weight of the joints' errors."""
    joint_error: Literal["absolute", "half_square"] = "absolute"
    """d_q for one joint: |q − r|, or (q − r)² / 2."""


class TaskReward(Metric):
    """exp(−β_p d_p − β_R d_R − β_q d_q): errors of the base, and the sum of the joints' errors."""

    Settings = TaskRewardSettings
    settings: TaskRewardSettings
    needs = ("object_root_quat", "ref_object_root_quat")
    uses = (ObjectRoot, TaskJoints)

    @figure()
    def mean(self) -> float | None:
        """The mean reward over the scheduled frames, with 0 for a lost one; null for a drawer."""
        root, joints, beta = self.of(ObjectRoot), self.of(TaskJoints), self.settings
        joints.refuse_half_described_joints()
        if any(joint.motion_type != "revolute" for joint in joints.all):
            return None
        cost = beta.beta_position * root.error_m + beta.beta_rotation * root.error_rad
        for joint in joints.all:
            error = np.abs(joint.q - joint.r[: self.frames])
            cost += beta.beta_joint * (error if beta.joint_error == "absolute" else error**2 / 2)
        return float(np.nansum(np.exp(-cost))) / self.rollout.scheduled_frames
