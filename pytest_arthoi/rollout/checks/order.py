"""One side with its columns or its axes in another order than the other."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.rollout.checks.doubt import (
    FEW_BODIES,
    TELLING_ROWS,
    Doubt,
    Sides,
    apart,
    is_a_shift,
    peak,
    spaced,
)
from pytest_arthoi.rollout.checks.up_axis import FOOT

_MOST_COLUMNS = 500
_LEAST_GAIN = 0.05
_LEAST_FIT = 6
_TWINS = {"body_pos": "body_quat", "link_pos": "link_quat", "dof_pos": "dof_vel"}
_OTHER_AXES = {
    "x, z, -y": ([0, 2, 1], [1, 1, -1]),
    "x, -z, y": ([0, 2, 1], [1, -1, 1]),
    "x, z, y": ([0, 2, 1], [1, 1, 1]),
    "y, z, x": ([1, 2, 0], [1, 1, 1]),
    "z, x, y": ([2, 0, 1], [1, 1, 1]),
    "x, -y, -z": ([0, 1, 2], [1, -1, -1]),
}


def world_frame(sides: Sides) -> Iterator[Doubt]:
    """Doubt sides that have other axes, or whose human and object are off by the same metres."""
    rows = sides.telling_rows("body_pos")
    if len(rows) < TELLING_ROWS:
        return
    if sides.has("object_root_pos"):
        offset = sides.rollout["object_root_pos"][0] - sides.rollout["ref_object_root_pos"][0]
        gaps = sides.rollout["body_pos"][0] - sides.rollout["ref_body_pos"][0]
        if peak(offset) > 1 and apart(gaps, offset) < 0.2:
            yield Doubt(
                "world_frame",
                f"the human and the object both start {np.round(offset.tolist(), 2).tolist()} m "
                "from the reference, as in one of several environments. Subtract its origin",
                "environments: {axis: 0, origins: KEY}",
            )
            return
    simulated, reference = (side("body_pos", rows) for side in (sides.simulated, sides.reference))
    if simulated.shape[1] < 2 or is_a_shift(simulated[0] - reference[0], _LEAST_GAIN):
        return
    as_stored = distances(simulated, reference).mean()
    for axes, (order, signs) in _OTHER_AXES.items():
        if 4 * distances(simulated[..., order] * signs, reference).mean() < as_stored:
            message = (
                f"body_pos matches its reference once its axes are read as {axes}, so the two "
                "sides have different worlds. Save both with the same axes"
            )
            yield Doubt("world_frame", message, "")
            return


def columns(sides: Sides, unlike: list[str]) -> Iterator[Doubt]:
    """Doubt an array in which several columns follow other columns of the reference."""
    for name in (name for name in unlike if name in _TWINS):
        count, rows = sides.rollout[name].shape[1], sides.telling_rows(name)
        fewest = FEW_BODIES + 1 if name == "dof_pos" else 2
        if not fewest <= count <= _MOST_COLUMNS or len(rows) < TELLING_ROWS:
            continue
        simulated, reference = sides.simulated(name, rows), sides.reference(name, rows)
        if name == "dof_pos":
            costs = np.abs(reference[:, :, np.newaxis] - simulated[:, np.newaxis]).mean(axis=0)
        elif is_a_shift(simulated[:2] - reference[:2], _LEAST_GAIN / 2):
            continue
        else:
            simulated -= (simulated - reference).mean(axis=1, keepdims=True)
            costs = distances(reference[:, :, np.newaxis], simulated[:, np.newaxis]).mean(axis=0)
        if (order := _better_order(costs, in_space=name != "dof_pos")) is None:
            continue
        if name == "body_pos":
            if _error_once_turned(simulated, reference, sides) < costs[:, order].diagonal().mean():
                continue  # A human who faces the other way has left and right swapped too.
            sides.body_order = order
        yield _of_order(sides, name, order)


def _error_once_turned(simulated: Floats, reference: Floats, sides: Sides) -> float:
    """Return the mean distance once each simulated pose has the heading that fits best."""
    up = sides.rollout.up_axis
    a, b = (side - side.mean(axis=1, keepdims=True) for side in (simulated, reference))
    ours, theirs = (side[..., 0] + 1j * side[..., 3 - up] for side in (a, b))
    turn = np.exp(1j * np.angle((ours.conj() * theirs).sum(axis=1, keepdims=True)))
    return float(np.hypot(np.abs(ours * turn - theirs), a[..., up] - b[..., up]).mean())


def joints(sides: Sides, reach: list[float], reference_reach: list[float]) -> Iterator[Doubt]:
    """Doubt two joints of the object that each follow the other's reference, of another size.

    If only one of them should move, the controller may have taken the wrong one.
    """
    far_off = [
        column
        for column, (ours, theirs) in enumerate(zip(reach, reference_reach, strict=False))
        if min(ours, theirs) > 0.01 and not 2 / 3 < ours / theirs < 3 / 2
    ]
    if len(far_off) < 2:
        return
    name, rows = "object_joint_pos", spaced(0, sides.frames, 32)
    simulated, reference = sides.simulated(name, rows), sides.reference(name, rows)
    order = np.arange(len(reach))
    costs = np.abs(reference[:, far_off, np.newaxis] - simulated[:, np.newaxis, far_off]).mean(0)
    order[far_off] = np.take(far_off, costs.argmin(axis=1))
    one_each = len(set(order.tolist())) == len(order)
    both_move = np.ptp(reference[:, far_off], axis=0).min() > 0.01
    if one_each and both_move and (_LEAST_FIT * costs.min(axis=1) < costs.diagonal()).all():
        yield _of_order(sides, name, order)


def _better_order(costs: Floats, *, in_space: bool) -> Any:
    """`costs[i, j]` is the error of column j against reference column i."""
    as_stored = costs.diagonal()

    def convinces(best: Floats) -> bool:
        least = max(_LEAST_GAIN, 3 * float(np.sort(best)[len(best) // 2]))
        gainers = int(np.count_nonzero(as_stored > np.maximum(least, 4 * best)))
        # Many joints rest near one angle, so a few of them can match by chance.
        return gainers > 1 and (in_space or 4 * best.sum() < as_stored.sum())

    if not np.isfinite(costs).all() or not convinces(costs.min(axis=1)):
        return None
    from scipy.optimize import linear_sum_assignment

    wanted, order = linear_sum_assignment(costs - 1e-6 * np.eye(len(costs)))
    best = costs[wanted, order]
    moved = order != wanted
    return order if convinces(best) and 2 * best[moved].sum() < as_stored[moved].sum() else None


def _of_order(sides: Sides, name: str, order: Any) -> Doubt:
    def line(prefix: str, chosen: Any) -> str:
        names = (
            prefix + each for each in (name, _TWINS.get(name, "")) if prefix + each in sides.rollout
        )
        entries = (f"{each}: {{columns: {chosen.tolist()}}}" for each in names)
        return f"arrays: {{{', '.join(entries)}}}"

    lines = {"simulation": line("", order), "reference": line("ref_", order.argsort())}
    other, likely = lines if _reference_is_off(sides, name) else reversed(lines)
    return Doubt(
        "body_order",
        f"the columns of {name} match the reference's much better in another order. Give each "
        "side's names, or reorder the side that does not follow the rollout's names. For the "
        f"{other} that is `{lines[other]}`; the {likely}'s line follows",
        lines[likely],
    )


def _reference_is_off(sides: Sides, name: str) -> bool:
    """Whether the columns that are named like feet are lower in the simulation."""
    rollout = sides.rollout
    names = (
        rollout.names("body_names") if name == "body_pos" and rollout.holds("body_names") else []
    )
    feet = [column for column, each in enumerate(names) if FOOT.search(each)]
    if not feet:
        return False
    heights = rollout["ref_body_pos"][0, feet] - rollout["body_pos"][0, feet]
    return bool(heights[:, rollout.up_axis].mean() > _LEAST_GAIN)
