"""The headings and captions that a study's tables share."""

import re
from collections.abc import Mapping
from typing import Any

from pytest_arthoi.report.tables.table import Figure

_LABELS = {
    "success": "Success",
    "sweep_auc": "Sweep AUC",
    "sweep_auc.displacement": "Displacement AUC",
    "sweep_auc.endpoint_error": "Endpoint error AUC",
    "humanscore": "HumanScore",
    "completion.coverage": "Coverage",
    "completion.completed": "Completed",
    "progress.value": "Progress",
    "progress.idle_baseline": "Idle baseline",
    "object_motion.active_position_mae": "Position MAE",
    "object_motion.active_velocity_mae": "Velocity MAE",
    "object_motion.trajectory_rmse": "Position RMSE",
    "human.mpjpe_global_mm": "MPJPE",
    "human.mpjpe_root_aligned_mm": "Root-aligned MPJPE",
    "human.root_translation_mm": "Root translation",
    "human.root_orientation_deg": "Root orientation",
    "contact.coverage": "Contact coverage",
    "contact.longest_missing_seconds": "Longest missing",
    "object_root.translation_mm": "Base translation",
    "object_root.rotation_deg": "Base rotation",
    "success.success_a.passed": "Success A",
    "success.success_b.passed": "Success B",
    "task_reward.mean": "Task reward",
    "within.share": "Share within the limit",
    "wall_seconds": "Wall time",
    "gpu_hours": "GPU time",
}
_UNIT_SUFFIX = re.compile(r"_(mms?|m|cm3|deg|rad|w|j)(_(s|frame)2?)?$")
_ACRONYM = re.compile(r"\b(mpj[pv]e|mae|mse|rmse?|auc|add|iou|ttr|fol|sr( [bf])?)\b", re.IGNORECASE)
_SHARES = (
    "success",
    "sweep_auc",
    "progress.",
    "shortcuts.",
    "completion.co",
    "contact.coverage",
    "contact.movement_",
)


def is_share(row: Mapping[str, Any]) -> bool:
    """Whether a row's figure is shown in per cent."""
    return not row["unit"] and row["metric"].startswith(_SHARES)


def unit_of(row: Mapping[str, Any]) -> str:
    """Return the unit in which a row's figure is shown."""
    return "%" if is_share(row) else str(row["unit"])


def heading(row: Mapping[str, Any]) -> str:
    """Return the name of a row's figure, with its unit: `Position MAE (rad)`."""
    name = row.get("figure") or row["metric"].removesuffix(".passed").rpartition(".")[2]
    label = _UNIT_SUFFIX.sub("", name) if row["unit"] else name
    label = _ACRONYM.sub(lambda found: found[0].upper(), label.replace("_", " ").capitalize())
    label = label if "figure" in row else _LABELS.get(row["metric"], label)
    return f"{label} ({unit})" if (unit := unit_of(row)) else label


def figure_of(row: Mapping[str, Any] | None, *, signed: bool = False) -> Figure | None:
    """Return the cell for a row of the summary."""
    return Figure(row["value"], row["low"], row["high"], is_share(row), signed) if row else None


def source_of(protocol: Mapping[str, Any]) -> str:
    """Return what is quoted beside a result: `final_metrics_v1 ac580a2ee34a (provisional)`."""
    return f"{protocol['name']} {protocol['signature']} ({protocol['status']})"


def about_intervals(summary: Mapping[str, Any], rows: list[Any]) -> str:
    """Say what the brackets are, and why any of these rows has none."""
    settings, sentences = summary["aggregation"], []
    if any(row["low"] is not None for row in rows):
        level = f"{100 * settings['confidence']:g} %"
        sentences.append(f"Brackets: {level} {settings['interval']} intervals over objects.")
    reasons = sorted({row["reason"] for row in rows if row["reason"] and row["value"] is not None})
    return " ".join(sentences + [f"Without an interval: {reason}." for reason in reasons])
