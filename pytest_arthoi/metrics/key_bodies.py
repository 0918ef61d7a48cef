"""InterMimic's measure of the human: the tracking error of its key bodies."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.body_groups import listed_bodies
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.storage.config import Model


class KeyBodySettings(Model):
    skeletons: list[list[str]]
    """For each known skeleton, shell patterns of its key bodies."""


class KeyBodies(Metric):
    """The key bodies are those of the first skeleton that fits. If none fits, all bodies count."""

    Settings = KeyBodySettings
    settings: KeyBodySettings
    needs = ("body_pos", "ref_body_pos")

    def prepare(self) -> None:
        fitting = (listed_bodies(self.rollout, each) for each in self.settings.skeletons)
        chosen = next((each for each in fitting if each is not None), np.s_[:])
        self.simulated, self.reference = (self.prefix(name)[:, chosen] for name in self.needs)
        """(n, K, 3)."""
        self.distances_m = distances(self.simulated, self.reference)
        """(n, K)."""

    @figure("bodies")
    def count(self) -> int:
        """How many bodies count as key bodies."""
        return int(self.simulated.shape[1])

    @signal("m")
    def error_m(self) -> Floats:
        """The mean distance between the simulated and the reference key bodies."""
        errors: Floats = self.distances_m.mean(axis=1)
        return errors
