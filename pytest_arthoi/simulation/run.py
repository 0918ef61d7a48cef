"""Simulate a scenario. Only the servos' targets are written: the object moves by contact."""

from dataclasses import dataclass

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder import Recorder
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.rollout.task_model import log_mujoco_warnings
from pytest_arthoi.simulation import humanoid
from pytest_arthoi.simulation.edits import apply_edits, round_for_size, task_arrays
from pytest_arthoi.simulation.planner import Plan, curve, gripping, plan
from pytest_arthoi.simulation.premises import Premise, Touches, Trace, check, first_frame
from pytest_arthoi.simulation.scenario import Scenario
from pytest_arthoi.simulation.world import build_model, steps_per_frame


@dataclass(frozen=True)
class Simulation:
    """A whole version 1 rollout, the scenario's premises as measured, and what a video needs."""

    arrays: dict[str, Array]
    premises: list[Premise]
    trace: Trace


def simulate(scenario: Scenario) -> Simulation:
    """Pose the reference, play the performance through MuJoCo, and record it. Deterministic."""
    log_mujoco_warnings()
    performance = scenario.performance
    stage = scenario.scene.build()
    model = build_model(
        stage,
        scenario.fps,
        strength=performance.strength,
        collisions=performance.collisions,
    )
    times = np.arange(scenario.frames) / scenario.fps
    random = np.random.default_rng(performance.seed)
    intended, performed = scenario.scripts()
    reference = played = plan(model, stage, intended, times)
    if performed != intended or performance.tremor_m:
        played = plan(model, stage, performed, times, performance.tremor_m * _tremor(random, times))

    data = mujoco.MjData(model)
    data.qpos = played.qpos[0]
    upper_body = model.joint("waist_yaw").qposadr[0] + np.arange(2 + 2 * len(humanoid.ARM))
    data.qpos[upper_body] += performance.start_error_rad * random.normal(size=len(upper_body))
    parts = [f"{side}_hand" for side in humanoid.SIDES]
    recorder = Recorder(
        model,
        data,
        fps=scenario.fps,
        human="pelvis",
        object=stage.root,
        parts=parts,
        links=stage.links,
    )
    trace = _play(scenario, model, data, recorder, played, reference)

    grips = {
        (f"{side}_hand", hand.holds): gripping(hand, times)
        for side, hand in (intended.hands or {}).items()
    }
    arrays = recorder.arrays(recorder.reference(reference.qpos, grips), scenario.edits.termination)
    arrays |= task_arrays(scenario, stage, model, list(arrays.get("joint_names", ())))
    if scenario.substeps:
        frames = [first_frame(claim, stage, trace) for claim in scenario.substeps]
        # Floats, like all that physics decides: the drift check compares whole numbers exactly.
        arrays["substep_frames"] = np.array(frames, dtype=float)
    round_for_size(arrays)
    apply_edits(scenario, arrays)
    return Simulation(arrays, [check(claim, stage, trace) for claim in scenario.premises], trace)


def _tremor(random: np.random.Generator, times: Array) -> Array:
    """Smooth noise on three axes, drawn anew five times a second."""
    keys = np.arange(0, times[-1] + 0.2, 0.2)
    noise = random.normal(size=(3, len(keys)))
    return np.stack([curve(dict(zip(keys, axis, strict=True)), times) for axis in noise], axis=1)


def _resample(rows: Array, fps: float, times: Array) -> Array:
    """Interpolate rows, one per frame, at other times. The end rows hold."""
    place = np.clip(times * fps, 0, len(rows) - 1)
    before = np.minimum(place.astype(int), len(rows) - 2)
    share = (place - before).reshape(-1, *[1] * (rows.ndim - 1))
    between: Array = rows[before] * (1 - share) + rows[before + 1] * share
    return between


def _controls(model: mujoco.MjModel, played: Plan, fps: float, times: Array) -> Array:
    """Each actuator's target at each step, ahead of the plan by as much as the actuator lags."""
    controls = np.zeros((len(times), model.nu))
    on_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT.value
    angles = played.qpos[:, model.jnt_qposadr[model.actuator_trnid[on_joint, 0]]]
    controls[:, on_joint] = _resample(angles, fps, times + humanoid.LAG_S)
    controls[:, model.actuator_biasprm[:, 1] == 0] = 0  # A damper has no target.
    shift = played.qpos[:, :3] - model.qpos0[:3]
    controls[:, humanoid.HARNESS][:, :3] = _resample(shift, fps, times + humanoid.HARNESS_LAG_S)
    return controls


def _play(
    scenario: Scenario,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    recorder: Recorder,
    played: Plan,
    reference: Plan,
) -> Trace:
    fps, fall_s = scenario.fps, scenario.performance.fall_s
    per_frame, timestep = steps_per_frame(fps), model.opt.timestep
    times = np.arange((scenario.frames - 1) * per_frame) * timestep
    controls, mocap = _controls(model, played, fps, times), _resample(played.mocap, fps, times)
    fall_step = None if fall_s is None else round(fall_s / timestep)
    ctrl, qfrc_actuator = data.ctrl, data.qfrc_actuator
    touches = Touches(model, scenario.premises + scenario.substeps, len(times))
    forces = np.zeros((len(times), model.nv))
    qpos, has_mocap = [data.qpos.copy()], model.nmocap > 0
    for step in range(len(times)):
        if step == fall_step:
            humanoid.go_limp(model)
        ctrl[:] = controls[step]
        if has_mocap:
            data.mocap_pos, data.mocap_quat = mocap[step, :, :3], mocap[step, :, 3:]
        mujoco.mj_step(model, data)
        recorder.record()
        if recorder.crashed:
            break
        touches.read(data, step)
        forces[step] = qfrc_actuator
        if (step + 1) % per_frame == 0:
            qpos.append(data.qpos.copy())
    return Trace(model, fps, np.array(qpos), played.mocap, reference.qpos, touches.forces, forces)
