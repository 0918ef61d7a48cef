"""Other ways to write down one and the same rollout (P12)."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.generate.joints import wrapped
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.sketch import Arrays, simulated, updated
from pytest_arthoi.rollout.format import ARRAYS, UP_AXES

_POSES = [side + name for name in ("body", "object_root", "link") for side in ("", "ref_")]
_JOINT_POSITIONS = ("object_joint_pos", "ref_object_joint_pos")


def _up(arrays: Mapping[str, Any]) -> int:
    return UP_AXES[str(arrays.get("up_axis", "z"))]


@np.errstate(invalid="ignore")
def _rotated(arrays: Mapping[str, Any], axis: int, cos5: int, sin5: int) -> Arrays:
    """Turn the world about an axis. Cosine and sine are in fifths, so that positions stay exact."""
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = 5 * np.eye(3)
    matrix[[i, i, j, j], [i, j, i, j]] = cos5, -sin5, sin5, cos5
    half = math.atan2(sin5, cos5) / 2
    x, y, z = math.sin(half) * np.eye(3)[axis]
    w = math.cos(half)
    product = np.array([[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]])
    result = dict(arrays)
    for pose in _POSES:
        if (name := f"{pose}_pos") in arrays:
            result[name] = (arrays[name] @ matrix.T / 5).astype(arrays[name].dtype)
        if (name := f"{pose}_quat") in arrays:
            result[name] = (arrays[name] @ product.T).astype(arrays[name].dtype)
    return result


def with_other_up_axis(arrays: Mapping[str, Any], _: Generator | None = None) -> Arrays:
    """Turn a z-up world into a y-up one, or back."""
    if _up(arrays) == UP_AXES["z"]:
        return updated(_rotated(arrays, 0, 0, -5), up_axis="y")
    return updated(_rotated(arrays, 0, 0, 5), up_axis="z")


def with_world_turned(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Turn the world about its up axis."""
    return _rotated(arrays, _up(arrays), *pick(rng, ((3, 4), (-4, 3), (4, -3), (0, 5), (-5, 0))))


def with_world_moved(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Move the world's origin, in height too."""
    shift = (rng.integers(-64, 65, 3) / 8).astype(np.float32)
    names = [name for pose in _POSES if (name := f"{pose}_pos") in arrays]
    return {**arrays, **{name: arrays[name] + shift for name in names}}


def with_signs_flipped(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Negate some of the quaternions."""
    result = dict(arrays)
    for name in (name for pose in _POSES if (name := f"{pose}_quat") in arrays):
        flipped = rng.random((*arrays[name].shape[:-1], 1)) < 0.5
        result[name] = np.where(flipped, -arrays[name], arrays[name])
    return result


def with_names_reordered(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Put joints, links, parts and bodies in another order, each with its columns."""
    lists = {"J": "joint_names", "L": "link_names", "H": "part_names", "B": "body_names"}
    orders = {size: np.arange(len(arrays[name])) for size, name in lists.items()}
    orders = {
        size: np.roll(order, rng.integers(1, max(2, len(order)))) for size, order in orders.items()
    }
    result = updated(arrays, root_body=arrays.get("root_body", arrays["body_names"][0]))
    for name in arrays:
        for axis, size in enumerate(ARRAYS[name].sizes):
            if size in orders:
                result[name] = result[name].take(orders[str(size)], axis)
    if "ref_phases" in arrays:
        result["ref_phases"] = rows = arrays["ref_phases"][::-1].copy()
        rows[:, 0] = np.argsort(orders["J"])[rows[:, 0]]
    return result


def with_joints_negated(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Count the first joint, and some others, the other way."""
    signs = np.array([-1, *rng.choice([-1, 1], len(arrays["joint_names"]) - 1)], dtype=np.float32)
    names = [name for name in (*_JOINT_POSITIONS, "object_actuation") if name in arrays]
    return {**arrays, **{name: arrays[name] * signs for name in names}}


def with_joints_offset(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Move each joint's zero."""
    offsets = rng.choice([-0.75, -0.25, 0.5, 0.75], len(arrays["joint_names"]))
    return {**arrays, **{name: arrays[name] + offsets for name in _JOINT_POSITIONS}}


@np.errstate(invalid="ignore")
def with_angles_wrapped(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Wrap each angle at a value that it passes through."""
    result = dict(arrays)
    for name in _JOINT_POSITIONS:
        result[name] = values = arrays[name].astype(np.float64)
        for column in np.flatnonzero(arrays["joint_types"] != "prismatic"):
            edge = pick(rng, arrays["ref_object_joint_pos"][:, column].tolist()) + 0.01
            values[:, column] = wrapped(values[:, column], edge)
    return result


def with_padding(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Fill a short rollout up with rows of nonsense, or of a perfect replay."""
    rows, scheduled = len(arrays["body_pos"]), len(arrays["ref_body_pos"])
    total = pick(rng, (min(rows + 1, scheduled), scheduled))
    filling = pick(rng, (np.nan, 0.0, 1e3, -1e3, None))
    result = updated(arrays, valid_frames=arrays.get("valid_frames", rows))
    for name in simulated(arrays):
        array = arrays[name]
        padding = np.full((total - rows, *array.shape[1:]), 32.0 if filling is None else filling)
        if filling is None and f"ref_{name}" in arrays:
            padding = arrays[f"ref_{name}"][rows:total]
        result[name] = np.concatenate([array, padding.astype(array.dtype)])
    return result
