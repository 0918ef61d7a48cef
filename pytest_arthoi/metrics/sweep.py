"""The rule shape "sweep": time under each limit of a grid, and the area under that curve."""

from itertools import pairwise
from typing import Self

from pydantic import model_validator

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Grid
from pytest_arthoi.metrics.link_tracking import LinkTracking
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.metrics.within import shares_below
from pytest_arthoi.storage.config import Model


class SweepSettings(Model):
    signal: str
    """The signal, such as `human.error_m`."""
    grid: Grid
    """The limits, in ascending order."""
    per_link: bool = False
    """Whether each link's ADD is set against the limits, and the links' curves are averaged."""

    @model_validator(mode="after")
    def _has_a_value_per_link(self) -> Self:
        if self.per_link and self.signal != "link_tracking.add_m":
            raise ValueError("`per_link` goes with `signal: link_tracking.add_m`")
        return self


class Sweep(Metric):
    """R(θ) is the share of the T scheduled frames on which the named signal is below θ."""

    Settings = SweepSettings
    settings: SweepSettings

    @classmethod
    def named_signals(cls, settings: SweepSettings) -> tuple[str, ...]:
        return (settings.signal,)

    @figure()
    def auc(self) -> float | None:
        """The trapezoid area under `shares`, divided by the grid's span."""
        if self.shares is None:
            return None
        grid = self.settings.grid
        strips = zip(pairwise(grid), pairwise(self.shares), strict=True)
        area = sum((right - left) * (a + b) / 2 for (left, right), (a, b) in strips)
        return min(1.0, area / (grid[-1] - grid[0]))

    @figure()
    def shares(self) -> list[float] | None:
        """For each limit of the grid, the share of scheduled frames with the signal below it."""
        if not self.settings.per_link:
            return shares_below(self.context, self.settings.signal, self.settings.grid)
        links = self.context.get(LinkTracking)
        if links is None or (add_m := links.add_by_link_m) is None:
            return None
        entries = len(add_m) * self.rollout.scheduled_frames
        return [int(below(add_m, limit).sum()) / entries for limit in self.settings.grid]
