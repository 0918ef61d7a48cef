"""Laws of the published protocols (P12), and the search for a difference from the engine (P13)."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import TypeAlias

import numpy as np

from pytest_arthoi.conformance.check import Check, CheckFailed, Trial
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.conformance.laws import SEEDS, Depth, explore
from pytest_arthoi.conformance.sketch import cut, simulated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.papers import changes
from pytest_arthoi.protocols.papers.changes import Random
from pytest_arthoi.protocols.papers.replay import FRAMES, Replay

Law: TypeAlias = Callable[[Trial, Replay, Random], None]

HAS_MESH_EXTRA = all(map(find_spec, ("igl", "manifold3d")))
_PER_LAW, _PER_SEARCH = Depth(6, 6, 2), Depth(0, 60, 20)
_LOOSER = {"at_most": 2.0, "below": 2.0, "at_least": 0.5, "above": 0.5}


def _unchanged(
    change: Callable[[Replay, Random], Replay], trial: Trial, rollout: Replay, random: Random
) -> None:
    trial.compare(trial.record(rollout), trial.record(change(rollout, random)))


def _padding(trial: Trial, rollout: Replay, random: Random) -> None:
    frames = int(random.integers(FRAMES))
    padded = rollout.having(valid_frames=frames)
    for name in simulated(rollout):
        padded = padded.set(name, random.choice([np.nan, 0, 7]), np.s_[frames:])
    trial.compare(trial.record(cut(rollout, frames)), trial.record(padded))


def _cutting(trial: Trial, rollout: Replay, random: Random) -> None:
    trial.require("success")
    frames = int(random.integers(FRAMES))
    if trial.record(cut(rollout, frames)).get("success"):
        raise CheckFailed(["P12"], f"it passes when cut to {frames} frames", trial.protocol)


def _loosening(trial: Trial, rollout: Replay, random: Random) -> None:
    trial.require("success")
    config = trial.protocol.config
    for gate in config["metrics"]["verdicts"][trial.protocol.primary]:
        for comparison, factor in _LOOSER.items():
            if isinstance(gate.get(comparison), int | float) and random.random() < 0.5:
                gate[comparison] *= factor
    if trial.record(rollout).get("success") and not trial.record(rollout, config).get("success"):
        raise CheckFailed(["P12"], "it passes, but fails under looser limits", trial.protocol)


def _agreement(trial: Trial, rollout: Replay, random: Random) -> None:
    agree(trial, rollout)


def _run(name: str, law: Law, trial: Trial) -> None:
    meshes = HAS_MESH_EXTRA and "mesh_points" in trial.protocol.arrays

    def drawn(seed: int) -> tuple[Replay, Random]:
        random = np.random.default_rng(seed)
        rollout = changes.wandering(random, meshes=meshes)
        stops_early = law is _agreement and random.random() < 0.3
        if stops_early:
            rollout = Replay(cut(rollout, int(random.integers(FRAMES))))
        return rollout, random

    depth = _PER_SEARCH if law is _agreement else _PER_LAW
    if found := explore(trial, name, SEEDS, lambda seed: law(trial, *drawn(seed)), depth):
        seed, failure = found
        raise saved(trial, failure, name, trial.given(drawn(seed)[0]), f"law: {name}")


def laws(protocol: Protocol) -> Iterator[Check]:
    """Yield the laws, which hold under any thresholds, and then the search."""
    each: dict[str, Law] = {
        "order_of_names": partial(_unchanged, changes.reordered),
        "quaternion_sign_and_length": partial(_unchanged, changes.rescaled_quaternions),
        "moving_the_world": partial(_unchanged, changes.moved_world),
        "y_up": partial(_unchanged, changes.y_up),
        "padding": _padding,
    }
    if "object_joint_pos" in protocol.arrays:
        each["reading_the_joint_otherwise"] = partial(_unchanged, changes.mirrored_joint)
    if protocol.primary:
        each |= {"cutting_never_passes": _cutting, "loosening_never_fails": _loosening}
    for name, law in each.items():
        yield Check(name, ("P12",), partial(_run, name, law), "law")
    yield Check("agreement", ("P13",), partial(_run, "agreement", _agreement), "search")
