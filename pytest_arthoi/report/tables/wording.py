"""The headings and captions that a study's tables share."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.tables.table import Figure
from pytest_arthoi.study.extensions import trait_of

_LABELS = {
    "success": "Success",
    "sweep_auc": "Sweep AUC",
    "sweep_auc.displacement": "Displacement AUC",
    "sweep_auc.endpoint_error": "Endpoint error AUC",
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
    return not row["unit"] and (row["metric"].startswith(_SHARES) or trait_of(row["metric"]).share)


def unit_of(row: Mapping[str, Any]) -> str:
    """Return the unit in which a row's figure is shown."""
    return "%" if is_share(row) else str(row["unit"])


def heading(row: Mapping[str, Any]) -> str:
    """Return the name of a row's figure, with its unit: `Position MAE (rad)`."""
    name = row.get("figure") or row["metric"].removesuffix(".passed").rpartition(".")[2]
    label = _UNIT_SUFFIX.sub("", name) if row["unit"] else name
    label = _ACRONYM.sub(lambda found: found[0].upper(), label.replace("_", " ").capitalize())
    if "figure" not in row:
        label = trait_of(row["metric"]).label or _LABELS.get(row["metric"], label)
    return f"{label} ({unit})" if (unit := unit_of(row)) else label


def figure_of(row: Mapping[str, Any] | None, *, signed: bool = False) -> Figure | None:
    """Return the cell for a row of the summary."""
    return Figure(row["value"], row["low"], row["high"], is_share(row), signed) if row else None


def sampling_unit_of(summary: Mapping[str, Any]) -> str:
    """Return `object`, `case` or `seed`. A summary of release 0.1 does not say."""
    return str(summary["aggregation"].get("sampling_unit", "object"))


def about_study(summary: Mapping[str, Any], split: str) -> str:
    """Return what ends each caption: the protocol, its evidence, the unit and the skipped gates."""
    protocol = summary["protocol"]
    sentences = [f"Protocol {source_of(protocol)}; {split} split."]
    if evidence := protocol.get("evidence"):
        sentences.append(f"Evidence: {evidence}.")
    sentences.append(f"Sampling unit: {sampling_unit_of(summary)}.")
    if summary.get("seeds") == "listed":
        sentences.append("Seeds: as listed.")
    return " ".join([*sentences, about_skipped_gates(summary, split)]).strip()


def about_skipped_gates(summary: Mapping[str, Any], split: str) -> str:
    """Name each skipped gate. If some rollouts had its arrays, also name those that did not."""
    gates: dict[str, list[Any]] = defaultdict(list)
    for row in summary.get("skipped_gates", ()):
        if row["split"] == split:
            gates[row["gate"]].append(row)
    if not gates:
        return ""
    parts = []
    for gate, rows in gates.items():
        some = ", ".join(f"{r['count']:,} of {r['scored']:,} for {r['method']}" for r in rows)
        parts.append(gate if rows[0]["everywhere"] else f"{gate} ({some})")
    return f"Gates skipped for lack of arrays: {', '.join(parts)}."


def about_intervals(summary: Mapping[str, Any], rows: list[Any]) -> str:
    """Say what the brackets are, and why any of these rows has none."""
    settings, sentences = summary["aggregation"], []
    if any(row["low"] is not None for row in rows):
        level = f"{100 * settings['confidence']:g} %"
        over = f"over {sampling_unit_of(summary)}s"
        sentences.append(f"Brackets: {level} {settings['interval']} intervals {over}.")
    reasons = sorted({row["reason"] for row in rows if row["reason"] and row["value"] is not None})
    return " ".join(sentences + [f"Without an interval: {reason}." for reason in reasons])
