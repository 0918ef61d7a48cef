"""The errors of the object's base in position, velocity and acceleration (D5)."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.metrics.utils.reduce import mean, scaled


def difference_mm(offsets_m: Floats, order: int) -> float | None:
    """Return the mean length of the offsets' forward difference, in mm per frame to that order."""
    return scaled(mean(lengths(np.diff(offsets_m, order, axis=0))), 1000)


class ObjectTracking(Metric):
    """With e = x − x_ref, the means of |e|, |Δe| and |Δ²e| over the valid prefix."""

    clauses = ("D5",)
    uses = (ObjectRoot,)

    @cached_property
    def _offsets_m(self) -> Floats:
        simulated, reference = map(self.prefix, ObjectRoot.needs)
        offsets: Floats = np.subtract(simulated, reference, dtype=np.float64)
        return offsets

    @figure("mm")
    def position_mm(self) -> float | None:
        """The mean position error."""
        return self.of(ObjectRoot).translation_mm

    @figure("mm")
    def final_position_mm(self) -> float | None:
        """From the base at the last valid frame to where the reference ends."""
        last = self.prefix("object_root_pos")[-1:].astype(np.float64)
        return difference_mm(last - self.rollout["ref_object_root_pos"][-1], 0)

    @figure("rad", "object_root_quat", "ref_object_root_quat")
    def rotation_rad(self) -> float | None:
        """The mean rotation error."""
        return mean(self.of(ObjectRoot).error_rad)

    @figure("mm/frame")
    def velocity_mm_frame(self) -> float | None:
        """The mean velocity error per frame, as OmniGrasp gives it."""
        return difference_mm(self._offsets_m, 1)

    @figure("mm/frame²")
    def acceleration_mm_frame2(self) -> float | None:
        """The mean acceleration error per frame, as OmniGrasp gives it."""
        return difference_mm(self._offsets_m, 2)

    @figure("mm/s")
    def velocity_mm_s(self) -> float | None:
        """The mean velocity error."""
        return scaled(self.velocity_mm_frame, self.rollout.fps)

    @figure("mm/s²")
    def acceleration_mm_s2(self) -> float | None:
        """The mean acceleration error."""
        return scaled(self.acceleration_mm_frame2, self.rollout.fps * self.rollout.fps)
