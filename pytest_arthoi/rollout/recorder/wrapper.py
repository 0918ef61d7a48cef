"""One wrapper that writes each episode of a MuJoCo environment as a rollout and a manifest row."""

import dataclasses
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.importing.folder import Destination, write_rollouts
from pytest_arthoi.rollout.importing.manifest import MANIFEST, read_rows
from pytest_arthoi.rollout.recorder.environments import Environment
from pytest_arthoi.rollout.recorder.episode import RATE_OF_ENVIRONMENT, Episode
from pytest_arthoi.rollout.recorder.names import Groups
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.manifest import seed_key

_Flag = Callable[[Mapping[str, Any]], bool | None]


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
        replace: Drop the earlier episodes of this method, case and condition.

    Returns:
        The environment, to be used as before. A Gymnasium one is in a `gymnasium.Wrapper`.
    """
    inner = env
    while inner is not None:
        if isinstance(inner, RecordedEnv):
            raise RolloutError("env: is recorded already; wrap the environment inside, `env.env`")
        inner = getattr(inner, "__dict__", {}).get("env")
    environment = Environment(env)

    def begin() -> Episode:
        episode = Episode(
            *environment.physics(),
            fps=RATE_OF_ENVIRONMENT if reference is None else _rate(reference),
            human=human,
            object=object,
            parts=parts,
            links=links,
            bodies=bodies,
        )
        episode.begin(reference, goal() if callable(goal) else goal, environment.action_range())
        return episode

    name = object_name or (object if isinstance(object, str) else "+".join(object))
    to = Destination(out, method, case, name, condition, seed or 0, replace)
    flag = partial(_entry, success) if isinstance(success, str) else success or environment.success
    gymnasium = sys.modules.get("gymnasium")
    kind = _gymnasium_kind() if gymnasium and isinstance(env, gymnasium.Env) else RecordedEnv
    return kind(env, environment, begin, flag, to, numbered=seed is not None)


class RecordedEnv:
    """An environment whose episodes are written as they end. `record_episodes` makes it."""

    _episode: Episode | None = None

    def __init__(
        self,
        env: Any,
        environment: Environment,
        begin: Callable[[], Episode],
        flag: _Flag,
        to: Destination,
        *,
        numbered: bool,
    ) -> None:
        self.env = env
        self.manifest = Path(to.out, MANIFEST)
        """The manifest, for `run_study`."""
        self.files: list[Path] = []
        """The rollouts that were written so far."""
        self._environment, self._begin, self._flag, self._to = environment, begin, flag, to
        self._numbered, self._own_endings = numbered, 0
        self._ended_at = np.inf  # The simulation's time when the last episode ended.

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        """End the running episode, if any, and reset the environment with these arguments."""
        self.end_episode()
        if kwargs.get("seed") is not None and not self._numbered:
            self._to = dataclasses.replace(self._to, seed=int(kwargs["seed"]))
        self._ended_at = np.inf
        return self.env.reset(*args, **kwargs)

    def step(self, action: Any) -> Any:
        """Step the environment. An episode begins with the first step after a reset."""
        episode = self._episode or self._next_episode()
        if episode is None:
            return self.env.step(action)
        try:
            result = episode.step(self.env.step, action)
            said = self._environment.read(result)
            if (flag := self._flag(said.info)) is not None:
                episode.flags.append(bool(flag))
        except BaseException:
            if episode.crashed:  # dm_control raises an error when the simulation diverges.
                self.end_episode()
            self._episode, self._ended_at = None, episode.clock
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
        self._episode, self._ended_at = None, episode.clock
        rollout = Rollout({name: array.shape for name, array in arrays.items()}, arrays.__getitem__)
        cells = {} if any(key.startswith("ref_") for key in arrays) else {"scheduled_frames": ""}
        if flags := episode.flags:
            cells["env_success"] = str(any(flags)).lower()
            cells["env_success_at_end"] = str(flags[-1]).lower()
        self.files += write_rollouts([(rollout, "recorded")], self._to, (), cells).files
        self._to = dataclasses.replace(self._to, seed=self._to.seed + 1, replace=False)

    def close(self) -> None:
        """End the running episode, if any, and close the environment.

        If the environment ended all earlier episodes itself, this one was only interrupted, as
        when a vector environment is closed. It is left out, unless its task is done.
        """
        episode = self._episode
        if episode and 0 < len(self.files) <= self._own_endings and not episode.decided:
            self._episode = None
            message = "close() left out an unfinished episode; call end_episode() to keep it"
            warnings.warn(f"{self.manifest}: {message}", stacklevel=2)
        self.end_episode()
        self.env.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        if kind is not None:  # An episode that an error cut short is no result.
            self._episode = None
        self.close()

    def __getattr__(self, name: str) -> Any:
        if name == "env":  # not set yet, as while it is copied
            raise AttributeError(name)
        return getattr(self.env, name)

    def __del__(self) -> None:
        if self._episode is not None:
            warnings.warn(f"{self.manifest} lacks the last episode; call close()", stacklevel=1)

    def _next_episode(self) -> Episode | None:
        """Steps after an episode's end are not recorded, unless the environment reset itself."""
        if self._environment.physics()[1].time >= self._ended_at:
            return None
        to = self._to
        if not to.replace and any(
            to.owns(row) and seed_key(row["seed"]) == str(to.seed)
            for row in read_rows(self.manifest)
        ):
            raise RolloutError(
                f"{self.manifest}: has seed {to.seed} of {to.method} on {to.case} already; pass "
                "replace=True to drop its earlier episodes, or seed=N to number the new ones from N"
            )
        self._episode = self._begin()
        return self._episode

    def _termination(self, episode: Episode) -> str:
        """Return the ending of an episode that the task ended, and not a time limit."""
        if episode.whole or episode.crashed:
            return "completed"
        if episode.flags:
            return "success" if episode.flags[-1] else "early_termination"
        self._episode, self._ended_at = None, episode.clock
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


def _rate(reference: Mapping[str, Any]) -> float:
    if not isinstance(reference, Mapping):
        raise RolloutError(
            f"reference: found {reference!r}; expected arrays, as from reference_from(run)"
        )
    return float(np.ravel(reference["fps"])[0]) if "fps" in reference else RATE_OF_ENVIRONMENT


def _entry(key: str, info: Mapping[str, Any]) -> bool:
    if key not in info:
        raise RolloutError(f"success: {unknown_name('key of info', key, info)}")
    return bool(info[key])
