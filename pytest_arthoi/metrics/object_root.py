"""Whether the object's base is where the reference has it (F9)."""

import math

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.reduce import scaled
from pytest_arthoi.metrics.utils.rotations import geodesic_angles
from pytest_arthoi.metrics.utils.stacks import mean

_QUATERNIONS = ("object_root_quat", "ref_object_root_quat")


class ObjectRoot(Metric):
    """Pose error of the base. It shows a cabinet that was dragged and not opened."""

    clauses = ("F9",)
    stacks = True
    needs = ("object_root_pos", "ref_object_root_pos")

    @figure("mm")
    def translation_mm(self) -> float | None:
        """The mean of `error_m`."""
        return scaled(mean(self.error_m), 1000)

    @figure("deg", *_QUATERNIONS)
    def rotation_deg(self) -> float | None:
        """The mean of `error_rad`."""
        return scaled(mean(self.error_rad), math.degrees(1))

    @signal("m")
    def error_m(self) -> Floats:
        """The distance between the simulated and the reference base."""
        return distances(*map(self.prefix, self.needs), stacked=self.stacked)

    @signal("rad", *_QUATERNIONS)
    def error_rad(self) -> Floats:
        """The geodesic angle between the simulated and the reference base."""
        return geodesic_angles(*map(self.prefix, _QUATERNIONS), stacked=self.stacked)
