"""Protocols that are refused, and unusual ones that are not (C1, C2, C4, C5)."""

import math
from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import ABSENT, Case, Config, edited
from pytest_arthoi.conformance.sketch import sketch, updated
from pytest_arthoi.protocols.final.cases.common import case
from pytest_arthoi.protocols.final.keys import ADDED_GATES, GATES, OPEN_LIMITS, by_path, is_share

_ROLLOUT = sketch(distance={"right door": 0}, ref_distance={"right door": 0})
_TIMED_OUT = updated(_ROLLOUT, termination="timeout")
"""No gate is reached, so a bad setting cannot pass for refused by causing a crash."""
_SWITCHES = ("contact.enabled", *OPEN_LIMITS, *GATES, *ADDED_GATES)
_SETS_NOTHING = ("schema_version", "protocol", "human", "object_root", "object_motion.tracking")
"""No core field depends on them, so only the built-in engine has to insist on them."""
_OF_OPEN_RULES = (
    "fall_drop_m", "hold_seconds", "smooth_seconds", "max_gap_seconds", "min_speed", "min_travel",
    "handling", *OPEN_LIMITS, *ADDED_GATES,
)  # fmt: skip


def _refused(clause: str, what: str, config: Config, variant: str = "", **options: Any) -> Case:
    return case(clause, f"{what} is refused", _TIMED_OUT, None, config, variant=variant, **options)


def _bad(base: Config, what: str, path: str, value: Any, *, built_in_only: bool = False) -> Case:
    section = path.partition(".")[0]
    return _refused(
        "C2",
        what,
        edited(base, {path: value}),
        f"{path} is {'left out' if value is ABSENT else repr(value)}",
        sections="progress" if "phase_progress" in path else section,
        built_in_only=path in _SETS_NOTHING or built_in_only,
        open_rule=(is_share(path) and value == 30) or any(key in path for key in _OF_OPEN_RULES),
    )


def cases(base: Config) -> Iterator[Case]:
    """Yield the cases, for a file of either version that has every gate on."""
    inner = base["metrics"]
    for wrapper, config in (
        ("evaluation.thresholds", {"evaluation": {"thresholds": inner}}),
        ("final_metrics", {"final_metrics": inner}),
        ("evaluation.final_metrics", {"evaluation": {"final_metrics": inner}}),
    ):
        yield _refused("C1", "an old wrapper", config, wrapper)
        yield _refused("C1", "an old wrapper", config | base, f"{wrapper} beside metrics")
    for path in ("colour", "contact.colour", "success.success_a.human.max_seconds"):
        yield _refused("C1", "an unknown key", edited(base, {path: 1}), path, built_in_only=True)
    newer = edited(base, {"schema_version": 3})
    yield _refused("C1", "a newer schema_version", newer, built_in_only=True)
    yield from _values(base)
    for on, off in (("success_a", "success_b"), ("success_b", "success_a")):
        config = edited(base, {f"success.{off}.contact": False, "contact.enabled": False})
        yield _refused("C2", "a gate on disabled contact", config, on, sections="success")
        config = edited(
            base, {f"success.{off}.contact": False, "contact.simulation_source": "part_force"}
        )
        yield _refused("C5", "a gate on the proxy", config, on, built_in_only=True)
    final = edited(base, {"status": "final"})
    yield _refused("C4", "a typed status of final", final, built_in_only=True)
    yield from _accepted(base)


def _values(base: Config) -> Iterator[Case]:
    for path, value in by_path(base["metrics"]):
        is_leaf = not isinstance(value, dict)
        if is_leaf or path in (*GATES, *ADDED_GATES) or path in _SETS_NOTHING:
            yield _bad(base, "a missing key", path, ABSENT)
            yield _bad(base, "null", path, None)
        if isinstance(value, float):
            yield _bad(base, "a negative threshold", path, -0.125)
            yield _bad(base, "a threshold that is no finite number", path, math.inf)
            yield _bad(base, "a threshold that is no finite number", path, math.nan)
        if not path.endswith(_SWITCHES) and (isinstance(value, float) or path.count(".") == 1):
            yield _bad(base, "false on what has no switch", path, False)
        if is_share(path):  # Version 1 did not ask this of an evaluator.
            first = base["metrics"]["schema_version"] == 1
            yield _bad(base, "a share above 1", path, 30, built_in_only=first)
        if "min_speed." in path or "min_travel." in path:
            yield _bad(base, "0 as a least speed or travel", path, 0.0)
    for path in (
        "completion.fall_drop_m",
        "contact.min_force_n",
        "success.success_a.object_joint.max_mean.prismatic",
        "success.success_b.object_joint.max_idle_ratio",
    ):
        for value in (True, "high"):
            yield _bad(base, "a threshold that is no finite number", path, value)
    window = "object_motion.phase_progress.final_window_frames"
    for value in (4, 0, -1, 3.5, True):
        yield _bad(base, "a window that is no positive odd integer", window, value)
    for value in ("outcome", "success_c"):
        yield _bad(base, "another primary", "success.primary", value)
    for side, value in (
        ("reference", "pairwise_force"),
        ("simulation", "annotation"),
        ("simulation", "force"),
    ):
        yield _bad(base, "another contact source", f"contact.{side}_source", value)
    for gate, value in zip(GATES, (True, 0, {}, "off", {"enabled": False}, True), strict=True):
        yield _bad(base, "another way to switch a gate", gate, value)


def _accepted(base: Config) -> Iterator[Case]:
    whole_numbers = {
        path: 1 for path, value in by_path(base["metrics"]) if isinstance(value, float)
    }
    whole_numbers["object_motion.phase_progress.smooth_seconds"] = 0
    zeros = {
        path: 0.0
        for path, value in by_path(base["metrics"])
        if isinstance(value, float) and "min_speed." not in path and "min_travel" not in path
    }
    sweep = {"revolute": [0.1, 0.2], "prismatic": [0.1, 0.2]}
    sweeps = {"hold": [0.5, 0.7], "displacement": sweep, "endpoint_error": sweep}
    aggregation = {"interval": "jackknife", "confidence": 0.95, "margin": 0.05, "sweeps": sweeps}
    for name, changes in (
        ("thresholds may be whole numbers", whole_numbers),
        ("thresholds may be 0", zeros),
        (
            "status and aggregation may be stated",
            {"status": "provisional", "aggregation": aggregation},
        ),
    ):
        config, expect = edited(base, changes), {"success": True, "progress.value": 1}
        yield case("C2", name, _ROLLOUT, expect, config, control=(_ROLLOUT, base))
