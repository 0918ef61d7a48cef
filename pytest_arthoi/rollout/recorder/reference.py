"""Put a reference or a goal in the order of a recording's names."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.axes import NAMED_BY, rows_of
from pytest_arthoi.rollout.format.core import ARRAYS, NEVER_MEET
from pytest_arthoi.rollout.recorder.names import Array, columns_of, marked, unique

MOTION = [key for key in ARRAYS if rows_of(key) == "T"]
"""The arrays of a reference that have a row for each frame."""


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
    known = arrays.get("joint_names", ())
    if not (columns := columns_of("object joint", unique(kind, joints), known)):
        raise RolloutError(f"{kind}: is empty; name a joint: {', '.join(known)}")
    return marked(len(known), columns)


def match_reference(
    reference: Mapping[str, Any], recorded: Mapping[str, Array]
) -> dict[str, Array]:
    """Return the reference's arrays, with their columns in the order of the recorded names."""
    for key in reference:
        if key.startswith("ref_") and key not in (*MOTION, "ref_phases"):
            raise RolloutError(unknown_name("reference array", key, [*MOTION, "ref_phases"]))
    if "fps" in reference and not np.allclose(reference["fps"], recorded["fps"]):
        raise RolloutError(
            f"reference: fps is {reference['fps']}, but the recording has {recorded['fps']}; "
            "record at the reference's rate"
        )
    matched = {
        key: _reorder(key, reference[key], reference, recorded)
        for key in MOTION
        if key in reference
    }
    lengths = {key: len(array) for key, array in matched.items()}
    if not matched:
        raise RolloutError(
            "reference: has no ref_* array; to use a recorded run, pass reference_from(run)"
        )
    if len(set(lengths.values())) != 1:
        raise RolloutError(
            f"reference: expected arrays of one length, among {', '.join(MOTION)}; found {lengths}"
        )
    for key, dtype in (("joint_active", bool), ("object_joint_goal", float)):
        if key in reference:
            row = np.reshape(reference[key], (1, -1))
            matched[key] = _reorder("ref_object_joint_pos", row, reference, recorded)[0].astype(
                dtype
            )
    if "ref_phases" in reference:
        columns = _columns("joint_names", reference, recorded)
        phases = matched["ref_phases"] = np.array(reference["ref_phases"])
        if phases.shape[1:] != (3,) or not np.isin(phases[:, 0], range(len(columns))).all():
            raise RolloutError("reference: ref_phases needs rows of joint index, first, last frame")
        phases[:, 0] = np.take(columns, phases[:, 0].astype(int))
    return matched


def _columns(axis: str, reference: Mapping[str, Any], recorded: Mapping[str, Array]) -> list[int]:
    """For each of the reference's names, its column in the recording."""
    if axis not in reference:
        raise RolloutError(f"reference: {axis} is missing; add it, as columns are matched by name")
    names = unique(f"reference: {axis}", np.ravel(reference[axis]).astype(str).tolist())
    return columns_of(f"name in the reference's {axis}", names, recorded.get(axis, ()))


def _reorder(
    key: str, values: ArrayLike, reference: Mapping[str, Any], recorded: Mapping[str, Array]
) -> Array:
    columns, shape = [], []
    for size in ARRAYS[key].sizes[1:]:
        if isinstance(size, int):
            columns.append(list(range(size)))
            shape.append(size)
            continue
        axis = NAMED_BY[size]
        columns.append(_columns(axis, reference, recorded))
        shape.append(len(recorded.get(axis, ())))
        if len(columns[-1]) < shape[-1] and key not in NEVER_MEET:
            absent = ", ".join(np.delete(recorded[axis], columns[-1]))
            hint = ", or choose the Recorder's `bodies`" if axis == "body_names" else ""
            raise RolloutError(f"reference: {key} has no column for {absent}; add them{hint}")
    given, expected = np.asarray(values), tuple(map(len, columns))
    if given.ndim == 1 and expected == (1,):
        given = given[:, None]
    if given.shape[1:] != expected or given.dtype.kind not in "biuf":
        raise RolloutError(
            f"reference: {key} holds {given.dtype} of shape {given.shape}; "
            f"expected numbers of shape (T, {', '.join(map(str, expected))})"
        )
    dtype = bool if key == "ref_contact" else float
    ordered = np.full((len(given), *shape), NEVER_MEET.get(key, 0), dtype)
    ordered[np.ix_(list(range(len(given))), *columns)] = given
    return ordered
