"""The robot's joints and keypoints (H3), and the blocks of an exported rollout."""

FPS = 50
PHYSICS_STEP_S = 0.001

_LEG = ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll")
_WAIST = ("waist_yaw", "waist_roll", "waist_pitch")
_ARM = (
    *("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow"),
    *("wrist_roll", "wrist_pitch", "wrist_yaw"),
)


def _left_then_right(names: tuple[str, ...], ending: str) -> tuple[str, ...]:
    return tuple(f"{side}_{name}_{ending}" for side in ("left", "right") for name in names)


JOINTS = (
    *_left_then_right(_LEG, "joint"),
    *(f"{name}_joint" for name in _WAIST),
    *_left_then_right(_ARM, "joint"),
)
KEYPOINTS = (
    "pelvis",
    *_left_then_right(("hip_roll", "knee", "ankle_roll"), "link"),
    "torso_link",
    *_left_then_right(("shoulder_roll", "elbow", "wrist_yaw"), "link"),
)
KEYPOINT_PARENTS = (-1, 0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 7, 11, 12)
FOOT_KEYPOINTS = (3, 6)
FOOT_SITE_M = (0.04, 0.0, -0.037)
"""Where each foot's site lies in the frame of its keypoint."""

STATE = {"qpos": 36, "qvel": 35}
BLOCKS = {
    "ref_pose": 7,
    "ref_root_navi_vel": 3,
    "ref_joint_pos": 29,
    "ref_joint_vel": 29,
    "ref_foot_contact": 2,
    "sensor_pose": 7,
    "imu_pose": 7,
    "action": 25,
    "motor_target": 29,
    "joint_pos": 29,
    "joint_vel": 29,
    "foot_contact": 2,
    "foot_force": 6,
    "foot_vel": 6,
    "foot_acc": 6,
    "linvel_pelvis": 3,
    "root_navi_vel": 6,
    "acu_root2gv_lin_vel": 3,
    "acu_root2gv_ang_vel": 3,
    "acu_kpt2gv_pose": 224,
    "acu_kpt_cvel_in_gv": 84,
    "next_ref2acu_gv_vel": 3,
    "next_ref2acu_kpt_pose": 224,
    "next_ref2acu_kpt_cvel": 84,
}
"""Each block's width, in the order of a HumanScore token."""

TOKENS = "ht_tokens"
"""The array in which an imported rollout keeps all blocks side by side, for HumanScore."""
