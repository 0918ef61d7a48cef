"""A reference in which y is up, in a file that does not say so."""

import re
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import FEW_BODIES, LEAST_FRAMES, Doubt, spaced
from pytest_arthoi.rollout.validated import Rollout

FOOT = re.compile(r"foot|ankle|toe|heel", re.I)
_FLOOR_M = 0.2
"""The lowest body of someone who stands is within this of the floor."""


def up_axis(rollout: Rollout) -> Iterator[Doubt]:
    """Doubt a human who is taller along y than along z, and who cannot be lying down."""
    if "up_axis" in rollout or not rollout.holds("ref_body_pos"):
        return
    bodies = rollout["ref_body_pos"]
    if len(bodies) < LEAST_FRAMES:
        return
    _, y, z = bodies[len(bodies) // 2].T.tolist()
    if max(y) - min(y) <= max(z) - min(z) or y[rollout.root_body] - min(0, min(y)) < 0.3:
        return
    if min(y) < -_FLOOR_M and not rollout.holds("body_names"):
        return
    if _stands_along_y(rollout, bodies[spaced(0, len(bodies), 16)]):
        yield Doubt(
            "up_axis",
            "the reference stands upright along y, but z is up unless up_axis says otherwise, so "
            "falls would be measured sideways",
            "arrays: {up_axis: {value: y}}",
        )


def _mostly(flags: Floats) -> bool:
    return bool(4 * np.count_nonzero(flags) >= 3 * len(flags))


def _stands_along_y(rollout: Rollout, poses: Floats) -> bool:
    lowest, sizes = poses.min(axis=1), np.ptp(poses, axis=1)
    root = poses[:, rollout.root_body]
    lies_on_a_floor = (
        root[:, 2].min() > 0.05 and -0.05 < lowest[:, 2].min() <= lowest[:, 2].max() < 0.3
    )
    if lies_on_a_floor or not _mostly(sizes[:, 1] > sizes[:, 2]):
        return False
    names = rollout.names("body_names") if rollout.holds("body_names") else []
    feet = [column for column, name in enumerate(names) if FOOT.search(name)]
    if len(feet) > 1:
        legs = root - poses[:, feet].mean(axis=1)
        upright = legs[:, 1] > np.maximum(0.3, 1.5 * np.hypot(legs[:, 0], legs[:, 2]))
        if _mostly(upright) and _mostly(sizes[:, 1] > 1.3 * sizes[:, 2]):
            return True
    if root[:, 1].min() < 0.3 or lowest[:, 1].min() < -_FLOOR_M:
        return False
    if poses.shape[1] > 2 * FEW_BODIES and _mostly((lowest[:, 1] < _FLOOR_M) & (sizes[:, 1] > 0.8)):
        return True
    # With few bodies, the root must travel at one height in y, and reach the floor of z.
    travel = np.ptp(root, axis=0)
    level = travel[1] < 0.1 * max(travel[0], travel[2])
    return bool(level and root[:, 2].min() <= 0.05 and root[:, 1].max() < 1.5)
