"""A tracker's summaries as HumanTracker aggregates them (H17)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isnan
from statistics import fmean
from typing import Any, TypeAlias

from pytest_arthoi.study.extensions import Split

_Figures: TypeAlias = Mapping[str, float]
"""The figures that one rollout has. One that is missing or invalid has none."""

JOINT_ERRORS = {
    "tracking.joint_pos_mae": "tracking.total_frames",
    "tracking.mpjpe": "tracking.executed_frames",
}
"""The joint error of each protocol, with the frames that it covers."""
PLAIN_MEANS = {
    "avg_traj_length": "tracking.length_ratio",
    "MPJVE": "tracking.joint_vel_mae",
    **{
        name: f"tracking.{name}"
        for name in (
            *("root_pos_err_mm", "root_vel_err_mms", "root_yaw_err", "kpt_pos_mae", "kpt_rot_mae"),
            *("joint_acc_mean", "joint_jerk_mean", "joint_acc_rms", "joint_jerk_rms"),
            *("action_jerk_mean", "foot_contact_acc", "foot_contact_iou"),
        )
    },
}


def summaries(split: Split) -> dict[str, dict[str, Any]]:
    """Return each method's `overall_summary` and `category_summaries`."""
    groups: dict[str, dict[str, list[_Figures]]] = defaultdict(lambda: defaultdict(list))
    for index, row in enumerate(split.rows):
        values = ((name, float(column[index])) for name, column in split.values.items())
        known = {name: value for name, value in values if split.scored[index] and not isnan(value)}
        groups[row.method][row.category or ""].append(known)
    return {method: _of_method(groups[method]) for method in sorted(groups)}


def _of_method(categories: Mapping[str, Sequence[_Figures]]) -> dict[str, Any]:
    overall = _summary([rollout for own in categories.values() for rollout in own])
    if overall["valid"]:
        overall["error_count"] = overall["total"] - overall["valid"]
    return {
        "overall_summary": overall,
        "category_summaries": [
            {"category": name} | _summary(categories[name]) for name in sorted(categories) if name
        ],
    }


def _summary(rollouts: Sequence[_Figures]) -> dict[str, Any]:
    """A rollout with no joint error counts in `total`, and in nothing else.

    A user's protocol may lack a verdict or a figure. What needs it is then left out.
    """
    valid = [each for each in rollouts if each.keys() & JOINT_ERRORS]
    summary: dict[str, Any] = {"total": len(rollouts), "valid": len(valid)}
    if not valid:
        return summary
    if verdicts := [each["success"] for each in valid if "success" in each]:
        successes = verdicts.count(1)
        summary |= {"success_count": successes, "success_rate": successes / len(rollouts)}
    for error, frames in JOINT_ERRORS.items():
        if weighted := [each for each in valid if error in each and frames in each]:
            weights = [each[frames] for each in weighted]
            summary["MPJPE"] = fmean([each[error] for each in weighted], weights)
    for name, figure in PLAIN_MEANS.items():
        if values := [each[figure] for each in valid if figure in each]:
            summary[name] = fmean(values)
    if scored := [each for each in valid if "humanscore" in each]:
        weights = [each["completion.valid_frames"] for each in scored]
        summary["score"] = fmean([each["humanscore"] / 100 for each in scored], weights)
    return summary
