"""The suite of `goal_outcome_v1`: its worked cases, its laws, and rollouts to try them on."""

import math

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.contract import Suite
from pytest_arthoi.conformance.differences import close
from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.generate.rollouts import rollout
from pytest_arthoi.conformance.laws import Law, rewriting, unchanged_by
from pytest_arthoi.conformance.sketch import Arrays, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.goal.cases import cases

_REACHED = ("goal.peak_progress", "success.reached.passed")


def _rollout(recipe: Recipe, protocol: Protocol) -> Arrays:
    """Each goal lies near the reference's end. The laws scale angles, so none is wrapped."""
    arrays = rollout(recipe._replace(twists=recipe.twists - {"wrapped", "frozen phases"}), protocol)
    rng, reference = recipe.stream("goal"), arrays["ref_object_joint_pos"]
    travel = reference[-1] - reference[0]
    goals = reference[0] + np.where(travel, travel, 1) * rng.uniform(0.4, 1.1, len(travel))
    ending = "success" if rng.random() < 0.3 else arrays["termination"]
    return updated(arrays, object_joint_goal=goals, termination=ending)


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


def suite(protocol: Protocol) -> Suite:
    """Cases run under the shipped numbers, and laws under the protocol's own."""
    # Only `goal.per_joint` holds positions, which these laws change on purpose.
    figures = (path for path, figure in protocol.figures.items() if figure.holds != "table")
    unitless = (*laws.verdict_fields(protocol), *figures)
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
            Law(laws.NEGATING, "GO1", rewriting(transforms.with_joints_negated), close, unitless),
            Law(laws.OFFSETTING, "GO1", rewriting(transforms.with_joints_offset), close, unitless),
            Law("scaling a joint changes nothing", "GO2", rewriting(_scaled), close, unitless),
            unchanged_by(laws.WRAPPING, "GO1", _wrapped),
            unchanged_by("another reference changes nothing", "GO1", _other_reference),
            Law("a nearer goal never harms", "GO1", rewriting(_nearer), laws.no_worse, easier),
            Law(laws.CUTTING, "GO2", laws.cut_short, laws.no_better, _REACHED),
        ],
    )
