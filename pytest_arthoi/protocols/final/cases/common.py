"""The settings that the cases start from, and short ways to write a case."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from pytest_arthoi.conformance.cases import Case, Config, edited
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.protocols.final import NAME
from pytest_arthoi.protocols.final.clauses import OPEN_RULES
from pytest_arthoi.protocols.final.keys import by_path

ROUNDING = 1e-12
"""Far inside the 1e-9 within which a value equals a setting."""
HAIR = 1e-7
"""Far outside it, and still more than a step of float32 for the values that the cases use."""

_WIDE = {"revolute": 9.0, "prismatic": 9.0}
BASE: Config = {
    "metrics": {
        "schema_version": 1,
        "protocol": NAME,
        "completion": {"fall_drop_m": 0.25},
        "object_motion": {
            "type": "auto",
            "phase_progress": {
                "final_window_frames": 3,
                "hold_seconds": 0.3,
                "smooth_seconds": 0.0,
                "max_gap_seconds": 0.0,
                "min_speed": {"revolute": 0.5, "prismatic": 0.1},
                "min_travel": {"revolute": 0.25, "prismatic": 0.0625},
            },
            "tracking": {},
        },
        "human": {},
        "contact": {
            "enabled": True,
            "reference_source": "annotation",
            "simulation_source": "pairwise_force",
            "min_force_n": 2.0,
            "max_distance_m": 0.03125,
        },
        "object_root": {},
        # Every gate is on and out of reach. A case tightens those that it is about.
        "success": {
            "primary": "success_b",
            "success_a": {
                "human": {"max_mean_m": 9.0},
                "object_joint": {"max_mean": _WIDE, "max_idle_ratio": 9.0},
                "contact": {"max_missing_ratio": 1.0},
            },
            "success_b": {
                "human": {"max_error_m": 9.0, "max_seconds": 9.0},
                "object_joint": {"max_error": _WIDE, "max_seconds": 9.0, "max_idle_ratio": 9.0},
                "contact": {"max_seconds": 9.0, "max_missing_ratio": 1.0},
            },
            "outcome": {"min_hold": 0.5},
            "contact_qualified": {"min_coverage": 0.5},
        },
    }
}


@cache
def _path(ending: str) -> str:
    (path,) = (path for path, _ in by_path(BASE["metrics"]) if f".{path}".endswith(f".{ending}"))
    return path


def settings(changes: Mapping[str, Any] | None = None, **more: Any) -> Config:
    """Return `BASE` with other values. A key is named by any ending of its path that is unique."""
    return edited(BASE, {_path(key): value for key, value in {**(changes or {}), **more}.items()})


def case(
    clauses: str,
    name: str,
    rollout: Arrays,
    expect: Mapping[str, Any] | None,
    config: Config = BASE,
    **options: Any,
) -> Case:
    """Return a case, under `BASE` unless it states a protocol."""
    options.setdefault("open_rule", clauses.split()[0] in OPEN_RULES)
    return Case(clauses, name, rollout, config, expect, **options)


def at_limit(
    clauses: str,
    name: str,
    rollout: Arrays,
    setting: tuple[str, float],
    outcomes: tuple[Mapping[str, Any] | None, Mapping[str, Any] | None],
    others: Mapping[str, Any] | None = None,
    build: Callable[[Mapping[str, Any]], Config] = settings,
    **options: Any,
) -> Iterator[Case]:
    """Yield a setting that equals the rollout's value, one off by rounding, and one a hair past.

    `outcomes` holds what is expected of the first two, and of the last.
    """
    key, value = setting
    stricter = 1 if "min_" in key else -1
    within, past = outcomes
    for by, expect in ((0.0, within), (HAIR, past), (ROUNDING, within)):
        limit = value + stricter * by
        config = build({**(others or {}), key: limit})
        variant = f"{key} is {limit!r}, and the rollout has {value!r}"
        yield case(clauses, name, rollout, expect, config, variant=variant, **options)


def phases(*spans: tuple[int, int], **others: tuple[int, int]) -> dict[str, Any]:
    """Return the expected phases: those of `door`, then one for each other joint."""
    listed = [*(("door", span) for span in spans), *others.items()]
    return {"progress.phases": [{"joint": j, "start": a, "end": b} for j, (a, b) in listed]}
