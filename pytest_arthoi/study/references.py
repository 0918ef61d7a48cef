"""Tell whether two rollouts have the same reference, from a few kilobytes of each.

The fingerprint of an array is its mean over each of some stretches of time. Rounding moves a mean
no further than it moves the values, so a copy in float32 or to three decimals still agrees.
"""

from base64 import b64decode, b64encode
from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.rollout.axes import POSITIONS, named_axes, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.validated import Rollout

_JOINTS, _ACTIVE, _PHASES = "ref_object_joint_pos", "joint_active", "ref_phases"
_GOAL = "object_joint_goal"
_TASK = (_ACTIVE, _PHASES, _GOAL)
_NUMBERS_PER_ARRAY, _FEWEST_STRETCHES, _MOST_COLUMNS = 256, 4, 1024
_ROUNDING, _HALF_PRECISION = 6e-4, 5e-4
_FAR_M, _NEAR_M, _MOVES = 1.0, 0.5, 0.05


class Reference(NamedTuple):
    """The fingerprint of a rollout's reference. Make one with `Reference.of`."""

    fps: float
    frames: int
    """0 for a rollout that has a goal and no reference."""
    up_axis: int
    starts_on_it: bool
    """False if the simulated scene starts far from the reference's."""
    names: Mapping[str, list[str]]
    means: Mapping[str, NDArray[np.float32]]
    """By array: a row for each stretch of time, then the array's other axes."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, rollout: Rollout) -> Self:
        """Fingerprint the reference arrays that the rollout holds in memory."""
        held = [name for name in _compared() if rollout.holds(name)]
        listed = {names for name in held for _, names in named_axes(name) if rollout.holds(names)}
        starts = (
            rollout[name][:1] - rollout[f"ref_{name}"][:1]
            for name in POSITIONS
            if rollout.holds(name) and rollout.holds(f"ref_{name}")
        )
        return cls(
            rollout.fps,
            rollout.scheduled_frames * any(rows_of(name) == "T" for name in rollout),
            rollout.up_axis,
            not any((np.abs(start) > _NEAR_M).any() for start in starts),
            {names: rollout.names(names) for names in sorted(listed)},
            {name: _means(name, rollout[name]).astype("<f4") for name in held},
        )

    def as_json(self) -> dict[str, Any]:
        """Return the fingerprint in plain JSON types."""
        means = {n: [a.shape, b64encode(a.tobytes()).decode()] for n, a in self.means.items()}
        return self._asdict() | {"means": means}

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Self:
        """Return the fingerprint that `as_json` gave."""
        means = {
            name: np.frombuffer(b64decode(text), "<f4").reshape(shape)
            for name, (shape, text) in content["means"].items()
        }
        return cls(**{**content, "means": means})

    @np.errstate(all="ignore")
    def difference(self, other: "Reference", arrays: Container[str] = ARRAYS) -> str | None:
        """Say in words how two references differ in `arrays`, or return None if they agree.

        They are compared on the arrays that both have, with named entries in any order. A whole
        scene may stand a metre or more aside, as in the environments of a batched simulator.
        """
        timed = self.frames and other.frames
        if timed and abs(self.fps - other.fps) > _HALF_PRECISION * self.fps:
            return f"fps is {self.fps:g} in one and {other.fps:g} in the other"
        if timed and self.frames != other.frames:
            return f"one has {self.frames:,} frames and the other {other.frames:,}"
        for name in (_ACTIVE, _PHASES):
            stated = [each for each in (self, other) if name in each.means]
            if name in arrays and len(stated) == 1 and stated[0]._changes_the_task(name):
                return f"only one has {name}"
        origin = None
        for name in (n for n in self.means if n in other.means and n in arrays):
            if self.up_axis != other.up_axis and isinstance(ARRAYS[name].sizes[-1], int):
                continue  # Their coordinates have other axes.
            if left_out := self._needed_only_here(other, name) or other._needed_only_here(
                self, name
            ):
                return f"only one has {left_out!r} in {name}"
            ours, theirs, labels = self._aligned(other, name)
            if ours.shape != theirs.shape:
                return f"{name} has another shape"
            if name.removeprefix("ref_") in POSITIONS and ours.size:
                origin = self._origin(other, theirs - ours) if origin is None else origin
                theirs = theirs - origin
            gap = np.abs(theirs - ours)
            if (gap := np.where(gap > _tolerance(name, ours), gap, 0)).any():
                at = np.unravel_index(gap.argmax(), gap.shape)
                entry = "".join(f" of {names[at[axis]]!r}" for axis, names in labels)
                size = f" by {gap.max():.3g} or more" * (
                    ARRAYS[name].kind in ("number", "distance")
                )
                return f"{name}{entry} differs{size}"
        return None

    def _changes_the_task(self, name: str) -> bool:
        """Without `joint_active`, the joints that the reference moves are active."""
        if name == _ACTIVE and _JOINTS in self.means:
            moves = np.ptp(self.means[_JOINTS], axis=0) > _MOVES
            return bool((moves & (self.means[name] == 0)).any())
        return name == _PHASES or not self.means[name].all()

    def _needed_only_here(self, other: "Reference", name: str) -> str | None:
        """Return an entry without which the other's task is easier, or its error another figure."""
        means = self.means[name]
        if name == "ref_contact":
            needed = means > 0
        elif name in (_JOINTS, _GOAL, _ACTIVE):
            moves = np.ptp(means, axis=0) > _MOVES if name == _JOINTS else True
            needed = np.broadcast_to(self.means.get(_ACTIVE, moves), means.shape) > 0
        else:
            needed = np.full(means.shape, name in ("ref_body_pos", "ref_dof_pos"))
        for axis, listing in named_axes(name):
            own, others = self.names.get(listing, []), set(other.names.get(listing, []))
            for index, entry in enumerate(own if others.intersection(own) else ()):
                if entry not in others and needed.take(index, axis).any():
                    return entry
        return None

    def _aligned(
        self, other: "Reference", name: str
    ) -> tuple[NDArray[Any], NDArray[Any], list[tuple[int, list[str]]]]:
        """Return both sides' entries of the same names. With no name in common, go by place."""
        ours, theirs, labels = self.means[name], other.means[name], []
        for axis, listing in named_axes(name):
            own, others = self.names.get(listing, []), other.names.get(listing, [])
            place = {each: index for index, each in enumerate(others)}
            if common := [index for index, each in enumerate(own) if each in place]:
                ours = ours.take(common, axis)
                theirs = theirs.take([place[own[index]] for index in common], axis)
                labels.append((axis, [own[index] for index in common]))
        return ours, theirs, labels

    def _origin(self, other: "Reference", offsets: NDArray[Any]) -> NDArray[Any]:
        """Return how far aside the other's scene stands, if its simulation stands there too."""
        offset: NDArray[Any] = np.median(offsets.reshape(-1, 3), axis=0)
        offset[self.up_axis] = 0
        far = np.linalg.norm(offset) >= _FAR_M - _ROUNDING
        return offset if far and self.starts_on_it and other.starts_on_it else np.zeros(3)


