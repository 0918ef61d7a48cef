"""The laws that `final_metrics_v1` has beside the general ones."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.laws import Law
from pytest_arthoi.conformance.sketch import simulated, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.final.settings import PHASES


def _replayed(example: Example, _: Generator) -> tuple[Example, Example]:
    arrays, metrics = example.rollout, example.protocol["metrics"]
    contact = metrics["contact"]
    touching = arrays["ref_contact"]
    if contact["reference_source"] == "distance":
        touching = arrays["ref_contact_distance"] <= np.float64(contact["max_distance_m"])
    force = touching * (contact["min_force_n"] + 1.0)
    perfect = {name: arrays.get(f"ref_{name}") for name in simulated(arrays)} | {
        "contact_force": force,
        "contact_distance": np.where(touching, 0, np.inf),
        "part_force": force.sum(axis=2),
        "object_actuation": np.zeros_like(arrays["ref_object_joint_pos"]),
    }
    # A share cannot reach a limit above 1.
    reachable = {
        f"success.{section}.{key}": min(1.0, metrics["success"][section][key])
        for section, key in (("outcome", "min_hold"), ("contact_qualified", "min_coverage"))
    }
    rollout = updated(arrays, termination=None, valid_frames=None, **perfect)
    replay = Example(rollout, edited(example.protocol, reachable))
    return replay, replay


def _thresholds(section: Mapping[str, Any], at: str) -> Iterator[tuple[str, float]]:
    for key, value in section.items():
        if isinstance(value, Mapping):
            yield from _thresholds(value, f"{at}.{key}")
        elif not isinstance(value, bool | str):
            yield f"{at}.{key}", value


def _loosened(example: Example, rng: Generator) -> tuple[Example, Example]:
    metrics = example.protocol["metrics"]
    looser = {
        path: limit / 2 if ".min_" in path else limit + pick(rng, (0.0625, 0.25))
        for section in ("completion", "success")
        for path, limit in _thresholds(metrics[section], section)
        if rng.random() < 0.5
    }
    looser = {path: min(1.0, v) if "missing" in path else v for path, v in looser.items()}
    return example, example._replace(protocol=edited(example.protocol, looser))


def _rewindowed(example: Example, rng: Generator) -> tuple[Example, Example]:
    windows = example.protocol["metrics"]["object_motion"]["phase_progress"]
    changes = {
        f"{PHASES}.final_window_frames": 1 if windows["final_window_frames"] > 3 else 31,
        f"{PHASES}.hold_seconds": pick(rng, (0.0, 2.0)),
    }
    return example, example._replace(protocol=edited(example.protocol, changes))


def laws_of(protocol: Protocol) -> list[Law]:
    """Return the laws. Those of cutting and loosening are stricter than the general ones."""
    passed = laws.verdict_fields(protocol)
    shares = ("progress.value", "progress.hold")
    a_and_b = [f"success.success_{v}.{key}" for v in "ab" for key in ("passed", "failure_reason")]
    return [
        Law("a perfect replay passes", "", _replayed, lambda _, ok: ok is None or bool(ok), passed),
        Law(laws.CUTTING, "", laws.cut_short, laws.no_better, (*shares, *passed)),
        Law(laws.LOOSENING, "", _loosened, laws.no_worse, passed),
        Law(
            "Success A and B ignore the progress window",
            "C3",
            _rewindowed,
            lambda before, after: bool(before == after),
            tuple(a_and_b),
        ),
    ]
