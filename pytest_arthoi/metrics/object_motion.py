"""How closely the object's joints follow the reference (F8)."""

import math
from functools import reduce
from typing import Any

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, finite, signal
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.joints import Joint, Joints
from pytest_arthoi.metrics.phases import ActiveJoint, Phases
from pytest_arthoi.metrics.progress import Progress
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import mean_of_known, scaled
from pytest_arthoi.metrics.utils.series import central_difference
from pytest_arthoi.metrics.utils.stacks import at, greatest, largest, mean, median, root


class ObjectMotion(Metric):
    """Errors of q − r over each active joint's valid movement frames, and their means."""

    clauses = ("F8",)
    stacks = True
    uses = (Joints, Phases, Progress)

    def prepare(self) -> None:
        self._active = self.of(Phases).active
        self._whole = self.frames == self.rollout.scheduled_frames
        self._errors = [a.joint.q - a.joint.r[: self.frames] for a in self._active]
        self._tracked = list(map(self._track, self._active, self._errors))

    def _track(self, active: ActiveJoint, error: Floats) -> dict[str, Any]:
        while_moving = error.compress(active.moving, axis=-1)
        mean_square = mean(while_moving * while_moving)
        velocity_mae = None
        if self.frames >= 2:
            per_frame = mean(np.abs(central_difference(error.T)[active.moving].T))
            velocity_mae = scaled(per_frame, self.rollout.fps)
        displacement, directed_displacement = self._displacements(active)
        figures = {
            "position_mae": mean(np.abs(while_moving)),
            "velocity_mae": velocity_mae,
            "trajectory_rmse": None if mean_square is None else root(mean_square),
            "endpoint_error": self._endpoint_error(active),
            "displacement": displacement,
            "directed_displacement": directed_displacement,
        }
        return {name: None if value is None else finite(value) for name, value in figures.items()}

    def _endpoint_error(self, active: ActiveJoint) -> float | None:
        """|q − r[b]| at the last valid movement frame, b ending the latest phase that holds it."""
        begun = [phase for phase in active.phases if phase.start < self.frames]
        if not begun:
            return None
        end = begun[-1].end
        return abs(at(active.joint.q, min(end, self.frames - 1)) - at(active.joint.r, end))

    def _displacements(self, active: ActiveJoint) -> tuple[float | None, float | None]:
        """Medians, over the last hold window, of the way from the first phase's start."""
        if not self._whole:
            return None, None
        first, window = active.phases[0], self.of(Progress).hold_window(active.phases[-1])
        moved = active.joint.q[..., window] - first.origin
        return median(np.abs(moved)), math.copysign(1, first.travel) * median(moved) + 0.0

    def _idle_mae(self, active: ActiveJoint) -> float:
        r = active.joint.r
        return mean(np.abs(r[active.moving] - r[0])) or math.nan

    def _drift(self, joint: Joint) -> float | None:
        drift = largest(np.abs(joint.q - joint.q[..., :1]))
        return None if drift is None else finite(drift)

    def _mean(self, name: str) -> float | None:
        return mean_of_known(figures[name] for figures in self._tracked)

    @figure()
    def motion_type(self) -> str:
        """`revolute` or `prismatic`, from the active joints' types."""
        return self.of(Phases).motion_type

    @figure()
    def position_unit(self) -> str:
        """`rad` or `m`."""
        return UNIT_OF[self.motion_type]

    @figure()
    def velocity_unit(self) -> str:
        """`rad/s` or `m/s`."""
        return f"{self.position_unit}/s"

    @figure("joint")
    def active_position_mae(self) -> float | None:
        """The mean of |q − r|."""
        return self._mean("position_mae")

    @figure("joint/s")
    def active_velocity_mae(self) -> float | None:
        """The mean of |d(q − r) / dt|."""
        return self._mean("velocity_mae")

    @figure("joint")
    def trajectory_rmse(self) -> float | None:
        """The root mean square of q − r."""
        return self._mean("trajectory_rmse")

    @figure("joint")
    def endpoint_error(self) -> float | None:
        """The distance from the goal at the last valid movement frame."""
        return self._mean("endpoint_error")

    @figure("joint")
    def displacement(self) -> float | None:
        """How far from its start the joint ends, in either direction."""
        return self._mean("displacement")

    @figure("joint")
    def directed_displacement(self) -> float | None:
        """How far from its start the joint ends, in the first phase's direction."""
        return self._mean("directed_displacement")

    @figure()
    def idle_ratio(self) -> float | None:
        """The worst joint's error over that of an object that never moves: 0 perfect, 1 idle."""
        if not self._whole:
            return None
        ratios: list[float] = [
            figures["position_mae"] / self._idle_mae(active)
            for active, figures in zip(self._active, self._tracked, strict=True)
        ]
        return greatest(ratios)

    @figure()
    def per_joint(self) -> dict[str, dict[str, Any]]:
        """Each active joint's own figures, and each other joint's drift from q[0]."""
        tracked = dict(zip((a.joint.name for a in self._active), self._tracked, strict=True))
        return {
            joint.name: {
                "active": joint.name in tracked,
                "unit": UNIT_OF[joint.motion_type],
                **(tracked.get(joint.name) or {"drift": self._drift(joint)}),
            }
            for joint in self.of(Joints).all
        }

    @signal("joint")
    def error(self) -> Floats:
        """The largest |q − r| among the active joints."""
        return reduce(np.maximum, map(np.abs, self._errors))
