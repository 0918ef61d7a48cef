"""Generated settings of `final_metrics_v1`, aimed at a generated rollout."""

from typing import Any

from numpy.random import Generator

from pytest_arthoi.conformance.cases import Config, edited
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.joints import METRES_PER_RADIAN
from pytest_arthoi.conformance.generate.recipe import Recipe, pick
from pytest_arthoi.conformance.generate.rollouts import DISTANCES_M, FORCES_N, GRID_M
from pytest_arthoi.errors import RolloutError

PHASES, A, B = "object_motion.phase_progress", "success.success_a", "success.success_b"
_GATES = ("human", "object_joint", "contact")
_IN_BOTH = ("final_position", "head_start", "motor", "object_root")
ADDED_GATES = (
    *(f"{verdict}.{gate}" for verdict in (A, B) for gate in _IN_BOTH),
    f"{B}.rest_position",
    "success.outcome.final_position",
    "success.outcome.head_start",
)
"""The paths of the gates that version 2 adds."""


def is_share(path: str) -> bool:
    """Return whether the setting at a dotted path is a share, which is at most 1."""
    return path.endswith(("share", "max_missing_ratio", "min_hold", "min_coverage"))


def varied(recipe: Recipe, example: Example) -> Config:
    """Return the example's protocol with the settings that the recipe asks for."""
    arrays, base = example
    fps, second = float(arrays["fps"]), base["metrics"]["schema_version"] > 1
    changes = _settings(recipe, fps)
    if recipe.twist("limits") or recipe.twist("aimed"):
        changes |= _limits(recipe.stream("limit values"), fps)
        changes |= _added_limits(recipe.stream("added limits"), fps) if second else {}
    config = edited(base, changes)
    if rng := recipe.twist("aimed"):
        config = edited(config, _aimed(rng, Example(arrays, _with_gates_allowed(config))))
    if rng := recipe.twist("switches"):
        config = _switched(rng, config)
        config = edited(
            config, {path: False for path in ADDED_GATES * second if rng.random() < 0.3}
        )
    return _with_gates_allowed(config)


def _per_type(rng: Generator, radians: tuple[float, ...]) -> dict[str, float]:
    return {"revolute": pick(rng, radians), "prismatic": pick(rng, radians) * METRES_PER_RADIAN}


def _settings(recipe: Recipe, fps: float) -> dict[str, Any]:
    """Times fall on, between and just short of whole frames, and speeds on those that occur."""
    changes: dict[str, Any] = {}
    if rng := recipe.twist("segmentation"):
        speeds = tuple(steps / 64 * fps for steps in (0.125, 0.5, 1, 2, 3, 4))
        changes |= {
            f"{PHASES}.smooth_seconds": pick(rng, (0, 1, 1.9, 2, 3, 4, 5, 7)) / fps,
            f"{PHASES}.max_gap_seconds": pick(rng, (0, 1, 2, 2.6, 3, 4, 6)) / fps,
            f"{PHASES}.min_speed": _per_type(rng, speeds),
            f"{PHASES}.min_travel": _per_type(rng, (1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8)),
        }
    if rng := recipe.twist("windows"):
        changes[f"{PHASES}.final_window_frames"] = pick(rng, (1, 3, 7, 9, 15))
        changes[f"{PHASES}.hold_seconds"] = pick(rng, (0, 1, 1.5, 2, 2.4, 2.5, 3.6, 4.5, 20)) / fps
    if rng := recipe.twist("contact settings"):
        changes["contact"] = {
            "enabled": rng.random() < 0.9,
            "reference_source": pick(rng, ("annotation", "distance")),
            "simulation_source": pick(rng, ("pairwise_force", "distance") * 2 + ("part_force",)),
            "min_force_n": pick(rng, FORCES_N),
            "max_distance_m": pick(rng, DISTANCES_M[1:]),
        }
    return changes


def _limits(rng: Generator, fps: float) -> dict[str, Any]:
    def seconds() -> float:
        return pick(rng, (0, 1, 2, 3, 3.6, 4, 5, 6, 9)) / fps

    def ratio() -> float:
        return pick(rng, (0.0, 0.125, 0.25, 0.4, 0.6, 0.75, 1.0))

    errors = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)
    return {
        "completion.fall_drop_m": pick(rng, (8, 15, 16, 32)) * GRID_M,
        A: {
            "human": {"max_mean_m": pick(rng, (0.11, 0.17, 0.31))},
            "object_joint": {"max_mean": _per_type(rng, errors), "max_idle_ratio": ratio()},
            "contact": {"max_missing_ratio": ratio()},
        },
        B: {
            "human": {"max_error_m": pick(rng, (0.11, 0.31, 0.61)), "max_seconds": seconds()},
            "object_joint": {
                "max_error": _per_type(rng, errors),
                "max_seconds": seconds(),
                "max_idle_ratio": ratio(),
            },
            "contact": {"max_seconds": seconds(), "max_missing_ratio": ratio()},
        },
        "success.outcome.min_hold": ratio(),
        "success.contact_qualified.min_coverage": ratio(),
    }


