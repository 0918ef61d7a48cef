"""A perfect replay small enough to score by hand, and the ways in which a case spoils it."""

from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.conformance.sketch import poked, quaternion, replay, updated
from pytest_arthoi.metrics.utils.rotations import matrices

FRAMES = 100
BODIES = {
    "pelvis": (0.0, 0.0, 0.9),
    "torso_link": (0.0, 0.0, 1.2),
    "right_hand": (0.4, 0.0, 1.0),
    "right_foot": (0.0, -0.1, 0.05),
}
PELVIS, TORSO, HAND, FOOT = range(4)
ALL = np.s_[:]
X, Z = 0, 2

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_QUADS = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
CUBE_FACES = np.array([(q[0], q[i], q[i + 1]) for q in _QUADS for i in (1, 2)])


def cube(side_m: float) -> NDArray[np.float64]:
    """Return the eight corners of a cube around the origin."""
    return np.asarray(_CORNERS * side_m / 2)


class Replay(dict[str, Any]):
    """100 frames at 50 fps. The human stands still, and its right hand presses the lid with 5 N.

    The object has two links, with the points (±0.1, 0, 0) each, and rests on a table. Its hinge
    turns from 0 to 1 rad in frames 0 to 50. Every method returns a changed copy.
    """

    def having(self, **arrays: Any) -> Self:
        """With these arrays added or replaced."""
        return type(self)(updated(self, **arrays))

    def without(self, *words: str) -> Self:
        """Without the arrays whose names hold any of these words."""
        return type(self)({n: a for n, a in self.items() if not any(w in n for w in words)})

    def set(self, name: str, value: Any, where: Any = ALL) -> Self:
        """With another value in a part of one array."""
        return type(self)(poked(self, name, where, value))

    def moved(self, name: str, metres: Any, where: Any = ALL, axis: int = X) -> Self:
        """With a part of a position array moved along one axis."""
        array = self[name].copy()
        array[where][..., axis] += metres
        return self.having(**{name: array})

    def turned(self, name: str, angle_rad: float, where: Any = ALL) -> Self:
        """With a part of a quaternion array turned about z."""
        return self.set(name, quaternion(Z, angle_rad), where)

    def facing(self, angle_rad: float, frames: slice) -> Self:
        """With the whole human turned about its root."""
        posed = self["body_pos"][frames] @ matrices(quaternion(Z, angle_rad)).T
        return self.set("body_pos", posed, frames).turned("body_quat", angle_rad, frames)

    def opening(self, share: float) -> Self:
        """With the hinge following this share of the reference."""
        return self.having(object_joint_pos=self["ref_object_joint_pos"] * share)

    def pressing(self, force_n: float, frames: slice = ALL) -> Self:
        """With another force of the right hand on the lid."""
        return self.set("contact_force", force_n, np.s_[frames, 0, 1])

    def apart(self, distance_m: float, frames: slice = ALL) -> Self:
        """With another distance from the right hand to the lid."""
        return self.set("contact_distance", distance_m, np.s_[frames, 0, 1])

    def poking(self, depth_m: float) -> Self:
        """With a 0.2 m cube for the lid, and for a hand a 0.1 m cube this deep in its top."""
        above = np.array([0, 0, 0.15 - depth_m])
        return self.having(
            mesh_points=cube(0.2),
            mesh_faces=CUBE_FACES,
            mesh_face_links=np.ones(12, dtype=int),
            skin_points=self["link_pos"][:, 1:] + cube(0.1) + above,
            skin_faces=CUBE_FACES,
            skin_is_hand=np.ones(8, dtype=bool),
        )

    @property
    def rigid(self) -> Self:
        """Without the hinge."""
        return self.without("joint")


_UPRIGHT = quaternion(Z, 0)
_PERFECT = replay(
    FRAMES,
    fps=50.0,
    body_names=list(BODIES),
    part_names=["right_hand", "left_hand"],
    link_names=["base", "lid"],
    link_points=[[[0.1, 0, 0], [-0.1, 0, 0]]] * 2,
    joint_names=["hinge"],
    joint_types=["revolute"],
    joint_links=["lid"],
    ref_body_pos=list(BODIES.values()),
    ref_body_quat=[_UPRIGHT] * len(BODIES),
    ref_object_root_pos=[0.5, 0.0, 0.8],
    ref_object_root_quat=_UPRIGHT,
    ref_link_pos=[[0.5, 0.0, 0.8], [0.5, 0.0, 0.9]],
    ref_link_quat=[_UPRIGHT] * 2,
    ref_object_joint_pos=np.minimum(np.arange(FRAMES) / 50, 1)[:, np.newaxis],
    ref_contact=[[False, True], [False, False]],
    contact_force=[[0.0, 5.0], [0.0, 0.0]],
    contact_distance=[[0.3, 0.0], [0.3, 0.3]],
    environment_force=[10.0, 0.0],
    substep_frames=[10, 50, 90, 99],
)
REPLAY = Replay(_PERFECT)
