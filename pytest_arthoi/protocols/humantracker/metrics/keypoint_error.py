"""The pose of each reference keypoint in the frame of the simulated one (H11)."""

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.rotations import relative_poses, rotation_angles

_BLOCK_FRAMES = 96
"""The poses of so many frames stay in the processor's cache."""


class KeypointError(Metric):
    """E[t, k] = inv(S[t, k]) @ reference[t, k], each side in its own heading frame."""

    clauses = ("H11",)
    needs = ("ht_keypoint_pose", "ref_ht_keypoint_pose")

    def prepare(self) -> None:
        simulated, reference = (self.prefix(name).transpose(2, 3, 0, 1) for name in self.needs)
        self.poses = np.empty(simulated.shape)
        """E, as (3, 4, frames, keypoints)."""
        for start in range(0, self.frames, _BLOCK_FRAMES):
            block = np.s_[:, :, start : start + _BLOCK_FRAMES]
            sides = (np.ascontiguousarray(side[block], float) for side in (simulated, reference))
            self.poses[block] = relative_poses(*sides)

    @signal("m")
    def position_m(self) -> Floats:
        """The mean absolute translation entry of E. It is per axis, and not a distance."""
        return np.asarray(np.abs(self.poses[:, 3]).sum(axis=0).mean(axis=1) / 3)

    @signal("rad")
    def rotation_rad(self) -> Floats:
        """The mean rotation angle of E."""
        return np.asarray(rotation_angles(self.poses).mean(axis=1))
