"""Distances to triangle meshes by libigl, and their common volume by Manifold."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import igl
import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Floats

Faces: TypeAlias = NDArray[np.int64]


def capped(faces: Faces) -> Faces:
    """Return the faces with each hole closed by a fan, such as the one at a hand model's wrist."""
    loops = igl.boundary_loop_all(faces) if len(faces) else []
    fans = [(loop[0], loop[i + 1], loop[i]) for loop in loops for i in range(1, len(loop) - 1)]
    return np.vstack([faces, np.array(fans, dtype=np.int64).reshape(-1, 3)])


def enclosed(points: Floats, faces: Faces) -> Any:
    """Return the solid inside a surface, whichever way its faces turn, or None if it is open."""
    for turned in (faces, faces[:, ::-1]):
        mesh = Mesh64(np.array(points, dtype=np.float64, order="C"), turned.astype(np.uint64, "C"))
        try:
            solid = Manifold(mesh)
        except ManifoldError:
            return None
        if solid.volume() > 0:
            return solid
    return None


def union(solids: Sequence[Any]) -> Any:
    """Return the space that any of the solids takes."""
    return Manifold.batch_boolean(list(solids), OpType.Add)


class Shape:
    """A rigid mesh. Closed pieces that overlap are fused, so that no face is left inside."""

    def __init__(self, points: Floats, faces: Faces) -> None:
        used, corners = np.unique(faces, return_inverse=True)
        self._points, self._faces = points[used].astype(np.float64), corners.reshape(-1, 3)
        self.solid = enclosed(self._points, self._faces)
        """None if the mesh is open: it then has depths, but no volume."""
        if self.solid is None:  # An STL file repeats each corner for each of its triangles.
            welded, place = np.unique(self._points, axis=0, return_inverse=True)
            self.solid = enclosed(welded, place.ravel()[self._faces])
        if self.solid is not None:
            pieces = self.solid.decompose()
            cavities = [piece for piece in pieces if piece.volume() < 0]
            self.solid = self.solid if cavities else union(pieces)
            mesh = self.solid.to_mesh64()
            self._points = np.array(mesh.vert_properties[:, :3], dtype=np.float64)
            self._faces = np.array(mesh.tri_verts, dtype=np.int64)
        self.low, self.high = self._points.min(axis=0), self._points.max(axis=0)
        self._tree = igl.AABB()
        self._tree.init(self._points, self._faces)

    def signed_distances(self, queries: Floats) -> Floats:
        """Return each point's distance to the surface, negative inside by its winding number."""
        queries = np.ascontiguousarray(queries, dtype=np.float64)
        squared = self._tree.squared_distance(self._points, self._faces, queries)[0]
        inside = np.abs(igl.winding_number(self._points, self._faces, queries)) > 0.5
        distances: Floats = np.where(inside, -1, 1) * np.sqrt(squared)
        return distances
