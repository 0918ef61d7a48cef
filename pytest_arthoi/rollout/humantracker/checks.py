"""Check an export against the source motion and the robot that the user gave."""

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.rotations import relative_poses
from pytest_arthoi.rollout.humantracker.blocks import KEYPOINTS
from pytest_arthoi.rollout.humantracker.convert import current_poses, finite_frames
from pytest_arthoi.rollout.humantracker.export import Blocks, Entry
from pytest_arthoi.rollout.humantracker.motions import Motion
from pytest_arthoi.rollout.humantracker.robot import Robot

_ROUNDING = 1e-5
_SAME_POSE = 1e-4
"""In metres, or as an entry of a rotation matrix: far above float32's rounding."""


def check_source(entry: Entry, export: Blocks, motion: Motion, source: Blocks) -> None:
    """Refuse a rollout that followed another motion, or that was cut short without a reason."""
    frames, scheduled = entry.num_frames, len(source["qpos"])
    cut = entry.truncated_nonfinite_at
    if not (frames == scheduled if cut is None else frames == cut < scheduled):
        raise RolloutError(
            f"{entry.path}: has {frames} frames and truncated_nonfinite_at is {cut}, but "
            f"{motion.path} has {scheduled}; one of the two is cut off, or it is another motion"
        )
    repeated = {
        "ref_pose": source["qpos"][:, :7],
        "ref_joint_pos": source["qpos"][:, 7:],
        "ref_joint_vel": source["qvel"][:, 6:],
    }
    for name, values in repeated.items():
        own = values[:frames]
        if (np.abs(export[name] - own) > _ROUNDING * (1 + np.abs(own))).any():
            raise RolloutError(
                f"{entry.path}: its {name} is not that of {motion.path}; give --motions the "
                "motions that the tracker ran"
            )


def check_robot(entry: Entry, export: Blocks, robot: Robot) -> None:
    """Refuse a robot whose kinematics do not give the exported keypoints, seen from the pelvis.

    It uses the first frame: later ones of a diverging run are too large for float32's precision.
    """
    first = {key: export[key][:1] for key in ("qpos", "acu_kpt2gv_pose")}
    if not finite_frames(first):
        return
    exported = first["acu_kpt2gv_pose"].reshape(len(KEYPOINTS), 4, 4)[:, :3]
    both = np.stack([exported, current_poses(first["qpos"], robot)[0]]).transpose(2, 3, 0, 1)
    on_pelvis = relative_poses(both[..., :1], both)
    gaps = np.abs(on_pelvis[:, :, 0] - on_pelvis[:, :, 1]).max(axis=(0, 1))
    if gaps.max() > _SAME_POSE:
        raise RolloutError(
            f"{robot.source}: is not the robot that ran {entry.path}: the pose of "
            f"{KEYPOINTS[gaps.argmax()]} differs by {gaps.max():.2g}; give the MJCF of that run"
        )
