"""InterMimic's measure of the object: the error of the points on its surface."""

import numpy as np

from pytest_arthoi.metric_base import Arrays, Metric, signal
from pytest_arthoi.metrics.link_tracking import LinkTracking
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.metrics.utils.rotations import matrices


def largest_moves(a: Floats, b: Floats) -> Floats:
    """Return for each row of two clouds a distance that no point has moved beyond. It is quick."""
    changes = (a - b).reshape(len(a), a.shape[1] * 3)
    bound: Floats = 1.75 * np.abs(changes, out=changes).max(axis=1)  # √3, and room for rounding
    return bound


def posed_points(rollout: Arrays, side: str, frame: int) -> Floats:
    """Return all `link_points` in the world, as (points, 3). `side` is `ref_` or empty."""
    rotations = matrices(rollout[f"{side}link_quat"][frame]).swapaxes(1, 2)
    origins = rollout[f"{side}link_pos"][frame, :, np.newaxis]
    points: Floats = rollout["link_points"] @ rotations + origins
    return points.reshape(-1, 3)


class ObjectPoints(Metric):
    """The points are `link_points` in the links' poses. Without these, the base is one point."""

    uses = (ObjectRoot,)
    may_use = (LinkTracking,)

    def prepare(self) -> None:
        self._add_m = self.context.value("link_tracking.add_m")

    def posed(self, side: str, frame: int) -> Floats:
        """Return the points of one frame, as `posed_points` does."""
        if self._add_m is None:
            return self.rollout[f"{side}object_root_pos"][frame : frame + 1]
        return posed_points(self.rollout, side, frame)

    def error_bound_m(self) -> Floats:
        """Return for each frame a distance that no point's error exceeds."""
        if self._add_m is None:
            return self.error_m
        links, radius_m = self.of(LinkTracking), lengths(self.rollout["link_points"]).max()
        bound: Floats = links.worst_m + links.worst_rad * radius_m
        return bound

    @signal("m")
    def error_m(self) -> Floats:
        """The mean distance between the simulated and the reference points."""
        return self.of(ObjectRoot).error_m if self._add_m is None else self._add_m
