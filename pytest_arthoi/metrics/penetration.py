"""D2: how deep the human is inside the object, by the simulator's own distances."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import largest, mean, scaled


class Penetration(Metric):
    """Depth is the negative of `contact_distance`, or 0 where nothing penetrates."""

    clauses = ("D2",)
    needs = ("contact_distance",)

    @figure("mm")
    def max_depth_mm(self) -> float | None:
        """The largest of `depth_m`."""
        return scaled(largest(self.depth_m), 1000)

    @figure("mm")
    def mean_depth_mm(self) -> float | None:
        """The mean of `depth_m`, over all frames."""
        return scaled(mean(self.depth_m), 1000)

    @signal("m")
    def depth_m(self) -> Floats:
        """The depth of the deepest pair."""
        distance_m = self.prefix("contact_distance")
        flat, depth_m = distance_m.ravel(), np.zeros(self.frames)
        if (inside := (flat < 0).nonzero()[0]).size:
            np.maximum.at(depth_m, inside // distance_m[0].size, -flat[inside].astype(np.float64))
        return depth_m