def _added_limits(rng: Generator, fps: float) -> dict[str, Any]:
    def seconds() -> float:
        return pick(rng, (0, 1, 2, 3.6, 5, 9)) / fps

    def share() -> dict[str, float]:
        return {"max_share": pick(rng, (0.0, 0.11, 0.31, 0.61, 0.91))}

    handling = {"min_speed_share": pick(rng, (0.11, 0.61)), "long_phase_seconds": seconds()}
    return {path: share() for path in ADDED_GATES} | {
        "handling": handling,
        "success.outcome.final_position": True,
        f"{A}.object_root": {"max_mean_m": pick(rng, (0.11, 0.17, 0.31))},
        f"{B}.object_root": {"max_error_m": pick(rng, (0.11, 0.21)), "max_seconds": seconds()},
        f"{B}.rest_position": share() | {"max_seconds": seconds()},
    }


def _aimed(rng: Generator, plain: Example) -> dict[str, Any]:
    """Return limits on, just inside and just outside what the rollout measures."""
    try:
        measured = plain.measured()
        kind, value = measured.motion_type, measured.value
        coverage, idle = value("contact.coverage"), value("object_motion.idle_ratio")
    except RolloutError:
        return {}
    if not measured.frames:
        return {}
    missing = None if coverage is None else 1 - coverage
    targets = {
        f"{A}.human.max_mean_m": value("human.error_m").mean(),
        f"{A}.object_joint.max_mean.{kind}": value("object_motion.active_position_mae"),
        f"{A}.object_joint.max_idle_ratio": idle,
        f"{A}.contact.max_missing_ratio": missing,
        f"{B}.human.max_error_m": rng.choice(value("human.error_m"), 3).max(),
        f"{B}.object_joint.max_error.{kind}": rng.choice(value("object_motion.error"), 3).max(),
        f"{B}.object_joint.max_idle_ratio": idle,
        f"{B}.contact.max_seconds": value("contact.longest_missing_seconds"),
        f"{B}.contact.max_missing_ratio": missing,
        "success.outcome.min_hold": value("progress.hold"),
        "success.contact_qualified.min_coverage": pick(
            rng, (coverage, value("contact.movement_coverage"))
        ),
    }
    if plain.protocol["metrics"]["schema_version"] > 1:
        handled = value("handling.coverage")
        targets[f"{B}.contact.max_seconds"] = value("handling.longest_stall_seconds")
        targets[f"{B}.contact.max_missing_ratio"] = None if handled is None else 1 - handled
        for verdict in (A, B):
            targets[f"{verdict}.final_position.max_share"] = value("endpoints.final_error")
            targets[f"{verdict}.head_start.max_share"] = value("endpoints.head_start")
            targets[f"{verdict}.motor.max_share"] = value("motor.help_share")
    limits = {}
    for path, target in targets.items():
        if target is not None:
            can_tie = "human" not in path and abs(round(target, 5) - target) < 1e-12
            slack = pick(rng, (1, 1, 0 if can_tie else 1, 0 if can_tie else 1, -1)) * 1e-3
            limit = max(0.0, round(float(target) + (-slack if "min_" in path else slack), 5))
            limits[path] = min(1.0, limit) if is_share(path) else limit
    return limits


def _switched(rng: Generator, config: Config) -> Config:
    config = edited(config, {"success.primary": pick(rng, ("success_a", "success_b"))})
    inner = [f"{v}.object_joint.max_idle_ratio" for v in (A, B)] + [
        f"{B}.contact.max_missing_ratio"
    ]
    for path in (*inner, *(f"{verdict}.{gate}" for verdict in (A, B) for gate in _GATES)):
        _, verdict, gate, *_ = path.split(".")
        if rng.random() < 0.3 and config["metrics"]["success"][verdict][gate]:
            config = edited(config, {path: False})
    return config


def _with_gates_allowed(config: Config) -> Config:
    """C2 and C5: no contact gate may read disabled contact or the proxy."""
    contact = config["metrics"]["contact"]
    if contact["enabled"] and contact["simulation_source"] != "part_force":
        return config
    return edited(config, {f"{A}.contact": False, f"{B}.contact": False})
