"""DragMesh-2's detachment: the hand leaves the handle before the task is done."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.contact_gap import ContactGap
from pytest_arthoi.metrics.stroke import Stroke
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.storage.config import Model


class DetachmentSettings(Model):
    max_distance_m: Threshold
    done_share: Threshold


class Detachment(Metric):
    """The human is attached while any pair that the reference uses is within `max_distance_m`."""

    Settings = DetachmentSettings
    settings: DetachmentSettings
    uses = (ContactGap, Stroke)

    @figure()
    def detached(self) -> bool | None:
        """Whether it let go, once attached, before `stroke.reached` got to `done_share`."""
        distance_m = self.of(ContactGap).to_target_m
        if distance_m is None or not len(distance_m):
            return None
        attached = at_most(distance_m, self.settings.max_distance_m).any(axis=0)
        done = at_least(self.of(Stroke).reached, self.settings.done_share)
        return bool((np.logical_or.accumulate(attached) & ~attached & ~done).any())
