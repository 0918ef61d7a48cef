"""Generated rollouts of both protocols, and the laws that have to know HumanTracker's arrays."""

from functools import partial

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.laws import Law, unchanged_by
from pytest_arthoi.conformance.sketch import Arrays, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.humantracker.replay import Y, Z, replay, turn

EXEMPT = {
    laws.RAISING: "a foot touches the floor by its height above z = 0",
    laws.TURNING: "errors are absolute values per component, which depend on the axes",
    laws.UP_AXIS: "HumanTracker's arrays are always z-up",
}
_ENDING = ("success", "failure_reason", "tracking.termination_step")


def wandering(recipe: Recipe, _: Protocol) -> Arrays:
    """Return a rollout in which every value takes a random walk. About half of them fail."""
    random = recipe.stream("wandering")
    frames = int(random.integers(2, 25))
    arrays, reach = replay(frames), random.uniform(0, 0.2)

    def walk(*shape: int) -> np.ndarray:
        return random.normal(0, reach / np.sqrt(frames), (frames, *shape)).cumsum(axis=0)

    for name, array in arrays.items():
        if name.endswith("keypoint_pose"):
            yaw, pitch = (4 * walk(14) for _ in range(2))
            for place in np.ndindex(yaw.shape):
                array[place][:, :3] = turn(Z, yaw[place]) @ turn(Y, pitch[place])
            array[..., 3] += walk(14, 3)
        elif np.ndim(array) > 1 and array.dtype == float:
            array += walk(*array.shape[1:]) * (2.5 if name.endswith("quat") else 1)
    return updated(arrays, ref_ht_foot_contact=random.random((frames, 2)) < 0.7)


def _rescaled_quaternions(arrays: Arrays, random: Generator) -> Arrays:
    pose = arrays["ht_pelvis_pose"].copy()
    pose[:, 3:] *= random.choice([-1, 2, -0.5], (len(pose), 1))
    return transforms.with_quaternions_rescaled(arrays, random) | {"ht_pelvis_pose": pose}


def _moved_world(arrays: Arrays, random: Generator) -> Arrays:
    shift = np.array([*random.uniform(-9, 9, 2), 0, 0, 0, 0, 0])
    names = [side + name for side in ("", "ref_") for name in ("body_pos", "ht_pelvis_pose")]
    return arrays | {name: arrays[name] + shift[: arrays[name].shape[-1]] for name in names}


def _steady_offset(example: Example, random: Generator) -> tuple[Example, Example]:
    """E @ C @ inv(E₀ @ C) = E @ inv(E₀), for any fixed transform C."""
    offset = np.eye(4)
    offset[:3] = np.column_stack([turn(Y, random.uniform(-3, 3)), random.uniform(-1, 1, 3)])
    poses = example.rollout["ref_ht_keypoint_pose"] @ offset
    return example, example._replace(rollout=updated(example.rollout, ref_ht_keypoint_pose=poses))


def _loosened(section: str, example: Example, random: Generator) -> tuple[Example, Example]:
    key = str(random.choice(["max_height_error_m", "max_rotation_error_rad"]))
    value = example.protocol["metrics"]["settings"][section][key] * random.uniform(1, 3)
    looser = edited(example.protocol, {f"settings.{section}.{key}": float(value)})
    return example, example._replace(protocol=looser)


def laws_of(section: str, clause: str) -> list[Law]:
    """Return the laws of the protocol whose limits stand in `section`, as `clause` says."""
    found = [
        unchanged_by(laws.QUATERNIONS, "R1", _rescaled_quaternions),
        unchanged_by(laws.MOVING, "", _moved_world),
        Law(laws.LOOSENING, clause, partial(_loosened, section), laws.no_worse, ("success",)),
    ]
    if section == "drift":
        name = "a steady offset ends nothing"
        found.append(Law(name, clause, _steady_offset, lambda a, b: bool(a == b), _ENDING))
    return found
