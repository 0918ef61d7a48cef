"""CoDA's foot sliding: how fast the lower foot moves along the floor."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.body_groups import chosen_bodies
from pytest_arthoi.metrics.utils.reduce import mean, scaled
from pytest_arthoi.storage.config import Model


class LowerFootSettings(Model):
    feet: list[str] = ["*toe*", "*foot*", "*ankle_roll*", "*ankle*"]  # noqa: RUF012
    """The first pattern that fits any body names the feet."""


class LowerFoot(Metric):
    """The feet are the bodies that `body_is_foot` marks, or else those that `feet` names."""

    Settings = LowerFootSettings
    settings: LowerFootSettings
    needs = ("body_pos",)

    def _feet(self) -> list[int]:
        """Their columns, the right foot first: of two equally low feet, it is the one measured."""
        rollout = self.rollout
        marks = (chosen_bodies(rollout, "body_is_foot", [each]) for each in self.settings.feet)
        columns: list[int] = next((each.nonzero()[0].tolist() for each in marks if each.any()), [])
        if "body_names" in rollout:
            columns.sort(key=rollout.names("body_names").__getitem__)
        return columns[::-1]

    @figure("m/s")
    def speed_m_s(self) -> float | None:
        """The mean horizontal speed of the foot that is lowest at the start of each step."""
        if not (columns := self._feet()):
            return None
        feet, up = self.prefix("body_pos")[:, columns].astype(np.float64), self.rollout.up_axis
        lowest = feet[:-1, :, up].argmin(axis=1)
        steps = np.diff(feet, axis=0)[np.arange(len(lowest)), lowest]
        return scaled(mean(np.hypot(steps[:, 0], steps[:, 3 - up])), self.rollout.fps)
