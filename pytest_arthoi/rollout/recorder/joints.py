"""The human's joints and actuators, as the `dof_*` and `action` arrays."""

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import BALL, Array, Tree


class HumanJoints:
    """One column for a hinge or slide; three for a ball joint, as its rotation vector."""

    def __init__(self, human: Tree) -> None:
        model = self._model = human.model
        self.names: list[str] = []
        self._balls: list[tuple[int, int]] = []  # first column, address of the quaternion
        positions, dofs = [], []
        for name, joint in human.joints.items():
            address, suffixes = model.jnt_qposadr[joint], [""]
            if model.jnt_type[joint] == BALL:
                self._balls.append((len(self.names), address))
                suffixes = ["_x", "_y", "_z"]
            for axis, suffix in enumerate(suffixes):
                self.names.append(name + suffix)
                positions.append(address + axis)
                dofs.append(model.jnt_dofadr[joint] + axis)
        self._positions, self.dofs = np.array(positions, int), np.array(dofs, int)
        on_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT.value
        own = np.isin(model.actuator_trnid[:, 0], list(human.joints.values()))
        self._actuators = np.flatnonzero(on_joint & own)
        low, high = model.actuator_ctrlrange[self._actuators].T
        self._middle, self._half_range = (high + low) / 2, (high - low) / 2

    def positions(self, qpos: Array) -> Array:
        """Return a row of `dof_pos`."""
        row: Array = qpos[self._positions]
        for column, address in self._balls:
            mujoco.mju_quat2Vel(row[column : column + 3], qpos[address : address + 4], 1)
        return row

    def velocities(self, motion: Array, fps: float) -> Array:
        """Return `dof_vel` for rows of `qpos`: central differences, one-sided at the ends."""
        qvel, last = np.empty((len(motion), self._model.nv)), len(motion) - 1
        for frame, row in enumerate(qvel):
            before, after = max(frame - 1, 0), min(frame + 1, last)
            seconds = (after - before) / fps
            mujoco.mj_differentiatePos(self._model, row, seconds, motion[before], motion[after])
        return qvel[:, self.dofs]

    def action(self, ctrl: Array) -> Array | None:
        """Scale each control's range to [−1, 1]; `None` unless all of them have a range."""
        if not len(self._actuators) or not self._half_range.all():
            return None
        scaled: Array = ((ctrl[self._actuators] - self._middle) / self._half_range).clip(-1, 1)
        return scaled

    def torque_limits(self) -> Array | None:
        """Return each column's limit, from its joint or actuators; `None` unless all have one."""
        model = self._model
        by_actuators = np.zeros(model.njnt)
        for index in self._actuators:
            limit = np.inf
            if model.actuator_forcelimited[index]:
                limit = abs(model.actuator_forcerange[index]).max()
            if model.actuator_ctrllimited[index] and not model.actuator_biastype[index]:  # a motor
                gain = abs(model.actuator_gainprm[index, 0])
                limit = min(limit, gain * abs(model.actuator_ctrlrange[index]).max())
            joint = model.actuator_trnid[index, 0]
            by_actuators[joint] += limit * abs(model.actuator_gear[index, :3]).max()
        by_actuators[(by_actuators == 0) | (model.jnt_type == BALL)] = np.inf
        by_joint = np.where(model.jnt_actfrclimited, abs(model.jnt_actfrcrange).max(axis=1), np.inf)
        limits: Array = np.minimum(by_joint, by_actuators)[model.dof_jntid[self.dofs]]
        return limits if len(limits) and np.isfinite(limits).all() else None
