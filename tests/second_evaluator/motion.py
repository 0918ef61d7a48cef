"""Object motion (F8)."""

import math

from .conventions import mean, median
from .joints import rate
from .progress import hold_window

UNITS = {"revolute": "rad", "prismatic": "m"}
TOP_LEVEL = {
    "active_position_mae": "position_mae",
    "active_velocity_mae": "velocity_mae",
    "trajectory_rmse": "trajectory_rmse",
    "endpoint_error": "endpoint_error",
    "displacement": "displacement",
    "directed_displacement": "directed_displacement",
}


def active_figures(rollout, joint, settings):
    q, r, moving = joint.q, joint.r, joint.moving
    errors = [q[t] - r[t] for t in range(rollout.n)]
    figures = dict.fromkeys(TOP_LEVEL.values())
    if moving:
        figures["position_mae"] = mean(abs(errors[t]) for t in moving)
        figures["trajectory_rmse"] = math.sqrt(mean(errors[t] ** 2 for t in moving))
        last = moving[-1]
        end = max(b for a, b in joint.phases if a <= last <= b)
        figures["endpoint_error"] = abs(q[last] - r[end])
    if moving and rollout.n >= 2:
        figures["velocity_mae"] = mean(abs(rate(errors, t, rollout.fps)) for t in moving)
    if rollout.n == rollout.T:
        a, b = joint.phases[0]
        rest = hold_window(rollout, joint, len(joint.phases) - 1, settings)
        offsets = [q[t] - r[a] for t in rest]
        figures["displacement"] = median(abs(offset) for offset in offsets)
        figures["directed_displacement"] = median(offsets) * math.copysign(1, r[b] - r[a])
    return figures


def drift(joint):
    return max((abs(position - joint.q[0]) for position in joint.q), default=None)


def idle_ratio(rollout, active, per_joint):
    if rollout.n < rollout.T:
        return None
    ratios = []
    for joint in active:
        idle_error = mean(abs(joint.r[0] - joint.r[t]) for t in joint.moving)
        ratios.append(per_joint[joint.name]["position_mae"] / idle_error)
    return max(ratios)


def object_motion(rollout, joints, kind, settings):
    per_joint = {}
    for joint in joints:
        own = active_figures(rollout, joint, settings) if joint.active else {"drift": drift(joint)}
        per_joint[joint.name] = {"active": joint.active, "unit": UNITS[joint.kind], **own}
    active = [joint for joint in joints if joint.active]
    motion = {
        "motion_type": kind,
        "position_unit": UNITS[kind],
        "velocity_unit": f"{UNITS[kind]}/s",
    }
    for key, figure in TOP_LEVEL.items():
        values = [per_joint[joint.name][figure] for joint in active]
        motion[key] = mean(value for value in values if value is not None)
    return {**motion, "idle_ratio": idle_ratio(rollout, active, per_joint), "per_joint": per_joint}
