"""Whether an actuator of the object helps with the movement (F19)."""

import math

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.phases import ActiveJoint, Phases
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import above, below
from pytest_arthoi.metrics.utils.stacks import greatest, share

LEAST_EFFORT = 1e-3
"""In N·m or N. A smaller reading is a solver's noise, and moves no furniture."""


def _helped_share(active: ActiveJoint, effort: Floats) -> float | None:
    helped = np.zeros(effort.shape, dtype=bool)
    if np.count_nonzero(effort):
        q = active.joint.q
        steps = np.diff(q, prepend=q[..., :1], append=q[..., -1:])
        for phase in active.phases:
            frames, direction = slice(phase.start, phase.end + 1), math.copysign(1, phase.travel)
            back = below(direction * steps[..., phase.start : phase.end + 2], 0)
            pushes = above(direction * effort[..., frames], LEAST_EFFORT)
            helped[..., frames] |= pushes & ~(back[..., :-1] | back[..., 1:])
    return share(helped, among=active.moving)


class Motor(Metric):
    """A motor *helps* at a frame of a phase if it pushes the way that the phase goes.

    It does not help while the joint moves the other way. A damper pushes the phase's way then.
    """

    clauses = ("F19",)
    stacks = True
    needs = ("object_actuation",)
    uses = (Phases,)

    @figure()
    def help_share(self) -> float | None:
        """The share of a joint's movement frames at which its motor helps; the largest joint's."""
        effort = self.prefix("object_actuation")
        shares = (_helped_share(a, effort[..., a.joint.column]) for a in self.of(Phases).active)
        known = [each for each in shares if each is not None]
        return greatest(known) if known else None
