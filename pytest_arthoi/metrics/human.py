"""How closely the simulated human follows the reference (F9)."""

import math

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import CloudDistances, cloud_distances
from pytest_arthoi.metrics.utils.reduce import scaled
from pytest_arthoi.metrics.utils.rotations import geodesic_angles
from pytest_arthoi.metrics.utils.stacks import mean


class Human(Metric):
    """Means over the valid prefix of distances between simulated and reference bodies."""

    clauses = ("F9",)
    stacks = True
    needs = ("body_pos", "ref_body_pos")

    def prepare(self) -> None:
        self._root = self.rollout.root_body
        valid = slice(self.frames)
        each = [  # One rollout's bodies already fill the processor's cache.
            cloud_distances(rollout["body_pos"][valid], rollout["ref_body_pos"][valid], self._root)
            for rollout in self.members or [self.rollout]
        ]
        stacked = map(np.array, zip(*each, strict=True))
        self.bodies = CloudDistances(*stacked) if self.stacked else each[0]
        """The distances between simulated and reference bodies, in m."""

    @figure("mm")
    def mpjpe_global_mm(self) -> float | None:
        """The mean distance between simulated and reference bodies, the root included."""
        return scaled(mean(self.error_m), 1000)

    @figure("mm")
    def mpjpe_root_aligned_mm(self) -> float | None:
        """The same, after subtracting each side's root position."""
        return scaled(mean(self.bodies.anchored_mean), 1000)

    @figure("mm")
    def root_translation_mm(self) -> float | None:
        """The mean of `root_error_m`."""
        return scaled(mean(self.root_error_m), 1000)

    @figure("deg", "body_quat", "ref_body_quat")
    def root_orientation_deg(self) -> float | None:
        """The mean of `root_error_rad`."""
        return scaled(mean(self.root_error_rad), math.degrees(1))

    @signal("m")
    def error_m(self) -> Floats:
        """The mean distance over the bodies."""
        return self.bodies.mean

    @signal("m")
    def root_error_m(self) -> Floats:
        """The distance between the two roots."""
        return self.bodies.anchor

    @signal("rad", "body_quat", "ref_body_quat")
    def root_error_rad(self) -> Floats:
        """The geodesic angle between the two roots."""
        roots = self.prefix("body_quat", self._root), self.prefix("ref_body_quat", self._root)
        return geodesic_angles(*roots, stacked=self.stacked)
