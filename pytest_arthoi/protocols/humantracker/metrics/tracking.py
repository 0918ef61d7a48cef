"""HumanTracker's results for one rollout, under its own names (H12 to H16)."""

import math
from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.metrics.utils.reduce import mean, scaled
from pytest_arthoi.metrics.utils.rotations import headings
from pytest_arthoi.protocols.humantracker.metrics.drift import Drift
from pytest_arthoi.protocols.humantracker.metrics.keypoint_error import KeypointError
from pytest_arthoi.storage.config import Model

_IOU_EPSILON = 1e-6


class TrackingSettings(Model):
    contact_height_m: Threshold
    """A simulated foot is on the floor below this height."""


class Tracking(Metric):
    """Means over all scheduled frames, also after termination. Null if a frame is absent."""

    clauses = ("H12", "H13", "H14", "H16")
    Settings = TrackingSettings
    settings: TrackingSettings
    needs = (
        *("dof_pos", "ref_dof_pos", "dof_vel", "ref_dof_vel", "ht_motor_target"),
        *("ht_pelvis_pose", "ref_ht_pelvis_pose", "ht_foot_height", "ref_ht_foot_contact"),
    )
    uses = (KeypointError, Drift)

    def _mean_size(self, values: Floats | Flags, factor: float = 1.0) -> float | None:
        whole = self.frames == self.rollout.scheduled_frames
        return scaled(mean(np.abs(values)), factor) if whole else None

    def _rms(self, values: Floats, factor: float) -> float | None:
        square = self._mean_size(values * values)
        return None if square is None else math.sqrt(square) * factor

    def _error(self, name: str) -> Floats:
        return np.asarray(np.subtract(self.prefix(name), self.prefix(f"ref_{name}"), dtype=float))

    @cached_property
    def _differences(self) -> tuple[Floats, Floats]:
        """The second and the third differences of the joint angles: T − 2 and T − 3 rows."""
        second = np.diff(self.prefix("dof_pos").astype(float), 2, axis=0)
        return second, np.diff(second, axis=0)

    @cached_property
    def _contacts(self) -> tuple[Flags, Flags]:
        touching = below(self.prefix("ht_foot_height"), self.settings.contact_height_m)
        return touching, self.prefix("ref_ht_foot_contact").astype(bool)

    @figure()
    def length_ratio(self) -> float:
        """`termination_step` divided by `total_frames`."""
        return self.termination_step / self.total_frames

    @figure("frames")
    def termination_step(self) -> int:
        """The number of frames up to and including the first bad one, or all of them."""
        return self.of(Drift).termination_step

    @figure("frames")
    def total_frames(self) -> int:
        """The number of scheduled frames."""
        return self.rollout.scheduled_frames

    @figure("rad")
    def joint_pos_mae(self) -> float | None:
        """The mean absolute error of the joint angles."""
        return self._mean_size(self._error("dof_pos"))

    @figure("rad/s")
    def joint_vel_mae(self) -> float | None:
        """The mean absolute error of the joint velocities."""
        return self._mean_size(self._error("dof_vel"))

    @figure("mm")
    def root_pos_err_mm(self) -> float | None:
        """The mean absolute error of the pelvis position, per axis."""
        return self._mean_size(self._error("ht_pelvis_pose")[:, :3], 1000)

    @figure("mm/s", "ht_pelvis_vel", "ref_ht_pelvis_vel")
    def root_vel_err_mms(self) -> float | None:
        """The mean absolute error of the pelvis velocity, per axis."""
        return self._mean_size(self._error("ht_pelvis_vel"), 1000)

    @figure("rad")
    def root_yaw_err(self) -> float | None:
        """The mean absolute error of the heading, wrapped to [−π, π]."""
        poses = self.prefix("ht_pelvis_pose"), self.prefix("ref_ht_pelvis_pose")
        simulated, reference = headings(np.stack(poses).transpose(2, 0, 1)[3:])
        return self._mean_size((simulated - reference + math.pi) % math.tau - math.pi)

    @figure("m")
    def kpt_pos_mae(self) -> float | None:
        """The mean of `keypoint_error.position_m`."""
        return self._mean_size(self.of(KeypointError).position_m)

    @figure("rad")
    def kpt_rot_mae(self) -> float | None:
        """The mean of `keypoint_error.rotation_rad`."""
        return self._mean_size(self.of(KeypointError).rotation_rad)

    @figure("rad/s²")
    def joint_acc_mean(self) -> float | None:
        """The mean absolute joint acceleration, Δ²q / dt²."""
        return self._mean_size(self._differences[0], self.rollout.fps**2)

    @figure("rad/s²")
    def joint_acc_rms(self) -> float | None:
        """The root mean square of the joint acceleration."""
        return self._rms(self._differences[0], self.rollout.fps**2)

    @figure("rad/s³")
    def joint_jerk_mean(self) -> float | None:
        """The mean absolute joint jerk, Δ³q / dt³."""
        return self._mean_size(self._differences[1], self.rollout.fps**3)

    @figure("rad/s³")
    def joint_jerk_rms(self) -> float | None:
        """The root mean square of the joint jerk."""
        return self._rms(self._differences[1], self.rollout.fps**3)

    @figure("rad/s")
    def joint_vel_mean(self) -> float | None:
        """The mean joint speed; null with fewer than three frames."""
        return self._mean_size(self.prefix("dof_vel")) if self.frames >= 3 else None

    @figure("rad/s³")
    def action_jerk_mean(self) -> float | None:
        """The mean absolute jerk of the motors' target angles."""
        third = np.diff(self.prefix("ht_motor_target").astype(float), 3, axis=0)
        return self._mean_size(third, self.rollout.fps**3)

    @figure()
    def foot_contact_acc(self) -> float | None:
        """The share of (frame, foot) entries on which simulation and reference agree."""
        return self._mean_size(np.equal(*self._contacts))

    @figure()
    def foot_contact_iou(self) -> float | None:
        """Per foot, (frames down on both sides) / (frames down on either + 1e-6), averaged."""
        simulated, reference = self._contacts
        both, either = (simulated & reference).sum(axis=0), (simulated | reference).sum(axis=0)
        return self._mean_size(both / (either + _IOU_EPSILON))
