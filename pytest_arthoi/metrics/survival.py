"""The primary verdict read frame by frame: how long the rollout lasts under its gates."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.human import Human
from pytest_arthoi.metrics.key_bodies import KeyBodies
from pytest_arthoi.metrics.link_tracking import LinkTracking
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.reduce import mean, scaled
from pytest_arthoi.metrics.utils.runs import first_true, longest_run
from pytest_arthoi.storage.config import Model


class SurvivalSettings(Model):
    count_steps: bool = False
    """Whether to count as InterMimic does. T frames are then T − 1 steps, and the errors leave
    out the first frame and the one that ends the rollout."""


class Survival(Metric):
    """A frame is *good* if no gate is violated at it. A frame that never ran is not good."""

    Settings = SurvivalSettings
    settings: SurvivalSettings
    reads_verdict = "frames"
    may_use = (Human, KeyBodies, ObjectRoot, LinkTracking)

    @cached_property
    def _scheduled(self) -> int:
        return self.rollout.scheduled_frames - self.settings.count_steps

    @cached_property
    def _survived(self) -> int:
        ended = first_true(~self.good)
        return min(self.frames if ended is None else ended, self._scheduled)

    @cached_property
    def _longest(self) -> int:
        return longest_run(self.good)

    def _mean_mm(self, path: str) -> float | None:
        errors_m = self.context.value(path)
        counted = slice(int(self.settings.count_steps), self._survived)
        return None if errors_m is None else scaled(mean(errors_m[counted]), 1000)

    @figure("s")
    def seconds(self) -> float:
        """The time survived: that before the first frame at which a gate is violated."""
        return self._survived / self.rollout.fps

    @figure()
    def ratio(self) -> float:
        """The time survived, as a share of the scheduled time."""
        return self._survived / self._scheduled

    @figure("s")
    def longest_seconds(self) -> float:
        """The longest stretch of good frames."""
        return self._longest / self.rollout.fps

    @figure()
    def longest_share(self) -> float:
        """The longest stretch of good frames, as a share of the scheduled time."""
        return self._longest / self.rollout.scheduled_frames

    @figure()
    def good_share(self) -> float:
        """The share of the T scheduled frames that are good."""
        return int(np.count_nonzero(self.good)) / self.rollout.scheduled_frames

    @figure("mm")
    def human_error_mm(self) -> float | None:
        """Global MPJPE over the time survived; of `key_bodies`, if stated."""
        return self._mean_mm(
            "key_bodies.error_m" if self.context.get(KeyBodies) else "human.error_m"
        )

    @figure("mm")
    def base_error_mm(self) -> float | None:
        """The mean position error of the object's base over the time survived."""
        return self._mean_mm("object_root.error_m")

    @figure("mm")
    def point_error_mm(self) -> float | None:
        """The mean error of the object's `link_points` over the time survived."""
        return self._mean_mm("link_tracking.add_m")

    @signal()
    def good(self) -> Flags:
        """Whether no gate is violated."""
        bad = np.zeros(self.frames, dtype=bool)
        for violated in self.context.primary_violations(self):
            bad |= violated
        return ~bad
