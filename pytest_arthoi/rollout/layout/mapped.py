"""A file seen through a layout: the rollout of any one of its environments and episodes."""

import math
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import PickledError
from pytest_arthoi.rollout.axes import ENDINGS, GOAL, NAMED_BY, POSITIONS, Arrays, rows_of
from pytest_arthoi.rollout.checker import Checker
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.batch import Batch
from pytest_arthoi.rollout.layout.convert import Converter
from pytest_arthoi.rollout.layout.episodes import Episode, episodes
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.layout.timing import Clock, check_rates
from pytest_arthoi.rollout.shapes import check_shapes
from pytest_arthoi.rollout.task import Task
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.rollout.values import normalise


class Mapped:
    """Arrays without an axis of time are converted at once, the others when asked for.

    Simulated row t + `lag` is the instant of reference row t.
    """

    def __init__(self, places: Places, task: Task | None, lag: int) -> None:
        self.places, self.batch, self._task = places, Batch(places), task
        self.layout, self.stated_units = places.layout, places.layout.stated_units
        self._convert = Converter(places)
        self._pickled: dict[str, tuple[int, ...]] = {}
        self._shared: Arrays = {}
        self._last_use: Container[str] = ()
        """The arrays that will not be read again, and so may be converted in place."""
        self._fixed = self._read_fixed()
        fps = normalise("fps", self._fixed["fps"], "number").ravel()
        if fps.size != 1 or not 0 < fps[0] < math.inf:
            raise RolloutError(f"fps is {fps[:3].tolist()}, expected one finite number above 0")
        check_rates(places, fps.item())
        self.clock = Clock(places.layout, fps.item(), lag, self.batch.rows("T"))
        self.steps = self.batch.rows("S") or 0
        if (batched := places.layout.environments) and (
            0 < self.steps < self.batch.size == self.clock.stored
        ):
            raise RolloutError(
                f"would hold {self.batch.size} environments of {self.steps} steps, for a reference "
                f"of {self.clock.stored} frames; write `axis: {1 - batched.axis}`"
            )
        if places.layout.skip_checks:
            self._fixed["skip_checks"] = np.array(sorted(places.skipped_checks))
        if "ref_phases" in self._fixed:
            self._fixed["ref_phases"] = self.clock.phases(self._fixed["ref_phases"])

    def _read_fixed(self) -> Arrays:
        """Names come first, as they put the others in order. The goal's unit needs joint_types."""
        if "schema_version" in self.places:
            Rollout.check_version(self.places["schema_version"].load())
        if "fps" not in self.places:
            raise RolloutError("fps is missing; state it in the layout, as in `arrays: {fps: 50}`")
        names = [name for name in self.places.sides[None] if name not in (*ENDINGS, GOAL)]
        fixed = self._converted(sorted(names, key=lambda name: name not in NAMED_BY.values()), 0)
        if self._task:
            supplied = self._task.joint_arrays(fixed)
            self._convert.columns.names["joint_names"] = supplied["joint_names"].tolist()
            self._pickled = {n: s for n, s in self._pickled.items() if n not in supplied}
            fixed |= supplied
        if "joint_types" in fixed:
            types = normalise("joint_types", fixed["joint_types"].ravel(), "text").tolist()
            self._convert.prismatic = [t.strip().lower() in ("prismatic", "slide") for t in types]
        return fixed | self._converted(self.places.keys() & {GOAL}, 0)

    def _load(self, name: str, environment: int) -> NDArray[Any] | None:
        """An object array is an error only once something needs it."""
        try:
            return self.batch.load(environment, self.places[name], name)
        except PickledError:
            if rows_of(name) == "S" or name == "fps" or name in self.layout.arrays:
                raise
            self._pickled[name] = self.places.shapes[name]
            return None

    def _converted(self, names: Iterable[str], environment: int, rows: Any = ...) -> Arrays:
        """Return these arrays of one environment in the format's terms."""
        arrays = {}
        for name in names:
            if (stored := self._load(name, environment)) is None:
                continue
            moved = name in self.batch.own and name.removeprefix("ref_") in POSITIONS
            origin = self.batch.origin(environment) if moved else None
            in_place = name in self._last_use and self.places[name].release()
            arrays[name] = self._convert(name, stored[rows], origin, in_place=in_place)
        return arrays

    def simulated(self, environment: int, rows: slice) -> Arrays:
        """Return these rows of the simulated arrays."""
        return self._converted(self.places.sides["S"], environment, rows)

    def task_arrays(self, environment: int) -> Arrays:
        """Return the arrays with no simulated rows. What environments share is converted once."""
        goal = self._converted({GOAL}.intersection(self.batch.own), environment)
        names = [name for name in self.places.sides["T"] if name not in self._shared]
        arrays = self.clock.reference(self._converted(names, environment))
        self._shared |= {name: arrays[name] for name in arrays if name not in self.batch.own}
        return self._fixed | goal | arrays | self._shared

    def episodes(self, environment: int) -> Iterator[Episode]:
        """Yield the episodes of one environment, in order."""
        return episodes(self.places, partial(self.batch.load, environment), self.steps)

    def fits(self, episode: Episode) -> bool:
        """Return whether the log goes on long enough for the episode to reach its last frame."""
        rows = self.clock.simulated(episode, self.steps)
        return bool(rows.stop - rows.start >= self.clock.frames)

    def arrays(self, environment: int, episode: Episode) -> Arrays:
        """Return one episode under the format's names, not yet validated."""
        rows = self.clock.simulated(episode, episode.stop)
        if episode.restart and self.clock.stored == self.steps:
            self._refuse_logged_reference(environment, episode.restart)
        ending = {
            "termination": np.array(episode.termination),
            "valid_frames": np.array(rows.stop - rows.start),
        }
        return self.task_arrays(environment) | ending | self.simulated(environment, rows)

    def first_episode(self, environment: int) -> Arrays:
        """Return the `arrays` of an environment's first episode."""
        return self.arrays(environment, next(self.episodes(environment)))

    def _refuse_logged_reference(self, environment: int, restart: int) -> None:
        """A reference logged step by step starts again with each episode, and its end is lost."""
        name = "ref_body_pos"
        if name in self.places and (stored := self._load(name, environment)) is not None:
            first, before, after = normalise(name, stored[[0, restart - 1, restart]], "number")
            if np.abs(after - first).sum() < 0.1 * np.abs(after - before).sum():
                raise RolloutError(
                    f"{name} starts again at row {restart}, as the episode does, so it is not the "
                    "whole reference; give that with `reference: {file: …}` or --reference"
                )

    def validated(
        self, arrays: Arrays, keep: Container[str] | None = None, passed: Container[str] = ()
    ) -> Rollout:
        """Check types, shapes and values, as for a file in the format."""

        def load(name: str) -> NDArray[Any]:
            if name in self._pickled:
                raise PickledError(self.places[name].key)
            return arrays[name]

        shapes = {name: array.shape for name, array in arrays.items()} | self._pickled
        in_order = {name: shapes[name] for name in ARRAYS if name in shapes}
        return Rollout(in_order, load, keep, passed)

    def checker(self) -> Checker:
        """Return what validates and checks the `arrays` of many episodes."""
        own = {*ENDINGS, *self.places.sides["S"], *self.batch.own}
        return Checker(own, self.stated_units, self.validated)

    def rollout(self, keep: Container[str] | None = None) -> Rollout:
        """Return the first episode of the environment that the layout names."""
        places = [*self.places.values()]
        self._last_use = {
            name
            for name, entry in self.layout.arrays.items()
            if (entry.unit or entry.order == "xyzw") and places.count(self.places[name]) == 1
        }
        arrays = self.first_episode(self.batch.chosen())
        if keep is None or "mesh_points" in keep:
            arrays |= self._task_meshes(arrays)
        return self.validated(arrays, keep)

    def _task_meshes(self, arrays: Arrays) -> Arrays:
        """The object's surface comes from the task file, if there is a skin to test on it."""
        if not self._task or "mesh_points" in arrays or {"skin_points", "link_names"} - {*arrays}:
            return {}
        from pytest_arthoi.rollout.task_meshes import mesh_arrays

        links = normalise("link_names", arrays["link_names"].ravel(), "names").tolist()
        return mesh_arrays(self._task.path, links)

    def reference(self) -> Rollout:
        """Return the reference, with each simulated array whose sizes it fixes at no valid row."""
        arrays = self.task_arrays(self.batch.chosen())
        shapes = check_shapes(tuple((name, array.shape) for name, array in arrays.items())).arrays
        known: dict[str | int, int] = {"S": 0}
        for name, shape in shapes.items():
            known |= zip(ARRAYS[name].sizes, shape, strict=True)
        if "T" not in known:  # A task with only a goal takes its length from the simulated rows.
            known["S"], arrays["valid_frames"] = 2, np.array(0)
        for name, (_, sizes, _) in ARRAYS.items():
            if rows_of(name) == "S" and all(isinstance(s, int) or s in known for s in sizes):
                arrays[name] = np.zeros([s if isinstance(s, int) else known[s] for s in sizes])
        return self.validated(arrays)
