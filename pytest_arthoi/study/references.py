"""Tell whether two rollouts have the same reference.

Equal checksums settle most pairs. The others are compared frame by frame, with room for rounding.
A lock keeps only the means over some stretches of time, which rounding moves no further.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Container, Mapping
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils.rotations import matrices
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.axes import NAMED_BY, POSITIONS, named_axes, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.hashes import digest

_JOINTS, _ACTIVE, _PHASES = "ref_object_joint_pos", "joint_active", "ref_phases"
_GOAL, _ROOT = "object_joint_goal", "root_body"
_TASK = (_ACTIVE, _PHASES, _GOAL)
_NUMBERS_PER_ARRAY, _FEWEST_STRETCHES, _MOST_COLUMNS = 256, 4, 1024
_ROUNDING, _HALF_PRECISION = 6e-4, 5e-4
_FAR_M, _NEAR_M, _MOVES = 1.0, 0.5, 0.05


def checksum_of(rollout: Rollout) -> bytes:
    """Return 16 bytes that are equal for references that are the same to the last bit.

    The first is 0 for a rollout that has a goal and no reference.
    """
    parts: list[object] = [rollout.fps, rollout.up_axis]
    for name in filter(rollout.holds, (*compared_arrays(), *NAMED_BY.values(), _ROOT)):
        array = np.ascontiguousarray(rollout[name])
        parts += [name, array.shape, zlib.crc32(array.data)]
    return bytes([_has_reference(rollout)]) + digest(repr(parts))[1:]


class Reference(NamedTuple):
    """A rollout's reference, in the form in which it is compared. `Reference.of` makes one."""

    fps: float
    frames: int
    """0 for a rollout that has a goal and no reference."""
    up_axis: int
    starts_on_it: bool
    """False if the simulated scene starts far from the reference's."""
    names: Mapping[str, list[str]]
    means: Mapping[str, NDArray[np.float32]]
    """By array: a row for each frame or stretch of time, then the array's other axes."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, rollout: Rollout) -> Self:
        """Take the reference arrays that the rollout holds in memory."""
        held = [name for name in compared_arrays() if rollout.holds(name)]
        listed = {names for name in held for _, names in named_axes(name) if rollout.holds(names)}
        names = {each: rollout.names(each) for each in sorted(listed)}
        starts = (
            rollout[name][:1] - rollout[f"ref_{name}"][:1]
            for name in POSITIONS
            if rollout.holds(name) and rollout.holds(f"ref_{name}")
        )
        return cls(
            rollout.fps,
            rollout.scheduled_frames * _has_reference(rollout),
            rollout.up_axis,
            not any((np.abs(start) > _NEAR_M).any() for start in starts),
            names | ({_ROOT: [rollout[_ROOT].item()]} if rollout.holds(_ROOT) else {}),
            {name: _comparable(name, rollout[name]).astype("<f4") for name in held},
        )

    def condensed(self) -> Self:
        """Return it in a few kilobytes. A change within one stretch of time can then hide."""
        means = dict(self.means)
        for name in means.keys() - _TASK:
            count = _NUMBERS_PER_ARRAY // max(1, means[name][:1].size)
            means[name] = _means(means[name], max(_FEWEST_STRETCHES, count))
        return self._replace(means=means)

    def as_json(self) -> dict[str, Any]:
        """Return it in plain JSON types."""
        means = {n: [a.shape, b64encode(a.tobytes()).decode()] for n, a in self.means.items()}
        return self._asdict() | {"means": means}

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Self:
        """Return the reference that `as_json` gave."""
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
        if "ref_body_pos" in arrays and (roots := self._other_roots(other)):
            return "the root is {!r} in one and {!r} in the other".format(*roots)
        origin = None
        for name in (n for n in self.means if n in other.means and n in arrays):
            placed = name.removeprefix("ref_") in POSITIONS
            turned = self.up_axis != other.up_axis
            if name == _PHASES:
                if self._phases() != other._phases():
                    return f"{name} differs"
                continue
            if turned and not placed and isinstance(ARRAYS[name].sizes[-1], int):
                continue  # Their rotations have other axes.
            if left_out := self._needed_only_here(other, name) or other._needed_only_here(
                self, name
            ):
                return f"only one has {left_out!r} in {name}"
            ours, theirs, labels = self._aligned(other, name)
            if ours.shape != theirs.shape:
                return f"{name} has another shape"
            allowed = _tolerance(name, np.maximum(np.abs(ours), np.abs(theirs)))
            if placed and ours.size and turned:
                ours, theirs = _upright(ours, self.up_axis), _upright(theirs, other.up_axis)
                allowed = 3 * allowed.max()
            elif placed and ours.size:
                origin = self._origin(other, theirs - ours) if origin is None else origin
                theirs = theirs - origin
            gap = np.abs(theirs - ours)
            if (too_far := gap > allowed).any():
                at = np.unravel_index(np.where(too_far, gap, 0).argmax(), gap.shape)
                entry = "".join(f" of {names[at[axis]]!r}" for axis, names in labels)
                size = f" by {gap[at]:.3g}" * (ARRAYS[name].kind in ("number", "distance"))
                return f"{name}{entry} differs{size}"
        return None

    def _other_roots(self, other: "Reference") -> list[str] | None:
        """The root decides a fall and the local errors. Only one that a file names can differ."""
        sides = self.names, other.names
        bodies = [each.get("body_names", []) for each in sides]
        if not all(bodies) or not any(_ROOT in each for each in sides):
            return None
        roots = [each.get(_ROOT, own)[0] for each, own in zip(sides, bodies, strict=True)]
        shared = all(root in own for root in roots for own in bodies)
        return roots if shared and roots[0] != roots[1] else None

    def _phases(self) -> set[tuple[object, ...]]:
        joints = dict(enumerate(self.names.get("joint_names", [])))
        return {(joints.get(column), *ends) for column, *ends in self.means[_PHASES].tolist()}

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
        if name not in _TASK and len(ours) != len(theirs):  # One of them is condensed.
            count = min(len(ours), len(theirs))
            ours, theirs = _means(ours, count), _means(theirs, count)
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
def compared_arrays() -> tuple[str, ...]:
    """Return the arrays that count. Velocities do not: they would magnify rounding."""
    per_frame = (name for name in ARRAYS if rows_of(name) == "T" and not name.endswith("_vel"))
    return (*_TASK, *per_frame)


def _has_reference(rollout: Rollout) -> bool:
    return any(rows_of(name) == "T" for name in rollout)


def _comparable(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """Give each pose one form: q and −q are one rotation, and an angle may be saved wrapped."""
    if name in _TASK or not array.size:
        return array
    if array[0].size > _MOST_COLUMNS and not named_axes(name):
        return array[:, :: -(-array[0].size // _MOST_COLUMNS)]
    if _has_rotations(name):
        axes = matrices(array[..., -4:])[..., :2].reshape(*array.shape[:-1], 6)
        return np.concatenate((array[..., :-4], axes), axis=-1)
    if ARRAYS[name].kind == "distance":
        return np.asarray(np.minimum(array, _FAR_M))
    return unwrap(array) if name == _JOINTS else array


def _has_rotations(name: str) -> bool:
    """Whether each row ends with a quaternion. A pose of seven numbers starts with a position."""
    return ARRAYS[name].kind == "quaternion" or ARRAYS[name].sizes[-1] == 7


def _means(array: NDArray[Any], count: int) -> NDArray[Any]:
    """Return the mean of each of at most `count` stretches. The last may overlap another."""
    length = -(-len(array) // count)
    if length <= 1:
        return array
    starts = np.arange(0, len(array), length).clip(max=len(array) - length)
    means = [array[start : start + length].mean(axis=0, dtype=np.float64) for start in starts]
    return np.array(means, dtype="<f4")


def _upright(positions: NDArray[Any], up_axis: int) -> NDArray[Any]:
    """Return what no choice of axes changes: the height, and the distance from the first point."""
    distances = np.linalg.norm(positions - positions.reshape(-1, 3)[0], axis=-1)
    return np.stack((positions[..., up_axis], distances), axis=-1)


def _tolerance(name: str, sizes: NDArray[Any]) -> NDArray[Any]:
    """What rounding to three decimals or to float16 can do to values of these sizes."""
    if ARRAYS[name].kind == "flag":
        return np.full(1, 1e-6)
    rounding = 5 * _ROUNDING if _has_rotations(name) else _ROUNDING
    return np.asarray(rounding + _HALF_PRECISION * np.minimum(sizes, 8))
