"""One side in another unit than the other."""

import math
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import extent
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.axes import UNITS
from pytest_arthoi.rollout.checks.doubt import Doubt, Sides, is_a_shift, peak, spaced
from pytest_arthoi.rollout.checks.reference_units import (
    LONG_SLIDE_M,
    MAX_LENGTH_M,
    MAX_SPAN_RAD,
    SPELT,
    dimension_of,
    in_degrees,
)
from pytest_arthoi.rollout.validated import Rollout

_JOINTS, _GOAL = "object_joint_pos", "object_joint_goal"
_OTHER_UNITS = {"length": ("cm", "mm"), "angle": ("deg",)}
_SI = {"length": "m", "angle": "rad"}


def joint_reach(rollout: Rollout, name: str, frames: int | None = None) -> list[float]:
    """Return the largest absolute value of each joint, or nothing if its type is not known."""
    if not (rollout.holds(name) and rollout.holds("joint_types")):
        return []
    if not (values := rollout[name][:frames]).size:
        return []
    if values.shape[1] == 1:
        return [peak(values)]
    reach: list[float] = np.abs(values.T, order="C").max(axis=1).tolist()
    return reach


def one_sided(
    sides: Sides, unlike: list[str], reach: list[float], reference_reach: list[float]
) -> Iterator[Doubt]:
    """Doubt the poses that start `unlike` their reference, and the object's joints."""
    for name in unlike:
        rows = sides.telling_rows(name)
        simulated, reference = sides.simulated(name, rows), sides.reference(name, rows)
        if simulated.ndim == 3 and simulated.shape[1] > 1 and not is_a_shift(reference[0], 1e-3):
            simulated, reference = (side - side[:, :1] for side in (simulated, reference))
        dimension = "angle" if name == "dof_pos" else "length"
        if doubt := _by_scale(sides, name, dimension, simulated, reference):
            yield doubt
    rollout = sides.rollout
    if reference_reach:
        for column, (ours, theirs) in enumerate(zip(reach, reference_reach, strict=False)):
            differ = ours > max(0.5, 3 * theirs) or 0 < 20 * ours < theirs
            if differ and (doubt := _of_joint(sides, column)):
                yield doubt
                return
    elif rollout.holds(_GOAL):
        for column, (ours, goal) in enumerate(zip(reach, rollout[_GOAL].tolist(), strict=False)):
            if max(ours, abs(goal)) > 1 and (doubt := _of_goal(sides, column, goal)):
                yield doubt
                return


def _doubt(sides: Sides, name: str, unit: str, other: str) -> Doubt:
    message = f"{name} looks like {SPELT[unit]} beside {other}"
    if sides.stated.get((other, UNITS[unit][0])) == unit:
        message += f", which the layout converts. It needs `{name}: {{unit: {unit}}}` as well"
    return Doubt("unit", message, f"arrays: {{{name}: {{unit: {unit}}}}}")


def _by_scale(
    sides: Sides, name: str, dimension: str, ours: Floats, theirs: Floats
) -> Doubt | None:
    """Doubt two sides that match once the larger is divided by the factor of a unit."""
    pairs = [(name, ours), (f"ref_{name}", theirs)]
    if np.abs(ours).sum() < np.abs(theirs).sum():
        pairs.reverse()
    (large_name, large), (small_name, small) = pairs
    for unit in _OTHER_UNITS[dimension]:
        if np.abs(large / UNITS[unit][1] - small).sum() < 0.4 * np.abs(small).sum():
            plausible = peak(large) < (MAX_LENGTH_M if dimension == "length" else MAX_SPAN_RAD)
            if plausible and sides.stated.get((small_name, dimension)) == unit:
                message = (
                    f"{small_name} matches {large_name} only if it is not converted from {unit}"
                )
                line = f"arrays: {{{small_name}: {{unit: {_SI[dimension]}}}}}"
                return Doubt("unit", message, line)
            if name != _JOINTS or peak(large) > (
                LONG_SLIDE_M if dimension == "length" else math.tau
            ):
                return _doubt(sides, large_name, unit, small_name)
    return None


