"""A recorder that an environment's `step` drives, in place of the user's loop."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder import Recorder
from pytest_arthoi.rollout.recorder.environments import Environment
from pytest_arthoi.rollout.recorder.joints import scaled_actions
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.rollout.recorder.stepping import watching

_RATE_OF_ENVIRONMENT = 1e-9
"""An `fps` that stands for one row for each step of the environment. The first step sets it."""


class Episode(Recorder):
    """Rows end with the reference, if there is one; the environment may run on."""

    def __init__(
        self,
        environment: Environment,
        names: Mapping[str, Any],
        reference: Mapping[str, Any] | None,
        goal: Mapping[str, float] | Callable[[], Mapping[str, float]] | None,
    ) -> None:
        """Check the task before anything runs. `names` are the Recorder's."""
        super().__init__(*environment.physics(), fps=_rate(reference), **names)
        self._reference, self._goal = reference, goal() if callable(goal) else goal
        self._action_range = environment.action_range()
        _, self._scheduled = self._task(reference, self._goal)
        self.flags: list[bool] = []
        """The environment's success flag after each of its steps, if it has one."""
        self.broken = False
        """Whether the environment's own `step` raised an error."""

    @property
    def whole(self) -> bool:
        """Whether it has all of its reference's frames."""
        return self._rows >= self._scheduled

    @property
    def clock(self) -> float:
        """The simulation's time after the last step."""
        return float(self._clock)

    def step(self, env_step: Callable[[Any], Any], action: Any) -> Any:
        """Run `env_step(action)`, record it, and return its result."""
        if self._action_range:
            self._action = np.array(action, float).ravel()
        before = self._clock
        try:
            with watching(self._data, self._after_step):
                result = env_step(action)
        except Exception as error:
            self.broken = not isinstance(error, RolloutError)
            raise
        if self._clock == before and not self._crashed:
            raise RolloutError(
                "env: its step() made no call of `mujoco.mj_step` or `mujoco.mj_step2`, so its "
                "physics steps cannot be seen; call them by these full names, or use a Recorder"
            )
        if self._fps == _RATE_OF_ENVIRONMENT:
            self._fps = round(1 / (max(1, self._steps) * self._timestep), 9)
            if not self._crashed:
                self._add_row()
        return result

    def finished(self, termination: str) -> dict[str, Array]:
        """Return the rollout."""
        if self._fps == _RATE_OF_ENVIRONMENT:  # The first step raised an error.
            self._fps = 1 / self._timestep
        self._crashed |= self.broken
        arrays = self.arrays(self._reference, termination, goal=self._goal)
        if self._action_range and self._steps:
            arrays["action"] = scaled_actions(arrays["action"], *self._action_range).astype("f4")
        return arrays

    def _after_step(self) -> None:
        if self._stepped() and self._rows < self._scheduled:
            self._gather(self._data)


def _rate(reference: Mapping[str, Any] | None) -> float:
    if not isinstance(reference, Mapping | None):
        raise RolloutError(
            f"reference: found {reference!r}; expected arrays, as from reference_from(run)"
        )
    return float(np.ravel((reference or {}).get("fps", _RATE_OF_ENVIRONMENT))[0])
