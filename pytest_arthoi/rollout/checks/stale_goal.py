"""A first row of the last episode, in a task that has a goal.

The way to the goal starts at the first row. If that row shows a door which the last episode left
open, the way points backwards, and the reset itself reaches the goal.
"""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.checks.doubt import LEAST_FRAMES, MOST_STALE_ROWS, Doubt, Sides

_LEAST_JUMP = 0.02
"""In m or rad."""
_MUCH = 4


def stale_goal(sides: Sides) -> Iterator[Doubt]:
    """Find a joint that jumps across its goal at once, in a step far larger than any other."""
    rollout = sides.rollout
    if sides.frames < LEAST_FRAMES or not rollout.holds("object_joint_pos"):
        return
    joints, goals = rollout["object_joint_pos"][: sides.frames], rollout["object_joint_goal"]
    crossed = (joints[0] - goals) * (joints[MOST_STALE_ROWS] - goals) < 0
    crossed &= joints[0] != 0  # No episode leaves a joint that it has moved at exactly 0.
    if rollout.holds("joint_active"):
        crossed &= rollout["joint_active"]
    for column in crossed.nonzero()[0].tolist():
        steps = np.abs(np.diff(unwrap(joints[:, column])))
        row = int(steps.argmax()) + 1
        if row <= MOST_STALE_ROWS and steps.max() > max(_LEAST_JUMP, _MUCH * np.sort(steps)[-2]):
            yield Doubt(
                "first_row",
                f"the joint in column {column} jumps from {joints[0, column]:.3g} across its goal "
                f"to {joints[row, column]:.3g} at row {row}, so the position before that is left "
                "over from the last episode. Save the first row after the reset, or score from "
                f"frame {row} on",
                f"trim: {{start: {row}}}",
            )
            return
