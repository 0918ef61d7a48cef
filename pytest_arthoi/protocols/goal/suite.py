"""The suite of `goal_outcome_v1`: its worked cases, its laws, and rollouts to try them on."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.contract import Suite
from pytest_arthoi.conformance.differences import close
from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import Recipe, pick, stretches
from pytest_arthoi.conformance.laws import Law, unchanged_by
from pytest_arthoi.conformance.sketch import Arrays, cut, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.goal.cases import cases, handled

_REACHED = ("goal.peak_progress", "success.reached.passed")


def _rollout(recipe: Recipe, _: Protocol) -> Arrays:
    """Hinges and slides that wander towards their goals. A reference gives only the schedule."""
    rng = recipe.stream("goal")
    names = ["door", *(each for each in ("second", "third") if recipe.twist(f"{each} joint"))]
    frames, joints = int(rng.integers(8, 60)), len(names)
    goals = rng.choice([-1, 1], joints) * rng.uniform(0.1, 1, joints)
    steps = rng.normal(
        pick(rng, (0.8, 1.5, 3)) / frames, pick(rng, (0, 0.02, 0.1)), (frames, joints)
    )
    starts = rng.uniform(-2, 2, joints) * bool(recipe.twist("offset"))
    q = starts + goals * (np.cumsum(steps, axis=0) - steps[0]).clip(-1, 1.2)
    if recipe.twist("joint bursts"):
        q[1:][stretches(rng, frames - 1)] -= goals / 2
    force = {f"right {name}": 5.0 * ~stretches(rng, frames, frames) for name in names}
    arrays = handled(
        dict(zip(names, q.T, strict=True)),
        force,
        starts + goals,
        fps=pick(rng, (10.0, 30.0, 50.0)),
        joint_types=[pick(rng, ("revolute", "prismatic")) for _ in names],
        link_parents=[-1, *rng.integers(np.arange(joints) + 1)],
        part_names=["left_hand", "right_hand"],
        ref_object_joint_pos=q,
    )
    if drive := recipe.twist("drive"):
        arrays["object_actuation"] = np.outer(stretches(drive, frames), drive.normal(size=joints))
    if strays := recipe.twist("strays"):
        arrays["environment_force"] += 5 * stretches(strays, frames, frames)[:, np.newaxis]
    if marks := recipe.twist("marks"):
        arrays["joint_active"] = np.array([True, *(marks.random(joints - 1) < 0.5)])
    if ending := recipe.twist("short") or recipe.twist("declared"):
        arrays = cut(arrays, int(ending.integers(2, frames)))
        return updated(arrays, termination=pick(ending, ("success", "success", "crash")))
    return arrays


def _wrapped(arrays: Arrays, rng: Generator) -> Arrays:
    """The goal is counted from the first position, so that one stays as it is."""
    turns = rng.integers(-1, 2, arrays["object_joint_pos"].shape)
    turns[0], turns[:, arrays["joint_types"] == "prismatic"] = 0, 0
    return updated(arrays, object_joint_pos=arrays["object_joint_pos"] + math.tau * turns)


def _other_reference(arrays: Arrays, rng: Generator) -> Arrays:
    shape = arrays["ref_object_joint_pos"].shape
    return updated(arrays, ref_object_joint_pos=rng.normal(size=shape))


def _nearer(arrays: Arrays, rng: Generator) -> Arrays:
    start = arrays["object_joint_pos"][0]
    goals = start + (arrays["object_joint_goal"] - start) * rng.uniform(0.3, 1, len(start))
    return updated(arrays, object_joint_goal=goals)


def _scaled(arrays: Arrays, rng: Generator) -> Arrays:
    """Each joint is judged in its own unit, so each may be scaled alone."""
    factors = rng.choice([0.25, 0.5], len(arrays["joint_names"]))
    names = "object_joint_pos", "object_joint_goal"
    return updated(arrays, **{name: arrays[name] * factors for name in names})


def _changing(
    rewrite: Callable[[Arrays, Generator], Arrays],
) -> Callable[[Example, Generator], tuple[Example, Example]]:
    return lambda before, rng: (before, before._replace(rollout=rewrite(before.rollout, rng)))


def suite(protocol: Protocol) -> Suite:
    """Cases run under the shipped numbers, and laws under the protocol's own."""
    # Only `goal.per_joint` holds positions, which these laws change on purpose.
    unitless = laws.verdict_fields(protocol) + tuple(
        f"{metric.section}.{name}"
        for metric, names in protocol.report.items()
        for name in names
        if metric.quantities[name].holds != "table"
    )

    easier = (*_REACHED, "goal.progress", "goal.held_seconds", "success.at_end.passed")
    return Suite(
        cases=cases,
        core_cases=False,
        rollout=_rollout,
        searched=100,
        field_clauses={"goal": "GO7", "goal_causes": "GO6", "goal_causes.contact_share": "GO5"},
        exempt=dict.fromkeys(
            (laws.QUATERNIONS, laws.MOVING, laws.RAISING, laws.TURNING, laws.UP_AXIS),
            "the protocol reads no pose",
        ),
        laws=[
            Law(laws.NEGATING, "GO1", _changing(transforms.with_joints_negated), close, unitless),
            Law(laws.OFFSETTING, "GO1", _changing(transforms.with_joints_offset), close, unitless),
            Law("scaling a joint changes nothing", "GO2", _changing(_scaled), close, unitless),
            unchanged_by(laws.WRAPPING, "GO1", _wrapped),
            unchanged_by("another reference changes nothing", "GO1", _other_reference),
            Law("a nearer goal never harms", "GO1", _changing(_nearer), laws.no_worse, easier),
            Law(laws.CUTTING, "GO2", laws.cut_short, laws.no_better, _REACHED),
        ],
    )
