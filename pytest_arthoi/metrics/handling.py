"""Contact while the reference moves the object (F21)."""

import math

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metric_base.settings import Share, Threshold
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import ActiveJoint, Phases
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.reduce import any_per_row
from pytest_arthoi.metrics.utils.runs import longest_run
from pytest_arthoi.metrics.utils.series import central_difference
from pytest_arthoi.metrics.utils.stacks import count, least, share
from pytest_arthoi.storage.config import Model


class HandlingSettings(Model):
    min_speed_share: Share
    """A joint with less than this share of its reference's speed does not follow."""
    long_phase_seconds: Threshold
    """A phase that requires contact for longer than this has a coverage of its own."""


class Handling(Metric):
    """A gap is timed only while the joint stalls, so a door may move on after a push.

    Each joint is judged on its own links, so contact with one door does not count for another.
    """

    clauses = ("F21",)
    stacks = True
    Settings = HandlingSettings
    settings: HandlingSettings
    uses = (Phases, Contact)

    def prepare(self) -> None:
        self._phases, self._contact = phases, contact = self.of(Phases), self.of(Contact)
        self._joints: list[tuple[ActiveJoint, Flags, Flags]] = []
        """Each active joint, with its required and missing frames. Empty if none is missing."""
        if not np.count_nonzero(contact.missing):
            return
        for active, links in zip(phases.active, contact.links_of_joints, strict=True):
            required, missing = contact.required, contact.missing
            if not links.all() and contact.reference[..., contact.targets][..., links].any():
                required = any_per_row(contact.required_pairs[..., links], axes=2)
                missing = any_per_row(contact.missing_pairs[..., links], axes=2)
            self._joints.append((active, required, missing))

    def _coverages(
        self, active: ActiveJoint, required: Flags, missing: Flags
    ) -> list[float | None]:
        met = required ^ missing
        coverages = [share(met, among=required & active.moving)]
        longest = self.settings.long_phase_seconds
        for phase in active.phases if len(active.phases) > 1 else ():
            frames = slice(phase.start, phase.end + 1)
            if above((asked := count(required[frames])) / self.rollout.fps, longest):
                coverages.append(count(met[..., frames]) / asked)
        return coverages

    def _stalled(self, active: ActiveJoint) -> Flags:
        """The smoothed speed bridges noise inside a stall, and the plain one keeps its two ends."""
        q, stalled = active.joint.q, np.zeros(active.joint.q.shape, dtype=bool)
        reference = self._phases.reference_speed(active.joint)[: self.frames]
        smoothed, plain = self._phases.speed(q), central_difference(q.T).T * self.rollout.fps
        for sign in {math.copysign(1, phase.travel) for phase in active.phases}:
            arrivals = np.full(self.frames, -np.inf)  # At a frame of two phases, the farther one.
            marks = ((sign * p.arrival, p) for p in active.phases if sign * p.travel > 0)
            for arrival, phase in sorted(marks):
                arrivals[phase.start : phase.end + 1] = arrival
            wanted, speed = sign * reference, np.minimum(sign * smoothed, sign * plain)
            lacking = self.settings.min_speed_share * wanted - speed
            stalled |= above(np.minimum(wanted, lacking), 0) & (sign * q < arrivals)
        return stalled

    @figure()
    def coverage(self) -> float | None:
        """The least coverage of a joint's movement or of a long phase; else `contact.coverage`."""
        known = [c for joint in self._joints for c in self._coverages(*joint) if c is not None]
        return least(known) if known else self._contact.coverage

    @figure("s")
    def longest_stall_seconds(self) -> float:
        """The longest run of `stalled` frames."""
        return longest_run(self.stalled) / self.rollout.fps

    @signal()
    def stalled(self) -> Flags:
        """Whether contact is missing while the reference moves and the joint does not follow."""
        stalled = np.zeros(self._contact.missing.shape, dtype=bool)
        for active, _, missing in self._joints if self.frames >= 2 else ():
            if np.count_nonzero(missing & active.moving):
                stalled |= missing & self._stalled(active)
        return stalled
