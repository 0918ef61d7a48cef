"""The axis of environments in a batched log. A file without one is a batch of one."""

from typing import Any

from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS, GOAL, rows_of
from pytest_arthoi.rollout.format import ARRAYS, MAX_FRAMES
from pytest_arthoi.rollout.layout.files import Place
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import normalise


class Batch:
    """Finds each environment's part of an array."""

    def __init__(self, places: Places) -> None:
        self._places, self._form = places, places.layout.environments
        self.size = 1
        self.own: list[str] = []
        """The arrays that have the axis."""
        if self._form:
            self.own = [name for name, place in places.items() if self._has_axis(place, name)]
            shapes = {name: places.shapes[name] for name in self.own if rows_of(name)}
            for name, shape in shapes.items():
                if len(shape) < 2:
                    raise RolloutError(
                        f"{name} has shape {shape}, expected axes of environments and of steps"
                    )
            sizes = {name: shape[self._form.axis] for name, shape in shapes.items()}
            if not sizes and GOAL in self.own and places.shapes[GOAL]:  # Only the task is read.
                sizes[GOAL] = places.shapes[GOAL][0]
            self.size = self._agreed(sizes, "environments") or 0

    def _has_axis(self, place: Place, name: str) -> bool:
        """Simulated arrays have it. A reference array has it if it has an axis to spare."""
        entry, rows = self._places.layout.entry(name), rows_of(name)
        if entry.value is not None or entry.per_environment is not None:
            return entry.value is None and bool(entry.per_environment)
        if name in ENDINGS:
            return bool(place.file.shape(place.key))
        if rows != "T" and name != GOAL:
            return rows == "S"
        sizes = ARRAYS[name].sizes
        picks_one = rows and len(entry.columns or ()) == 1 and isinstance(sizes[1], int)
        return len(self._places.shapes[name]) > (2 if entry.pairs else len(sizes) + bool(picks_one))

    def rows(self, side: str) -> int | None:
        """Return the number of stored rows on which all arrays of one side agree, if it has any."""
        found = {}
        for name in self._places.sides[side]:
            if not (shape := self._places.shapes[name]):
                raise RolloutError(f"{name} is a single value, expected one row per frame")
            found[name] = shape[1 - self._form.axis if self._form and name in self.own else 0]
            if found[name] > MAX_FRAMES:
                raise RolloutError(
                    f"{name} has {found[name]:,} frames, past the limit of {MAX_FRAMES:,}"
                )
        return self._agreed(found, "rows")

    def _agreed(self, counts: dict[str, int], what: str) -> int | None:
        first, expected = next(iter(counts.items()), ("", None))
        for name, count in counts.items():
            if count != expected:
                raise RolloutError(
                    f"{name} has {count} {what} in its shape {self._places.shapes[name]}, "
                    f"expected {expected}, as in {first}"
                )
        return expected

    def chosen(self) -> int:
        """Return the one environment to score."""
        index = self._form.index if self._form else 0
        if self.size == 0:  # Only a reference that all environments share is being read.
            return 0
        if (index is None and self.size > 1) or (index or 0) >= self.size:
            raise RolloutError(
                f"holds {self.size} environments; set `environments.index` to one of 0 to "
                f"{self.size - 1}, or take them all with `arthoi import batched`"
            )
        return index or 0

    def load(self, environment: int, place: Place, name: str) -> NDArray[Any]:
        """Return what a place holds for one environment."""
        array = place.load()
        if self._form is None or not self._has_axis(place, name):
            return array
        has_steps = array.ndim > 1 and array.size != self.size and name != GOAL
        axis = self._form.axis if has_steps else 0
        if array.shape[axis:][:1] != (self.size,) and array.shape != (1, self.size):
            raise RolloutError(
                f"{place.key} has shape {array.shape}, expected {self.size} environments"
            )
        later = axis == 1 or array.shape[0] != self.size
        own: NDArray[Any] = array[:, environment, ...] if later else array[environment, ...]
        return own

    def origin(self, environment: int) -> NDArray[Any] | None:
        """Return where in the world an environment stands, if the layout says."""
        if self._form is None or (key := self._form.origins) is None:
            return None
        origins = normalise(key, self._places.files.main.load(key), "number")
        if origins.shape != (self.size, 3):
            raise RolloutError(f"{key} has shape {origins.shape}, expected ({self.size}, 3)")
        origin: NDArray[Any] = origins[environment]
        return origin
