"""HumanTracker's analytic metrics on one clip, from its exported blocks alone."""

import numpy as np

from pytest_arthoi.metric import evaluate
from pytest_arthoi.rollout.humantracker.blocks import FPS, KEYPOINTS
from pytest_arthoi.rollout.humantracker.convert import foot_heights
from pytest_arthoi.rollout.humantracker.export import Blocks

_ARRAYS = {
    "dof_pos": "joint_pos",
    "dof_vel": "joint_vel",
    "ref_dof_pos": "ref_joint_pos",
    "ref_dof_vel": "ref_joint_vel",
    "ht_pelvis_pose": "sensor_pose",
    "ref_ht_pelvis_pose": "ref_pose",
    "ht_motor_target": "motor_target",
}
BLOCKS = (*_ARRAYS.values(), "ref_foot_contact", "acu_kpt2gv_pose", "next_ref2acu_kpt_pose")

_LOWER_IS_BETTER = (
    *("joint_pos_mae", "joint_vel_mae", "root_pos_err_mm", "root_yaw_err", "kpt_pos_mae"),
    *("kpt_rot_mae", "joint_acc_mean", "joint_acc_rms", "joint_jerk_mean", "joint_jerk_rms"),
    "action_jerk_mean",
)
_HIGHER_IS_BETTER = ("foot_contact_acc", "foot_contact_iou")


def merits(clip: Blocks) -> dict[str, float]:
    """Return each metric of a clip of four frames or more, signed so that higher is better.

    Poses are the exported ones, with no step back. A row holds the reference keypoints of the
    next row, so the first row has none. It counts as exact in both clips of a pair.
    """
    poses, to_next = (
        clip[key].reshape(-1, len(KEYPOINTS), 4, 4).astype(float)
        for key in ("acu_kpt2gv_pose", "next_ref2acu_kpt_pose")
    )
    reference = np.concatenate([poses[:1], poses[:-1] @ to_next[:-1]])
    rollout = {name: clip[key] for name, key in _ARRAYS.items()} | {
        "fps": FPS,
        "ht_keypoint_pose": poses[:, :, :3],
        "ref_ht_keypoint_pose": reference[:, :, :3],
        "ht_foot_height": foot_heights(poses),
        "ref_ht_foot_contact": clip["ref_foot_contact"] > 0.5,
    }
    tracking = evaluate(rollout, "humantracker_v1")["metrics"]["tracking"]
    lower = {name: -tracking[name] for name in _LOWER_IS_BETTER}
    return lower | {name: tracking[name] for name in _HIGHER_IS_BETTER}
