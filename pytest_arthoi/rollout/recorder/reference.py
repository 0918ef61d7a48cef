"""Put a reference or a goal in the order of a recording's names."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.recorder.names import Array, find, unique

# After the axis of time: the array that names an axis, or the axis's length.
AXES: dict[str, tuple[str | int, ...]] = {
    "ref_object_joint_pos": ("joint_names",),
    "ref_object_root_pos": (3,),
    "ref_object_root_quat": (4,),
    "ref_link_pos": ("link_names", 3),
    "ref_link_quat": ("link_names", 4),
    "ref_body_pos": ("body_names", 3),
    "ref_body_quat": ("body_names", 4),
    "ref_dof_pos": ("dof_names",),
    "ref_dof_vel": ("dof_names",),
    "ref_contact": ("part_names", "link_names"),
    "ref_contact_distance": ("part_names", "link_names"),
}
# A reference need not list the parts and links that never meet.
_NEVER_MEET = {"ref_contact": False, "ref_contact_distance": np.inf}


def match_goal(goal: Mapping[str, float], recorded: Mapping[str, Array]) -> dict[str, Array]:
    """Return `object_joint_goal` and `joint_active` for a goal position of each task joint."""
    if not isinstance(goal, Mapping) or not all(
        isinstance(value, Real) and math.isfinite(value) for value in goal.values()
    ):
        raise RolloutError(
            f"goal: found {goal!r}; expected a number for each joint: {{'hinge': 1.2}}"
        )
    active = marked_joints("goal", list(goal), recorded)
    values = [goal.get(name, 0) for name in recorded["joint_names"].tolist()]
    return {"object_joint_goal": np.array(values, float), "joint_active": active}


def marked_joints(kind: str, joints: Sequence[str], arrays: Mapping[str, Array]) -> Array:
    """Return `joint_active` for these joints. `kind` is the argument that named them."""
    known = {str(name): column for column, name in enumerate(arrays.get("joint_names", ()))}
    if not (columns := [find("object joint", name, known) for name in unique(kind, joints)]):
        raise RolloutError(f"{kind}: is empty; name a joint: {', '.join(known)}")
    return np.isin(range(len(known)), columns)


def match_reference(
    reference: Mapping[str, Any], recorded: Mapping[str, Array]
) -> dict[str, Array]:
    """Return the reference's arrays, with their columns in the order of the recorded names."""
    for key in reference:
        if key.startswith("ref_") and key not in (*AXES, "ref_phases"):
            raise RolloutError(unknown_name("reference array", key, [*AXES, "ref_phases"]))
    if "fps" in reference and not np.allclose(reference["fps"], recorded["fps"]):
        raise RolloutError(
            f"reference: fps is {reference['fps']}, but the recording has {recorded['fps']}; "
            "record at the reference's rate"
        )
    matched = {key: _reorder(key, reference, recorded) for key in AXES if key in reference}
    lengths = {key: len(array) for key, array in matched.items()}
    if not matched:
        raise RolloutError(
            "reference: has no ref_* array; to use a recorded run, pass reference_from(run)"
        )
    if len(set(lengths.values())) != 1:
        raise RolloutError(
            f"reference: expected arrays of one length, among {', '.join(AXES)}; found {lengths}"
        )
    for key, dtype in (("joint_active", bool), ("object_joint_goal", float)):
        if key in reference:
            as_row = {"ref_object_joint_pos": np.reshape(reference[key], (1, -1))}
            names = {"joint_names": _names("joint_names", reference)}
            matched[key] = _reorder("ref_object_joint_pos", as_row | names, recorded)[0].astype(
                dtype
            )
    if "ref_phases" in reference:
        columns = _columns("joint_names", reference, recorded)
        phases = matched["ref_phases"] = np.array(reference["ref_phases"])
        if phases.shape[1:] != (3,) or not np.isin(phases[:, 0], range(len(columns))).all():
            raise RolloutError("reference: ref_phases needs rows of joint index, first, last frame")
        phases[:, 0] = np.take(columns, phases[:, 0].astype(int))
    return matched


def _names(axis: str, reference: Mapping[str, Any]) -> list[str]:
    if axis not in reference:
        raise RolloutError(f"reference: {axis} is missing; add it, as columns are matched by name")
    return unique(f"reference: {axis}", np.ravel(reference[axis]).astype(str).tolist())


def _columns(axis: str, reference: Mapping[str, Any], recorded: Mapping[str, Array]) -> list[int]:
    """For each of the reference's names, its column in the recording."""
    known = {str(name): column for column, name in enumerate(recorded.get(axis, ()))}
    return [
        find(f"name in the reference's {axis}", name, known) for name in _names(axis, reference)
    ]


def _reorder(key: str, reference: Mapping[str, Any], recorded: Mapping[str, Array]) -> Array:
    columns, shape = [], []
    for axis in AXES[key]:
        if isinstance(axis, int):
            columns.append(list(range(axis)))
            shape.append(axis)
            continue
        columns.append(_columns(axis, reference, recorded))
        shape.append(len(recorded.get(axis, ())))
        if len(columns[-1]) < shape[-1] and key not in _NEVER_MEET:
            absent = ", ".join(np.delete(recorded[axis], columns[-1]))
            hint = ", or choose the Recorder's `bodies`" if axis == "body_names" else ""
            raise RolloutError(f"reference: {key} has no column for {absent}; add them{hint}")
    given, expected = np.asarray(reference[key]), tuple(map(len, columns))
    if given.ndim == 1 and expected == (1,):
        given = given[:, None]
    if given.shape[1:] != expected or given.dtype.kind not in "biuf":
        raise RolloutError(
            f"reference: {key} holds {given.dtype} of shape {given.shape}; "
            f"expected numbers of shape (T, {', '.join(map(str, expected))})"
        )
    dtype = bool if key == "ref_contact" else float
    ordered = np.full((len(given), *shape), _NEVER_MEET.get(key, 0), dtype)
    ordered[np.ix_(list(range(len(given))), *columns)] = given
    return ordered
