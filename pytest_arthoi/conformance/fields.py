"""The core fields of a record: which there are, their clauses and their units (P11).

A field is a path of keys. As text it is dotted, and its leading `metrics.` may be left out.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from pytest_arthoi.engine import Protocol
from pytest_arthoi.metric import Record
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.protocols.final.file import NAME as FINAL

Field: TypeAlias = tuple[str, ...]

_JOINT_FIGURES = "trajectory_rmse endpoint_error displacement directed_displacement"
_CORE = {
    "completion": "scheduled_frames valid_frames termination completed coverage",
    "progress": "phases value idle_baseline hold",
    "object_motion": "motion_type position_unit velocity_unit per_joint active_position_mae "
    f"active_velocity_mae {_JOINT_FIGURES} idle_ratio",
    "human": "mpjpe_global_mm mpjpe_root_aligned_mm root_translation_mm root_orientation_deg",
    "contact": "pairwise required_frames coverage movement_coverage longest_missing_seconds",
    "object_root": "translation_mm rotation_deg",
    "shortcuts": "wrong_hand wrong_link environment_contact active_drive",
}
CORE_METRICS = frozenset({*_CORE, "joints", "phases"})
_CLAUSE_OF_SECTION = dict(zip(_CORE, ["F1", "F5", "F8", "F9", "F10", "F9", "F11"], strict=True))
_CLAUSE_OF_VERDICT = {"success_a": "F12", "success_b": "F13"}
_TOP = ("success",), ("failure_reason",)


def as_field(field: str | Field) -> Field:
    """Return the full path of a field."""
    path = tuple(field.split(".")) if isinstance(field, str) else field
    return path if path in _TOP or path[0] == "metrics" else ("metrics", *path)


def section_of(field: str | Field) -> str:
    """Return the name by which `--arthoi-sections` claims a field."""
    path = as_field(field)
    return "success" if path in _TOP else path[:2][-1]


def sections_of(protocol: Protocol) -> list[str]:
    """Return the sections that an evaluator can claim."""
    return [*_figures(protocol), "success"]


def _figures(protocol: Protocol) -> dict[str, list[str]]:
    if protocol.name == FINAL:
        return {section: figures.split() for section, figures in _CORE.items()}
    return {metric.section: figures for metric, figures in protocol.report.items()}


def core_fields(record: Record, protocol: Protocol) -> dict[Field, Any]:
    """Return those core fields that an expected record holds, with their values."""
    roots: list[Field] = [
        ("metrics", section, figure)
        for section, figures in _figures(protocol).items()
        for figure in figures
    ]
    for name in protocol.verdicts:
        roots.append(("metrics", "success", name, "passed"))
        if protocol.name != FINAL or name in _CLAUSE_OF_VERDICT:
            roots.append(("metrics", "success", name, "failure_reason"))
    found: dict[Field, Any] = {}
    for root in (*roots, *_TOP):
        path, value = reach(record, root)
        if path == root or value is None:
            found.update(_leaves(path, value))
    return found


def reach(record: Any, field: Field) -> tuple[Field, Any]:
    """Follow a path as far as the record goes, and return the part followed and its value."""
    value = record
    for depth, key in enumerate(field):
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return field[:depth], value
    return field, value


def _leaves(path: Field, value: Any) -> Iterator[tuple[Field, Any]]:
    """A list is a field too, for its length."""
    if not isinstance(value, dict):
        yield path, value
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*path, str(key)), entry)


def _metric_of(section: str, protocol: Protocol) -> type[Metric] | None:
    return next((metric for metric in protocol.report if metric.section == section), None)


def clauses_of_field(field: str | Field, protocol: Protocol) -> tuple[str, ...]:
    """Return the clauses that may govern a field: one, wherever that is known."""
    path, section = as_field(field), section_of(field)
    figure, leaf = path[2] if len(path) > 2 else "", path[-1]
    if section == "success":
        if protocol.name == FINAL:
            return (_CLAUSE_OF_VERDICT.get(figure, "F14") if figure else "F15",)
        gates = protocol.verdicts.get(figure or protocol.primary or "") or ()
        return tuple(dict.fromkeys(gate.clause for gate in gates if gate.clause)) or ("P11",)
    metric = _metric_of(section, protocol)
    if metric is None or metric.name not in _CORE:
        return (metric and metric.clauses) or ("P11",)
    if leaf in ("motion_type", "active"):
        return ("F3",)
    if leaf in ("position_unit", "velocity_unit", "unit"):
        return "F8", "F3"
    if figure == "phases" and leaf not in ("value", "frames"):
        return ("F4",)
    clause = {"idle_baseline": "F6", "hold": "F7"}.get(figure, _CLAUSE_OF_SECTION[section])
    if "L3" in clauses_of_field("success", protocol):
        clause = {"F5": "L1", "F10": "L2"}.get(clause, clause)
    return (clause,)


def clause_of_field(field: str | Field, protocol: Protocol) -> str:
    """Return the clause that defines a field."""
    return clauses_of_field(field, protocol)[0]


def unit_of_field(field: str | Field, record: Record, protocol: Protocol) -> str:
    """Return a field's unit, or "". The record tells whether its joints move in rad or m."""
    path = as_field(field)
    metric = _metric_of(section_of(path), protocol)
    if metric is None or len(path) < 3 or path[2] not in metric.quantities:
        return ""
    unit = metric.quantities[path[2]].unit
    joint_unit = reach(record, ("metrics", "object_motion", "position_unit"))[1]
    if path[2] == "per_joint" and len(path) == 5 and path[4] not in ("active", "unit"):
        unit = "joint/s" if path[4] == "velocity_mae" else "joint"
        joint_unit = reach(record, (*path[:4], "unit"))[1]
    return unit.replace("joint", joint_unit if isinstance(joint_unit, str) else "rad or m")
