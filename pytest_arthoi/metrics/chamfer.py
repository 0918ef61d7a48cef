"""RePHO's aligned Chamfer distance, of the human's surface and of the object's."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.object_points import posed_points
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.reduce import mean, scaled
from pytest_arthoi.metrics.utils.rotations import aligned

_POSED = ("skin_points", "link_pos", "link_quat")


def _chamfer(a: Floats, b: Floats) -> float:
    """The mean of the two mean distances from a point to the nearest of the other cloud."""
    from scipy.spatial import KDTree  # SciPy is slow to import, and few rollouts have a skin.

    return float(KDTree(b).query(a)[0].mean() + KDTree(a).query(b)[0].mean()) / 2


class Chamfer(Metric):
    """In each frame, one similarity transform aligns human and object together to the reference."""

    needs = (*_POSED, *(f"ref_{name}" for name in _POSED), "link_points")

    def _cloud(self, side: str, frame: int) -> Floats:
        skin = self.rollout[f"{side}skin_points"][frame]
        return np.vstack([skin, posed_points(self.rollout, side, frame)])

    @cached_property
    def _distances_m(self) -> Floats:
        """(2, n): of the human, and of the object."""
        vertices = self.rollout["skin_points"].shape[1]
        measurable = vertices and self.rollout["link_points"].size
        result = np.full((2, self.frames if measurable else 0), np.inf)
        for frame in range(result.shape[1]):
            simulated, reference = self._cloud("", frame), self._cloud("ref_", frame)
            if np.isfinite(np.square(simulated).sum()):
                simulated = aligned(simulated, reference)
                for row, points in enumerate((np.s_[:vertices], np.s_[vertices:])):
                    result[row, frame] = _chamfer(simulated[points], reference[points])
        return result

    @figure("mm")
    def human_mm(self) -> float | None:
        """The mean Chamfer distance of the skin's vertices."""
        return scaled(mean(self._distances_m[0]), 1000)

    @figure("mm")
    def object_mm(self) -> float | None:
        """The mean Chamfer distance of the object's `link_points`."""
        return scaled(mean(self._distances_m[1]), 1000)
