"""The figures that the two measures of penetration share."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.utils.reduce import largest, mean, scaled


class Depth(Metric):
    """Base of a metric with the signal `depth_m`: the deepest penetration in each frame."""

    clauses = ("D2",)

    @figure("mm")
    def max_depth_mm(self) -> float | None:
        """The deepest penetration in any frame."""
        return scaled(largest(self.context.value(f"{self.name}.depth_m")), 1000)

    @figure("mm")
    def mean_depth_mm(self) -> float | None:
        """The mean of each frame's deepest penetration. A frame with none counts as 0."""
        return scaled(mean(self.context.value(f"{self.name}.depth_m")), 1000)
