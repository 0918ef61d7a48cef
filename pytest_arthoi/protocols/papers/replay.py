"""A perfect replay small enough to score by hand, and the ways in which a case spoils it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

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


def about_z(angle_rad: float) -> NDArray[np.float64]:
    """Return the quaternion of a turn about the z axis."""
    return np.array([np.cos(angle_rad / 2), 0, 0, np.sin(angle_rad / 2)])


class Replay(Mapping[str, Any]):
    """100 frames at 50 fps. The human stands still, and its right hand presses the lid with 5 N.

    The object has two links, with the points (±0.1, 0, 0) each, and rests on a table. Its hinge
    turns from 0 to 1 rad in frames 0 to 50. Every method returns a changed copy.
    """

    def __init__(self, arrays: Mapping[str, Any] | None = None) -> None:
        self._arrays = dict(_perfect() if arrays is None else arrays)

    def __getitem__(self, name: str) -> Any:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def having(self, **arrays: Any) -> Self:
        """With these arrays added or replaced."""
        return type(self)(self._arrays | {name: np.asarray(a) for name, a in arrays.items()})

    def without(self, *words: str) -> Self:
        """Without the arrays whose names hold any of these words."""
        return type(self)({n: a for n, a in self.items() if not any(w in n for w in words)})

    def set(self, name: str, value: Any, where: Any = ALL) -> Self:
        """With another value in a part of one array."""
        array = self[name].copy()
        array[where] = value
        return self.having(**{name: array})

    def moved(self, name: str, metres: Any, where: Any = ALL, axis: int = X) -> Self:
        """With a part of a position array moved along one axis."""
        array = self[name].copy()
        array[where][..., axis] += metres
        return self.having(**{name: array})

    def turned(self, name: str, angle_rad: float, where: Any = ALL) -> Self:
        """With a part of a quaternion array turned about z."""
        return self.set(name, about_z(angle_rad), where)

    def facing(self, angle_rad: float, frames: slice) -> Self:
        """With the whole human turned about its root."""
        cos, sin = np.cos(angle_rad), np.sin(angle_rad)
        posed = self["body_pos"][frames] @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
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


def _each_frame(value: Any) -> NDArray[Any]:
    return np.repeat(np.array([value]), FRAMES, axis=0)


def _perfect() -> dict[str, NDArray[Any]]:
    upright = about_z(0)
    tracked = {
        "body_pos": _each_frame(list(BODIES.values())),
        "body_quat": _each_frame([upright] * len(BODIES)),
        "object_root_pos": _each_frame([0.5, 0.0, 0.8]),
        "object_root_quat": _each_frame(upright),
        "link_pos": _each_frame([[0.5, 0.0, 0.8], [0.5, 0.0, 0.9]]),
        "link_quat": _each_frame([upright] * 2),
        "object_joint_pos": np.minimum(np.arange(FRAMES) / 50, 1)[:, np.newaxis],
    }
    arrays = {
        "fps": 50.0,
        "body_names": list(BODIES),
        "part_names": ["right_hand", "left_hand"],
        "link_names": ["base", "lid"],
        "link_points": [[[0.1, 0, 0], [-0.1, 0, 0]]] * 2,
        "joint_names": ["hinge"],
        "joint_types": ["revolute"],
        "joint_links": ["lid"],
        "ref_contact": _each_frame([[False, True], [False, False]]),
        "contact_force": _each_frame([[0.0, 5.0], [0.0, 0.0]]),
        "contact_distance": _each_frame([[0.3, 0.0], [0.3, 0.3]]),
        "environment_force": _each_frame([10.0, 0.0]),
        "substep_frames": [10, 50, 90, 99],
        **tracked,
        **{f"ref_{name}": array for name, array in tracked.items()},
    }
    return {name: np.array(array) for name, array in arrays.items()}


REPLAY = Replay()
