"""Forward kinematics of the G1 for all frames at once, in float64 (H3, H4, H11).

MuJoCo only reads the model. Arrays here have time as their last axis, so that every step is one
operation on long contiguous rows.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.rotations import (
    PRODUCT,
    ROTATION,
    headings,
    multiplied,
    pair_products,
)
from pytest_arthoi.rollout.humantracker.blocks import JOINTS, KEYPOINTS, PHYSICS_STEP_S
from pytest_arthoi.storage.files import StrPath

_BLOCK_FRAMES = 2048
"""So many frames of every link stay in the CPU's cache."""
_FREE, _HINGE = 0, 3
"""MuJoCo's types of joint."""


def _unit(quat: Floats) -> Floats:
    return np.asarray(quat / np.sqrt((quat * quat).sum(axis=0)))


def step_back(qpos: Floats, qvel: Floats) -> Floats:
    """Return the state one physics step before `qpos` (36, T), given `qvel` (35, T)."""
    turn = -PHYSICS_STEP_S * qvel[3:6]
    half = np.sqrt((turn * turn).sum(axis=0)) / 2
    back = np.vstack([np.cos(half), turn * np.sinc(half / np.pi) / 2])
    position, joints = qpos[:3] - PHYSICS_STEP_S * qvel[:3], qpos[7:] - PHYSICS_STEP_S * qvel[6:]
    return np.vstack([position, multiplied(qpos[3:7], back), joints])


def in_heading_frame(state: Floats, qpos: Floats) -> Floats:
    """Return `state` (36, T) with its pelvis expressed in the heading frame G(`qpos`)."""
    yaw = headings(qpos[3:7])
    shift = (state[0] - qpos[0] + 1j * (state[1] - qpos[1])) * np.exp(-1j * yaw)
    unturn = np.zeros((4, len(yaw)))
    unturn[0], unturn[3] = np.cos(yaw / 2), -np.sin(yaw / 2)
    return np.vstack([shift.real, shift.imag, state[2], multiplied(unturn, state[3:7]), state[7:]])


@dataclass(frozen=True)
class Robot:
    """The pelvis, which is link 0, and 29 more links: joint j of `JOINTS` moves link j + 1."""

    source: Path
    parents: list[int]
    offsets: Floats
    """(29, 3, 16): times the products of the parent's quaternion, the step to the link."""
    turns: Floats
    """(29, 8, 4): times the parent's quaternion, the link's at joint angles of 0 and of π."""
    keypoints: list[int]

    def keypoint_frames(self, qpos: Floats) -> tuple[Floats, Floats]:
        """Return positions (14, 3, T) and quaternions (14, 4, T) for `qpos` (36, T)."""
        frames = qpos.shape[1]
        positions = np.empty((len(KEYPOINTS), 3, frames))
        quaternions = np.empty((len(KEYPOINTS), 4, frames))
        for start in range(0, frames, _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            position, quat = self._links(qpos[:, block])
            for keypoint, link in enumerate(self.keypoints):
                positions[keypoint, :, block] = position[link]
                quaternions[keypoint, :, block] = quat[link]
        return positions, quaternions

    def keypoint_poses(self, qpos: Floats) -> Floats:
        """Return the top three rows of each keypoint's pose, as (T, 14, 3, 4)."""
        positions, quaternions = self.keypoint_frames(qpos)
        poses = np.empty((3, 4, len(KEYPOINTS), qpos.shape[1]))
        for keypoint, quat in enumerate(quaternions):
            poses[:, :3, keypoint] = ROTATION @ pair_products(quat, quat)
        poses[:, 3] = positions.swapaxes(0, 1)
        return poses.transpose(3, 2, 0, 1)

    def _links(self, qpos: Floats) -> tuple[list[Floats], list[Floats]]:
        half = qpos[7:] / 2
        cos, sin = np.cos(half), np.sin(half)
        position, quat = [qpos[:3]], [_unit(qpos[3:7])]
        for joint, parent in enumerate(self.parents):
            position.append(
                position[parent] + self.offsets[joint] @ pair_products(quat[parent], quat[parent])
            )
            ends = self.turns[joint] @ quat[parent]
            quat.append(ends[:4] * cos[joint] + ends[4:] * sin[joint])
        return position, quat


def load_robot(path: StrPath) -> Robot:
    """Read the G1 from an MJCF file, and refuse any other robot. Meshes may be absent."""
    from pytest_arthoi.rollout.task_model import compiled_model

    path = Path(path)
    if not path.is_file():
        raise RolloutError(f"{path}: no such file; give the G1's MJCF file")
    try:
        model = compiled_model(path, shapes=False)
    except ValueError as cause:
        reason = " ".join(str(cause).split())
        raise RolloutError(f"{path}: cannot be read as MJCF: {reason}") from None
    roots = model.body_rootid[model.jnt_bodyid]  # A scene may hold other things beside the robot.
    joints = [joint for joint, root in enumerate(roots) if model.body(root).name == KEYPOINTS[0]]
    hinges, bodies = joints[1:], model.jnt_bodyid[joints].tolist()
    names = [model.body(body).name for body in bodies]
    parents = model.body_parentid[bodies[1:]].tolist()
    floating = len(hinges) == len(JOINTS) and model.jnt_type[joints[0]] == _FREE
    hinge_names = tuple(model.joint(joint).name for joint in hinges)
    faults = {
        "a floating pelvis and 29 joints": not floating,
        f"the joints {', '.join(JOINTS)}, in this order": hinge_names != JOINTS,
        f"the bodies {', '.join(KEYPOINTS)}": not set(KEYPOINTS) <= set(names),
        "one hinge at the origin of each link": len(set(bodies)) != len(bodies)
        or not set(parents) <= set(bodies)
        or (model.jnt_type[hinges] != _HINGE).any()
        or model.jnt_pos[joints].any()
        or model.qpos0[model.jnt_qposadr[hinges]].any(),
    }
    for expected, fault in faults.items():
        if fault:
            raise RolloutError(f"{path}: is not HumanTracker's Unitree G1, which has {expected}")
    at_zero = np.einsum("ijk,nk->nij", PRODUCT, model.body_quat[bodies[1:]])
    about_axis = np.einsum("ijk,nk->nij", PRODUCT[..., 1:], model.jnt_axis[hinges])
    return Robot(
        source=path,
        parents=[bodies.index(parent) for parent in parents],
        offsets=np.einsum("ivp,nv->nip", ROTATION, model.body_pos[bodies[1:]]),
        turns=np.concatenate([at_zero, about_axis @ at_zero], axis=1),
        keypoints=[names.index(name) for name in KEYPOINTS],
    )
