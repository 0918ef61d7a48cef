"""SONIC's termination rule and MPJPE, as HumanTracker's paper states them (H18, H19)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import mean
from pytest_arthoi.metrics.utils.rotations import geodesic_angles
from pytest_arthoi.protocols.humantracker.bad_frames import Limits, excess, termination_step


class SonicSettings(Limits):
    height_bodies: Annotated[list[str], Field(min_length=1)]
    """The bodies whose height is watched."""


class Sonic(Metric):
    """Errors in the world frame, with no alignment, over the part that was executed."""

    section = "tracking"
    clauses = ("H18", "H19")
    Settings = SonicSettings
    settings: SonicSettings
    needs = (
        *("body_names", "body_pos", "ref_body_pos", "body_quat", "ref_body_quat"),
        *("dof_pos", "ref_dof_pos"),
    )

    @signal("m")
    def height_m(self) -> Floats:
        """The largest difference in world height among `height_bodies`."""
        names = self.settings.height_bodies
        bodies = [self.rollout.index("body_names", name, "height_bodies") for name in names]
        simulated, reference = (
            self.prefix(name)[:, :, self.rollout.up_axis].T[bodies]
            for name in ("body_pos", "ref_body_pos")
        )
        return np.asarray(np.abs(np.subtract(simulated, reference, dtype=float)).max(axis=0))

    @signal("rad")
    def rotation_rad(self) -> Floats:
        """The angle between the two world rotations of the root, heading included."""
        root = np.s_[:, self.rollout.root_body]
        return geodesic_angles(self.prefix("body_quat")[root], self.prefix("ref_body_quat")[root])

    @figure("frames")
    def termination_step(self) -> int:
        """The number of frames up to and including the first bad one, or all of them."""
        return termination_step(self.height_m, self.rotation_rad, self.settings, self.rollout)

    @figure()
    def length_ratio(self) -> float:
        """`termination_step` divided by the number of scheduled frames."""
        return self.termination_step / self.rollout.scheduled_frames

    @figure("frames")
    def executed_frames(self) -> int:
        """The number of frames up to the first bad one, and including it if it is finite."""
        return min(self.termination_step, self.frames)

    @figure("rad")
    def mpjpe(self) -> float | None:
        """The mean absolute error of the joint angles over the executed frames."""
        executed = slice(self.executed_frames)
        simulated, reference = self.prefix("dof_pos"), self.prefix("ref_dof_pos")
        return mean(np.abs(np.subtract(simulated[executed], reference[executed], dtype=float)))

    @figure("m")
    def height_excess_m(self) -> float | None:
        """The largest `height_m` minus its limit, over the executed frames."""
        return excess(self.height_m[: self.executed_frames], self.settings.max_height_error_m)

    @figure("rad")
    def rotation_excess_rad(self) -> float | None:
        """The largest `rotation_rad` minus its limit, over the executed frames."""
        limit = self.settings.max_rotation_error_rad
        return excess(self.rotation_rad[: self.executed_frames], limit)
