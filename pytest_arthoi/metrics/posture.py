"""The human's pose as termination rules watch it: the root's height, the torso, the worst body."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metrics.body_groups import FINGER_WORDS, listed_bodies
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.patterns import matching
from pytest_arthoi.metrics.utils.reduce import blocks
from pytest_arthoi.metrics.utils.rotations import (
    geodesic_angles,
    headings,
    largest_angles,
    subtract_turned,
)
from pytest_arthoi.metrics.utils.runs import first_true, runs
from pytest_arthoi.storage.config import Model

_BLOCK_BODIES = 16384
_QUATERNIONS = ("body_quat", "ref_body_quat")


class PostureSettings(Model):
    torso: str = "torso*"
    """A pattern of the torso's name."""
    keypoints: list[str] = []  # noqa: RUF012
    """The bodies that the local errors watch, if this list is one of the rollout's skeleton."""
    unwatched: list[str] = [f"*{word}*" for word in FINGER_WORDS]  # noqa: RUF012
    """Otherwise they watch all bodies but these."""


class Posture(Metric):
    """A *local* error compares each side in its own heading frame: on the floor under its root."""

    Settings = PostureSettings
    settings: PostureSettings
    needs = ("body_pos", "ref_body_pos")

    @cached_property
    def _names(self) -> list[str]:
        named = "body_names" in self.rollout
        return (
            self.rollout.names("body_names") if named else [""] * self.prefix("body_pos").shape[1]
        )

    @cached_property
    def _torso(self) -> int:
        found = first_true(matching(self._names, [self.settings.torso]))
        return self.rollout.root_body if found is None else found

    @cached_property
    def _watched(self) -> Flags:
        watched = listed_bodies(self.rollout, self.settings.keypoints)
        if watched is None:
            watched = ~matching(self._names, self.settings.unwatched)
        watched[self.rollout.root_body] = True
        return watched

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(first, last + 1) for first, last in runs(self._watched)]

    @cached_property
    def _blocks(self) -> list[slice]:
        return blocks(self.frames, int(np.count_nonzero(self._watched)), _BLOCK_BODIES)

    @cached_property
    def _turn_rad(self) -> Floats:
        """The turn about the up axis from the reference's heading to the simulated one."""
        root, up = self.rollout.root_body, self.rollout.up_axis
        simulated, reference = (headings(self.prefix(q, root).T, up) for q in _QUATERNIONS)
        return simulated - reference

    def _components(self, array: str, rows: slice) -> Floats:
        """(components, watched bodies, rows), so that each operation runs along the frames."""
        stored = self.prefix(array)[rows].T
        result = np.empty((len(stored), np.count_nonzero(self._watched), stored.shape[2]))
        return np.concatenate([stored[:, span] for span in self._spans], axis=1, out=result)

    @signal("m")
    def root_height_m(self) -> Floats:
        """The root's coordinate along the up axis."""
        height = self.prefix("body_pos")[:, self.rollout.root_body, self.rollout.up_axis]
        return height.astype(np.float64)

    @signal("m")
    def torso_error_m(self) -> Floats:
        """The position error of the first body that `torso` names, or else of the root."""
        return distances(*(self.prefix(name)[:, self._torso] for name in self.needs))

    @signal("rad", *_QUATERNIONS)
    def torso_error_rad(self) -> Floats:
        """The rotation error of the first body that `torso` names, or else of the root."""
        return geodesic_angles(*(self.prefix(name)[:, self._torso] for name in _QUATERNIONS))

    @signal("m", *_QUATERNIONS)
    def local_error_m(self) -> Floats:
        """The largest position error of a watched body, each side in its own heading frame."""
        up, worst = self.rollout.up_axis, np.empty(self.frames)
        root = np.count_nonzero(self._watched[: self.rollout.root_body])
        for rows in self._blocks:
            a, b = (self._components(name, rows) for name in self.needs)
            subtract_turned(a, b, self._turn_rad[rows], up)
            for across in (a[0], a[3 - up]):  # (a − a₀) − R (b − b₀) = (a − R b) − (a₀ − R b₀)
                across -= across[root].copy()
            worst[rows] = np.einsum("kbn,kbn->bn", a, a).max(axis=0)
        return np.sqrt(worst)

    @signal("rad", *_QUATERNIONS)
    def local_error_rad(self) -> Floats:
        """The largest rotation error of a watched body, each side in its own heading frame."""
        worst = np.empty(self.frames)
        for rows in self._blocks:
            a, b = (self._components(name, rows) for name in _QUATERNIONS)
            worst[rows] = largest_angles(a, b, self._turn_rad[rows], self.rollout.up_axis)
        return worst
