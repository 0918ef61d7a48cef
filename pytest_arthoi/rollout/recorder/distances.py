"""The signed distance from each part's surface to each link's."""

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.geometry import solid_geoms
from pytest_arthoi.rollout.recorder.names import Array, Grouping
from pytest_arthoi.rollout.recorder.sides import Sides
from pytest_arthoi.rollout.recorder.snapshots import span

FAR_M = 0.5
"""A distance from here on is stored as +inf."""
_ROUND = [mujoco.mjtGeom.mjGEOM_SPHERE.value, mujoco.mjtGeom.mjGEOM_CAPSULE.value]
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
        self._pairs_by_cell = [np.flatnonzero(self._cell == cell) for cell in set(self._cell)]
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

    def rows(self, taken: Array) -> Array:
        """Return `contact_distance` for stacked copies of `live`."""
        least = taken["flex_distance"].copy()
        size = 1 + _BOUNDS_AT_ONCE // (1 + len(self._pairs))
        for start in range(0, len(least) if self._pairs else 0, size):
            some = slice(start, start + size)
            poses = taken["geom_pos"][some], taken["geom_mat"][some]
            bounds = self._lower_bounds(*poses)
            # The pair with the lowest bound in each cell goes first. It rules out most others.
            first = np.zeros(bounds.shape, bool)
            for pairs in self._pairs_by_cell:
                first[np.arange(len(bounds)), pairs[bounds[:, pairs].argmin(axis=1)]] = True
            for chosen in first, ~first:
                self._measure(*poses, np.where(chosen, bounds, np.inf), least[some])
        rows = least.reshape(len(least), self._sides.parts, self._sides.links)
        return np.where(rows < FAR_M, rows, np.inf)

    def _measure(self, positions: Array, rotations: Array, bounds: Array, least: Array) -> None:
        """Lower each frame's `least` by the pairs whose bound is below it, lowest bound first."""
        model, data, pairs, distance = self._model, self._data, self._pairs, mujoco.mj_geomDistance
        live_positions, live_rotations = self.live["geom_pos"], self.live["geom_mat"]
        frames, near = np.nonzero(bounds < least[:, self._cell])
        order = np.lexsort((gaps := bounds[frames, near], frames))
        rows, placed = least.tolist(), -1
        for frame, pair, gap in zip(
            *(x[order].tolist() for x in (frames, near, gaps)), strict=True
        ):
            if frame != placed:
                live_positions[:], live_rotations[:] = positions[frame], rotations[frame]
                row, placed = rows[frame], frame
            cell, one, other = pairs[pair]
            if gap < row[cell]:
                found = distance(model, data, one, other, FAR_M, None)
                if found < row[cell]:
                    row[cell] = found
        least[:] = rows

    def _lower_bounds(self, positions: Array, rotations: Array) -> Array:
        """Return (F, pairs) gaps between the geoms' hulls, each along one direction.

        The gap along any direction is at most the distance. The direction from the link's hull
        to the centre of the part's makes the two nearly equal.
        """
        # Axes: part geom p, link geom l, world direction w, a geom's own direction a, frame f.
        # Frames come last, as NumPy is slow along a last axis of three.
        sides = []
        for geoms in (self._links, self._parts):
            own = geoms - self._span.start
            axes = np.ascontiguousarray(rotations[:, own].transpose(1, 2, 0))
            axes = axes.reshape(len(own), 3, 3, -1)
            offset = np.einsum("lwaf,la->lwf", axes, self._model.geom_aabb[geoms, :3])
            sides.append((axes, offset + positions[:, own].transpose(1, 2, 0)))
        (link_axes, link_centres), (part_axes, part_centres) = sides
        along = np.einsum("plwf,lwaf->plaf", part_centres[:, None] - link_centres, link_axes)
        half = self._half[self._links, :, None]
        along -= np.maximum(np.minimum(along, half), -half)  # what lies beyond the link's hull
        outside = np.sqrt(np.einsum("plaf,plaf->plf", along, along))
        in_world = np.einsum("plaf,lwaf->plwf", along, link_axes)
        direction = np.einsum("plwf,pwaf->plaf", in_world, part_axes)
        reach = np.einsum("plaf,pa->plf", abs(direction), self._half[self._parts])
        gap = outside - reach / (outside + 1e-12)
        gap -= (self._radius[self._parts, None] + self._radius[self._links])[..., None]
        return np.where(outside > 1e-6, gap, -np.inf).reshape(len(self._pairs), -1).T
