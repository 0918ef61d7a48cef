"""How far the object's base gets from its own first pose (D3)."""

import math

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.reduce import largest, mean, scaled
from pytest_arthoi.metrics.utils.rotations import geodesic_angles


class BaseDrift(Metric):
    """It reads no reference, so it shows a dragged cabinet and a lifted box alike."""

    clauses = ("D3",)
    needs = ("object_root_pos",)

    @figure("mm")
    def largest_mm(self) -> float | None:
        """The largest distance of the base from its first position."""
        return scaled(largest(self.distance_m), 1000)

    @figure("mm")
    def final_mm(self) -> float | None:
        """The distance of the base from its first position, at the last valid frame."""
        return scaled(mean(self.distance_m[-1:]), 1000)

    @figure("deg", "object_root_quat")
    def largest_deg(self) -> float | None:
        """The largest angle from the first orientation."""
        quat = self.prefix("object_root_quat")
        return scaled(largest(geodesic_angles(quat, quat[:1])), math.degrees(1))

    @signal("m")
    def distance_m(self) -> Floats:
        """The distance from the first position."""
        position = self.prefix("object_root_pos")
        return distances(position, position[:1])

    @signal("m")
    def lift_m(self) -> Floats:
        """The height above the first position."""
        height = self.prefix("object_root_pos")[:, self.rollout.up_axis]
        lift: Floats = np.subtract(height, height[:1], dtype=np.float64)
        return lift
