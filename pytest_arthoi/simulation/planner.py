"""Turn a script into a pose of the whole scene at each frame, by inverse kinematics."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.simulation import humanoid
from pytest_arthoi.simulation.script import Hand, Pelvis, Script
from pytest_arthoi.simulation.stage import Stage

REACH_S, HOOK_S, UNHOOK_S, RETURN_S = 0.5, 0.2, 0.12, 0.6
BESIDE_M = 0.05
"""How far to the side of the bar the hook waits."""
PRESS_M = 0.004
"""How far the palm's target lies past its place, so that a grip is a steady contact."""
_ARM_AT_REST = np.array([-0.25, 0.2, 0, 0.75, 0, 0, 0])
_ARM_AT_WORK = np.array([0.0, 0.35, 0, 1.4, 0, 0, 0])
_DAMPING = 1e-3 * np.eye(6)
_WEIGHTS = np.array([1, 1, 1, 0.3, 0.3, 0.3])


@dataclass(frozen=True)
class Plan:
    """Where the script puts everything, one row per frame."""

    qpos: Array
    mocap: Array
    """Position and quaternion of each mocap body."""


def curve(keyframes: Mapping[float, float], times: Array) -> Array:
    """Join keyframes by minimum-jerk moves: s = 10τ³ − 15τ⁴ + 6τ⁵."""
    keys = sorted(keyframes)
    place = np.interp(times, keys, range(len(keys)))
    tau = place % 1
    eased = place - tau + tau**3 * (10 - 15 * tau + 6 * tau**2)
    values: Array = np.interp(eased, range(len(keys)), [keyframes[key] for key in keys])
    return values


def gripping(hand: Hand, times: Array) -> Array:
    """Return whether the hand is to be on its handle, at each time."""
    grips = [(times >= grip[0] - 1e-9) & (times <= [*grip, np.inf][1]) for grip in hand.grips_s]
    return np.asarray(np.any(grips, axis=0))


def plan(
    model: mujoco.MjModel, stage: Stage, script: Script, times: Array, tremor_m: Array | None = None
) -> Plan:
    """Pose the object, the pelvis and the legs as scripted, and bring the hands to the handles."""
    qpos = np.tile(model.qpos0, (len(times), 1))
    for name, keyframes in script.motion.items():
        channel = stage.channels[name]
        qpos[:, channel.address(model)] += channel.scale * curve(keyframes, times)
    _walk(model, qpos, script.pelvis or Pelvis(), times)
    for side in humanoid.SIDES:
        start = model.joint(f"{side}_shoulder_pitch").qposadr[0]
        qpos[:, start : start + len(_ARM_AT_REST)] = _ARM_AT_REST
    data = mujoco.MjData(model)
    for side, hand in (script.hands or {}).items():
        _Arm(model, data, side, hand).follow(qpos, times, tremor_m)
    mocap = np.zeros((len(times), model.nmocap, 7))
    for frame, body in np.ndindex(mocap.shape[:2]):
        data.qpos = qpos[frame]
        mujoco.mj_kinematics(model, data)
        site = data.site(model.body(model.body_mocapid.tolist().index(body)).name)
        mocap[frame, body, :3] = site.xpos
        mujoco.mju_mat2Quat(mocap[frame, body, 3:], site.xmat)
    return Plan(qpos, mocap)


def _walk(model: mujoco.MjModel, qpos: Array, pelvis: Pelvis, times: Array) -> None:
    """Move the pelvis, and bend the legs so that the feet reach the floor, stepping as it goes."""
    path = [curve(keys, times) for keys in (pelvis.forward_m, pelvis.left_m, pelvis.up_m)]
    qpos[:, :3] += np.stack(path, axis=1)
    pace = np.tanh(np.hypot(*np.gradient(path[:2], times, axis=1)) / 0.5)
    for side, sign in humanoid.SIDES.items():
        cycle = 2 * np.pi * 1.5 * times
        ahead = sign * 0.12 * pace * np.sin(cycle)
        lift = 0.03 * pace * (1.2 + sign * np.cos(cycle))
        below = qpos[:, 2] - humanoid.HIP_DROP_M - humanoid.ANKLE_HEIGHT_M - lift
        bend = np.arccos(np.minimum(np.hypot(ahead, below) / (2 * humanoid.LEG_BONE_M), 1))
        hip = np.arctan2(ahead, below) + bend
        start = model.joint(f"{side}_hip").qposadr[0]
        qpos[:, start : start + 3] = np.stack([hip, 2 * bend, 2 * bend - hip], axis=1)


