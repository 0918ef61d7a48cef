"""Which parts the reference has on which links (D1)."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import at_most
from pytest_arthoi.metrics.utils.reduce import any_per_row
from pytest_arthoi.storage.config import Model


class ReferenceContactSettings(Model):
    source: Literal["annotation", "distance"] = "annotation"
    """What says that contact is required: `ref_contact`, or `ref_contact_distance`."""
    max_distance_m: Threshold = 0.01
    """The largest distance that counts as contact."""


class ReferenceContact(Metric):
    """Unlike `contact`, it covers every link, so it also serves an object with no joints."""

    clauses = ("D1",)
    Settings = ReferenceContactSettings
    settings: ReferenceContactSettings

    @classmethod
    def needed_arrays(cls, settings: ReferenceContactSettings) -> tuple[str, ...]:
        return ("ref_contact" if settings.source == "annotation" else "ref_contact_distance",)

    def prepare(self) -> None:
        stored = self.rollout[self.needed_arrays(self.settings)[0]]
        near = self.settings.max_distance_m
        self._scheduled: Flags = (
            stored if self.settings.source == "annotation" else at_most(stored, near, 0)
        )
        self.pairs: Flags = self._scheduled[: self.frames]
        """(n, H, L)."""

    @cached_property
    def used(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The parts and the links of the K pairs that are required at any of the T frames."""
        _, parts, links = self._scheduled.shape
        counts = np.bincount(self._scheduled.ravel().nonzero()[0] % max(1, parts * links))
        return np.divmod(counts.nonzero()[0], max(1, links))

    def of_used(self, values: NDArray[np.generic]) -> Floats:
        """Return an (n, H, L) array as (K, n): one row for each pair in `used`."""
        parts, links = self.used
        rows: Floats = values.transpose(1, 2, 0)[parts, links]  # type: ignore[assignment]
        return rows

    @cached_property
    def wanted(self) -> Flags:
        """(K, n): where each pair in `used` is required."""
        return self.of_used(self.pairs).astype(bool, order="C")

    @signal()
    def required(self) -> Flags:
        """Whether the reference has any part on any link."""
        return any_per_row(self.pairs)
