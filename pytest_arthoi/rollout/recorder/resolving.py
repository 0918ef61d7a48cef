"""Solve a step's contact forces again, on a copy, when the user's data does not hold them."""

import copy
from functools import cached_property

import mujoco
import numpy as np

_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION)
_SLEEP = int(getattr(mujoco.mjtEnableBit, "mjENBL_SLEEP", 0))  # Older MuJoCo never sleeps.
# `mj_forward` without the user's control callback, which may have a state of its own.
_STAGES = (
    mujoco.mj_fwdPosition,
    mujoco.mj_fwdVelocity,
    mujoco.mj_fwdActuation,
    mujoco.mj_fwdAcceleration,
    mujoco.mj_fwdConstraint,
)


def keep_awake(model: mujoco.MjModel) -> mujoco.MjModel:
    """Switch off the sleeping of bodies in `model`, and return it."""
    model.opt.enableflags &= ~_SLEEP
    return model


class Resolver:
    """Reads `data`, and never writes to it."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self.can_sleep = bool(model.opt.enableflags & _SLEEP)
        self._on_joints, self._residual = data.qfrc_constraint, np.zeros(model.nv)
        self._before = np.empty(mujoco.mj_stateSize(model, _STATE))
        mujoco.mj_getState(model, data, self._before, _STATE)
        self._has_before = True
        self._positions = data.timer[mujoco.mjtTimer.mjTIMER_POSITION]
        self._forwards = data.timer[mujoco.mjtTimer.mjTIMER_FORWARD]
        self._calls = self._positions.number, self._forwards.number

    def after_step(self) -> mujoco.MjData:
        """Return data whose contacts and forces belong together. Call it after every step.

        If a step ends with `mj_step1`, as dm_control's does, the contacts are those of the new
        state and have no forces yet. Then Jᵀ f is not the force that the joints received.
        """
        positions, forwards = self._calls
        calls = self._calls = self._positions.number, self._forwards.number
        if calls[0] - positions == calls[1] - forwards > 0:  # Each pass went on to the forces.
            self._has_before = False
            return self._data
        model, data, residual = self._model, self._data, self._residual
        if not self._has_before:  # The loop has changed its manner. This state is the nearest.
            mujoco.mj_getState(model, data, self._before, _STATE)
            self._has_before = True
        if data.nefc:
            mujoco.mj_mulJacTVec(model, data, residual, data.efc_force)
        else:
            residual.fill(0)
        mujoco.mju_subFrom(residual, self._on_joints)
        fits = mujoco.mju_norm(residual) <= 1e-9 * mujoco.mju_norm(self._on_joints)
        solved = data if fits else self._solve()
        mujoco.mj_getState(model, data, self._before, _STATE)
        return solved

    def of_sleepers(self) -> mujoco.MjData | None:
        """Return data with only the contacts that MuJoCo skips while bodies sleep, if any do."""
        model, data = self._model, self._data
        if data.ntree_awake == model.ntree:
            return None
        mujoco.mj_getState(model, data, self._before, _STATE)
        solved = self._solve()
        awake = np.append(data.body_awake[model.geom_bodyid] > 0, False)
        solved.contact.efc_address[awake[solved.contact.geom].any(axis=1)] = -1
        return solved

    @cached_property
    def _copy(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        model = keep_awake(copy.copy(self._model)) if self.can_sleep else self._model
        return model, mujoco.MjData(model)

    def _solve(self) -> mujoco.MjData:
        (model, own), data = self._copy, self._data
        mujoco.mj_setState(model, own, self._before, _STATE)
        own.ctrl, own.qfrc_applied = data.ctrl, data.qfrc_applied
        own.xfrc_applied = data.xfrc_applied
        for stage in _STAGES:
            stage(model, own)
        return own
