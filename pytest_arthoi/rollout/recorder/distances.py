"""The signed distance from each part's surface to each link's."""

from collections.abc import Mapping

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.geometry import solid_geoms
from pytest_arthoi.rollout.recorder.names import Array, Grouping
from pytest_arthoi.rollout.recorder.sides import Sides
from pytest_arthoi.rollout.recorder.snapshots import span

FAR_M = 0.5
"""A distance from here on is stored as +inf."""
_ROUND = [mujoco.mjtGeom.mjGEOM_SPHERE.value, mujoco.mjtGeom.mjGEOM_CAPSULE.value]
_BOUNDS_AT_ONCE = 1 << 12
"""Arrays of this size stay in the processor's cache."""


class Distances:
    """The least distance over pairs of geoms. MuJoCo measures only those that can be the least."""

    def __init__(
        self,
        data: mujoco.MjData,
        model: mujoco.MjModel,
        parts: Grouping,
        links: Grouping,
        sides: Sides,
    ) -> None:
        self._model, self._data, self._sides = model, data, sides
        self._parts = np.concatenate(solid_geoms(model, parts))
        self._links = np.concatenate(solid_geoms(model, links))
        self._span = span(np.concatenate([self._parts, self._links]))
        one, other = (g.ravel() for g in np.meshgrid(self._parts, self._links, indexing="ij"))
        self._cell = parts.of_geom[one] * sides.links + links.of_geom[other]
        self._pairs = list(zip(self._cell.tolist(), one.tolist(), other.tolist(), strict=True))
        # A geom's hull is a box with rounded edges, which fits a sphere or a capsule exactly.
        is_round = np.isin(model.geom_type, _ROUND)
        self._radius = model.geom_size[:, 0] * is_round
        self._half = np.maximum(model.geom_aabb[:, 3:] - self._radius[:, None], 0)
        self._flex = np.full(sides.parts * sides.links, FAR_M)
        self.live = {
            "geom_pos": data.geom_xpos[self._span],
            "geom_mat": data.geom_xmat[self._span],
            "flex_distance": self._flex,
        }
        """The arrays of which `rows` needs a copy for each frame."""

    def touch_flexes(self) -> None:
        """MuJoCo gives the distance to a flex only where it makes a contact."""
        mujoco.mj_fwdPosition(self._model, self._data)
        contact = self._data.contact
        sides = self._sides.of(contact.geom, contact.flex, contact.elem, contact.vert)
        chosen, cells = self._sides.cells(*sides)
        self._flex.fill(FAR_M)
        np.minimum.at(self._flex, cells, contact.dist[chosen])

    def rows(self, taken: Mapping[str, Array]) -> Array:
        """Return `contact_distance` for stacked copies of `live`."""
        least = taken["flex_distance"].tolist()
        size = 1 + _BOUNDS_AT_ONCE // (1 + len(self._pairs))
        for start in range(0, len(least) if self._pairs else 0, size):
            some = slice(start, start + size)
            self._measure(taken["geom_pos"][some], taken["geom_mat"][some], least[some])
        rows = np.reshape(least, (len(least), self._sides.parts, self._sides.links))
        return np.where(rows < FAR_M, rows, np.inf)

    def _measure(self, positions: Array, rotations: Array, least: list[list[float]]) -> None:
        """Lower each frame's `least` by its pairs, nearest bound first."""
        model, data, pairs, distance = self._model, self._data, self._pairs, mujoco.mj_geomDistance
        cells = self._cell.tolist()
        live_positions, live_rotations = self.live["geom_pos"], self.live["geom_mat"]
        bounds = self._lower_bounds(positions, rotations)
        order = bounds.argsort(axis=1)
        bounds = np.take_along_axis(bounds, order, axis=1)
        near = (bounds < FAR_M).sum(axis=1).max()
        frames = zip(least, order[:, :near].tolist(), bounds[:, :near].tolist(), strict=True)
        for frame, (row, nearest, gaps) in enumerate(frames):
            live_positions[:], live_rotations[:] = positions[frame], rotations[frame]
            for pair, bound in zip(nearest, gaps, strict=True):
                if bound < row[cells[pair]]:
                    cell, one, other = pairs[pair]
                    found = distance(model, data, one, other, FAR_M, None)
                    if found < row[cell]:
                        row[cell] = found

    def _lower_bounds(self, positions: Array, rotations: Array) -> Array:
        """Return (F, pairs) gaps between the geoms' hulls, each along one direction.

        The gap along any direction is at most the distance. The direction from the link's hull
        to the centre of the part's makes the two nearly equal.
        """
        sides = []
        for geoms in (self._links, self._parts):
            axes = rotations[:, geoms - self._span.start].reshape(len(rotations), -1, 3, 3)
            offset = (axes @ self._model.geom_aabb[geoms, :3, None])[..., 0]
            sides.append((axes, positions[:, geoms - self._span.start] + offset))
        (link_axes, link_centres), (part_axes, part_centres) = sides
        # Axes: frame, link geom, part geom, and the three directions of that link geom.
        along = part_centres[:, None] @ link_axes - link_centres[:, :, None] @ link_axes
        half = self._half[self._links, None]
        beyond = along - along.clip(-half, half)
        outside = np.sqrt(np.square(beyond) @ np.ones(3)).swapaxes(1, 2)
        direction = (beyond @ link_axes.swapaxes(2, 3)).swapaxes(1, 2) @ part_axes
        reach = (abs(direction) @ self._half[self._parts, :, None])[..., 0]
        gap = outside - reach / (outside + 1e-12)
        gap -= self._radius[self._parts, None] + self._radius[self._links]
        return np.where(outside > 1e-6, gap, -np.inf).reshape(len(gap), -1)
