"""InterMimic's measure of the human: the tracking error of its key bodies."""

from functools import cached_property

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.body_groups import listed_bodies
from pytest_arthoi.metrics.human import Human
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
    uses = (Human,)

    def prepare(self) -> None:
        fitting = (listed_bodies(self.rollout, each) for each in self.settings.skeletons)
        self._listed = next((each.nonzero()[0] for each in fitting if each is not None), None)

    @cached_property
    def positions(self) -> list[Floats]:
        """The simulated and the reference key bodies, each (n, K, 3)."""
        sides = list(map(self.prefix, Human.needs))
        return sides if self._listed is None else [side.take(self._listed, 1) for side in sides]

    @figure("bodies")
    def count(self) -> int:
        """How many bodies count as key bodies."""
        return int(self.positions[0].shape[1])

    @signal("m")
    def error_m(self) -> Floats:
        """The mean distance between the simulated and the reference key bodies."""
        if self._listed is None:
            return self.of(Human).error_m
        errors: Floats = distances(*self.positions).mean(axis=1)
        return errors
