"""The arrays that `humantracker_v1` reads beside the core ones. Its importer writes them."""

from pytest_arthoi.rollout.format.spec import Spec, with_reference

ARRAYS = {
    **with_reference(
        "ht_pelvis_pose",
        "number",
        (7,),
        "HumanTracker: the pelvis's position and quaternion in the world.",
    ),
    **with_reference(
        "ht_pelvis_vel", "number", (3,), "HumanTracker: the pelvis's linear velocity in the world."
    ),
    "ht_motor_target": Spec("number", ("S", "D"), "HumanTracker: the motors' target angles."),
    **with_reference(
        "ht_keypoint_pose",
        "number",
        (14, 3, 4),
        "HumanTracker: the top three rows of each keypoint's pose in the heading frame. The "
        "simulated ones are one physics step old (H11).",
    ),
    "ht_foot_height": Spec(
        "number", ("S", 2), "HumanTracker: the heights of the left and right foot's site (H14)."
    ),
    "ref_ht_foot_contact": Spec(
        "flag", ("T", 2), "HumanTracker: true where the reference's foot is on the floor."
    ),
}
