"""What differs between Gymnasium, robosuite and dm_control, for the recording of episodes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder import native
from pytest_arthoi.rollout.recorder.names import Array


class Step(NamedTuple):
    """What an environment's `step` said."""

    ended: bool
    terminated: bool
    """The task ended it, and not a time limit."""
    info: Mapping[str, Any]


class Environment:
    """An environment under any number of wrappers."""

    def __init__(self, env: Any) -> None:
        if hasattr(env, "num_envs"):
            raise RolloutError(
                "env: is a vector environment; wrap each environment inside it, in the function "
                "that makes it, and give each a `seed` of its own"
            )
        self._env, self._core = env, getattr(env, "unwrapped", env)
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
            return Step(result.last(), result.last() and result.discount == 0, {})
        else:
            _, _, done, info = result
            truncated = info.get("TimeLimit.truncated", False)
            terminated = done and not truncated
        if terminated and self._is_robosuite and self._core.timestep >= self._core.horizon:
            return Step(True, False, info)
        return Step(terminated or truncated, terminated, info)

    def success(self, info: Mapping[str, Any]) -> bool | None:
        """Return the environment's own success flag, if it has one in a usual place."""
        if "success" in info:
            return bool(info["success"])
        if "is_success" in info:
            return bool(info["is_success"])
        if "tasks_to_complete" in info:  # FrankaKitchen
            return not info["tasks_to_complete"]
        return bool(self._core._check_success()) if self._is_robosuite else None
