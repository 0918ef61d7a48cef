"""How closely each link of the object follows the reference (D5)."""

from functools import cached_property, reduce

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, finite, signal
from pytest_arthoi.metrics.object_tracking import difference_mm
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.metrics.utils.reduce import blocks, mean, scaled
from pytest_arthoi.metrics.utils.rotations import geodesic_angles, matrices

_QUATERNIONS = ("link_quat", "ref_link_quat")
_I, _J = np.triu_indices(4)
_TIMES = np.where(_I == _J, 1, 2)
"""A symmetric form is its upper triangle, with each entry off the diagonal counted twice."""


class LinkTracking(Metric):
    """A link's ADD is the mean of |(R p + x) − (R_ref p + x_ref)| over its `link_points` p."""

    clauses = ("D5",)
    needs = ("link_pos", "ref_link_pos")

    def prepare(self) -> None:
        self._offsets_m = np.subtract(*map(self.prefix, self.needs), dtype=np.float64)

    @cached_property
    def add_by_link_m(self) -> Floats | None:
        """(L, n), or None without points to measure."""
        if not all(name in self.rollout for name in (*_QUATERNIONS, "link_points")):
            return None
        links, points, _ = self.rollout["link_points"].shape
        if not links * points:
            return None
        homogeneous = np.ones((links, points, 4))
        homogeneous[..., :3] = self.rollout["link_points"]
        # |D p|² = Σ p_i p_j (DᵀD)_ij for the difference D of two poses: one product for all points.
        products = homogeneous[..., _I] * homogeneous[..., _J] * _TIMES
        result, weights = np.empty((links, self.frames)), np.full(points, 1 / points)
        for rows in blocks(self.frames, links * max(points, 32), 1 << 15):
            simulated, reference = (matrices(self.prefix(q)[rows]).T for q in _QUATERNIONS)
            columns = np.concatenate((simulated - reference, [self._offsets_m[rows].T]))  # of D
            gram = np.einsum("pkln,pkln->pln", columns.take(_I, 0), columns.take(_J, 0))
            squared = products @ gram.swapaxes(0, 1)
            result[:, rows] = weights @ np.sqrt(np.abs(squared, out=squared), out=squared)
        return result

    @cached_property
    def worst_m(self) -> Floats:
        """The largest position error of any link."""
        return reduce(np.maximum, lengths(self._offsets_m).T, np.zeros(self.frames))

    @cached_property
    def worst_rad(self) -> Floats:
        """The largest rotation error of any link. It needs the links' quaternions."""
        angles = geodesic_angles(*map(self.prefix, _QUATERNIONS))
        return reduce(np.maximum, angles.T, np.zeros(self.frames))

    def _figures(self, link: int) -> dict[str, float | None]:
        offsets, fps, rotation = self._offsets_m[:, link], self.rollout.fps, None
        if all(name in self.rollout for name in _QUATERNIONS):
            rotation = mean(geodesic_angles(*(self.prefix(q)[:, link] for q in _QUATERNIONS)))
        figures = {
            "position_mm": difference_mm(offsets, 0),
            "rotation_rad": rotation,
            "velocity_mm_s": scaled(difference_mm(offsets, 1), fps),
            "acceleration_mm_s2": scaled(difference_mm(offsets, 2), fps * fps),
            "add_mm": None
            if self.add_by_link_m is None
            else scaled(mean(self.add_by_link_m[link]), 1000),
        }
        return {name: None if value is None else finite(value) for name, value in figures.items()}

    @figure("mm", *_QUATERNIONS, "link_points")
    def add_mm(self) -> float | None:
        """ADD: the mean error of `link_points`, over the links and the frames."""
        return None if self.add_m is None else scaled(mean(self.add_m), 1000)

    @figure("", "link_names")
    def per_link(self) -> dict[str, dict[str, float | None]]:
        """Each link's mean position, rotation, velocity and acceleration error, and its ADD."""
        return {name: self._figures(i) for i, name in enumerate(self.rollout.names("link_names"))}

    @signal("m", *_QUATERNIONS, "link_points")
    def add_m(self) -> Floats | None:
        """The mean of the links' ADD: every link weighs the same."""
        return None if self.add_by_link_m is None else self.add_by_link_m.mean(axis=0)
