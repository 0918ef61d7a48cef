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
_BOUNDS_AT_ONCE = 1 << 14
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
        live_positions, live_rotations = self.live["geom_pos"], self.live["geom_mat"]
        bounds = self._lower_bounds(positions, rotations)
        order = bounds.argsort(axis=1)
        bounds = np.take_along_axis(bounds, order, axis=1)
        for frame, near in enumerate((bounds < FAR_M).sum(axis=1).tolist()):
            live_positions[:], live_rotations[:], row = (
                positions[frame],
                rotations[frame],
                least[frame],
            )
            nearest = order[frame, :near].tolist()
            for pair, bound in zip(nearest, bounds[frame, :near].tolist(), strict=True):
                cell, one, other = pairs[pair]
                if bound < row[cell]:
                    row[cell] = min(row[cell], distance(model, data, one, other, FAR_M, None))

    def _lower_bounds(self, positions: Array, rotations: Array) -> Array:
        """From each part geom's bounding sphere to each link geom's bounding box, as (F, pairs)."""
        model, first = self._model, self._span.start
        axes = rotations[:, self._links - first].reshape(len(rotations), -1, 3, 3).swapaxes(2, 3)
        centres = (axes @ positions[:, self._links - first, :, None])[..., 0]
        centres += model.geom_aabb[self._links, :3]
        # Axes: frame, part geom, link geom, and the three directions of that link geom.
        along = positions[:, self._parts - first] @ axes.reshape(len(axes), -1, 3).swapaxes(1, 2)
        along = along.reshape(*along.shape[:2], -1, 3) - centres[:, None]
        beyond = np.maximum(abs(along) - model.geom_aabb[self._links, 3:], 0)
        outside = np.sqrt(np.square(beyond) @ np.ones(3))
        bounds = np.where(outside > 0, outside - model.geom_rbound[self._parts, None], -np.inf)
        return bounds.reshape(len(bounds), -1)
