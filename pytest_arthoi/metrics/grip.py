"""HDMI's lost contact: a required part that does not press its link, or presses the wrong place."""

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.contact_gap import ContactGap
from pytest_arthoi.metrics.contact_graph import ContactGraph
from pytest_arthoi.metrics.reference_contact import ReferenceContact
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.storage.config import Model


class GripSettings(Model):
    max_distance_m: Threshold
    """A part grips only below this `contact_target_distance`."""


class Grip(Metric):
    """A pair grips when it touches and is nearer its target than `max_distance_m`.

    In a file with no distances, a touch anywhere on the link is enough.
    """

    Settings = GripSettings
    settings: GripSettings
    uses = (ReferenceContact, ContactGraph, ContactGap)

    @signal()
    def lost(self) -> Flags:
        """Whether any required pair does not grip."""
        grips, distance_m = self.of(ContactGraph).touched, self.of(ContactGap).to_target_m
        if distance_m is not None:
            grips = grips & below(distance_m, self.settings.max_distance_m)
        return np.asarray((self.of(ReferenceContact).wanted & ~grips).any(axis=0))
