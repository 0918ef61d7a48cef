"""The termination rule of HumanTracker's released code (H15, H16)."""

from typing import Literal

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.rotations import rotation_angles
from pytest_arthoi.protocols.humantracker.bad_frames import Limits, excess, termination_step
from pytest_arthoi.protocols.humantracker.metrics.keypoint_error import KeypointError

# Keypoints of H3: 0 is the pelvis, 3 and 6 the ankles, 7 the torso, 10 and 13 the wrists.
_HEIGHT_AT = {"whole_body": [0, 3, 6, 10, 13], "trunk": [0, 7]}
_ROTATION_AT = {"whole_body": [0], "trunk": [0, 7]}


class DriftSettings(Limits):
    termination_metric: Literal["whole_body", "trunk"]
    """The keypoints that are watched (H15)."""


class Drift(Metric):
    """The change of a keypoint's error E since frame 0: D[t, k] = E[t, k] @ inv(E[0, k])."""

    clauses = ("H15", "H16")
    Settings = DriftSettings
    settings: DriftSettings
    uses = (KeypointError,)

    def _errors(self, keypoints: list[int]) -> tuple[Floats, Floats]:
        """Return E, and E at frame 0, as (3, 4, keypoints, frames)."""
        every = self.of(KeypointError).poses
        poses = np.stack([every[..., keypoint] for keypoint in keypoints], axis=2)
        return poses, poses[..., :1]

    @signal("m")
    def height_m(self) -> Floats:
        """The largest |D[2, 3]|. It lies along the simulated body's z axis, not the world's."""
        error, first = self._errors(_HEIGHT_AT[self.settings.termination_metric])
        back = np.einsum("ji...,j...->i...", first[:, :3], first[:, 3])
        height = error[2, 3] - np.einsum("i...,i...->...", error[2, :3], back)
        return np.asarray(np.abs(height).max(axis=0))

    @signal("rad")
    def rotation_rad(self) -> Floats:
        """The largest rotation angle of D."""
        error, first = self._errors(_ROTATION_AT[self.settings.termination_metric])
        drift = np.einsum("ik...,jk...->ij...", error[:, :3], first[:, :3])
        return np.asarray(rotation_angles(drift).max(axis=0))

    @figure("frames")
    def termination_step(self) -> int:
        """The number of frames up to and including the first bad one, or all of them."""
        return termination_step(self.height_m, self.rotation_rad, self.settings, self.rollout)

    @property
    def _judged(self) -> slice:
        """Up to the first bad frame. Success is `length_ratio` ≥ 1, so the last never counts."""
        return slice(min(self.termination_step, self.rollout.scheduled_frames - 1))

    @figure("m")
    def height_excess_m(self) -> float | None:
        """The largest `height_m` minus its limit, up to the first bad frame."""
        return excess(self.height_m[self._judged], self.settings.max_height_error_m)

    @figure("rad")
    def rotation_excess_rad(self) -> float | None:
        """The largest `rotation_rad` minus its limit, up to the first bad frame."""
        return excess(self.rotation_rad[self._judged], self.settings.max_rotation_error_rad)
