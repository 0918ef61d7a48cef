"""A generated rollout: its bodies, its contacts, how it ends and what its file holds."""

from typing import Any

import numpy as np

from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.generate.joints import joints
from pytest_arthoi.conformance.generate.recipe import Recipe, pick, stretches
from pytest_arthoi.conformance.generate.transforms import with_other_up_axis
from pytest_arthoi.conformance.sketch import Arrays, cut, moved, poked, simulated, updated
from pytest_arthoi.engine import Protocol

GRID_M = 5 / 256
"""Positions are multiples of this, which float32 holds exactly, also after a 3-4-5 rotation."""
FORCES_N = (0.5, 1.0, 2.0, 4.0, 16.0)
DISTANCES_M = (-0.0625, 0.0, 0.0078125, 0.03125, 0.0625)

_FPS = (5.0, 8.0, 12.5, 20.0, 25.0, 29.97, 30.0, 50.0, 60.0)
_BODIES = ("torso", "pelvis", "left_wrist", "head", "foot")
_PARTS = ("right_hand", "left_hand", "hip")
_DIAGNOSTIC = (
    "body_quat", "ref_body_quat", "object_root_pos", "ref_object_root_pos", "object_root_quat",
    "ref_object_root_quat", "object_actuation", "environment_force",
)  # fmt: skip
_DEFAULTS = {"schema_version": 1, "termination": "completed", "up_axis": "z"}


def rollout(recipe: Recipe, protocol: Protocol) -> Arrays:
    """Return the rollout of a recipe. It has the arrays of every contact source."""
    every_array = any(metric.name not in core.METRICS for metric in protocol.metrics)
    arrays = updated(_DEFAULTS, **joints(recipe))
    frames = len(arrays["ref_object_joint_pos"])
    fps = pick(rng, _FPS) if (rng := recipe.twist("fps")) else 10.0
    parts = _poses(recipe, frames) | _contacts(recipe, frames, arrays["joint_names"].tolist())
    arrays = updated(arrays, fps=fps, valid_frames=frames, **parts)
    if every_array or recipe.twist("more arrays"):
        arrays = updated(arrays, **_unread(recipe, frames, len(arrays["link_names"])))
    if "object_joint_goal" in protocol.arrays:
        arrays = updated(arrays, object_joint_goal=arrays["ref_object_joint_pos"][-1])
    arrays = _ending(recipe, arrays, frames)
    if recipe.twist("y-up"):
        arrays = with_other_up_axis(arrays)
    if not every_array and (rng := recipe.twist("fewer arrays")):
        absent = [name for name in _DIAGNOSTIC if rng.random() < 0.3]
        absent = [name for name in absent if name not in protocol.required]
        absent += [name for name, default in _DEFAULTS.items() if arrays[name] == default]
        absent += ["valid_frames"] * bool(arrays["valid_frames"] == len(arrays["body_pos"]))
        arrays = updated(arrays, **dict.fromkeys(absent))
    if recipe.twist("float32"):
        for name, array in arrays.items():
            if array.dtype.kind == "f" and array.ndim:
                narrow = array.astype(np.float32)
                if "quat" in name or np.array_equal(narrow, array, equal_nan=True):
                    arrays[name] = narrow
    return arrays


def _poses(recipe: Recipe, frames: int) -> dict[str, Any]:
    rng = recipe.stream("bodies")
    bodies = rng.integers(2, len(_BODIES) + 1)
    stance = rng.integers(-25, 26, (bodies, 3)) + np.array([0, 0, 45])
    reference = stance + rng.integers(-3, 4, (frames, 1, 3)).cumsum(axis=0)
    base = rng.integers(-50, 51, 3) + rng.integers(-1, 2, (frames, 3)).cumsum(axis=0)
    arrays: dict[str, Any] = {"body_names": _BODIES[:bodies]}
    for name, shape in (("body_quat", (frames, bodies, 4)), ("object_root_quat", (frames, 4))):
        # Exactly of unit length, as arccos in float32 is coarse where two quaternions are equal.
        arrays[name] = arrays[f"ref_{name}"] = rng.choice([-0.5, 0.5], shape)
        if turns := recipe.twist("turned"):
            scale = turns.choice([-2, -1, 0.5, 1], (*shape[:-1], 1))
            noise = turns.normal(size=shape) * turns.uniform(0.05, 0.5)
            arrays[name] = (arrays[name] + noise) * scale
            arrays[f"ref_{name}"] = arrays[f"ref_{name}"] * turns.choice([-1, 1, 2], scale.shape)
    error = np.zeros_like(reference)
    if twist := recipe.twist("human error"):
        error += twist.integers(-4, 5, error.shape)
    if twist := recipe.twist("human bursts"):
        error[stretches(twist, frames, 8), :, :2] += twist.integers(-40, 41, (bodies, 2))
    if twist := recipe.twist("root"):
        arrays["root_body"] = _BODIES[twist.integers(bodies)]
    drag = twist.integers(-8, 9, base.shape) if (twist := recipe.twist("dragged")) else 0
    return arrays | {
        "body_pos": (reference + error) * GRID_M,
        "ref_body_pos": reference * GRID_M,
        "object_root_pos": (base + drag) * GRID_M,
        "ref_object_root_pos": base * GRID_M,
    }


