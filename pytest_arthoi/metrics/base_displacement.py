"""ArtiGrasp's displacement: how far the object's base is from its start, on average."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.base_drift import BaseDrift
from pytest_arthoi.metrics.utils.reduce import mean, scaled


class BaseDisplacement(Metric):
    """It reads no reference."""

    uses = (BaseDrift,)

    @figure("mm")
    def mean_mm(self) -> float | None:
        """The mean distance of the base from its first position."""
        return scaled(mean(self.of(BaseDrift).distance_m), 1000)
