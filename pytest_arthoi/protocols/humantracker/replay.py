"""A perfect replay of a G1 that stands still, for cases to spoil in one place."""

from typing import Any

import numpy as np

from pytest_arthoi.conformance import sketch
from pytest_arthoi.conformance.cases import PASSES, Expect, fails, under
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.rotations import matrices
from pytest_arthoi.rollout.humantracker.blocks import JOINTS, KEYPOINTS

FRAMES = 10
PELVIS, KNEE, ANKLE, TORSO, WRIST = 0, 2, 3, 7, 10
WATCHED = (0, 3, 6, 10, 13)
"""The pelvis, the ankles and the wrists."""
X, Y, Z = range(3)


def replay(frames: int = FRAMES) -> Arrays:
    """Every keypoint is unturned and 1 m above the origin, and both feet are down."""
    quat, position = [1.0, 0, 0, 0], [0, 0, 1.0]
    return sketch.replay(
        frames,
        fps=50.0,
        body_names=KEYPOINTS,
        dof_names=JOINTS,
        ref_body_pos=[position] * len(KEYPOINTS),
        ref_body_quat=[quat] * len(KEYPOINTS),
        ref_dof_pos=np.zeros(len(JOINTS)),
        ref_dof_vel=np.zeros(len(JOINTS)),
        ref_ht_pelvis_pose=position + quat,
        ref_ht_pelvis_vel=np.zeros(3),
        ref_ht_keypoint_pose=[np.column_stack([np.eye(3), position])] * len(KEYPOINTS),
        ref_ht_foot_contact=np.ones(2, bool),
        ht_motor_target=np.zeros(len(JOINTS)),
        ht_foot_height=np.zeros(2),
    )


def spoiled(*changes: tuple[str, Any, Any]) -> Arrays:
    """Return the replay after `array[index] = value` for each (array, index, value)."""
    arrays = replay()
    for change in changes:
        arrays = sketch.poked(arrays, *change)
    return arrays


def turn(axis: int, angle: float) -> Floats:
    """Return the matrix of a rotation about one axis."""
    return matrices(sketch.quaternion(axis, angle))


def outcome(step: int = FRAMES, reason: str | None = None) -> Expect:
    """Return the expected fields of a rollout that ends at `step`, failing for any `reason`."""
    ending = under("tracking", termination_step=step, length_ratio=step / FRAMES)
    return ending | (PASSES if reason is None else fails(reason))
