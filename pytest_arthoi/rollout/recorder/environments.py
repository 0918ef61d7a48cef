"""What differs between Gymnasium, robosuite and dm_control, for the recording of episodes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.recorder import native
from pytest_arthoi.rollout.recorder.names import Array


class Step(NamedTuple):
    """What an environment's `step` said."""

    ended: bool
    terminated: bool
    """The task ended it, and not a time limit."""
    success: bool | None
    """The environment's own flag, if it has one."""


class Environment:
    """An environment under any number of wrappers. `success` is that of `record_episodes`."""

    def __init__(self, env: Any, success: str | Callable[[Mapping[str, Any]], bool] | None) -> None:
        if hasattr(env, "num_envs"):
            raise RolloutError(
                "env: is a vector environment; wrap each environment inside it, in the function "
                "that makes it, and give each a `seed` of its own"
            )
        self._env, self._core = env, getattr(env, "unwrapped", env)
        self._stated_success = success
        self._is_robosuite = hasattr(self._core, "_check_success")

    def physics(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """Return the model and data. A reset may build new ones, as robosuite's does."""
        for owner in (getattr(self._core, name, self._core) for name in ("sim", "physics")):
            if hasattr(owner, "model") and hasattr(owner, "data"):
                model = native("model", owner.model, mujoco.MjModel)
                return model, native("data", owner.data, mujoco.MjData)
        raise RolloutError(
            f"env: {type(self._core).__name__} has no MuJoCo `model` and `data`, neither itself "
            "nor under `sim` or `physics`"
        )

    def action_range(self) -> tuple[Array, Array] | None:
        """Return the least and the largest action, if they are numbers."""
        space: Any = getattr(self._env, "action_space", getattr(self._env, "action_spec", None))
        space = space() if callable(space) else space
        if hasattr(space, "minimum"):  # dm_control
            space = np.broadcast_to(space.minimum, space.shape), space.maximum
        elif hasattr(space, "low"):  # Gymnasium
            space = space.low, space.high
        if not (isinstance(space, tuple) and isinstance(space[0], np.ndarray)):
            return None
        low, high = (np.ravel(bound).astype(float) for bound in np.broadcast_arrays(*space))
        return (low, high) if np.isfinite([low, high]).all() and (low < high).all() else None

    def read(self, result: Any) -> Step:
        """Read Gymnasium's five values, robosuite's four, or dm_control's time step."""
        if len(result) == 5:
            _, _, terminated, truncated, info = result
        elif hasattr(result, "step_type"):
            truncated, info = result.last(), {}
            terminated = truncated and result.discount == 0
        else:
            _, _, done, info = result
            truncated = info.get("TimeLimit.truncated", False)
            terminated = done and not truncated
        if terminated and self._is_robosuite and self._core.timestep >= self._core.horizon:
            terminated, truncated = False, True
        flag = self._success(info)
        return Step(terminated or truncated, terminated, None if flag is None else bool(flag))

    def _success(self, info: Mapping[str, Any]) -> object:
        """Return the success flag from where the user said, or else from a usual place."""
        stated = self._stated_success
        if callable(stated):
            return stated(info)
        if stated is not None and stated not in info:
            raise RolloutError(f"success: {unknown_name('key of info', stated, info)}")
        for key in ("success", "is_success") if stated is None else (stated,):
            if key in info:
                return bool(info[key])
        if "tasks_to_complete" in info:  # FrankaKitchen
            return not info["tasks_to_complete"]
        return bool(self._core._check_success()) if self._is_robosuite else None
