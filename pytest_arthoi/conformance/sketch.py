"""Build small rollouts for cases that are worked by hand, and change them.

A series is a sequence of numbers, or text in which `1*4` stands for four ones. Any but the
reference may stop early, and then keeps its last value. Lengths are multiples of a power of two,
so float32 holds them exactly.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.rollout.format import ARRAYS

Arrays: TypeAlias = dict[str, Any]
Series: TypeAlias = str | float | Sequence[float] | NDArray[Any]
PerJoint: TypeAlias = Series | Mapping[str, Series]

DOOR = "0 0 .25 .5 .75 1*5"
"""Ten frames with one movement phase, [1, 5], of travel 1."""
OPEN_CLOSE = "0 0 .25 .5 .75 1*4 .5 0*4"
"""Fourteen frames with the phases [1, 5] and [8, 10]."""

BODIES = {"pelvis": (0, 0, 1), "head": (0, 0, 1.5), "hand": (0.5, 0, 1.25), "foot": (0, 0.25, 0)}
PARTS = ("left", "right")


def series(values: Series, frames: int = 0) -> NDArray[np.float64]:
    """Return a series as an array of at least `frames` values."""
    if isinstance(values, str):
        words = (word.partition("*") for word in values.split())
        values = [float(value) for value, _, times in words for _ in range(int(times or 1))]
    array = np.atleast_1d(np.asarray(values, dtype=np.float64))
    return np.concatenate([array, array[-1:].repeat(max(0, frames - len(array)))])


def simulated(arrays: Mapping[str, Any]) -> list[str]:
    """Return the names of the arrays that have a row for each simulated frame."""
    return [name for name in arrays if name in ARRAYS and ARRAYS[name].sizes[:1] == ("S",)]


def cut(arrays: Mapping[str, Any], rows: int) -> Arrays:
    """Return the rollout with only its first simulated rows."""
    result = {**arrays, **{name: arrays[name][:rows] for name in simulated(arrays)}}
    if "valid_frames" in result:
        result["valid_frames"] = np.minimum(result["valid_frames"], rows)
    return result


def poked(arrays: Mapping[str, Any], name: str, where: Any, value: Any) -> Arrays:
    """Return the rollout with `arrays[name][where]` set to a value."""
    array = np.array(arrays[name])
    array[where] = value
    return {**arrays, name: array}


def moved(arrays: Mapping[str, Any], name: str, where: Any, by: Any) -> Arrays:
    """Return the rollout with something added to `arrays[name][where]`."""
    return poked(arrays, name, where, arrays[name][where] + np.asarray(by))


def updated(arrays: Mapping[str, Any], **changes: Any) -> Arrays:
    """Return the rollout with other arrays. None removes one."""
    merged = {**arrays, **changes}
    return {name: np.asarray(value) for name, value in merged.items() if value is not None}


def quaternion(axis: int, angle_rad: float) -> NDArray[np.float64]:
    """Return the turn about the x, y or z axis, which is given as 0, 1 or 2."""
    return np.array([np.cos(angle_rad / 2), *np.sin(angle_rad / 2) * np.eye(3)[axis]])


def replay(frames: int, **arrays: Any) -> Arrays:
    """Return a perfect replay: each `ref_` array is the simulated one too, unless that is stated.

    An array that has a row for each frame may be given as one row. None leaves an array out.
    """
    twins = {name.removeprefix("ref_"): array for name, array in arrays.items()}
    twins = {name: twins[name] for name in simulated(twins)}
    result = {name: np.array(a) for name, a in (twins | arrays).items() if a is not None}
    for name in result.keys() & ARRAYS.keys():
        sizes = ARRAYS[name].sizes
        if sizes[:1] in (("S",), ("T",)) and result[name].ndim < len(sizes):
            result[name] = result[name][np.newaxis].repeat(frames, axis=0)
    return result


def _by_joint(values: PerJoint | None) -> Mapping[str, Series]:
    if values is None:
        return {}
    return values if isinstance(values, Mapping) else {"door": values}


def sketch(
    r: PerJoint = DOOR,
    q: PerJoint | None = None,
    *,
    error: PerJoint | None = None,
    types: str = "revolute",
    human: Series = 0,
    required: PerJoint | None = None,
    force: PerJoint | None = None,
    distance: Mapping[str, Series] | None = None,
    ref_distance: Mapping[str, Series] | None = None,
    **arrays: Any,
) -> Arrays:
    """Build a small rollout for a worked case: a perfect replay at 10 frames a second.

    A series is a list of numbers, or text in which `1*4` stands for four ones. A short one keeps
    its last value.

    Args:
        r, q, error: The reference, the position, and q − r. Each is one series for a joint named
            `door`, or series by joint name.
        types: A joint type for each joint, or one for all.
        human: Shifts every body sideways, in m.
        required, force, distance, ref_distance: Series by pair, as in `{"left base": …}`: a part,
            then `base` or the joint whose link it is. One series alone is for the right hand on the
            first joint's link, which by default touches all the time with 10 N.
        **arrays: Whole arrays to set. None removes one.

    Returns:
        The arrays by name.
    """
    joints = list(_by_joint(r))
    frames = max(len(series(values)) for values in _by_joint(r).values())
    reference = np.stack([series(values, frames) for values in _by_joint(r).values()], axis=1)
    position = reference.copy()
    for name, values in _by_joint(q).items():
        position[:, joints.index(name)] = series(values, frames)
    for name, values in _by_joint(error).items():
        position[:, joints.index(name)] += series(values, frames)
    links = ["base", *joints]

    def pairs(stated: PerJoint, otherwise: float) -> NDArray[np.float64]:
        array = np.full((frames, len(PARTS), len(links)), otherwise, dtype=np.float64)
        by_pair = stated if isinstance(stated, Mapping) else {f"right {joints[0]}": stated}
        for pair, values in by_pair.items():
            part, link = pair.split()
            array[:, PARTS.index(part), links.index(link)] = series(values, frames)
        return array

    walk = np.arange(frames)[:, None, None] * np.array([0.125, 0, 0])
    bodies = np.array(list(BODIES.values())) + walk
    unturned = quaternion(2, 0)
    contact_force = pairs(10 if force is None else force, 0)
    whole = {
        "schema_version": 1,
        "fps": 10.0,
        "termination": "completed",
        "valid_frames": frames,
        "up_axis": "z",
        "joint_names": joints,
        "joint_types": types.split() if " " in types else [types] * len(joints),
        "joint_links": [f"{name}_link" for name in joints],
        "object_joint_pos": position,
        "ref_object_joint_pos": reference,
        "object_actuation": np.zeros_like(reference),
        "ref_object_root_pos": [1.0, 0.5, 0],
        "ref_object_root_quat": unturned,
        "link_names": [f"{name}_link" for name in links],
        "body_names": list(BODIES),
        "root_body": "pelvis",
        "body_pos": bodies + series(human, frames)[:, None, None] * np.array([0, 1, 0]),
        "ref_body_pos": bodies,
        "ref_body_quat": [unturned] * len(BODIES),
        "part_names": [f"{part}_hand" for part in PARTS],
        "contact_force": contact_force,
        "ref_contact": pairs(1 if required is None else required, 0) > 0,
        "contact_distance": None if distance is None else pairs(distance, np.inf),
        "ref_contact_distance": None if ref_distance is None else pairs(ref_distance, np.inf),
        "part_force": contact_force.sum(axis=2),
        "environment_force": np.zeros((frames, len(links))),
    }
    return updated(replay(frames, **whole), **arrays)
