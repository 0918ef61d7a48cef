"""InterMimic's interaction graph: where each key body is, seen from each point of the object."""

import numpy as np

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metric_base.settings import Positive, Threshold
from pytest_arthoi.metrics.key_bodies import KeyBodies
from pytest_arthoi.metrics.object_points import ObjectPoints, largest_moves
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.storage.config import Model


class InteractionGraphSettings(Model):
    max_ratio: Threshold
    """An edge breaks when its error is above this share of its length."""
    min_length_m: Positive
    """A shorter edge counts as this long."""


class InteractionGraph(Metric):
    """An *edge* is the vector d from a point of the object to a key body.

    It breaks when |d − d_ref| / max(min(|d|, |d_ref|), `min_length_m`) is above `max_ratio`.
    """

    Settings = InteractionGraphSettings
    settings: InteractionGraphSettings
    uses = (KeyBodies, ObjectPoints)

    @signal()
    def broken(self) -> Flags:
        """Whether any edge is broken."""
        bodies, points, settings = self.of(KeyBodies), self.of(ObjectPoints), self.settings
        # An edge changes by no more than its two ends move, which rules out nearly all frames.
        simulated, reference = bodies.positions
        bound_m = points.error_bound_m() + largest_moves(simulated, reference)
        broken: Flags = bound_m >= settings.max_ratio * settings.min_length_m
        for frame in broken.nonzero()[0].tolist():
            edges = simulated[frame, :, np.newaxis] - points.posed("", frame)
            wanted = reference[frame, :, np.newaxis] - points.posed("ref_", frame)
            scale_m = np.minimum(lengths(edges), lengths(wanted)).clip(min=settings.min_length_m)
            broken[frame] = above(lengths(edges - wanted) / scale_m, settings.max_ratio).any()
        return broken
