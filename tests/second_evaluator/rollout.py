"""Read a version 1 rollout file, and find its valid prefix (F1)."""

import math

import numpy as np

from .conventions import RolloutError, exceeds

SIMULATED = (
    *("object_joint_pos", "object_actuation", "object_root_pos", "object_root_quat"),
    *("link_pos", "link_quat", "body_pos", "body_quat"),
    *("dof_pos", "dof_vel", "dof_torque", "action"),
    *("contact_force", "contact_distance", "part_force", "environment_force"),
)
NUMBERS = (*SIMULATED, *(f"ref_{name}" for name in SIMULATED), "ref_contact", "ref_phases")
NAMES = ("joint_names", "joint_types", "joint_links", "link_names", "body_names")
SCALARS = {"fps": float, "valid_frames": int, "termination": str, "up_axis": str, "root_body": str}
PER_JOINT = ("object_joint_pos", "ref_object_joint_pos", "object_actuation")


class Rollout(dict):
    """A file's arrays as nested lists, with its `fps`, `root`, `T`, `n` and `termination`."""

    def __missing__(self, name):
        raise RolloutError(f"the rollout has no {name}")


def read_arrays(path):
    rollout = Rollout()
    with np.load(path) as file:
        for name in file:
            if name in SCALARS:
                rollout[name] = file[name].astype(SCALARS[name]).item()
            elif name in NAMES:
                rollout[name] = file[name].astype(str).ravel().tolist()
            elif name == "joint_active":
                rollout[name] = file[name].astype(bool).ravel().tolist()
            elif name == "link_parents":
                rollout[name] = file[name].astype(int).ravel().tolist()
            elif name in NUMBERS:
                array = file[name].astype(np.float64)
                one_joint = name in PER_JOINT and array.ndim == 1
                rollout[name] = (array[:, None] if one_joint else array).tolist()
    return rollout


def is_broken(name, row):
    """Whether a row holds a NaN, an infinity or an all-zero quaternion."""
    if row and isinstance(row[0], list):
        return any(is_broken(name, part) for part in row)
    if name.endswith("_quat") and not any(row):
        return True
    if name == "contact_distance":
        return any(math.isnan(x) or x == -math.inf for x in row)
    return not all(map(math.isfinite, row))


def has_fallen(rollout, t, settings):
    up = "xyz".index(rollout.get("up_axis", "z"))
    reference_height = rollout["ref_body_pos"][t][rollout.root][up]
    drop = reference_height - rollout["body_pos"][t][rollout.root][up]
    return exceeds(drop, settings.fall_drop_m)


def valid_prefix(rollout, settings):
    """The number of valid frames, and the termination."""
    ran = rollout.get("valid_frames", len(rollout["object_joint_pos"]))
    present = [name for name in SIMULATED if name in rollout]
    for t in range(ran):
        if any(is_broken(name, rollout[name][t]) for name in present):
            return t, "nan"
        if has_fallen(rollout, t, settings):
            return t, "fall"
    termination = rollout.get("termination", "completed")
    if termination == "completed" and ran < rollout.T:
        return ran, "early_termination"
    return ran, termination


def read_rollout(path, settings):
    rollout = read_arrays(path)
    rollout.fps = rollout["fps"]
    rollout.T = len(rollout["ref_object_joint_pos"])
    named_root = "root_body" in rollout
    rollout.root = rollout["body_names"].index(rollout["root_body"]) if named_root else 0
    rollout.n, rollout.termination = valid_prefix(rollout, settings)
    return rollout


def completion(rollout):
    return {
        "scheduled_frames": rollout.T,
        "valid_frames": rollout.n,
        "coverage": rollout.n / rollout.T,
        "termination": rollout.termination,
        "completed": rollout.termination == "completed",
    }
