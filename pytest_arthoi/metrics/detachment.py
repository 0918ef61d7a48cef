"""DragMesh-2's detachment: the hand leaves the handle before the task is done."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metric_base.settings import Share, Threshold
from pytest_arthoi.metrics.contact_gap import ContactGap
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.storage.config import Model


class DetachmentSettings(Model):
    max_distance_m: Threshold
    """The largest distance at which a pair is attached."""
    done_share: Share
    """The share of the reference's range from which the hand may let go."""


class Detachment(Metric):
    """The human is attached while any pair that the reference uses is within `max_distance_m`."""

    Settings = DetachmentSettings
    settings: DetachmentSettings
    uses = (ContactGap, Joints, TaskJoints)

    def prepare(self) -> None:
        self.lacks_arrays = self.of(ContactGap).to_target_m is None

    @figure()
    def detached(self) -> bool | None:
        """Whether the hand is `away` at any frame; null without distances."""
        return None if self.away is None else bool(self.away.any())

    @signal()
    def away(self) -> Flags | None:
        """Whether the hand, once attached, has let go before the task got to `done_share`."""
        done = at_least(self.of(TaskJoints).reached, self.settings.done_share)
        distance_m = self.of(ContactGap).to_target_m
        if distance_m is None or not len(distance_m):
            return None
        attached = at_most(distance_m, self.settings.max_distance_m).any(axis=0)
        away: Flags = np.logical_or.accumulate(attached) & ~attached & ~done
        return away
