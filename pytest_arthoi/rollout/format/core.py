"""The arrays of version 1 that describe a human and an articulated object."""

import math

from pytest_arthoi.rollout.format.spec import Spec, with_reference

NEVER_MEET = {"ref_contact": False, "ref_contact_distance": math.inf}
"""A reference need not list the parts and links that never meet. A simulated array must."""

ARRAYS = {
    "schema_version": Spec("integer", (), "The format's version. Default: 1."),
    "fps": Spec("number", (), "The frames per second of every array."),
    "termination": Spec(
        "text",
        (),
        "Why the run ended: `completed` (default), `fall`, `early_termination`, `crash`, "
        "`timeout`, or `success` for a run that stopped at its goal.",
    ),
    "valid_frames": Spec(
        "integer", (), "How many simulated rows really ran. The rest is padding. Default: S."
    ),
    "up_axis": Spec("text", (), "`z` (default) or `y`."),
    "skip_checks": Spec("text", ("C",), "The names of the checks to leave out, or `all`."),
    "joint_names": Spec("names", ("J",), "The names of the object's joints."),
    "joint_types": Spec(
        "text",
        ("J",),
        "`revolute` (or `hinge`), `continuous`, `prismatic` (or `slide`), in any letter case.",
    ),
    "joint_links": Spec("text", ("J",), "The name of the link that each joint moves."),
    "joint_active": Spec("flag", ("J",), "True for the joints that the task is about."),
    **with_reference("object_joint_pos", "number", ("J",), "The joints' positions, in rad or m."),
    "object_joint_goal": Spec(
        "number", ("J",), "The position that each joint must get to, in a task with no reference."
    ),
    "ref_phases": Spec(
        "integer",
        ("K", 3),
        "Movement phases that you state: joint column, first frame, last frame.",
    ),
    "object_actuation": Spec(
        "number", ("S", "J"), "What actuators apply to the object's joints, in N or N·m."
    ),
    **with_reference("object_root_pos", "number", (3,), "The position of the object's base."),
    **with_reference(
        "object_root_quat", "quaternion", (4,), "The orientation of the object's base."
    ),
    "link_names": Spec("names", ("L",), "The names of the object's links."),
    "link_parents": Spec(
        "integer", ("L",), "The column of the link that each link is mounted on, or −1."
    ),
    **with_reference("link_pos", "number", ("L", 3), "The links' positions in the world."),
    **with_reference("link_quat", "quaternion", ("L", 4), "The links' orientations in the world."),
    "link_points": Spec(
        "number", ("L", "P", 3), "Points on each link's surface, in the link's frame."
    ),
    "body_names": Spec("names", ("B",), "The names of the human's bodies. `root_body` needs them."),
    "body_parents": Spec(
        "integer", ("B",), "The column of each body's parent, or −1. Pages draw with it."
    ),
    "root_body": Spec("text", (), "The name of the human's root. Default: the first body."),
    **with_reference("body_pos", "number", ("B", 3), "The bodies' positions in the world."),
    **with_reference("body_quat", "quaternion", ("B", 4), "The bodies' orientations in the world."),
    "dof_names": Spec("names", ("D",), "The names of the human's joints."),
    **with_reference("dof_pos", "number", ("D",), "The positions of the human's joints."),
    **with_reference("dof_vel", "number", ("D",), "Their velocities."),
    "dof_torque": Spec("number", ("S", "D"), "Their torques."),
    "dof_torque_limit": Spec("distance", ("D",), "Their torque limits, or +inf for none."),
    "action": Spec("number", ("S", "A"), "The controller's output, scaled to [−1, 1]."),
    "part_names": Spec("names", ("H",), "The names of the parts, such as `right_hand`."),
    "contact_force": Spec(
        "number",
        ("S", "H", "L"),
        "The normal force of each part on each link: the largest in the frame's physics steps.",
    ),
    **with_reference(
        "contact_distance",
        "distance",
        ("H", "L"),
        'The distance between the two surfaces: negative inside, +inf for "far".',
    ),
    "ref_contact": Spec(
        "flag", ("T", "H", "L"), "True where the reference has that part on that link."
    ),
    "part_force": Spec(
        "number", ("S", "H"), "All force on each part, whatever causes it. A proxy for contact."
    ),
    "environment_force": Spec(
        "number",
        ("S", "L"),
        "The force on each link from anything other than the human and the object.",
    ),
}
