"""InterMimic's measure of the object: the error of the points on its surface."""

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metrics.link_tracking import LinkTracking
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances, geodesic_angles, lengths
from pytest_arthoi.metrics.utils.rotations import matrices


class ObjectPoints(Metric):
    """The points are `link_points` in the links' poses. Without these, the base is one point."""

    uses = (ObjectRoot,)
    may_use = (LinkTracking,)

    def prepare(self) -> None:
        self._add_m = self.context.value("link_tracking.add_m")

    def posed(self, side: str, frame: int) -> Floats:
        """Return the (points, 3) in the world. `side` is `ref_` for the reference, or empty."""
        rollout = self.rollout
        if self._add_m is None:
            return rollout[f"{side}object_root_pos"][frame : frame + 1]
        turned = rollout["link_points"] @ matrices(rollout[f"{side}link_quat"][frame]).swapaxes(
            1, 2
        )
        points: Floats = turned + rollout[f"{side}link_pos"][frame, :, np.newaxis]
        return points.reshape(-1, 3)

    def error_bound_m(self) -> Floats:
        """Return for each frame a distance that no point's error exceeds."""
        if self._add_m is None:
            return self.error_m
        shift_m = distances(self.prefix("link_pos"), self.prefix("ref_link_pos"))
        turn_rad = geodesic_angles(self.prefix("link_quat"), self.prefix("ref_link_quat"))
        radius_m = lengths(self.rollout["link_points"]).max(axis=1)
        bound: Floats = (shift_m + turn_rad * radius_m).max(axis=1)
        return bound

    @signal("m")
    def error_m(self) -> Floats:
        """The mean distance between the simulated and the reference points."""
        return self.of(ObjectRoot).error_m if self._add_m is None else self._add_m