class _Arm:
    """Damped least squares, Δq = Jᵀ (J Jᵀ + λ² I)⁻¹ e, drawn towards an easy posture."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, side: str, hand: Hand) -> None:
        self.model, self.data, self.hand, self.out = model, data, hand, humanoid.SIDES[side]
        shoulder, count = model.joint(f"{side}_shoulder_pitch"), len(humanoid.ARM)
        self.columns = slice(shoulder.qposadr[0], shoulder.qposadr[0] + count)
        self.dofs = slice(shoulder.dofadr[0], shoulder.dofadr[0] + count)
        self.low, self.high = model.jnt_range[shoulder.id : shoulder.id + count].T
        self.hook, self.handle = data.site(f"{side}_hook"), data.site(f"{hand.holds}_handle")

    def follow(self, qpos: Array, times: Array, tremor_m: Array | None) -> None:
        """Write the arm's columns: from rest to the handle, along with it, and back to rest."""
        hooked: dict[float, float] = {}
        last = self.hand.grips_s[-1]
        for start, *end in self.hand.grips_s:
            hooked |= {start - HOOK_S: 0.0, start: 1.0}
            hooked |= {end[0]: 1.0, end[0] + UNHOOK_S: 0.0} if end else {}
        arrives, leaves = min(hooked), max(hooked) if len(last) > 1 else times[-1] + 1
        away = 1 - curve(hooked, times)
        offset = np.zeros((len(times), 3))
        if self.hand.short_m is None:
            offset[:, 1] = self.out * (away * (BESIDE_M + PRESS_M) - PRESS_M)
        else:
            knuckles = humanoid.HOOK_M + humanoid.FINGER_RADIUS_M + humanoid.BAR_RADIUS_M
            offset[:, 0] = -knuckles - self.hand.short_m - away * BESIDE_M
            offset[:, 1] = -self.out * 0.005  # the middle of the finger
        if tremor_m is not None:
            offset += tremor_m
        busy = curve({arrives - REACH_S: 0, arrives: 1, leaves: 1, leaves + RETURN_S: 0}, times)
        # On the way there and back the joints blend, between rest and the nearest working pose.
        first, final = np.searchsorted(times, [arrives, leaves]).clip(max=len(times) - 1)
        angles, working = _ARM_AT_WORK, np.empty((len(times), len(_ARM_AT_WORK)))
        for frame in range(first, final + 1):
            angles = self._solve(qpos[frame], angles, offset[frame], 20 if frame == first else 4)
            working[frame] = angles
        working[:first], working[final:] = working[first], working[final]
        qpos[:, self.columns] += busy[:, None] * (working - _ARM_AT_REST)

    def _solve(self, qpos: Array, angles: Array, offset: Array, rounds: int) -> Array:
        """Return the angles that align the hook with the handle, at `offset` in its frame."""
        model, data = self.model, self.data
        jacobian, error, turn = np.empty((6, model.nv)), np.empty(6), np.empty(4)
        data.qpos = qpos
        for _ in range(rounds):
            data.qpos[self.columns] = angles
            mujoco.mj_kinematics(model, data)
            goal = self.handle.xmat.reshape(3, 3)
            error[:3] = self.handle.xpos + goal @ offset - self.hook.xpos
            mujoco.mju_mat2Quat(turn, (goal @ self.hook.xmat.reshape(3, 3).T).ravel())
            mujoco.mju_quat2Vel(error[3:], turn, 1)
            error *= _WEIGHTS
            size = math.sqrt(error @ error)
            if size < 1e-4:
                break
            mujoco.mj_comPos(model, data)
            mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], self.hook.id)
            arm = jacobian[:, self.dofs] * _WEIGHTS[:, None]
            ease = min(size, 0.05) * 2 * (_ARM_AT_WORK - angles)
            wanted = error * min(1, 0.1 / size) - arm @ ease
            step = ease + arm.T @ np.linalg.solve(arm @ arm.T + _DAMPING, wanted)
            angles = np.minimum(np.maximum(angles + step, self.low), self.high)
        return angles
