"""Generated settings of `final_metrics_v1`, aimed at a generated rollout."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from numpy.random import Generator

from pytest_arthoi.conformance.cases import Config, edited
from pytest_arthoi.conformance.contract import starting_point
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.joints import METRES_PER_RADIAN
from pytest_arthoi.conformance.generate.recipe import Recipe, pick
from pytest_arthoi.conformance.generate.rollouts import DISTANCES_M, FORCES_N, GRID_M
from pytest_arthoi.conformance.limits import near_limits
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.engine.limit_keys import with_values
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.protocols.final.keys import (
    ADDED_GATES,
    GATES,
    NO_CONTACT_GATES,
    OPEN_LIMITS,
    PHASES,
    by_path,
    limits_of,
)


def varied(recipe: Recipe, example: Example) -> Config:
    """Return the example's protocol with the settings that the recipe asks for."""
    arrays, base = example
    fps = float(arrays["fps"])
    config = edited(base, _settings(recipe, fps))
    if recipe.twist("limits") or recipe.twist("aimed"):
        shipped = starting_point(load_protocol(base))  # It has every gate on.
        config = edited(config, {"success": shipped.config["metrics"]["success"]})
        config = edited(config, _limits(recipe.stream("limit values"), config, fps))
        if rng := recipe.twist("aimed"):
            with suppress(RolloutError):
                measured = Example(arrays, _with_gates_allowed(config)).measured()
                config = with_values(config, near_limits(measured, shipped, rng))
    if rng := recipe.twist("switches"):
        config = edited(config, _switches(rng, config))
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


def _limits(rng: Generator, config: Config, fps: float) -> dict[str, float]:
    """Draw each limit from the values for the first ending that its key has."""
    radians = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)
    by_ending: dict[str, Sequence[float]] = {
        "fall_drop_m": [steps * GRID_M for steps in (8, 15, 16, 32)],
        "_m": (0.11, 0.17, 0.31, 0.61),
        "seconds": [frames / fps for frames in (0, 1, 2, 3, 3.6, 4, 5, 6, 9)],
        "revolute": radians,
        "prismatic": [each * METRES_PER_RADIAN for each in radians],
        "min_speed_share": (0.11, 0.61),
        "share": (0.0, 0.11, 0.31, 0.61, 0.91),
        "": (0.0, 0.125, 0.25, 0.4, 0.6, 0.75, 1.0),
    }
    return {
        path: pick(rng, next(by_ending[end] for end in by_ending if path.endswith(end)))
        for path in limits_of(config, "completion", "handling", "success")
    }


def _switches(rng: Generator, config: Config) -> dict[str, Any]:
    stated = dict(by_path(config["metrics"]))
    on = (path for path in (*OPEN_LIMITS, *GATES, *ADDED_GATES) if path in stated)
    off = {path: False for path in on if rng.random() < 0.3}
    return {"success.primary": pick(rng, ("success_a", "success_b")), **off}


def _with_gates_allowed(config: Config) -> Config:
    """C2 and C5: no contact gate may read disabled contact or the proxy."""
    contact = config["metrics"]["contact"]
    if contact["enabled"] and contact["simulation_source"] != "part_force":
        return config
    return edited(config, NO_CONTACT_GATES)
