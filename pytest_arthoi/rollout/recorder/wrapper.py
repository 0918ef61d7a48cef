"""One wrapper that writes each episode of a MuJoCo environment as a rollout and a manifest row."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.environments import Environment
from pytest_arthoi.rollout.recorder.episode import Episode
from pytest_arthoi.rollout.recorder.filing import Filing
from pytest_arthoi.rollout.recorder.names import Groups
from pytest_arthoi.storage.files import StrPath


def record_episodes(
    env: Any,
    out: StrPath,
    *,
    method: str,
    case: str,
    human: str,
    object: str | Sequence[str],
    parts: Groups,
    goal: Mapping[str, float] | Callable[[], Mapping[str, float]] | None = None,
    reference: Mapping[str, Any] | None = None,
    links: Groups | None = None,
    bodies: Sequence[str] | None = None,
    success: str | Callable[[Mapping[str, Any]], bool] | None = None,
    object_name: str = "",
    condition: str = "",
    seed: int | None = None,
    replace: bool = False,
) -> "RecordedEnv":
    """Wrap an environment, so that each episode becomes a rollout and a row of `out/manifest.csv`.

    Args:
        env: A Gymnasium, robosuite or dm_control environment that runs on MuJoCo.
        out: The folder. Other methods and cases can be recorded into it too, also at once.
        method, case, condition: The episodes' names in the manifest.
        human, object, parts, links, bodies: Names in the model, as for `Recorder`.
        goal: The position that each task joint must get to, for `goal_outcome_v1`; or a function
            that returns it at the start of each episode.
        reference: The motion to track, as from `reference_from`.
        success: The key of the environment's success flag in `info`, or a function of `info`.
            The usual places are known.
        object_name: The object's name in the manifest. The default is `object`.
        seed: Number the episodes from here. By default an episode takes the seed of its `reset`,
            or else the next number.
        replace: Drop the episodes of this method, case and condition that are there now, once
            the first new one is written.

    Returns:
        The environment, to be used as before. A Gymnasium one is in a `gymnasium.Wrapper`.
    """
    inner = env
    while inner is not None:
        if isinstance(inner, RecordedEnv):
            raise RolloutError("env: is recorded already; wrap the environment inside, `env.env`")
        inner = getattr(inner, "__dict__", {}).get("env")
    environment = Environment(env, success)
    names = {"human": human, "object": object, "parts": parts, "links": links, "bodies": bodies}
    begin = partial(Episode, environment, names, reference, goal)
    name = object_name or (object if isinstance(object, str) else "+".join(object))
    to = Filing(out, method, case, name, condition, seed or 0)
    if replace:
        to = to.replacing()
    gymnasium = sys.modules.get("gymnasium")
    kind = _gymnasium_kind() if gymnasium and isinstance(env, gymnasium.Env) else RecordedEnv
    return kind(env, environment, begin, to, numbered=seed is not None)


class RecordedEnv:
    """An environment whose episodes are written as they end. `record_episodes` makes it."""

    _episode: Episode | None = None

    def __init__(
        self,
        env: Any,
        environment: Environment,
        begin: Callable[[], Episode],
        to: Filing,
        *,
        numbered: bool,
    ) -> None:
        self.env = env
        self.manifest = to.manifest
        """The manifest, for `run_study`."""
        self.files: list[Path] = []
        """The rollouts that were written so far."""
        self._environment, self._begin, self._to = environment, begin, to
        self._numbered, self._own_endings = numbered, 0
        self._ended_at = np.inf  # The simulation's time when the last episode ended.

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        """End the running episode, if any, and reset the environment with these arguments."""
        seed = None if self._numbered else kwargs.get("seed")
        if self._episode and self._episode.broken and seed == self._to.seed:
            self._leave()  # It is tried again.
        self.end_episode()
        if seed is not None:
            self._to = self._to.numbered(int(seed))
        self._ended_at = np.inf
        return self.env.reset(*args, **kwargs)

    def step(self, action: Any) -> Any:
        """Step the environment. An episode begins with the first step after a reset."""
        if self._episode and self._episode.broken:
            self.end_episode()
        episode = self._episode or self._next_episode()
        if episode is None:
            return self.env.step(action)
        try:
            result = episode.step(self.env.step, action)
            said = self._environment.read(result)
            if said.success is not None:
                episode.flags.append(said.success)
        except BaseException:
            if episode.crashed:  # dm_control raises an error when the simulation diverges.
                self.end_episode()
            elif not episode.broken:  # A broken one is a crash, but only if the program goes on.
                self._leave()
            raise
        if said.ended:
            self._own_endings += 1
            self.end_episode(self._termination(episode) if said.terminated else "completed")
        return result

    def end_episode(self, termination: str = "completed") -> None:
        """Write the running episode now, if there is one. `reset` and `close` do that too."""
        if (episode := self._episode) is None:
            return
        arrays = episode.finished(termination)
        self._leave()
        self.files.append(self._to.write(arrays, episode.flags))
        self._to = self._to.numbered(self._to.seed + 1)

    def close(self) -> None:
        """End the running episode, if any, and close the environment.

        An episode that was only interrupted is left out, with a warning. That is so while an
        exception is being handled. It is also so if the environment ended all earlier episodes
        itself, as in a vector environment, unless this one stops at its first success.
        """
        if (episode := self._episode) and not (episode.whole or episode.crashed):
            ends_itself = 0 < len(self.files) <= self._own_endings
            stopped = episode.broken or episode.flags.count(True) == 1 == episode.flags[-1]
            if sys.exception() or (ends_itself and not stopped):
                self._leave()
                message = "close() left out an unfinished episode; call end_episode() to keep it"
                warnings.warn(f"{self.manifest}: {message}", stacklevel=2)
        try:
            self.end_episode()
        finally:
            self.env.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Any:
        if name == "env":  # not set yet, as while it is copied
            raise AttributeError(name)
        return getattr(self.env, name)

    def __del__(self) -> None:
        if self._episode is not None:
            warnings.warn(f"{self.manifest} lacks the last episode; call close()", stacklevel=1)

    def _leave(self) -> None:
        if self._episode:
            self._ended_at, self._episode = self._episode.clock, None

    def _next_episode(self) -> Episode | None:
        """Steps after an episode's end are not recorded, unless the environment reset itself."""
        if self._environment.physics()[1].time >= self._ended_at:
            return None
        self._to.check_free()
        self._episode = self._begin()
        return self._episode

    def _termination(self, episode: Episode) -> str:
        """Return the ending of an episode that the task ended, and not a time limit."""
        if episode.whole or episode.crashed:
            return "completed"
        if episode.flags:
            return "success" if episode.flags[-1] else "early_termination"
        self._leave()
        raise RolloutError(
            "env: ended an episode before its time limit, and has no success flag in a known "
            "place to tell a success from a fall; pass `success`, a key or a function of `info`"
        )


@cache
def _gymnasium_kind() -> type[RecordedEnv]:
    """Gymnasium is an extra, and its other wrappers take only its own kind of environment."""
    import gymnasium

    class RecordedGymnasiumEnv(RecordedEnv, gymnasium.Wrapper[Any, Any, Any, Any]):  # type: ignore[misc]
        def __init__(self, env: Any, *args: Any, numbered: bool) -> None:
            gymnasium.Wrapper.__init__(self, env)
            RecordedEnv.__init__(self, env, *args, numbered=numbered)

    return RecordedGymnasiumEnv
