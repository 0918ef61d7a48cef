"""Check a protocol (C1, C2, C5), and gather the settings that the metrics read."""

import math
from types import SimpleNamespace

from .conventions import ProtocolError


def is_number(value):
    return type(value) in (int, float) and math.isfinite(value)


def threshold(value):
    return is_number(value) and value >= 0


def positive(value):
    return is_number(value) and value > 0


def odd_count(value):
    return type(value) is int and value > 0 and value % 2 == 1


def share(value):
    return threshold(value) and value <= 1


def share_or_off(value):
    return share(value) or value is False


def threshold_or_off(value):
    return value is False or threshold(value)


def one_of(*names):
    return lambda value: value in names


def per_type(rule):
    return {"revolute": rule, "prismatic": rule}


class Gate(dict):
    """A section that `false` may replace."""


OPTIONAL = ("status", "aggregation", "evidence")
METRICS = {
    "schema_version": lambda value: type(value) is int and value == 1,
    "protocol": one_of("final_metrics_v1"),
    "status": one_of("provisional", "reconstruction", "published"),
    "completion": {"fall_drop_m": threshold},
    "object_motion": {
        "type": one_of("auto", "revolute", "prismatic"),
        "phase_progress": {
            "final_window_frames": odd_count,
            "hold_seconds": threshold,
            "smooth_seconds": threshold,
            "max_gap_seconds": threshold,
            "min_speed": per_type(positive),
            "min_travel": per_type(positive),
        },
        "tracking": {},
    },
    "human": {},
    "contact": {
        "enabled": lambda value: isinstance(value, bool),
        "reference_source": one_of("annotation", "distance"),
        "simulation_source": one_of("pairwise_force", "distance", "part_force"),
        "min_force_n": threshold,
        "max_distance_m": threshold,
    },
    "object_root": {},
    "success": {
        "primary": one_of("success_a", "success_b"),
        "success_a": {
            "human": Gate(max_mean_m=threshold),
            "object_joint": Gate(max_mean=per_type(threshold), max_idle_ratio=threshold_or_off),
            "contact": Gate(max_missing_ratio=share),
        },
        "success_b": {
            "human": Gate(max_error_m=threshold, max_seconds=threshold),
            "object_joint": Gate(
                max_error=per_type(threshold),
                max_seconds=threshold,
                max_idle_ratio=threshold_or_off,
            ),
            "contact": Gate(max_seconds=threshold, max_missing_ratio=share_or_off),
        },
        "outcome": {"min_hold": share},
        "contact_qualified": {"min_coverage": share},
    },
    "aggregation": lambda value: isinstance(value, dict),
    "evidence": lambda section: isinstance(section, dict),
}


def second_version(first):
    """The keys of a file with `schema_version: 2`."""
    verdicts, limit = first["success"], Gate(max_share=share)
    both = {"final_position": limit, "head_start": limit, "motor": limit}
    resting = {"rest_position": Gate(max_share=share, max_seconds=threshold)}
    base_a = {"object_root": Gate(max_mean_m=threshold)}
    base_b = {"object_root": Gate(max_error_m=threshold, max_seconds=threshold)}
    added = {
        "success_a": both | base_a,
        "success_b": both | resting | base_b,
        "outcome": {"final_position": lambda flag: type(flag) is bool, "head_start": limit},
    }
    return first | {
        "schema_version": lambda number: type(number) is int,
        "handling": {"min_speed_share": share, "long_phase_seconds": threshold},
        "success": verdicts | {name: verdicts[name] | keys for name, keys in added.items()},
    }


def check(value, rule, where):
    """Refuse `value` unless it fits `rule`: a test of one setting, or a section of rules."""
    if callable(rule):
        if not rule(value):
            raise ProtocolError(f"{where} cannot be {value!r}")
        return
    if isinstance(rule, Gate) and value is False:
        return
    if not isinstance(value, dict):
        raise ProtocolError(f"{where} must be a section, not {value!r}")
    unknown = [key for key in value if key not in rule]
    absent = [key for key in rule if key not in value and key not in OPTIONAL]
    if unknown or absent:
        raise ProtocolError(f"{where}: unknown keys {unknown}, absent keys {absent}")
    for key in rule:
        if key in value:
            check(value[key], rule[key], f"{where}.{key}")


def final_settings(metrics):
    second = isinstance(metrics, dict) and metrics.get("schema_version") == 2
    check(metrics, second_version(METRICS) if second else METRICS, "metrics")
    contact, success = metrics["contact"], metrics["success"]
    gated = any(success[name]["contact"] is not False for name in ("success_a", "success_b"))
    if gated and not contact["enabled"]:
        raise ProtocolError("with contact disabled, both contact gates must be off")
    if gated and contact["simulation_source"] == "part_force":
        raise ProtocolError("with part_force, both contact gates must be off")
    return SimpleNamespace(
        legacy=False,
        second=second,
        handling=metrics["handling"] if second else None,
        type=metrics["object_motion"]["type"],
        window_value="max",
        phase_weight="frames",
        success=success,
        **metrics["completion"],
        **metrics["object_motion"]["phase_progress"],
        **contact,
    )


def legacy_settings(metrics):
    sections = metrics["settings"]
    return SimpleNamespace(
        legacy=True,
        second=False,
        enabled=True,
        gates={gate["name"]: gate for gate in metrics["verdicts"]["legacy"]},
        **sections["completion"],
        **sections["phases"],
        **sections["progress"],
        **sections["contact"],
    )


def read_settings(protocol):
    if not isinstance(protocol, dict) or list(protocol) != ["metrics"]:
        raise ProtocolError("a protocol has one top-level key, metrics")
    metrics = protocol["metrics"]
    if isinstance(metrics, dict) and metrics.get("protocol") == "legacy_contact_actuation_v1":
        return legacy_settings(metrics)
    return final_settings(metrics)
