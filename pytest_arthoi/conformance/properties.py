"""The laws of P12. Each makes two inputs from one example, and relates their records."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.differences import ABSOLUTE
from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.examples import PHASES, Example
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.sketch import Arrays, cut, simulated, updated

_VERDICTS = ("success_a", "success_b", "outcome", "full_horizon", "contact_qualified")
_PASSED = tuple(f"success.{name}.passed" for name in _VERDICTS)


@dataclass(frozen=True)
class Law:
    """Without a `relation`, every core field must be the same in both records."""

    name: str
    clauses: str
    """The clauses, beside P12, that make it true."""
    change: Callable[[Example, Generator], tuple[Example, Example]]
    relation: Callable[[Any, Any], bool] | None = None
    """Holds between a field's value before and after the change."""
    fields: tuple[str, ...] = ()

    @property
    def test_name(self) -> str:
        """Its name as one word."""
        return "-".join(["P12", *self.name.split()])


def _same(name: str, clauses: str, rewrite: Callable[[Arrays, Generator], Arrays]) -> Law:
    def change(before: Example, rng: Generator) -> tuple[Example, Example]:
        return before, before._replace(rollout=rewrite(before.rollout, rng))

    return Law(f"{name} changes nothing", clauses, change)


def _shortened(example: Example, rng: Generator) -> Example:
    rows = len(example.rollout["body_pos"])
    kept = pick(rng, (rows - 1, *rng.integers(rows, size=3)))
    return example._replace(rollout=cut(example.rollout, max(1, kept)))


def _padded(example: Example, rng: Generator) -> tuple[Example, Example]:
    short = _shortened(example, rng)
    return short, short._replace(rollout=transforms.with_padding(short.rollout, rng))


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


def _no_better(before: Any, after: Any) -> bool:
    """A verdict counts as 0 or 1. Values of any other type are for the worked cases to fail."""
    if isinstance(before, int | float) and isinstance(after, int | float):
        return after <= before + 2 * ABSOLUTE
    return True


OF_ANY_PROTOCOL = (
    Law("padding changes nothing", "F1", _padded),
    _same("flipping quaternion signs", "R1", transforms.with_signs_flipped),
)
OF_CORE_METRICS = (
    _same("reordering names", "R3", transforms.with_names_reordered),
    _same("moving the world", "", transforms.with_world_moved),
    _same("turning the world", "", transforms.with_world_turned),
    _same("another up axis", "", transforms.with_other_up_axis),
    _same("negating a joint", "", transforms.with_joints_negated),
    _same("offsetting a joint", "", transforms.with_joints_offset),
    _same("wrapping an angle", "F2", transforms.with_angles_wrapped),
)
OF_FINAL = (
    Law(
        "a perfect replay passes",
        "",
        _replayed,
        lambda _, passed: passed is None or bool(passed),
        (*_PASSED, "success"),
    ),
    Law(
        "cutting short never helps",
        "",
        lambda example, rng: (example, _shortened(example, rng)),
        _no_better,
        ("progress.value", "progress.hold", *_PASSED, "success"),
    ),
    Law(
        "loosening a threshold never fails a pass",
        "",
        _loosened,
        lambda before, after: _no_better(after, before),
        (*_PASSED, "success"),
    ),
    Law(
        "Success A and B ignore the progress window",
        "C3",
        _rewindowed,
        lambda before, after: bool(before == after),
        (*_PASSED[:2], "success.success_a.failure_reason", "success.success_b.failure_reason"),
    ),
)
