"""A perfect replay of a G1 that stands still, for cases to spoil in one place."""

from typing import Any

import numpy as np

from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.humantracker.blocks import JOINTS, KEYPOINTS

FRAMES = 10
PELVIS, KNEE, ANKLE, TORSO, WRIST = 0, 2, 3, 7, 10
WATCHED = (0, 3, 6, 10, 13)
"""The pelvis, the ankles and the wrists."""
X, Y, Z = range(3)


def replay(frames: int = FRAMES) -> Arrays:
    """Every keypoint is unturned and 1 m above the origin, and both feet are down."""
    quat, position = [1.0, 0, 0, 0], [0, 0, 1.0]
    frame = {
        "body_pos": [position] * len(KEYPOINTS),
        "body_quat": [quat] * len(KEYPOINTS),
        "dof_pos": np.zeros(len(JOINTS)),
        "dof_vel": np.zeros(len(JOINTS)),
        "ht_pelvis_pose": position + quat,
        "ht_pelvis_vel": np.zeros(3),
        "ht_keypoint_pose": [np.column_stack([np.eye(3), position])] * len(KEYPOINTS),
    }
    both = {f"{side}{name}": row for name, row in frame.items() for side in ("", "ref_")}
    both |= {
        "ht_motor_target": np.zeros(len(JOINTS)),
        "ht_foot_height": np.zeros(2),
        "ref_ht_foot_contact": np.ones(2, bool),
    }
    names = {"body_names": np.array(KEYPOINTS), "dof_names": np.array(JOINTS)}
    return {"fps": 50.0, **names} | {name: np.array([row] * frames) for name, row in both.items()}


def spoiled(*changes: tuple[str, Any, Any], frames: int = FRAMES) -> Arrays:
    """Return the replay after `array[index] = value` for each (array, index, value)."""
    arrays = replay(frames)
    for name, index, value in changes:
        arrays[name][index] = value
    return arrays


def turn(axis: int, angle: float) -> Floats:
    """Return the matrix of a rotation about one axis."""
    matrix, i, j = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    matrix[i, i] = matrix[j, j] = np.cos(angle)
    matrix[j, i], matrix[i, j] = np.sin(angle), -np.sin(angle)
    return matrix


def quaternion(axis: int, angle: float) -> Floats:
    """Return the quaternion of a rotation about one axis."""
    return np.array([np.cos(angle / 2), *np.sin(angle / 2) * np.eye(3)[axis]])


def outcome(step: int = FRAMES, reason: str | None = None) -> dict[str, Any]:
    """Return the expected fields of a rollout that ends at `step`, failing for any `reason`."""
    return {
        "tracking.termination_step": step,
        "tracking.length_ratio": step / FRAMES,
        "success": reason is None,
        "failure_reason": reason,
    }
