"""H11-H16 one frame at a time, with 4 × 4 poses, as the clauses word them.

It is the baseline of the benchmark, and the tests' independent route to the same numbers.
"""

from collections import defaultdict

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.humantracker_data import heading_frame
from pytest_arthoi.rollout.humantracker.blocks import FPS, KEYPOINTS, PHYSICS_STEP_S

WATCHED = {"whole_body": ([0, 3, 6, 10, 13], [0]), "trunk": ([0, 7], [0, 7])}


def _yaw(pose: np.ndarray) -> float:
    return Rotation.from_quat(pose[[4, 5, 6, 3]]).as_euler("xyz")[2]


def _angles(poses: np.ndarray) -> np.ndarray:
    return Rotation.from_matrix(poses[:, :3, :3]).magnitude()


def frame_by_frame(
    model: mujoco.MjModel,
    export: dict[str, np.ndarray],
    source: dict[str, np.ndarray],
    termination: str = "whole_body",
) -> dict[str, float]:
    """Return one finite trajectory's metrics, by HumanTracker's names."""
    data = mujoco.MjData(model)
    bodies = [model.body(name).id for name in KEYPOINTS]
    feet = [model.site(name).id for name in ("left_foot", "right_foot")]
    heights, rotations = WATCHED[termination]
    states, velocities = export["qpos"].astype(float), export["qvel"].astype(float)
    errors, contacts, bad = defaultdict(list), [], []
    for t, (qpos, qvel) in enumerate(zip(states, velocities, strict=True)):
        data.qpos = qpos
        mujoco.mj_integratePos(model, data.qpos, qvel, -PHYSICS_STEP_S)
        mujoco.mj_kinematics(model, data)
        world = np.tile(np.eye(4), (len(bodies), 1, 1))
        world[:, :3, :3] = data.xmat[bodies].reshape(-1, 3, 3)
        world[:, :3, 3] = data.xpos[bodies]
        error = np.linalg.inv(np.linalg.inv(heading_frame(qpos)) @ world) @ source["kpt2gv_pose"][t]
        if t == 0:
            alignment = np.linalg.inv(error)
        drift = error @ alignment
        too_high = (np.abs(drift[heights, 2, 3]) > 0.25).any()
        bad.append(too_high or (_angles(drift[rotations]) > 1).any())
        contacts.append(data.site_xpos[feet, 2] < 0.05)

        ref_qpos, ref_qvel = source["qpos"][t].astype(float), source["qvel"][t]
        turned = _yaw(qpos) - _yaw(ref_qpos)
        errors["joint_pos_mae"].append(np.abs(qpos[7:] - ref_qpos[7:]).mean())
        errors["joint_vel_mae"].append(np.abs(qvel[6:] - ref_qvel[6:]).mean())
        errors["root_pos_err_mm"].append(1000 * np.abs(qpos[:3] - ref_qpos[:3]).mean())
        errors["root_vel_err_mms"].append(1000 * np.abs(qvel[:3] - ref_qvel[:3]).mean())
        errors["root_yaw_err"].append(abs((turned + np.pi) % (2 * np.pi) - np.pi))
        errors["kpt_pos_mae"].append(np.abs(error[:, :3, 3]).mean())
        errors["kpt_rot_mae"].append(_angles(error).mean())

    acc, jerk = (np.diff(states[:, 7:], n, axis=0) * FPS**n for n in (2, 3))
    target_jerk = np.diff(export["motor_target"].astype(float), 3, axis=0) * FPS**3
    actual, wanted = np.array(contacts), source["foot_contact"] > 0.5
    step = bad.index(True) + 1 if any(bad) else len(bad)
    return {name: np.mean(values) for name, values in errors.items()} | {
        "joint_acc_mean": np.abs(acc).mean(),
        "joint_acc_rms": np.sqrt((acc**2).mean()),
        "joint_jerk_mean": np.abs(jerk).mean(),
        "joint_jerk_rms": np.sqrt((jerk**2).mean()),
        "action_jerk_mean": np.abs(target_jerk).mean(),
        "joint_vel_mean": np.abs(velocities[:, 6:]).mean(),
        "foot_contact_acc": (actual == wanted).mean(),
        "foot_contact_iou": ((actual & wanted).sum(0) / ((actual | wanted).sum(0) + 1e-6)).mean(),
        "termination_step": step,
        "total_frames": len(bad),
        "length_ratio": step / len(bad),
    }


def sonic_frame_by_frame(export: dict[str, np.ndarray], source: dict[str, np.ndarray]) -> dict:
    """Return H18 and H19 of one finite trajectory. Heights in the heading frame are the world's."""
    errors, bad = [], False
    for t, (qpos, ref_qpos) in enumerate(zip(export["qpos"], source["qpos"], strict=True)):
        errors.append(np.abs(qpos[7:] - ref_qpos[7:].astype(float)).mean())
        apart = export["acu_kpt2gv_pose"][t].reshape(-1, 4, 4) - source["kpt2gv_pose"][t]
        own, wanted = (Rotation.from_quat(pose[[4, 5, 6, 3]]) for pose in (qpos, ref_qpos))
        too_high = (np.abs(apart[WATCHED["whole_body"][0], 2, 3]) > 0.25).any()
        if bad := too_high or (own.inv() * wanted).magnitude() > 1:
            break
    step, ratio = len(errors), len(errors) / len(source["qpos"])
    figures = {"termination_step": step, "length_ratio": ratio, "mpjpe": np.mean(errors)}
    return figures | {"success": not bad}
