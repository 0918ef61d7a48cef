"""One side with its quaternions as x, y, z, w."""

import math
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils.rotations import geodesic_angles
from pytest_arthoi.rollout.checks.doubt import TELLING_ROWS, Doubt, Sides

QUATERNIONS = ("body_quat", "object_root_quat", "link_quat")
_LEAST_ANGLE_RAD = math.radians(10)
_LEAST_COSINE = math.cos(_LEAST_ANGLE_RAD / 2)


def quaternions(sides: Sides) -> Iterator[Doubt]:
    """Doubt quaternions that match the other side only when read as x, y, z, w."""
    for name in QUATERNIONS:
        if not sides.has(name) or _start_alike(sides, name):
            continue
        if len(rows := sides.telling_rows(name)) < TELLING_ROWS:
            continue
        a, b = sides.simulated(name, rows), sides.reference(name, rows)
        as_stored = geodesic_angles(a, b).mean()
        best, side = min(
            (geodesic_angles(np.roll(a, 1, -1), b).mean(), name),
            (geodesic_angles(a, np.roll(b, 1, -1)).mean(), f"ref_{name}"),
        )
        # Half a turn about one axis looks the same, and bodies can be turned by that.
        ambiguous = name == "body_quat" and np.count_nonzero(np.abs(b) > 1e-6) * 4 == b.size
        if as_stored > _LEAST_ANGLE_RAD and 3 * best < min(as_stored, 2) and not ambiguous:
            yield Doubt(
                "quaternion_order",
                f"{side} matches the other side much better as x, y, z, w: "
                f"{math.degrees(best):.1f}° apart, against {math.degrees(as_stored):.1f}°",
                f"arrays: {{{side}: {{order: xyzw}}}}",
            )


def _start_alike(sides: Sides, name: str) -> bool:
    """Whether the first and the last quaternion of row 1 are within 10° of the reference's."""
    row = min(1, sides.frames - 1)
    ours, theirs = sides.rollout[name], sides.rollout[f"ref_{name}"]
    for at in [(row, 0), (row, -1)] if ours.ndim > 2 else [row]:
        a, b = ours[at].tolist(), theirs[at].tolist()
        dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
        if abs(dot) < _LEAST_COSINE * math.hypot(*a) * math.hypot(*b):
            return False
    return True
