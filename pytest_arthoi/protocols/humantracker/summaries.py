"""A tracker's summaries as HumanTracker aggregates them, from a study's records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeAlias

Row: TypeAlias = Mapping[str, Any]

_PLAIN_MEANS = {
    "avg_traj_length": "length_ratio",
    "MPJVE": "joint_vel_mae",
    **{
        name: name
        for name in (
            *("root_pos_err_mm", "root_vel_err_mms", "root_yaw_err", "kpt_pos_mae", "kpt_rot_mae"),
            *("joint_acc_mean", "joint_jerk_mean", "joint_acc_rms", "joint_jerk_rms"),
            *("action_jerk_mean", "foot_contact_acc", "foot_contact_iou"),
        )
    },
}


def h17_summaries(rows: Iterable[Row]) -> dict[str, dict[str, Any]]:
    """Return each method's `overall_summary` and `category_summaries`.

    `rows` are lines of `records.jsonl` under `humantracker_v1` or `sonic_v1`, of one split. A
    rollout that is missing or invalid counts in `total` and in nothing else.
    """
    methods: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        methods[row["method"]].append(row)
    return {method: _summaries(methods[method]) for method in sorted(methods)}


def _summaries(rows: Sequence[Row]) -> dict[str, Any]:
    overall = _summary(rows)
    if overall["valid"]:
        overall["error_count"] = overall["total"] - overall["valid"]
    categories = sorted({row["category"] for row in rows if row.get("category")})
    return {
        "overall_summary": overall,
        "category_summaries": [
            {"category": name} | _summary([row for row in rows if row.get("category") == name])
            for name in categories
        ],
    }


def _tracking(row: Row) -> Row:
    return (row.get("metrics") or {}).get("tracking") or {}


def _joint_error(row: Row) -> float | None:
    tracking = _tracking(row)
    error: float | None = tracking.get("joint_pos_mae", tracking.get("mpjpe"))
    return error


def _frames(row: Row) -> int:
    """The frames behind `_joint_error`: all of them, or under `sonic_v1` the executed ones."""
    tracking = _tracking(row)
    return int(tracking["executed_frames" if "mpjpe" in tracking else "total_frames"])


def _summary(rows: Sequence[Row]) -> dict[str, Any]:
    valid = [row for row in rows if _joint_error(row) is not None]
    summary: dict[str, Any] = {"total": len(rows), "valid": len(valid)}
    if not valid:
        return summary
    successes = sum(bool(row["success"]) for row in valid)
    summary |= {"success_count": successes, "success_rate": successes / len(rows)}
    summary["MPJPE"] = fmean([_joint_error(row) or 0.0 for row in valid], list(map(_frames, valid)))
    for name, figure in _PLAIN_MEANS.items():
        values = [value for row in valid if (value := _tracking(row).get(figure)) is not None]
        if values:
            summary[name] = fmean(values)
    if scored := [row for row in valid if row.get("humanscore") is not None]:
        frames = [row["metrics"]["completion"]["valid_frames"] for row in scored]
        summary["score"] = fmean([row["humanscore"] / 100 for row in scored], frames)
    return summary
