"""Turn an exported rollout and its source motion into the arrays of the rollout format."""

from typing import Any

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.format import SCHEMA_VERSION
from pytest_arthoi.rollout.humantracker import blocks
from pytest_arthoi.rollout.humantracker.export import Blocks
from pytest_arthoi.rollout.humantracker.robot import Robot, in_heading_frame, step_back
from pytest_arthoi.rollout.values import first_bad_row

SCORED_BLOCKS = ("qpos", "qvel", "motor_target")
"""All that the two protocols need of an export."""


def by_column(rows: Floats) -> Floats:
    """Return (T, width) as the (width, T) in float64 that the kinematics take."""
    return np.ascontiguousarray(rows.T, dtype=np.float64)


def foot_heights(keypoint_poses: Floats) -> Floats:
    """Return the heights (T, 2) of the foot sites, given (T, 14, 3, 4) poses (H3)."""
    return np.asarray(keypoint_poses[:, blocks.FOOT_KEYPOINTS, 2] @ (*blocks.FOOT_SITE_M, 1.0))


def finite_frames(export: Blocks) -> int:
    """Return the number of frames before the first with a non-finite value in any block."""
    rows = [first_bad_row(block, "number") for block in export.values()]
    rows.append(first_bad_row(np.ascontiguousarray(export["qpos"][:, 3:7]), "quaternion"))
    return min((row for row in rows if row is not None), default=len(export["qpos"]))


def tracked_arrays(export: Blocks, source: Blocks, robot: Robot) -> dict[str, Any]:
    """Return the arrays of `humantracker_v1`. A rollout that is short or not finite has crashed."""
    frames = finite_frames(export)
    qpos, qvel, target = (export[key][:frames] for key in SCORED_BLOCKS)
    now = by_column(qpos)
    poses = robot.keypoint_poses(in_heading_frame(step_back(now, by_column(qvel)), now))
    rollout: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "fps": float(blocks.FPS),
        "termination": "completed" if frames == len(source["qpos"]) else "crash",
        "dof_names": blocks.JOINTS,
        "ht_motor_target": target,
        "ht_keypoint_pose": poses,
        "ht_foot_height": foot_heights(poses),
        "ref_ht_foot_contact": source["foot_contact"] > 0.5,
        "ref_ht_keypoint_pose": (
            source["kpt2gv_pose"][:, :, :3]
            if "kpt2gv_pose" in source
            else current_poses(source["qpos"], robot)
        ),
    }
    for side, position, velocity in (("", qpos, qvel), ("ref_", source["qpos"], source["qvel"])):
        rollout[f"{side}dof_pos"], rollout[f"{side}dof_vel"] = position[:, 7:], velocity[:, 6:]
        rollout[f"{side}ht_pelvis_pose"] = position[:, :7]
        rollout[f"{side}ht_pelvis_vel"] = velocity[:, :3]
    return rollout


def to_rollout(export: Blocks, source: Blocks, robot: Robot) -> dict[str, Any]:
    """Return `tracked_arrays` with the bodies' poses in the world, which `sonic_v1` reads."""
    rollout = tracked_arrays(export, source, robot)
    for side, qpos in (("", export["qpos"][: len(rollout["dof_pos"])]), ("ref_", source["qpos"])):
        body_pos, body_quat = robot.keypoint_frames(by_column(qpos))
        rollout[f"{side}body_pos"] = body_pos.transpose(2, 0, 1)
        rollout[f"{side}body_quat"] = body_quat.transpose(2, 0, 1)
    return rollout | {"body_names": blocks.KEYPOINTS, "body_parents": blocks.KEYPOINT_PARENTS}


def current_poses(qpos: Floats, robot: Robot) -> Floats:
    """Return the keypoint poses (T, 14, 3, 4) in the heading frame, with no step back."""
    state = by_column(qpos)
    return robot.keypoint_poses(in_heading_frame(state, state))
