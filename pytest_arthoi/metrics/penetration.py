"""How deep the human is inside the object, by the simulator's own distances (D2)."""

import numpy as np

from pytest_arthoi.metric_base import signal
from pytest_arthoi.metric_base.depth import Depth
from pytest_arthoi.metrics.utils import Floats


class Penetration(Depth):
    """Depth is the negative of `contact_distance`, or 0 where nothing penetrates."""

    needs = ("contact_distance",)

    @signal("m")
    def depth_m(self) -> Floats:
        """How deep the deepest part is inside a link, or 0."""
        distance_m = self.prefix("contact_distance")
        flat, depth_m = distance_m.ravel(), np.zeros(self.frames)
        if (inside := (flat < 0).nonzero()[0]).size:
            np.maximum.at(depth_m, inside // distance_m[0].size, -flat[inside].astype(np.float64))
        return depth_m
