"""Other ways to write down one and the same rollout."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.generate.joints import wrapped
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.sketch import Arrays, quaternion, simulated, updated
from pytest_arthoi.metrics.utils.rotations import PRODUCT
from pytest_arthoi.rollout.format import ARRAYS, UP_AXES

NAME_LISTS = {str(spec.sizes[0]): name for name, spec in ARRAYS.items() if spec.kind == "names"}
"""By size, such as B, the array that names its entries."""
_INDICES = {"body_parents": "B", "link_parents": "L", "mesh_face_links": "L"}
"""Arrays whose values are columns of this size, or −1."""
_QUATERNIONS = {name for name, spec in ARRAYS.items() if spec.kind == "quaternion"}
_POINTS = {
    side + name
    for name in ("body_pos", "object_root_pos", "link_pos", "skin_points")
    for side in ("", "ref_")
}
_JOINT_POSITIONS = ("object_joint_pos", "ref_object_joint_pos")


def _up(arrays: Mapping[str, Any]) -> int:
    return UP_AXES[str(arrays.get("up_axis", "z"))]


@np.errstate(invalid="ignore")
def _rotated(arrays: Mapping[str, Any], axis: int, cos5: int, sin5: int) -> Arrays:
    """Turn the world about an axis. Cosine and sine are in fifths, so that positions stay exact."""
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = 5 * np.eye(3)
    matrix[[i, i, j, j], [i, j, i, j]] = cos5, -sin5, sin5, cos5
    product = quaternion(axis, math.atan2(sin5, cos5)) @ PRODUCT
    result = dict(arrays)
    for name in arrays.keys() & _POINTS:
        result[name] = (arrays[name] @ matrix.T / 5).astype(arrays[name].dtype)
    for name in arrays.keys() & _QUATERNIONS:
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


def _shifted(arrays: Mapping[str, Any], rng: Generator, axes: Any) -> Arrays:
    shift = (rng.choice([-1, 1], 3) * rng.integers(1, 65, 3) / 8 * axes).astype(np.float32)
    return {**arrays, **{name: arrays[name] + shift for name in arrays.keys() & _POINTS}}


def with_world_moved(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Move the world's origin along the floor."""
    return _shifted(arrays, rng, np.arange(3) != _up(arrays))


def with_world_raised(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Move the world's origin up or down."""
    return _shifted(arrays, rng, np.arange(3) == _up(arrays))


def with_quaternions_rescaled(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Give each quaternion another sign or length."""
    result = dict(arrays)
    for name in sorted(arrays.keys() & _QUATERNIONS):
        factors = rng.choice([1, -1, -1, 2, -0.5], (*arrays[name].shape[:-1], 1))
        result[name] = (arrays[name] * factors).astype(arrays[name].dtype)
    return result


def with_names_reordered(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Put joints, links, parts, bodies and motors in another order, each with its columns."""
    orders = {}
    for size, name in NAME_LISTS.items():
        if count := len(arrays.get(name, ())):
            orders[size] = np.roll(np.arange(count), rng.integers(1, max(2, count)))
    return rearranged(arrays, orders)


def rearranged(arrays: Mapping[str, Any], orders: Mapping[str, Any]) -> Arrays:
    """Return the rollout with its columns in these orders, which are given by size, such as B."""
    result = dict(arrays)
    if "body_names" in arrays:
        result = updated(arrays, root_body=arrays.get("root_body", arrays["body_names"][0]))
    for name in arrays.keys() & ARRAYS.keys():
        for axis, size in enumerate(ARRAYS[name].sizes):
            if size in orders:
                result[name] = np.take(result[name], orders[str(size)], axis)
    for name, size in _INDICES.items():
        if name in arrays and size in orders:
            result[name] = np.append(np.argsort(orders[size]), -1)[result[name]]
    if "ref_phases" in arrays and "J" in orders:
        result["ref_phases"] = rows = arrays["ref_phases"][::-1].copy()
        rows[:, 0] = np.argsort(orders["J"])[rows[:, 0]]
    return result


def with_joints_negated(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Count the first joint, and some others, the other way."""
    signs = np.array([-1, *rng.choice([-1, 1], len(arrays["joint_names"]) - 1)], dtype=np.float32)
    names = arrays.keys() & {*_JOINT_POSITIONS, "object_joint_goal", "object_actuation"}
    return {**arrays, **{name: arrays[name] * signs for name in names}}


def with_joints_offset(arrays: Mapping[str, Any], rng: Generator) -> Arrays:
    """Move each joint's zero."""
    offsets = rng.choice([-0.75, -0.25, 0.5, 0.75], len(arrays["joint_names"]))
    names = arrays.keys() & {*_JOINT_POSITIONS, "object_joint_goal"}
    return {**arrays, **{name: arrays[name] + offsets for name in names}}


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
    rows = len(arrays[simulated(arrays)[0]])
    scheduled = next(len(arrays[n]) for n in arrays if n in ARRAYS and "T" in ARRAYS[n].sizes)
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
