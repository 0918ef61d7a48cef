"""Feet that slide while they stand on the floor (D3)."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.body_groups import chosen_bodies
from pytest_arthoi.metrics.utils.compare import above, below
from pytest_arthoi.metrics.utils.reduce import mean, scaled, share
from pytest_arthoi.storage.config import Model


class FeetSettings(Model):
    feet: list[str] = ["*foot*", "*ankle*", "*toe*"]  # noqa: RUF012
    """Patterns of the names of the feet's bodies, in any letter case."""
    max_height_m: Threshold = 0.05
    """A foot stands while it is less than this above its lowest height in the reference."""
    max_speed_m_s: Threshold = 0.5
    """A standing foot skates above this horizontal speed."""


class Feet(Metric):
    """The feet are the bodies that `body_is_foot` marks, or else those that `feet` names.

    A foot *stands* during a step from one frame to the next if at both it is less than
    `max_height_m` above its lowest height in the reference (in the rollout, with no reference).
    """

    clauses = ("D3",)
    Settings = FeetSettings
    settings: FeetSettings
    needs = ("body_pos",)
    reads = ("ref_body_pos",)

    def prepare(self) -> None:
        rollout, up = self.rollout, self.rollout.up_axis
        self._feet = chosen_bodies(rollout, "body_is_foot", self.settings.feet).nonzero()[0]
        axes = self.prefix("body_pos").take(self._feet, axis=1).T.astype(np.float64, order="C")
        heights = axes[up]
        if "ref_body_pos" in rollout:
            heights = rollout["ref_body_pos"][:, :, up].T[self._feet].astype(np.float64, order="C")
        floor = heights.min(axis=1, keepdims=True, initial=np.inf)
        low = below(axes[up] - floor, self.settings.max_height_m)
        self._stands = low[:, 1:] & low[:, :-1]
        along, across = (axes[axis, :, 1:] - axes[axis, :, :-1] for axis in (0, 3 - up))
        self._speed_m_s = np.sqrt(along * along + across * across) * rollout.fps

    @figure("bodies")
    def foot_bodies(self) -> int:
        """How many bodies count as feet."""
        return len(self._feet)

    @figure()
    def skating_share(self) -> float | None:
        """The share of steps in which a standing foot slides faster than `max_speed_m_s`."""
        skates = self._stands & above(self._speed_m_s, self.settings.max_speed_m_s)
        return share(skates.any(axis=0)) if self.foot_bodies else None

    @figure("mm/s")
    def sliding_mm_s(self) -> float | None:
        """The mean horizontal speed of the standing feet."""
        return scaled(mean(self._speed_m_s[self._stands]), 1000)
