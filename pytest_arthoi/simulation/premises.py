"""Check a scenario's premises against the simulator's own state, apart from the recorder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import mujoco
import numpy as np

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.simulation.claims import Claim
from pytest_arthoi.simulation.stage import Stage

TOUCH_N = 0.5
_FOR_EVER_S = 1e6
_WORDS = {
    "final": "the final value of {of}",
    "peak": "the largest value of {of}",
    "travel": "the range that {of} covers",
    "reading": "the joint's final reading, in rad or m, for {of}",
    "motor_force": "the largest force of an actuator on {of}",
    "touch_s": "the time for which {of} touches {against}, in s,",
    "longest_gap_s": "the longest break in the touch of {of} and {against}, in s,",
    "nearest_m": "the least distance between {of} and {against}, in m,",
    "lowest_m": "the least height of {of}, in m,",
    "moved_m": "the farthest that {of} gets from its start, in m,",
    "off_reference_m": "the farthest that {of} gets from its reference, in m,",
}


@dataclass(frozen=True)
class Premise:
    """One premise in words, whether it holds, and the figure that was measured."""

    text: str
    holds: bool
    measured: float


@dataclass(frozen=True)
class Trace:
    """What the simulator did: positions at each frame, forces at each physics step."""

    model: mujoco.MjModel
    fps: float
    qpos: Array
    mocap: Array
    reference_qpos: Array
    touches: dict[tuple[str, str], Array]
    """For each pair of bodies that a claim names, the largest normal force at each step."""
    actuator_force: Array

    def pose(self, data: mujoco.MjData, frame: int, *, reference: bool = False) -> mujoco.MjData:
        """Put `data` in the pose of one frame."""
        data.qpos = (self.reference_qpos if reference else self.qpos)[frame]
        data.mocap_pos, data.mocap_quat = self.mocap[frame, :, :3], self.mocap[frame, :, 3:]
        mujoco.mj_kinematics(self.model, data)
        return data


class Touches:
    """Asks MuJoCo for the force between the pairs of bodies that the claims name.

    `human` stands for all of the humanoid.
    """

    def __init__(self, model: mujoco.MjModel, claims: Sequence[Claim], steps: int) -> None:
        self._model, self._wrench = model, np.zeros(6)
        self.forces = {(c.of, c.against): np.zeros(steps) for c in claims if c.against is not None}
        geoms = {model.body(b).name: model.geom_bodyid == b for b in range(1, model.nbody)}
        geoms["human"] = model.body_rootid[model.geom_bodyid] == model.body("pelvis").id
        self._of_geoms: dict[tuple[int, ...], list[Array]] = {}
        for pair, forces in self.forces.items():
            for name in pair:
                _require("body", name, list(geoms))
            for both in product(*(np.flatnonzero(geoms[name]).tolist() for name in pair)):
                for key in (both, both[::-1]):
                    self._of_geoms.setdefault(key, []).append(forces)

    def read(self, data: mujoco.MjData, step: int) -> None:
        """Keep the forces of the step that has just run."""
        for index, (one, other) in enumerate(data.contact.geom.tolist()):
            for forces in self._of_geoms.get((one, other), ()):
                mujoco.mj_contactForce(self._model, data, index, self._wrench)
                forces[step] = max(forces[step], self._wrench[0])


def check(claim: Claim, stage: Stage, trace: Trace) -> Premise:
    """Measure what a claim is about."""
    end_s = _FOR_EVER_S if claim.until_s is None else min(claim.until_s, _FOR_EVER_S)
    frames = min(round(end_s * trace.fps) + 1, len(trace.qpos))
    steps = round(end_s / trace.model.opt.timestep)
    if claim.measure in ("touch_s", "longest_gap_s"):
        measured = _of_touch(claim, trace, steps)
    elif claim.measure.endswith("_m"):
        measured = _of_body(claim, trace, frames)
    else:
        measured = _of_channel(claim, stage, trace, frames, steps)
    subject = _WORDS[claim.measure].format(of=claim.of, against=claim.against)
    until = "" if claim.until_s is None else f"up to {claim.until_s:g} s, "
    return Premise(f"{until}{subject} is {claim.describe()}", claim.holds(measured), measured)


def first_frame(claim: Claim, stage: Stage, trace: Trace) -> int:
    """Return the first frame up to which a claim holds, or −1."""
    so_far = (claim.model_copy(update={"until_s": n / trace.fps}) for n in range(len(trace.qpos)))
    return next((n for n, each in enumerate(so_far) if check(each, stage, trace).holds), -1)


def _require(kind: str, name: str, valid: Sequence[str]) -> None:
    if name not in valid:
        raise ArthoiError(f"premises: {unknown_name(kind, name, valid)}")


def _of_channel(claim: Claim, stage: Stage, trace: Trace, frames: int, steps: int) -> float:
    _require("channel", claim.of, list(stage.channels))
    model, channel = trace.model, stage.channels[claim.of]
    if claim.measure == "motor_force":
        dof = model.joint(channel.joint).dofadr[0] + channel.column
        return float(abs(trace.actuator_force[:steps, dof]).max(initial=0))
    reading = trace.qpos[:frames, channel.address(model)]
    value = (reading - model.qpos0[channel.address(model)]) / channel.scale
    figures = {
        "final": value[-1],
        "peak": value.max(),
        "travel": np.ptp(value),
        "reading": reading[-1],
    }
    return float(figures[claim.measure])


def _of_touch(claim: Claim, trace: Trace, steps: int) -> float:
    touching = np.flatnonzero(trace.touches[claim.of, str(claim.against)][:steps] >= TOUCH_N)
    count = len(touching) if claim.measure == "touch_s" else (np.diff(touching) - 1).max(initial=0)
    return float(count * trace.model.opt.timestep)


def _of_body(claim: Claim, trace: Trace, frames: int) -> float:
    model, data = trace.model, mujoco.MjData(trace.model)
    for name in claim.of, claim.against or claim.of:
        _require("body", name, [model.body(body).name for body in range(1, model.nbody)])
    body = model.body(claim.of).id
    if claim.measure == "nearest_m":
        ones = np.flatnonzero(model.geom_bodyid == body)
        others = np.flatnonzero(model.geom_bodyid == model.body(claim.against).id)
        poses = (trace.pose(data, frame) for frame in range(frames))
        return float(
            min(
                mujoco.mj_geomDistance(model, pose, one, other, 10, None)
                for pose in poses
                for one in ones
                for other in others
            )
        )

    def path(*, reference: bool) -> Array:
        poses = (trace.pose(data, frame, reference=reference) for frame in range(frames))
        return np.array([pose.xpos[body].copy() for pose in poses])

    simulated = path(reference=False)
    if claim.measure == "lowest_m":
        return float(simulated[:, 2].min())
    origin = simulated[0] if claim.measure == "moved_m" else path(reference=True)
    return float(np.linalg.norm(simulated - origin, axis=1).max())
