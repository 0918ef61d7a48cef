"""How far the parts are from where the reference has them touch (D1)."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.reference_contact import ReferenceContact
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.metrics.utils.reduce import mean, scaled, share
from pytest_arthoi.storage.config import Model


class ContactGapSettings(Model):
    near_m: Threshold = 0.01
    """The distance below which a pair counts for `recall`."""


def _mean_mm(distances_m: Floats) -> float | None:
    """A penetration counts as a distance of 0. If a distance is +inf, the mean is null."""
    if np.isinf(distances_m).any():
        return None
    return scaled(mean(np.maximum(distances_m, 0)), 1000)


class ContactGap(Metric):
    """Distances of the required pairs, over the frames that require them."""

    clauses = ("D1",)
    Settings = ContactGapSettings
    settings: ContactGapSettings
    uses = (ReferenceContact,)

    def prepare(self) -> None:
        self._reference = self.of(ReferenceContact)

    @cached_property
    def surface_m(self) -> Floats | None:
        """(K, n): from each part that the reference uses to its link's surface."""
        if "contact_distance" not in self.rollout:
            return None
        return self._reference.of_used(self.prefix("contact_distance"))

    @cached_property
    def to_target_m(self) -> Floats | None:
        """(K, n): to the part's target point if the file has that, and else to the surface."""
        if "contact_target_distance" not in self.rollout:
            return self.surface_m
        return self.prefix("contact_target_distance").T[self._reference.used[0]]

    @cached_property
    def _required_m(self) -> Floats:
        assert self.surface_m is not None
        return self.surface_m[self._reference.wanted]

    @figure("mm", "contact_distance")
    def mean_mm(self) -> float | None:
        """The mean distance from a required part to its link; null if any is "far"."""
        return _mean_mm(self._required_m)

    @figure("", "contact_distance")
    def far_share(self) -> float | None:
        """The share of the required pairs' distances that the file gives as "far", +inf."""
        return share(np.isinf(self._required_m))

    @figure("", "contact_distance")
    def recall(self) -> float | None:
        """The share of required frames on which a required pair is nearer than `near_m`."""
        near = below(self.surface_m, self.settings.near_m) & self._reference.wanted
        return share(near.any(axis=0), among=self._reference.required)

    @figure("mm", "contact_target_distance")
    def target_mm(self) -> float | None:
        """The mean distance from a required part to its target point; null if any is "far"."""
        assert self.to_target_m is not None
        return _mean_mm(self.to_target_m[self._reference.wanted])
