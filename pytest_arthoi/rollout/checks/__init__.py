"""Checks that a valid file means what it says. Every route into the engine runs them.

Each check looks at a cheap sign first, and closely only if the sign calls for it. It reports only
what no controller could do. It mends the rollout if the right reading is certain, and otherwise
the rollout is refused.
"""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.rollout.checks import forces, order, padding, restart, root, timing, units
from pytest_arthoi.rollout.checks.doubt import (
    LEAST_FRAMES,
    Doubt,
    DoubtError,
    Sides,
    Stated,
    as_one,
    peak,
)
from pytest_arthoi.rollout.checks.quaternions import QUATERNIONS, quaternions
from pytest_arthoi.rollout.checks.reference_units import reference_units
from pytest_arthoi.rollout.checks.stale_goal import stale_goal
from pytest_arthoi.rollout.checks.up_axis import up_axis
from pytest_arthoi.rollout.validated import Rollout

_POSES = ("body_pos", "object_root_pos", "link_pos", "dof_pos")
_NEAR, _VERY_NEAR = 0.1, 0.03
"""In m or rad. Sides that start so near to each other were saved in the same way."""


class Checks:
    """The checks for rollouts that share a reference, names and shapes.

    What depends on those alone is done here, once. `apply` does the rest for each rollout.
    """

    @np.errstate(all="ignore")
    def __init__(self, rollout: Rollout, stated: Stated | None = None) -> None:
        self._stated, self._skipped = stated or {}, rollout.skipped_checks
        self._world = None if "root" in self._skipped else root.world_body(rollout)
        rollout = self._without_world(rollout)
        self._of_root = [*root.root(rollout, self._world)] if "root" not in self._skipped else []
        self._reach = units.joint_reach(rollout, "ref_object_joint_pos")
        self._of_reference: list[Doubt] = []
        if "unit" not in self._skipped:
            self._of_reference += reference_units(rollout, self._stated, self._reach)
        if "padding" not in self._skipped and rollout.scheduled_frames >= LEAST_FRAMES:
            self._of_reference += padding.filled_reference(rollout)
        root_is_known = all(doubt.mended for doubt in self._of_root)
        if root_is_known and not (self._of_reference or "up_axis" in self._skipped):
            self._of_reference += up_axis(rollout)
        self._paired = {
            name
            for name in (*_POSES, *QUATERNIONS, "object_joint_pos")
            if rollout.holds(name) and rollout.holds(f"ref_{name}") and rollout[f"ref_{name}"].size
        }
        self._mover = restart.farthest_mover(rollout)

    def _without_world(self, rollout: Rollout) -> Rollout:
        return rollout if self._world is None else rollout.without_body(self._world.column)

    @np.errstate(all="ignore")
    def apply(self, rollout: Rollout) -> Rollout:
        """Return the rollout, mended where that is certain. Refuse it for any other doubt.

        The arrays that the rollout was made from are never written to.
        """
        sides = Sides(self._without_world(rollout), self._stated, self._paired)
        for doubt in self._doubts(sides):
            if not doubt.mended:
                raise DoubtError(doubt)
        return sides.rollout

    @np.errstate(all="ignore")
    def report(self, rollout: Rollout, lag_frames: int = 0) -> tuple[Rollout, list[Doubt]]:
        """Return the mended rollout and every doubt. That includes a lag, which is never refused.

        `lag_frames` is the lag that a layout has already removed.
        """
        sides = Sides(self._without_world(rollout), self._stated, self._paired)
        found = [*self._doubts(sides)]
        if "lag" not in self._skipped and not any(d.kind in ("lag", "rate", "unit") for d in found):
            found += timing.lag(sides, lag_frames)
        return sides.rollout, found

    def _doubts(self, sides: Sides) -> Iterator[Doubt]:
        skipped, rollout = self._skipped, sides.rollout
        unlike = [name for name in _POSES if sides.has(name) and _starts_unlike(sides, name)]
        reach, of_units = units.joint_reach(rollout, "object_joint_pos", sides.frames), []
        if "unit" not in skipped:
            of_units = as_one(units.one_sided(sides, unlike, reach, self._reach))
        yield from of_units
        yield from [d for d in self._of_reference if not (of_units and d.kind == "unit")]
        yield from self._of_root
        if "force_sign" not in skipped:
            yield from forces.negative_forces(sides)
        if of_units or rollout.scheduled_frames < LEAST_FRAMES:
            return
        if rollout.holds("body_pos") and sides.frames:
            if "padding" not in skipped:
                yield from padding.padding(sides)
            if "restart" not in skipped:
                yield from restart.restart(sides, self._mover)
        if rollout.holds("object_joint_goal") and "first_row" not in skipped:
            yield from stale_goal(sides)
        if "body_pos" in unlike and "first_row" not in skipped:
            yield from restart.stale_start(sides)
        if "body_pos" in unlike and "world_frame" not in skipped:
            yield from order.world_frame(sides)
        if unlike and "body_order" not in skipped:
            yield from order.columns(sides, unlike)
        if len(reach) > 1 and "body_order" not in skipped:
            yield from order.joints(sides, reach, self._reach)
        if "quaternion_order" not in skipped:
            yield from as_one(quaternions(sides))
        if "rate" not in skipped:
            yield from timing.rate(sides, self._mover)
        if sides.frames < rollout.scheduled_frames and "lag" not in skipped:
            yield from timing.first_frames_missing(sides)


def _starts_unlike(sides: Sides, name: str) -> bool:
    """The sign for several checks: the first two rows differ much, or in a few columns alone."""
    rows = min(2, sides.frames)
    gaps = sides.rollout[name][:rows] - sides.rollout[f"ref_{name}"][:rows]
    largest = peak(gaps)
    return largest > _NEAR or (
        largest > _VERY_NEAR and largest**2 * gaps.size > 30 * np.vdot(gaps, gaps)
    )


def checked(rollout: Rollout, stated: Stated | None = None) -> Rollout:
    """Return one rollout after all checks. `stated` holds the units that its layout states."""
    return Checks(rollout, stated).apply(rollout)
