"""ArtiGrasp's articulation angle: how far the hinge has turned, and how far it is off."""

from functools import reduce

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import mean


class Hinge(Metric):
    """The task's joints, or all if the reference moves none. Null for a rigid object."""

    uses = (TaskJoints,)

    def prepare(self) -> None:
        joints = self.of(TaskJoints)
        joints.refuse_half_described_joints()
        self.joints = joints.chosen or joints.all
        if sliding := [joint.name for joint in self.joints if joint.motion_type == "prismatic"]:
            raise RolloutError(
                f"joint_types makes {', '.join(sliding)} prismatic, and this protocol's limits "
                "are angles; score a drawer under another protocol"
            )

    @figure("rad")
    def final_error_rad(self) -> float | None:
        """The largest hinge error at the last valid frame."""
        return None if self.error_rad is None else mean(self.error_rad[-1:])

    @signal("rad")
    def error_rad(self) -> Floats | None:
        """The error |q − r| of the hinge that is farthest from its reference."""
        errors = [np.abs(joint.q - joint.r[: self.frames]) for joint in self.joints]
        return reduce(np.maximum, errors) if errors else None

    @signal("rad")
    def turned_rad(self) -> Floats | None:
        """The turn |q − q[0]| from the first frame, of the hinge that has turned least."""
        turns = [np.abs(joint.q - joint.q[:1]) for joint in self.joints]
        return reduce(np.minimum, turns) if turns else None

    @signal("rad")
    def angle_rad(self) -> Floats | None:
        """The largest hinge angle q, with its sign."""
        return reduce(np.maximum, [joint.q for joint in self.joints]) if self.joints else None
