"""Laws of both protocols (P12), and the search for a difference from the engine (P13)."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.check import Check, CheckFailed, Trial
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.conformance.differences import differences
from pytest_arthoi.conformance.laws import SEEDS, Depth, explore
from pytest_arthoi.conformance.sketch import Arrays, cut, simulated
from pytest_arthoi.metric import Record
from pytest_arthoi.protocols.humantracker.replay import Y, Z, replay, turn

Random: TypeAlias = np.random.Generator
Law: TypeAlias = Callable[[Trial, Arrays, Random], None]

_PER_LAW, _PER_SEARCH = Depth(12, 12, 4), Depth(0, 60, 20)
_ENDING = (("success",), ("failure_reason",), ("metrics", "tracking", "termination_step"))


def wandering(random: Random) -> Arrays:
    """Return a rollout in which every value takes a random walk. About half of them fail."""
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
    return arrays | {"ref_ht_foot_contact": random.random((frames, 2)) < 0.7}


def _unchanged(change: Callable[[Arrays, Random], Arrays], *only: tuple[str, ...]) -> Law:
    def law(trial: Trial, arrays: Arrays, random: Random) -> None:
        before, after = trial.record(arrays), trial.record(change(dict(arrays), random))
        found = differences(before, after, trial.protocol)
        trial.judge([each for each in found if not only or each.field in only])

    return law


def _rescaled_quaternions(arrays: Arrays, random: Random) -> Arrays:
    factor = random.choice([-1, 2, -0.5], (len(arrays["dof_pos"]), 1))
    pose = arrays["ht_pelvis_pose"]
    arrays["ht_pelvis_pose"] = np.hstack([pose[:, :3], pose[:, 3:] * factor])
    return arrays | {"body_quat": arrays["body_quat"] * factor[..., None]}


def _reordered(arrays: Arrays, random: Random) -> Arrays:
    orders = {"body_": random.permutation(14), "dof_": random.permutation(29)}
    orders["motor_target"] = orders["dof_"]
    for name, array in arrays.items():
        for word, order in orders.items():
            if word in name:
                arrays[name] = array[order] if name.endswith("names") else array[:, order]
    return arrays | {"root_body": "pelvis"}


def _moved_world(arrays: Arrays, random: Random) -> Arrays:
    shift = np.array([*random.uniform(-9, 9, 2), 0, 0, 0, 0, 0])
    for side in ("", "ref_"):
        arrays[f"{side}body_pos"] = arrays[f"{side}body_pos"] + shift[:3]
        arrays[f"{side}ht_pelvis_pose"] = arrays[f"{side}ht_pelvis_pose"] + shift
    return arrays


def _steady_offset(arrays: Arrays, random: Random) -> Arrays:
    """E @ C @ inv(E₀ @ C) = E @ inv(E₀), for any fixed transform C."""
    offset = np.eye(4)
    offset[:3] = np.column_stack([turn(Y, random.uniform(-3, 3)), random.uniform(-1, 1, 3)])
    return arrays | {"ref_ht_keypoint_pose": arrays["ref_ht_keypoint_pose"] @ offset}


def _padding(trial: Trial, arrays: Arrays, random: Random) -> None:
    frames = int(random.integers(len(arrays["dof_pos"])))
    padded = arrays | {name: arrays[name].copy() for name in simulated(arrays)}
    for name in simulated(arrays):
        padded[name][frames:] = random.choice([np.nan, 0, 7])
    short = trial.record(cut(arrays, frames))
    trial.compare(short, trial.record(padded | {"valid_frames": frames}))


def _no_worse(trial: Trial, worse: Record, better: Record, what: str) -> None:
    trial.require("success")
    if worse.get("success") and not better.get("success"):
        raise CheckFailed(["P12"], what, trial.protocol)


def _cutting(trial: Trial, arrays: Arrays, random: Random) -> None:
    frames = int(random.integers(len(arrays["dof_pos"])))
    problem = f"a rollout that stops after {frames} frames passes"
    _no_worse(trial, trial.record(cut(arrays, frames)), {"success": False}, problem)


def _loosening(section: str, trial: Trial, arrays: Arrays, random: Random) -> None:
    config, limit = trial.protocol.config, random.choice(["height_error_m", "rotation_error_rad"])
    value = config["metrics"]["settings"][section][f"max_{limit}"] * random.uniform(1, 3)
    looser = trial.record(arrays, edited(config, {f"settings.{section}.max_{limit}": float(value)}))
    _no_worse(trial, trial.record(arrays), looser, f"raising max_{limit} fails a pass")


def _agreement(trial: Trial, arrays: Arrays, random: Random) -> None:
    agree(trial, arrays)


def _run(name: str, law: Law, trial: Trial) -> None:
    def drawn(seed: int) -> tuple[Arrays, Random]:
        random = np.random.default_rng(seed)
        return wandering(random), random

    depth = _PER_SEARCH if law is _agreement else _PER_LAW
    if found := explore(trial, name, SEEDS, lambda seed: law(trial, *drawn(seed)), depth):
        seed, failure = found
        raise saved(trial, failure, name, trial.given(drawn(seed)[0]), f"law: {name}")


def laws(section: str, clause: str) -> Iterator[Check]:
    """Yield the checks of the protocol whose limits stand in `section`, as `clause` says."""
    each: dict[str, Law] = {
        "quaternion_sign_and_length": _unchanged(_rescaled_quaternions),
        "order_of_names": _unchanged(_reordered),
        "moving_the_world": _unchanged(_moved_world),
        "padding": _padding,
        "cutting_never_passes": _cutting,
        "loosening_never_fails": partial(_loosening, section),
    }
    if section == "drift":
        each["a_steady_offset_ends_nothing"] = _unchanged(_steady_offset, *_ENDING)
    for name, law in each.items():
        yield Check(name, ("P12", clause), partial(_run, name, law), "law")
    yield Check("agreement", ("P13", clause), partial(_run, "agreement", _agreement), "search")