def _contacts(recipe: Recipe, frames: int, joint_names: list[str]) -> dict[str, Any]:
    rng = recipe.stream("contacts")
    joint_links = [f"{name}_link" for name in joint_names]
    links = [str(name) for name in rng.permutation(["base", *joint_links])]
    shape = frames, int(rng.integers(2, len(_PARTS) + 1)), len(links)
    required = np.zeros(shape, dtype=bool)
    grip = required[:, rng.integers(shape[1]), links.index(joint_links[0])]
    grip[:] = ~stretches(twist, frames) if (twist := recipe.twist("required gaps")) else True
    if twist := recipe.twist("more pairs"):
        for _ in range(2):
            part, link = twist.integers(shape[1:])
            required[:, part, link] |= stretches(twist, frames, 12)
    force, distance = required * 32.0, np.where(required, -1 / 256, np.inf)
    ref_distance, environment = distance.copy(), np.zeros((frames, len(links)))
    if twist := recipe.twist("lost grip"):
        for array, values in ((force, (0, 0, *FORCES_N)), (distance, (1, 1, *DISTANCES_M))):
            for part in range(shape[1]):
                lost = stretches(twist, frames)[:, None] & required[:, part]
                array[:, part][lost] = twist.choice(values, lost.sum())
    if twist := recipe.twist("strays"):
        for array, levels, share in (
            (force, FORCES_N, 0.1),
            (environment, FORCES_N, 0.2),
            (distance, DISTANCES_M, 0.1),
            (ref_distance, DISTANCES_M, 0.02),
        ):
            where = twist.random(array.shape) < share
            array[where] = twist.choice(levels, where.sum())
    actuation = np.zeros((frames, len(joint_names)))
    if twist := recipe.twist("drive"):
        actuation[tuple(twist.integers(actuation.shape))] = pick(twist, (-2, 2**-20, 2**-40, 1))
        for column in range(len(joint_names) * (twist.random() < 0.7)):
            effort = pick(twist, (-1, 1, 2**-10, -(2**-9)))
            actuation[stretches(twist, frames, 16), column] += effort
    return {
        "link_parents": _tree(recipe, len(links)),
        "joint_links": joint_links,
        "link_names": links,
        "part_names": _PARTS[: shape[1]],
        "ref_contact": required,
        "ref_contact_distance": ref_distance,
        "contact_force": force,
        "contact_distance": distance,
        "part_force": force.sum(axis=2),
        "environment_force": environment,
        "object_actuation": actuation,
    }


def _tree(recipe: Recipe, links: int) -> Any:
    """Return each link's parent, or None for a file that does not say."""
    if not (recipe.twist("more pairs") and (rng := recipe.stream("tree")).random() < 0.7):
        return None
    order, parents = rng.permutation(links), np.full(links, -1)
    for place in range(1, links):
        parents[order[place]] = order[rng.integers(place)]
    return parents


def _unread(recipe: Recipe, frames: int, links: int) -> dict[str, Any]:
    """Return arrays that no core metric reads, though a NaN in one still ends the prefix."""
    rng = recipe.stream("unread arrays")
    arrays: dict[str, Any] = {"dof_names": ["elbow", "knee"], "dof_torque_limit": [8.0, 16.0]}
    shapes = {"link_pos": (links, 3), "link_quat": (links, 4), "dof_pos": (2,), "dof_vel": (2,)}
    shapes |= {f"ref_{name}": shape for name, shape in shapes.items()}
    for name, shape in (shapes | {"dof_torque": (2,), "action": (2,)}).items():
        arrays[name] = rng.integers(1, 40, (frames, *shape)) * GRID_M
    return arrays


def _ending(recipe: Recipe, arrays: Arrays, frames: int) -> Arrays:
    if rng := recipe.twist("fall"):
        root = arrays["body_names"].tolist().index(arrays.get("root_body", _BODIES[0]))
        drop_m = pick(rng, (8, 15, 16, 17, 40)) * GRID_M
        arrays = moved(arrays, "body_pos", (stretches(rng, frames), root, 2), -drop_m)
    if rng := recipe.twist("non-finite"):
        name = pick(rng, simulated(arrays))
        where, value = tuple(rng.integers(arrays[name].shape)), pick(rng, (np.nan, np.inf, -np.inf))
        if "quat" in name and rng.random() < 0.5:
            where, value = where[:-1], 0
        arrays = poked(arrays, name, where, value)
    if rng := recipe.twist("declared"):
        declared = pick(rng, ("fall", "early_termination", "crash", "timeout"))
        arrays = updated(arrays, termination=declared)
    if rng := recipe.twist("short"):
        n = pick(rng, (0, 1, 2, frames - 1, *rng.integers(frames, size=8)))
        arrays = cut(updated(arrays, valid_frames=n), max(1, pick(rng, (n, n + 1, frames))))
    return updated(arrays)