def _of_joint(sides: Sides, column: int) -> Doubt | None:
    rollout = sides.rollout
    dimension = dimension_of(rollout["joint_types"].item(column))
    q = rollout[_JOINTS][: sides.frames, column].astype(np.float64)
    r: Floats = rollout[f"ref_{_JOINTS}"][:, column].astype(np.float64)
    if peak(q) < peak(r):  # A weak controller is also small, but has not the same shape.
        rows = spaced(0, len(q), 32)
        doubt = _by_scale(sides, _JOINTS, dimension, q[rows], r[rows])
        return doubt or _of_the_reference_alone(sides, column, q, r)
    if dimension == "angle":
        r = unwrap(r)
    way = np.abs(r - r[0])[: len(q)]
    (first_moves,) = (way > 0.1 * np.ptp(r)).nonzero()
    follows = np.abs(q - q[0] - (r - r[0])[: len(q)]) < 0.5 * way
    if first_moves.size and follows[first_moves[:3]].all():
        return None  # It is in the reference's unit at first, and diverges later.
    unit = _unit_that_fits(q, r, dimension, margin=0.6)
    return _doubt(sides, _JOINTS, unit, f"ref_{_JOINTS}") if unit else None


def _of_the_reference_alone(sides: Sides, column: int, q: Floats, r: Floats) -> Doubt | None:
    """Doubt a reference that is absurd by itself, beside a run that has a likely size as stored."""
    name, kind = f"ref_{_JOINTS}", sides.rollout["joint_types"].item(column)
    dimension = dimension_of(kind)
    absurd = (
        np.ptp(r) > MAX_LENGTH_M if kind == "prismatic" else in_degrees(r, kind, sides.rollout.fps)
    )
    if absurd and (name, dimension) not in sides.stated:
        for unit in _OTHER_UNITS[dimension]:
            if 0.15 < peak(q) * UNITS[unit][1] / peak(r) < 1.5:
                return _doubt(sides, name, unit, _JOINTS)
    return None


def _unit_that_fits(q: Floats, r: Floats, dimension: str, margin: float) -> str | None:
    """Return the unit in which a joint keeps near the range of `r`, if as stored it is absurd."""
    low, high = extent(r)
    span, turns = high - low, dimension == "angle"
    if turns:
        too_far = max(np.ptp(q) - math.tau, np.ptp(unwrap(q))) > max(3 * span, math.tau)
    else:
        too_far = np.ptp(q) > max(4 * span, 1)
    gap = math.remainder(q[0] - r[0], math.tau) if turns else q[0] - r[0]
    for unit in _OTHER_UNITS[dimension]:
        converted = q / UNITS[unit][1]
        if abs(gap) > 0.3 and abs(converted[0] - r[0]) < 0.05 * abs(r[0]):
            return unit
        converted = unwrap(converted) if turns else converted
        least, most = extent(converted)
        inside = low - margin * span <= least and most <= high + margin * span
        if too_far and inside and 2 * peak(np.diff(converted)) <= most - least:
            return unit  # Not in one step, which would be an explosion.
    return None


def _of_goal(sides: Sides, column: int, goal: float) -> Doubt | None:
    """With no reference, a joint and its goal are all there is to compare."""
    rollout = sides.rollout
    if rollout.holds("joint_active") and not rollout["joint_active"][column]:
        return None
    kind = rollout["joint_types"].item(column)
    dimension = dimension_of(kind)
    q = rollout[_JOINTS][: sides.frames, column].astype(np.float64)
    way, wrong = abs(goal - q[0]), []
    if kind == "prismatic":
        absurd = way > MAX_LENGTH_M or (way > LONG_SLIDE_M and 20 * np.ptp(q) < way)
        unit = "mm" if way > 70 else "cm"
    else:
        absurd = kind == "revolute" and (way > MAX_SPAN_RAD or abs(goal) > 2 * math.tau)
        unit = "deg"
    if absurd and (_GOAL, dimension) not in sides.stated:
        wrong.append(_GOAL)
    if (_JOINTS, dimension) in sides.stated:
        pass
    elif wrong:
        wrong += [_JOINTS] * (peak(q) > 4 * abs(goal) / UNITS[unit][1])
    elif kind != "continuous" or in_degrees(q, kind, rollout.fps):
        ends = np.array([q[0] / UNITS[unit][1], goal])
        absurd = peak(q) > 2 * math.tau if dimension == "angle" else peak(q) > LONG_SLIDE_M
        if absurd and (found := _unit_that_fits(q, ends, dimension, margin=3)):
            wrong, unit = [_JOINTS], found
    if not wrong:
        return None
    return Doubt(
        "unit",
        f"the {kind} joint in column {column} runs from {q.min():.4g} to {q.max():.4g}, with the "
        f"goal {goal:.4g}: {' and '.join(wrong)} may be in {SPELT[unit]}",
        f"arrays: {{{', '.join(f'{name}: {{unit: {unit}}}' for name in wrong)}}}",
    )
