"""Generated rollouts, and the changes to them that mean nothing physically (P12)."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from pytest_arthoi.protocols.papers.replay import FRAMES, REPLAY, Replay
from pytest_arthoi.rollout.format import ARRAYS

Random: TypeAlias = np.random.Generator

_WORLD_POINTS = ("body_pos", "object_root_pos", "link_pos", "skin_points")
_POSES = ("body", "object_root", "link")


def wandering(random: Random, *, meshes: bool) -> Replay:
    """Return a rollout that strays from a moving reference, each array by an amount of its own."""

    def walk(name: str, reach: float) -> NDArray[np.float64]:
        return np.cumsum(random.normal(0, reach / FRAMES**0.5, np.shape(REPLAY[name])), axis=0)

    def strays() -> float:
        return float(random.choice([0.003, 0.03, 0.1, 0.4], p=[0.4, 0.3, 0.2, 0.1]))

    rollout = REPLAY.poking(random.uniform(-0.01, 0.04)) if meshes else REPLAY
    for name in (f"{pose}_{part}" for pose in _POSES for part in ("pos", "quat")):
        reference = REPLAY[name] + walk(name, 0.03)
        rollout = rollout.having(
            **{f"ref_{name}": reference, name: reference + walk(name, strays())}
        )
    start = int(random.integers(FRAMES))
    spell = np.s_[start : start + int(random.choice([0, 0, 10, 20, 40]))]
    return (
        rollout.opening(random.uniform(0, 1.3))
        .pressing(random.choice([0, 0.5]), spell)
        .apart(random.uniform(-0.02, 0.3), spell)
        .set("environment_force", 0, np.s_[int(random.integers(FRAMES)) :])
        .having(
            action=random.uniform(-1.05, 1.05, (FRAMES, 3)).clip(-1, 1),
            substep_frames=random.integers(-20, FRAMES, 2).clip(min=-1),
            object_free=True,
        )
    )


def reordered(rollout: Replay, random: Random) -> Replay:
    """Bodies, parts and links in another order."""
    arrays = dict(rollout)
    for size, names in {"B": "body_names", "H": "part_names", "L": "link_names"}.items():
        order = random.permutation(len(rollout[names]))
        for name, array in arrays.items():
            if size in ARRAYS[name].sizes:
                arrays[name] = array.take(order, axis=ARRAYS[name].sizes.index(size))
        if size == "L" and "mesh_face_links" in arrays:
            arrays["mesh_face_links"] = np.argsort(order)[arrays["mesh_face_links"]]
    return Replay(arrays).having(root_body="pelvis")


def rescaled_quaternions(rollout: Replay, random: Random) -> Replay:
    """Each quaternion with another sign or length."""
    quaternions = {name: q for name, q in rollout.items() if name.endswith("_quat")}
    return rollout.having(
        **{n: q * random.choice([-1, 2, -0.5], (*q.shape[:-1], 1)) for n, q in quaternions.items()}
    )


def _in_another_world(rollout: Replay, turn: Rotation, shift: NDArray[np.float64]) -> Replay:
    arrays = {}
    for name, array in rollout.items():
        if name.removeprefix("ref_") in _WORLD_POINTS:
            arrays[name] = array @ turn.as_matrix().T + shift
        elif name.endswith("_quat"):
            turned = turn * Rotation.from_quat(np.roll(array, -1, axis=-1).reshape(-1, 4))
            arrays[name] = np.roll(turned.as_quat(), 1, axis=-1).reshape(array.shape)
    return rollout.having(**arrays)


def moved_world(rollout: Replay, random: Random) -> Replay:
    """The world turned about the up axis, and moved along the floor."""
    turn = Rotation.from_rotvec([0, 0, random.uniform(-np.pi, np.pi)])
    return _in_another_world(rollout, turn, np.array([*random.uniform(-9, 9, 2), 0]))


def y_up(rollout: Replay, random: Random) -> Replay:
    """The same world with y for its up axis."""
    turn = Rotation.from_rotvec([-np.pi / 2, 0, 0])
    return _in_another_world(rollout, turn, np.zeros(3)).having(up_axis="y")


def mirrored_joint(rollout: Replay, random: Random) -> Replay:
    """The hinge read the other way round, from another zero, and a whole turn off."""
    zero = random.uniform(-2, 2)
    return rollout.having(
        ref_object_joint_pos=zero - rollout["ref_object_joint_pos"],
        object_joint_pos=zero - rollout["object_joint_pos"] + 2 * np.pi,
    )
