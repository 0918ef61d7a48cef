"""OmniGrasp's grasp: the time for which the object is up in the air and in contact."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.body_groups import hand_parts
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.reduce import any_per_row
from pytest_arthoi.storage.config import Model


class LiftSettings(Model):
    min_height_m: Threshold
    """The object is up above this height."""
    min_force_n: Threshold
    """The object is in contact above this force."""


class Lift(Metric):
    """The object is up when it is more than `min_height_m` above the reference's first position.

    It is in contact when anything presses it, or a hand, with more than `min_force_n`.
    """

    Settings = LiftSettings
    settings: LiftSettings
    needs = ("object_root_pos", "ref_object_root_pos")
    reads = ("contact_force", "part_force", "environment_force")

    @figure("s")
    def seconds(self) -> float | None:
        """The time for which the object is up and in contact, in total; null without forces."""
        if "contact_force" not in self.rollout and "part_force" not in self.rollout:
            return None
        in_contact = np.zeros(self.frames, dtype=bool)
        for name in self.rollout.present.intersection(self.reads):
            pressed = above(self.prefix(name), self.settings.min_force_n)
            hands = hand_parts(self.rollout, pressed.shape[1]) if name == "part_force" else None
            in_contact |= any_per_row(pressed, among=hands)
        up = self.rollout.up_axis
        start_m = np.float64(self.rollout["ref_object_root_pos"][0, up])
        height_m = np.subtract(self.prefix("object_root_pos")[:, up], start_m, dtype=np.float64)
        lifted = above(height_m, self.settings.min_height_m) & in_contact
        return int(np.count_nonzero(lifted)) / self.rollout.fps
