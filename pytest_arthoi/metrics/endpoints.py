"""Where the active joints start, rest and end, as shares of their references' ranges."""

import math
from itertools import pairwise

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.stacks import at, greatest, least


class Endpoints(Metric):
    """Each quantity is that of the worst active joint. A joint's *range* is max r − min r.

    Shares judge a 16° door as they judge a 60° one, which limits in radians do not.
    """

    clauses = ("F16", "F17", "F18")
    stacks = True
    uses = (Phases,)

    def prepare(self) -> None:
        phases = self.of(Phases)
        self._joints = list(zip(phases.active, phases.ranges, strict=True))
        self._whole = self.frames == self.rollout.scheduled_frames

    @figure()
    def head_start(self) -> float | None:
        """How far ahead of the reference the joint is at frame 0; 0 if it is not ahead."""
        if not self.frames:
            return None
        ahead = [
            (at(joint.q, 0) - at(joint.r, 0)) / math.copysign(extent, phases[0].travel)
            for (joint, phases, _), extent in self._joints
        ]
        return greatest([0.0, *ahead])

    @figure()
    def final_error(self) -> float | None:
        """|q − r| at the last frame; null if the rollout ends before it."""
        if not self._whole:
            return None
        return greatest(
            abs(at(a.joint.q, -1) - at(a.joint.r, -1)) / size for a, size in self._joints
        )

    @figure()
    def final_shortfall(self) -> float | None:
        """`shortfall` at the last frame, and at most 1; null if the rollout ends before it."""
        return least([1.0, at(self.shortfall, -1) + 0.0]) if self._whole else None

    @figure()
    def midway_shortfall(self) -> float | None:
        """How far short the joint stays of a goal before the last one; null if cut short."""
        if not self._whole:
            return None
        nearest = [0.0]
        for (joint, phases, _), extent in self._joints:
            for phase, following in pairwise(phases):
                best = phase.farthest(joint.q[..., phase.start : following.end + 1])
                assert best is not None, "the rollout is whole"
                nearest.append(
                    (at(joint.r, phase.end) - best) / math.copysign(extent, phase.travel)
                )
        return greatest(nearest)

    @signal()
    def shortfall(self) -> Floats:
        """How far short of the reference the joint is while that rests after a phase; else 0."""
        worst = np.zeros(self._joints[0][0].joint.q.shape)
        for (joint, phases, _), extent in self._joints:
            way, short = np.zeros(self.frames), np.zeros(worst.shape)
            for phase in phases:
                way[phase.end : phase.rest_end + 1] = math.copysign(extent, phase.travel)
            np.divide(joint.r[: self.frames] - joint.q, way, out=short, where=way != 0)
            worst = np.maximum(worst, short)
        return worst
