"""The object's joints in a generated rollout. All values are multiples of a power of two."""

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.generate.recipe import Recipe, pick, stretches
from pytest_arthoi.conformance.sketch import Arrays, series
from pytest_arthoi.metrics.utils import Floats

_NAMES = ("panel", "slider", "hinge")
"""Not in alphabetical order, and no guide to a joint's type."""
METRES_PER_RADIAN = 0.25
"""A prismatic joint's motion is a revolute one's at this scale."""


def _script(recipe: Recipe, name: str) -> Floats:
    """Return rests and moves of unequal length, speed and direction, within ±3."""
    rng, more = recipe.stream(name), recipe.twist("more moves")
    wiggly = recipe.twist("wiggles") is not None
    steps = [0.0] * rng.integers(1, 4)
    for move in range(rng.integers(2, 5) if more else 1):
        frames, step = rng.integers(3, 8), rng.integers(3, 9) / 32 * pick(rng, (1, -1))
        step *= -1 if abs(sum(steps) + frames * step) > 2.5 else 1
        steps += [step / 4] * rng.integers(2) + [step] * frames + [step / 2] * rng.integers(2)
        steps += [0.0] * rng.integers(0, 8)
        if wiggly:
            wiggles = recipe.stream(f"{name} wiggle {move}")
            steps += [pick(wiggles, (-4, -1, 0.25, 1, 4)) / 64] * wiggles.integers(1, 4)
            steps += [0.0] * wiggles.integers(0, 4)
    return np.cumsum(steps)


def _performance(recipe: Recipe, r: Floats) -> Floats:
    frames, q = len(r), r.copy()
    if rng := recipe.twist("lag"):
        lag = rng.integers(-2, 5, r.shape[1])
        q = np.take_along_axis(r, (np.arange(frames)[:, None] - lag).clip(0, frames - 1), axis=0)
    if rng := recipe.twist("gain"):
        q *= rng.choice([0, 0.5, 0.75, 0.875, 1.25, -0.5], r.shape[1])
    if rng := recipe.twist("noise"):
        q += rng.integers(-8, 9, r.shape) / 128
    if rng := recipe.twist("joint bursts"):
        for column in q.T:
            column += stretches(rng, frames) * rng.choice([-0.5, -0.25, 0.25, 0.5], frames)
    return q


def _frozen(rng: Generator, r: Floats, moving: list[bool]) -> list[tuple[int, int, int]]:
    """Return phases between random frames, which may share ends, in no order."""
    rows = []
    for column in np.flatnonzero(moving):
        frames = sorted({0, len(r) - 1, *rng.integers(len(r), size=3)})
        spans = [(a, b) for a, b in pairwise(frames) if abs(r[b, column] - r[a, column]) >= 0.25]
        rows += [(column, a, b) for a, b in spans]
    return [rows[index] for index in rng.permutation(len(rows))]


def wrapped(angles: Floats, edge: float) -> Floats:
    """Return the same angles within ±2π, with a jump of one turn where they pass `edge`."""
    low = edge % math.tau - math.tau
    return (angles - low) % math.tau + low


def joints(recipe: Recipe) -> Arrays:
    """Return the arrays that describe up to three joints, of which the first always moves."""
    kind = "prismatic" if recipe.twist("prismatic") else "revolute"
    scripts, types, moving, marked = [_script(recipe, "first joint")], [kind], [True], [True]
    marks = recipe.twist("marks")
    for name in ("second joint", "third joint"):
        if rng := recipe.twist(name):
            moves, other_kind = rng.random() < 0.7, pick(rng, ("revolute", "prismatic"))
            active = moves and not (marks and marks.random() < 0.5)
            scripts.append(_script(recipe, f"{name} script") if moves else np.zeros(1))
            types.append(kind if active else other_kind)
            moving.append(moves)
            marked.append(active)
    frames = max(map(len, scripts))
    r = np.stack([series(script, frames) for script in scripts], axis=1)
    q = _performance(recipe, r)
    arrays: Arrays = {"joint_names": _NAMES[: len(types)]}
    if marks:
        arrays["joint_active"] = marked
    if (rng := recipe.twist("frozen phases")) and (rows := _frozen(rng, r, moving)):
        arrays["ref_phases"] = rows
    offset = rng.integers(-12, 13, len(types)) / 4 if (rng := recipe.twist("offset")) else 0
    angular = np.array(types) == "revolute"
    q, r = ((values + offset) * np.where(angular, 1, METRES_PER_RADIAN) for values in (q, r))
    if rng := recipe.twist("wrapped"):
        for column in np.flatnonzero(angular):
            types[column] = pick(rng, ("revolute", "continuous"))
            for values in (q, r):
                edge = values[:, column].mean() + rng.uniform(-0.1, 0.1)
                values[:, column] = wrapped(values[:, column], edge)
            q[:, column] += pick(rng, (0, 0, 1, -2)) * math.tau
    return arrays | {"joint_types": types, "object_joint_pos": q, "ref_object_joint_pos": r}
