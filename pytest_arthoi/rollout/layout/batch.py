"""The axis of environments in a batched log. A file without one is a batch of one."""

from typing import Any

from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS, rows_of
from pytest_arthoi.rollout.format import ARRAYS, MAX_FRAMES
from pytest_arthoi.rollout.layout.files import Place
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import normalise


class Batch:
    """Finds each environment's part of an array."""

    def __init__(self, places: Places) -> None:
        self._places, self._form = places, places.form.environments
        self._shapes = {name: shape for name, shape in places.shapes.items() if rows_of(name)}
        self.size = 1
        if self._form:
            axis, own = self._form.axis, [n for n in self._shapes if self.has_axis(places[n], n)]
            for name in own:
                if len(self._shapes[name]) < 2:
                    raise RolloutError(
                        f"{name} has shape {self._shapes[name]}, expected axes of environments "
                        "and of steps"
                    )
            self.size = self._agreed({n: self._shapes[n][axis] for n in own}, "environments", 0)

    def has_axis(self, place: Place, name: str) -> bool:
        """Simulated arrays have it. A reference array has it if it has an axis to spare."""
        if self._form is None or (entry := self._places.entry(name)).value is not None:
            return False
        rows = rows_of(name)
        if entry.per_environment is not None:
            return entry.per_environment
        if name == "object_joint_goal":
            return len(self._places.shapes[name]) > 1
        if rows != "T":
            return rows == "S" or (name in ENDINGS and bool(place.file.header(place.key).shape))
        sizes = ARRAYS[name].sizes
        picks_one = (
            bool(entry.columns) and isinstance(sizes[1], int) and len(entry.columns or ()) == 1
        )
        return len(self._shapes[name]) > (2 if entry.pairs else len(sizes) + picks_one)

    def rows(self, side: str) -> int | None:
        """Return the number of stored rows on which all arrays of one side agree."""
        found = {}
        for name, shape in self._shapes.items():
            if rows_of(name) == side:
                if not shape:
                    raise RolloutError(f"{name} is a single value, expected one row per frame")
                batched = self._form and self.has_axis(self._places[name], name)
                found[name] = shape[1 - self._form.axis if self._form and batched else 0]
                if found[name] > MAX_FRAMES:
                    raise RolloutError(
                        f"{name} has {found[name]:,} frames, past the limit of {MAX_FRAMES:,}"
                    )
        return self._agreed(found, "rows", 0) if found else None

    def _agreed(self, counts: dict[str, int], what: str, default: int) -> int:
        first, expected = next(iter(counts.items()), ("", default))
        for name, count in counts.items():
            if count != expected:
                raise RolloutError(
                    f"{name} has {count} {what} in its shape {self._shapes[name]}, "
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
        if self._form is None or not self.has_axis(place, name):
            return array
        has_steps = array.ndim > 1 and array.size != self.size and name != "object_joint_goal"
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