@cache
def _compared() -> tuple[str, ...]:
    """Velocities follow from positions, and would magnify their rounding."""
    per_frame = (name for name in ARRAYS if rows_of(name) == "T" and not name.endswith("_vel"))
    return (*_TASK, *per_frame)


def _means(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if name in _TASK or not array.size:
        return array
    if array[0].size > _MOST_COLUMNS and not named_axes(name):
        array = array[:, :: -(-array[0].size // _MOST_COLUMNS)]
    if (kind := ARRAYS[name].kind) == "quaternion" or name.endswith("_pose"):
        array = np.abs(array)  # q and −q are one rotation.
    elif kind == "distance":
        array = np.minimum(array, _FAR_M)
    stretches = max(_FEWEST_STRETCHES, _NUMBERS_PER_ARRAY // array[0].size)
    return np.concatenate(list(_stretches(array, stretches))).reshape(-1, *array.shape[1:])


def _stretches(array: NDArray[Any], count: int) -> Iterator[NDArray[Any]]:
    columns = array.reshape(len(array), -1)
    length = -(-len(array) // count)
    whole, weights = len(array) // length, np.full(length, 1 / length)
    yield weights @ columns[: whole * length].reshape(whole, length, -1)
    if whole * length < len(array):
        yield weights @ columns[None, -length:]


def _tolerance(name: str, means: NDArray[Any]) -> NDArray[Any]:
    """What rounding to three decimals or to float16 can do."""
    if ARRAYS[name].kind in ("flag", "integer"):
        return np.full(1, 1e-6)
    return np.asarray(_ROUNDING + _HALF_PRECISION * np.minimum(np.abs(means), 8))
