"""The headings and captions that a study's tables share."""

import re

from pytest_arthoi.report.formats.table import Figure
from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.summary.rows import Flat, grouped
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


def is_share(row: Flat) -> bool:
    """Whether a row's figure is shown in per cent."""
    return not row["unit"] and (row["metric"].startswith(_SHARES) or trait_of(row["metric"]).share)


def unit_of(row: Flat, *, signed: bool = False) -> str:
    """Return the unit in which a row's figure is shown, or with `signed` a difference of two."""
    unit: str = "%" if is_share(row) else row["unit"]
    return unit.replace("%", "points") if signed else unit


def titled(key: str) -> str:
    """Return `Motion type` for `motion_type`."""
    return key.replace("_", " ").capitalize()


def label_of(row: Flat) -> str:
    """Return the name of a row's figure: `Position MAE`."""
    metric = row["metric"]
    if "figure" not in row and (label := trait_of(metric).label or _LABELS.get(metric)):
        return label
    name = row.get("figure") or metric.removesuffix(".passed").rpartition(".")[2]
    label = titled(_UNIT_SUFFIX.sub("", name) if row["unit"] else name)
    return _ACRONYM.sub(lambda found: found[0].upper(), label)


def heading(row: Flat, *, signed: bool = False) -> str:
    """Return the name of a row's figure, with its unit: `Position MAE (rad)`."""
    unit = unit_of(row, signed=signed)
    return f"{label_of(row)} ({unit})" if unit else label_of(row)


def figure_of(row: Flat, *, signed: bool = False) -> Figure:
    """Return the cell for a row's value and interval."""
    return Figure(row["value"], row["low"], row["high"], is_share(row), signed)


def bare_figure(row: Flat, key: str = "value") -> Figure:
    """Return the cell for one number of a row, without an interval."""
    return Figure(row.get(key), percent=is_share(row))


def of_split(words: str, split: str) -> str:
    """Return words that name their split, if it is the private one."""
    return words if split == "visible" else f"{words}, {split} split"


def about_study(summary: Flat, split: str) -> str:
    """Return what ends each caption: the protocol, its evidence, the unit and the skipped gates."""
    protocol = summary["protocol"]
    sentences = [f"Protocol {source_of(protocol)}; {split} split."]
    if evidence := protocol.get("evidence"):
        sentences.append(f"Evidence: {evidence}.")
    sentences.append(f"Sampling unit: {summary['aggregation']['sampling_unit']}.")
    if summary["seeds"] == "listed":
        sentences.append("Seeds: as listed.")
    return " ".join([*sentences, about_skipped_gates(summary)]).strip()


def about_skipped_gates(summary: Flat) -> str:
    """Name one split's skipped gates. If some rollouts had the arrays, name those that did not."""
    parts = []
    for gate, rows in grouped(summary["skipped_gates"], "gate").items():
        some = ", ".join(f"{r['count']:,} of {r['scored']:,} for {r['method']}" for r in rows)
        parts.append(gate if rows[0]["everywhere"] else f"{gate} ({some})")
    return f"Gates skipped for lack of arrays: {', '.join(parts)}." if parts else ""


def about_intervals(summary: Flat, rows: list[Flat]) -> str:
    """Say what the brackets are, and why any of these rows has none."""
    settings, sentences = summary["aggregation"], []
    if any(row["low"] is not None for row in rows):
        level = f"{100 * settings['confidence']:g} %"
        over = f"over {settings['sampling_unit']}s"
        sentences.append(f"Brackets: {level} {settings['interval']} intervals {over}.")
    reasons = sorted({row["reason"] for row in rows if row["reason"] and row["value"] is not None})
    return " ".join(sentences + [f"Without an interval: {reason}." for reason in reasons])
