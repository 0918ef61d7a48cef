"""The human's surface inside the object's, from both meshes (D2)."""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric_base import figure, signal
from pytest_arthoi.metric_base.depth import Depth
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.metrics.utils.reduce import blocks, largest, mean, scaled
from pytest_arthoi.metrics.utils.rotations import matrices
from pytest_arthoi.storage.config import Model

if TYPE_CHECKING:
    from pytest_arthoi.metrics.utils.solids import Shape


class MeshSettings(Model):
    near_m: Threshold = 0.005
    """The distance from the surface that counts for `hand_near_share`."""


class _Tally(NamedTuple):
    """Per frame, over one set of vertices."""

    depth_m: Floats
    inside: NDArray[np.intp]
    near: NDArray[np.intp]


class MeshPenetration(Depth):
    """A vertex's distance is the smallest of its signed distances to the links.

    Only vertices within a link's bounding box, widened by `near_m`, go to the geometry library.
    """

    Settings = MeshSettings
    settings: MeshSettings
    needs = (
        *("skin_points", "link_pos", "link_quat"),
        *("mesh_points", "mesh_faces", "mesh_face_links"),
    )

    def prepare(self) -> None:
        try:
            self._solids = import_module("pytest_arthoi.metrics.utils.solids")
        except ImportError as error:
            raise ArthoiError(
                f"mesh penetration needs {error.name}: pip install 'pytest-arthoi[mesh]'"
            ) from None
        self._skin, self._origins = self.prefix("skin_points"), self.prefix("link_pos")
        self._rotations = matrices(self.prefix("link_quat"))
        points = self.rollout["mesh_points"]
        faces = self._indices("mesh_faces", len(points))
        links = self._indices("mesh_face_links", self._origins.shape[1])
        self._shapes: dict[int, Shape] = {
            link: self._solids.Shape(points, faces[links == link])
            for link in np.unique(links).tolist()
        }

    def _indices(self, array: str, count: int) -> NDArray[np.int64]:
        indices = self.rollout[array]
        if not indices.size or indices.min() < 0 or indices.max() >= count:
            found = f"runs from {indices.min()} to {indices.max()}" if indices.size else "is empty"
            raise RolloutError(f"{array} {found}, expected indices from 0 to {count - 1}")
        return indices

    def _local(self, rows: slice, link: int) -> Floats:
        """(rows, 3, V): the skin in the link's frame."""
        inverse = self._rotations[rows, link].swapaxes(1, 2)
        local: Floats = inverse @ self._skin[rows].swapaxes(1, 2)
        local -= inverse @ self._origins[rows, link, :, np.newaxis]
        return local

    def _distances_m(self, rows: slice) -> Floats:
        """(rows, V); +inf for a vertex that is near no link."""
        distances, margin = np.full(self._skin[rows].shape[:2], np.inf), self.settings.near_m
        for link, shape in self._shapes.items():
            local = self._local(rows, link)
            low, high = shape.low[:, np.newaxis] - margin, shape.high[:, np.newaxis] + margin
            frames, vertices = ((local >= low) & (local <= high)).all(axis=1).nonzero()
            if frames.size:
                found = shape.signed_distances(local[frames, :, vertices])
                distances[frames, vertices] = np.minimum(distances[frames, vertices], found)
        return distances

    @cached_property
    def _tallies(self) -> tuple[_Tally, _Tally]:
        """Those of the whole skin and of the hands."""
        hands = self.rollout["skin_is_hand"] if "skin_is_hand" in self.rollout else np.s_[:0]
        whole, of_hands = (
            _Tally(np.zeros(self.frames), *np.zeros((2, self.frames), dtype=np.intp))
            for _ in range(2)
        )
        for rows in blocks(self.frames, self._skin.shape[1], 1 << 16):
            distances = self._distances_m(rows)
            for tally, chosen in ((whole, distances), (of_hands, distances[:, hands])):
                tally.depth_m[rows] = 0.0 - chosen.min(axis=1, initial=0.0)
                tally.inside[rows] = np.count_nonzero(below(chosen, 0), axis=1)
                tally.near[rows] = np.count_nonzero(below(np.abs(chosen), self.settings.near_m), 1)
        return whole, of_hands

    @cached_property
    def _hands(self) -> int:
        return int(np.count_nonzero(self.rollout["skin_is_hand"]))

    def _overlapping(self, frame: int) -> list[Any]:
        """The links whose bounding box meets the skin's, as solids in the world frame."""
        solids = []
        for link, shape in self._shapes.items():
            (local,) = self._local(np.s_[frame : frame + 1], link)
            if (local.min(axis=1) < shape.high).all() and (local.max(axis=1) > shape.low).all():
                pose = np.column_stack([self._rotations[frame, link], self._origins[frame, link]])
                solids.append(shape.solid.transform(pose))
        return solids

    @figure("vertices")
    def mean_vertices(self) -> float | None:
        """The mean number of vertices inside the object."""
        return mean(self._tallies[0].inside.astype(np.float64))

    @figure("cm³", "skin_faces")
    def mean_volume_cm3(self) -> float | None:
        """The mean volume inside both the skin and the object, over all frames."""
        return None if self.volume_cm3 is None else mean(self.volume_cm3)

    @figure("cm³", "skin_faces")
    def max_volume_cm3(self) -> float | None:
        """The largest volume inside both the skin and the object."""
        return None if self.volume_cm3 is None else largest(self.volume_cm3)

    @figure("vertices", "skin_is_hand")
    def hand_vertices(self) -> float | None:
        """The mean number of the hands' vertices inside the object."""
        return mean(self._tallies[1].inside.astype(np.float64)) if self._hands else None

    @figure("mm", "skin_is_hand")
    def hand_depth_mm(self) -> float | None:
        """The largest depth of a vertex of the hands."""
        return scaled(largest(self._tallies[1].depth_m), 1000) if self._hands else None

    @figure("", "skin_is_hand")
    def hand_near_share(self) -> float | None:
        """The mean share of the hands' vertices within `near_m` of the surface, on either side."""
        return mean(self._tallies[1].near / self._hands) if self._hands else None

    @signal("m")
    def depth_m(self) -> Floats:
        """The depth of the deepest vertex, or 0."""
        return self._tallies[0].depth_m

    @signal("cm³", "skin_faces")
    def volume_cm3(self) -> Floats | None:
        """The volume inside both the skin and the object; null if either encloses none."""
        faces = self._solids.capped(self._indices("skin_faces", self._skin.shape[1]))
        if any(shape.solid is None for shape in self._shapes.values()):
            return None
        volumes = np.zeros(self.frames)
        for frame, points in enumerate(self._skin):
            if links := self._overlapping(frame):
                if (skin := self._solids.enclosed(points, faces)) is None:
                    return None
                volumes[frame] = (skin ^ self._solids.union(links)).volume() * 1e6
        return volumes
