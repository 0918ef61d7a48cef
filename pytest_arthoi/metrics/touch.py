"""Which parts of the simulated human touch which links (D1)."""

from typing import Literal

import numpy as np
from pydantic import Field

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.metrics.utils.patterns import matching
from pytest_arthoi.metrics.utils.reduce import any_per_row, share
from pytest_arthoi.storage.config import Model


class Pair(Model):
    """Shell patterns of a part and a link."""

    part: str = "*"
    link: str = "*"


class TouchSettings(Model):
    source: Literal["pairwise_force", "distance"] = "pairwise_force"
    """What says that a pair touches: `contact_force`, or `contact_distance`."""
    min_force_n: Threshold = 1.0
    """The smallest force that counts as contact."""
    max_distance_m: Threshold = 0.01
    """The largest distance that counts as contact."""
    forbidden: list[Pair] = Field(default_factory=list)
    """Entries `{part, link}` of patterns, each `*` by default. One that fits no name is an
    error."""


class Touch(Metric):
    """A pair touches at a force ≥ `min_force_n`, or at a distance ≤ `max_distance_m`."""

    clauses = ("D1",)
    Settings = TouchSettings
    settings: TouchSettings

    @classmethod
    def needed_arrays(cls, settings: TouchSettings) -> tuple[str, ...]:
        names = ("part_names", "link_names") if settings.forbidden else ()
        return "contact_distance" if settings.source == "distance" else "contact_force", *names

    def prepare(self) -> None:
        settings = self.settings
        self.pairs: Flags = (
            at_most(self.prefix("contact_distance"), settings.max_distance_m, 0)
            if settings.source == "distance"
            else at_least(self.prefix("contact_force"), settings.min_force_n, 0)
        )
        """(n, H, L)."""

    def _chosen(self, array: str, pattern: str) -> Flags:
        names = self.rollout.names(array)
        if not (chosen := matching(names, [pattern])).any():
            problem = unknown_name(f"entry of {array}", pattern, names)
            raise RolloutError(f"the protocol's touch.forbidden: {problem}")
        return chosen

    @figure()
    def forbidden_share(self) -> float | None:
        """The share of frames with a forbidden contact; null if the protocol lists none."""
        return share(self.forbidden) if self.settings.forbidden else None

    @signal()
    def touching(self) -> Flags:
        """Whether any part touches any link."""
        return any_per_row(self.pairs)

    @signal()
    def forbidden(self) -> Flags:
        """Whether any pair that the protocol forbids touches."""
        listed = np.zeros(self.pairs.shape[1:], dtype=bool)
        for pair in self.settings.forbidden:
            parts = self._chosen("part_names", pair.part)
            listed |= np.outer(parts, self._chosen("link_names", pair.link))
        return any_per_row(self.pairs & listed)
