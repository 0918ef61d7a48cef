"""The stage at which a rollout failed (D6)."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.base_drift import BaseDrift
from pytest_arthoi.metrics.contact_gap import ContactGap
from pytest_arthoi.metrics.contact_graph import ContactGraph
from pytest_arthoi.metrics.reference_contact import ReferenceContact
from pytest_arthoi.metrics.task_joints import MIN_RANGE, TaskJoints, farthest_share
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.storage.config import Model


class StageSettings(Model):
    reach_m: Threshold = 0.1
    """The distance within which a part has reached its link."""
    min_contact_rate: Threshold = 0.5
    """The share of required contacts that passes the stage `contact`."""
    min_travel_share: Threshold = 0.7
    """The share of the reference's travel that passes the stage `actuate`."""


class Stage(Metric):
    """The first stage that a failure did not get through.

    `reach`: no required pair touched, or came within `reach_m`, while it was required.
    `contact`: `contact_graph.rate` is below `min_contact_rate`.
    `actuate`: the object never covered `min_travel_share` of the reference's travel.
    `complete`: it did all that, and still failed.
    """

    clauses = ("D6",)
    Settings = StageSettings
    settings: StageSettings
    reads_verdict = "outcome"
    reads = ("ref_object_root_pos",)
    uses = (ReferenceContact, ContactGraph, ContactGap, TaskJoints)
    may_use = (BaseDrift,)

    def _came_near(self) -> bool:
        near, distance_m = self.of(ContactGraph).touched, self.of(ContactGap).surface_m
        if distance_m is not None:
            near = near | at_most(distance_m, self.settings.reach_m)
        return bool((near & self.of(ReferenceContact).wanted).any())

    def _travel_share(self) -> float | None:
        """That of the task's joints or, if the reference moves none, that of the base."""
        if joints := [joint for joint in self.of(TaskJoints).chosen if np.ptp(joint.r)]:
            return min(float(farthest_share(joint)[-1]) for joint in joints)
        drift = self.context.get(BaseDrift)
        if drift is None or "ref_object_root_pos" not in self.rollout:
            return None
        reference = self.rollout["ref_object_root_pos"]
        asked_m = float(distances(reference, reference[:1]).max())
        return (
            float(drift.distance_m.max()) / asked_m if asked_m >= MIN_RANGE["prismatic"] else None
        )

    @figure()
    def failed_at(self) -> str | None:
        """`reach`, `contact`, `actuate` or `complete`; null on success, or if it cannot be told."""
        if self.context.primary_passed(self) is not False:
            return None
        if not len(self.of(ReferenceContact).wanted):
            return None
        if not self._came_near():
            return "reach"
        if not at_least(self.of(ContactGraph).rate, self.settings.min_contact_rate):
            return "contact"
        if (travel := self._travel_share()) is None:
            return None
        return "complete" if at_least(travel, self.settings.min_travel_share) else "actuate"
