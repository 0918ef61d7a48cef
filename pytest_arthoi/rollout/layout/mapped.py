"""A file seen through a layout: the rollout of any one of its environments and episodes."""

import math
from collections.abc import Container, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import PickledError
from pytest_arthoi.rollout.axes import ENDINGS, NAMED_BY, POSITIONS, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.batch import Batch
from pytest_arthoi.rollout.layout.convert import Converter
from pytest_arthoi.rollout.layout.episodes import Episode, episodes
from pytest_arthoi.rollout.layout.files import Place
from pytest_arthoi.rollout.layout.first_frame import log_lacks_first_frame, nearer_row
from pytest_arthoi.rollout.layout.places import PLACE_IN_FORMAT, Places
from pytest_arthoi.rollout.layout.timing import Clock
from pytest_arthoi.rollout.shapes import check_shapes
from pytest_arthoi.rollout.task import Task
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.rollout.values import normalise

Arrays: TypeAlias = dict[str, NDArray[Any]]

_GOAL = "object_joint_goal"


class Mapped:
    """Arrays without an axis of time are converted at once, the others when asked for."""

    def __init__(self, places: Places, task: Task | None) -> None:
        self.places, self._convert = places, Converter(places)
        self._rows = {name: rows_of(name) for name in places if name not in ENDINGS}
        self._pickled: dict[str, tuple[int, ...]] = {}
        self._shared: Arrays = {}
        self._one_episode = False
        self.batch = Batch(places)
        self._task, self._fixed = task, self._read_fixed(task)
        fps = normalise("fps", self._fixed["fps"], "number").ravel()
        if fps.size != 1 or not 0 < fps[0] < math.inf:
            raise RolloutError(f"fps is {fps[:3].tolist()}, expected one finite number above 0")
        self._clock = Clock(places, float(fps[0]))
        self._stored_frames = self.batch.rows("T")
        self.steps = self.batch.rows("S") or 0
        if (batched := places.form.environments) and (
            0 < self.steps < self.batch.size == self._stored_frames
        ):
            raise RolloutError(
                f"would hold {self.batch.size} environments of {self.steps} steps, for a reference "
                f"of {self._stored_frames} frames; write `axis: {1 - batched.axis}`"
            )
        self.has_both_sides = "S" in self._rows.values() and (
            "T" in self._rows.values() or _GOAL in places
        )
        self.stated_units = places.form.stated_units
        if places.form.skip_checks:
            self._fixed["skip_checks"] = np.array(sorted(places.skipped_checks))
        if self._may_lack_first_frame():
            each = map(self.episodes, range(self.batch.size))
            trim = places.form.trim
            frames = self._clock.frames(self._stored_frames or 0) + trim.start + trim.end
            if log_lacks_first_frame(each, frames, trim.end, self._begins_a_step_later):
                self._clock.set_lag(-1)
                self._shared.clear()
        if "ref_phases" in self._fixed and self._stored_frames:
            phases = self._clock.phases(self._fixed["ref_phases"], self._stored_frames)
            self._fixed["ref_phases"] = phases

    def _may_lack_first_frame(self) -> bool:
        form = self.places.form
        if not (form.done and form.done.shows_next_episode and self.steps and self._stored_frames):
            return False
        stated = form.lag_frames or form.done.counter
        return not stated and "lag" not in self.places.skipped_checks

    def _begins_a_step_later(self, environment: int, reset: int) -> bool:
        """Return whether the log's first pose is a step after the pose of a reset."""
        if not {"body_pos", "ref_body_pos"} <= self._rows.keys():
            return False
        start = self.places.form.trim.start
        first, later = (
            self._side("S", environment, slice(row + start, row + start + 2))["body_pos"]
            for row in (0, reset)
        )
        frames = self._side("T", environment, slice(None))["ref_body_pos"][:2]
        if not first.shape == later.shape == frames.shape or len(frames) < 2:
            return False
        first, later, frames = (normalise("body_pos", a, "number") for a in (first, later, frames))
        by_the_reference = nearer_row(first[0], frames), nearer_row(later[0], frames)
        return by_the_reference == (1, 0) or nearer_row(first[0], later) == 1

    def _read_fixed(self, task: Task | None) -> Arrays:
        places, fixed = self.places, {}
        if "schema_version" in places:
            Rollout.check_version(places["schema_version"].load())
        if "fps" not in places:
            raise RolloutError("fps is missing; state it in the layout, as in `arrays: {fps: 50}`")
        timeless = [name for name, rows in self._rows.items() if rows is None]
        for name in sorted(timeless, key=lambda name: name not in NAMED_BY.values()):
            if name != _GOAL and (array := self._load(name, 0)) is not None:
                as_it_is = self._convert.leaves_as_it_is(name, array)
                fixed[name] = array if as_it_is else self._convert(name, array)
        if task:
            supplied = task.joint_arrays(fixed)
            self._convert.names["joint_names"] = supplied["joint_names"].tolist()
            self._pickled = {n: s for n, s in self._pickled.items() if n not in supplied}
            fixed |= supplied
        if "joint_types" in fixed:
            types = normalise("joint_types", fixed["joint_types"].ravel(), "text").tolist()
            self._convert.prismatic = [t.strip().lower() in ("prismatic", "slide") for t in types]
        return fixed | self._goal(0)

    def _goal(self, environment: int) -> Arrays:
        """It is read after the joints' types, as its units depend on them."""
        goal = self._load(_GOAL, environment) if _GOAL in self.places else None
        return {} if goal is None else {_GOAL: self._convert(_GOAL, goal)}

    def _load(self, name: str, environment: int) -> NDArray[Any] | None:
        """An object array is an error only once something needs it."""
        place = self.places[name]
        try:
            return self.batch.load(environment, place, name)
        except PickledError:
            if self._rows[name] == "S" or name == "fps" or name in self.places.form.arrays:
                raise
            self._pickled[name] = place.file.header(place.key).shape
            return None

    def episodes(self, environment: int) -> Iterator[Episode]:
        """Yield the episodes of one environment, in order."""
        return episodes(self.places, partial(self.batch.load, environment), self.steps)

    def fits(self, episode: Episode) -> bool:
        """Return whether the log goes on long enough for the episode to reach its last frame."""
        if self._stored_frames is None:
            return True
        rows = self._clock.simulated(episode, self.steps, None)
        return bool(rows.stop - rows.start >= self._clock.frames(self._stored_frames))

    def _side(self, side: str, environment: int, rows: slice) -> Arrays:
        arrays: Arrays = {}
        self._clock.next_reference()
        for name in [name for name, own in self._rows.items() if own == side]:
            if name in self._shared:
                arrays[name] = self._shared[name]
            elif (stored := self._load(name, environment)) is not None:
                place = self.places[name]
                own = self.batch.has_axis(place, name)
                moved = own and name.removeprefix("ref_") in POSITIONS
                origin = self.batch.origin(environment) if moved else None
                arrays[name] = stored[rows]
                if moved or not self._convert.leaves_as_it_is(name, stored):
                    spare = self._is_read_once(place) and place.file.release(place.key)
                    arrays[name] = self._convert(name, arrays[name], origin, in_place=spare)
                if side == "T":
                    arrays[name] = self._clock.reference(name, arrays[name])
                    if not own:
                        self._shared[name] = arrays[name]
        return arrays

    def _is_read_once(self, place: Place) -> bool:
        return self._one_episode and [*self.places.values()].count(place) == 1

    def arrays(self, environment: int, episode: Episode) -> Arrays:
        """Return one episode under the format's names, not yet validated."""
        rows = self._clock.simulated(episode, episode.stop, self._stored_frames)
        if episode.restart and self._stored_frames == self.steps:
            self._refuse_logged_reference(environment, episode.restart)
        return {
            **self._fixed,
            **(self._goal(environment) if environment else {}),
            "termination": np.array(episode.termination),
            "valid_frames": np.array(rows.stop - rows.start),
            **self._side("T", environment, slice(None)),
            **self._side("S", environment, rows),
        }

    def _refuse_logged_reference(self, environment: int, restart: int) -> None:
        """A reference logged step by step starts again with each episode, and its end is lost."""
        name = "ref_body_pos"
        if name in self._rows and (stored := self._load(name, environment)) is not None:
            first, before, after = normalise(name, stored[[0, restart - 1, restart]], "number")
            if np.abs(after - first).sum() < 0.1 * np.abs(after - before).sum():
                raise RolloutError(
                    f"{name} starts again at row {restart}, as the episode does, so it is not the "
                    "whole reference; give that with `reference: {file: …}` or --reference"
                )

    def validated(self, arrays: Arrays, keep: Container[str] | None = None) -> Rollout:
        """Check types, shapes and values, as for a file in the format."""

        def load(name: str) -> NDArray[Any]:
            if name in self._pickled:
                raise PickledError(self.places[name].key)
            return arrays[name]

        shapes = {name: array.shape for name, array in arrays.items()} | self._pickled
        in_order = {name: shapes[name] for name in sorted(shapes, key=PLACE_IN_FORMAT.__getitem__)}
        return Rollout(in_order, load, keep)

    def rollout(self, keep: Container[str] | None = None) -> Rollout:
        """Return the first episode of the environment that the layout names."""
        environment = self.batch.chosen()
        self._one_episode = True
        arrays = self.arrays(environment, next(self.episodes(environment)))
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

    def reference_arrays(self) -> Arrays:
        """Return the arrays that have no simulated rows."""
        return self._fixed | self._side("T", self.batch.chosen(), slice(None))

    def reference(self) -> Rollout:
        """Return the reference, with each simulated array whose sizes it fixes at no valid row."""
        arrays = self.reference_arrays()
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
