"""ArtiGrasp's composed task: how close the object ever gets to the reference's last pose."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.hinge import Hinge
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import at_least
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.reduce import smallest
from pytest_arthoi.metrics.utils.rotations import geodesic_angles

_EQUALLY_FAR = 1e-6
"""In m or rad. An angle near 0 comes from an arc cosine, which is no more exact than this."""


def _closest(errors: Floats, of_reference: Floats) -> float | None:
    set_out = int(at_least(of_reference, of_reference.max() - _EQUALLY_FAR).argmax())
    return smallest(errors[set_out:])


class Closest(Metric):
    """The goal is the reference's last pose. Each error is the smallest on the way there.

    That way starts at the frame in which the reference is farthest from the goal. So a task that
    ends where it began is not done in its first frame.
    """

    needs = ("object_root_pos", "ref_object_root_pos", "object_root_quat", "ref_object_root_quat")
    uses = (Hinge,)

    @figure("m")
    def position_m(self) -> float | None:
        """The smallest distance of the base from its goal."""
        sides = self.prefix("object_root_pos"), self.rollout["ref_object_root_pos"]
        return _closest(*(distances(side, sides[1][-1:]) for side in sides))

    @figure("rad")
    def rotation_rad(self) -> float | None:
        """The smallest angle between the base and its goal."""
        sides = self.prefix("object_root_quat"), self.rollout["ref_object_root_quat"]
        return _closest(*(geodesic_angles(side, sides[1][-1:]) for side in sides))

    @figure("rad")
    def hinge_rad(self) -> float | None:
        """The smallest error of the hinge that is farthest off; null for a rigid object."""
        if not (joints := self.of(Hinge).joints):
            return None
        errors = np.abs([joint.q - joint.r[-1] for joint in joints]).max(axis=0)
        return _closest(errors, np.abs([joint.r - joint.r[-1] for joint in joints]).max(axis=0))
