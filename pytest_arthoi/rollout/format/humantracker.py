"""The arrays that `humantracker_v1` reads beside the core ones. Its importer writes them (H34)."""

from pytest_arthoi.rollout.format.spec import Spec, with_reference

ARRAYS = {
    # Position and quaternion, then linear velocity, all in the world frame.
    **with_reference("ht_pelvis_pose", "number", 7),
    **with_reference("ht_pelvis_vel", "number", 3),
    "ht_motor_target": Spec("number", ("S", "D")),
    # The top three rows of each keypoint's pose in the heading frame. The simulated poses and
    # foot heights are one physics step old (H11).
    **with_reference("ht_keypoint_pose", "number", 14, 3, 4),
    "ht_foot_height": Spec("number", ("S", 2)),
    "ref_ht_foot_contact": Spec("flag", ("T", 2)),
}
