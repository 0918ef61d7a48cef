"""The human's joints and actuators, as the `dof_*` and `action` arrays."""

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import BALL, Array, Tree, first_index

_INTEGRATOR = mujoco.mjtDyn.mjDYN_INTEGRATOR.value


def scaled_actions(actions: Array, low: Array, high: Array) -> Array:
    """Scale each column from its range to [−1, 1]. Return no column unless all have a range."""
    if not (np.isfinite([low, high]).all() and (low < high).all()):
        return actions[:, :0]
    scaled: Array = ((actions - (high + low) / 2) / ((high - low) / 2)).clip(-1, 1)
    return scaled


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
        owner = np.searchsorted(first_index(model, "ctrl"), range(model.nu), side="right") - 1
        self._controls = np.flatnonzero(np.isin(owner, self._actuators))

    def positions(self, qpos: Array) -> Array:
        """Return `dof_pos` for rows of `qpos`."""
        rows = np.ascontiguousarray(qpos[:, self._positions])
        for column, address in self._balls:
            for row, quaternion in zip(rows, qpos[:, address : address + 4], strict=True):
                mujoco.mju_quat2Vel(row[column : column + 3], quaternion, 1)
        return rows

    def velocities(self, motion: Array, fps: float) -> Array:
        """Return `dof_vel` for rows of `qpos`: central differences, one-sided at the ends."""
        qvel, last = np.empty((len(motion), self._model.nv)), len(motion) - 1
        for frame, row in enumerate(qvel):
            before, after = max(frame - 1, 0), min(frame + 1, last)
            seconds = (after - before) / fps
            mujoco.mj_differentiatePos(self._model, row, seconds, motion[before], motion[after])
        return qvel[:, self.dofs]

    def actions(self, ctrl: Array) -> Array:
        """Return the human's columns of `ctrl`, each scaled by its range."""
        low, high = self._model.actuator_ctrlrange[self._controls].T
        return scaled_actions(ctrl[:, self._controls], low, high)

    def torque_limits(self) -> Array | None:
        """Return each column's limit, from its joint or actuators; `None` unless all have one."""
        model = self._model
        by_actuators = np.zeros(model.njnt)
        controls, outputs = first_index(model, "ctrl"), first_index(model, "out")
        for index in self._actuators:
            limit = np.inf
            if model.actuator_forcelimited[index]:
                limit = abs(model.actuator_forcerange[index]).max()
            kinds = model.actuator_gaintype[index], model.actuator_biastype[index]
            is_motor = not any(kinds) and model.actuator_dyntype[index] != _INTEGRATOR
            if is_motor and model.actuator_ctrllimited[controls[index]]:
                gain = abs(model.actuator_gainprm[index, 0])
                limit = min(limit, gain * abs(model.actuator_ctrlrange[controls[index]]).max())
            gear = abs(model.actuator_gear[outputs[index], :3]).max()
            by_actuators[model.actuator_trnid[index, 0]] += limit * gear
        by_actuators[(by_actuators == 0) | (model.jnt_type == BALL)] = np.inf
        by_joint = np.where(model.jnt_actfrclimited, abs(model.jnt_actfrcrange).max(axis=1), np.inf)
        limits: Array = np.minimum(by_joint, by_actuators)[model.dof_jntid[self.dofs]]
        return limits if len(limits) and np.isfinite(limits).all() else None
