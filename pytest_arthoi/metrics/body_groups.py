"""Tracking errors of the hands apart from the rest of the body."""

from functools import cached_property

import numpy as np

from pytest_arthoi.config import Model
from pytest_arthoi.metrics.base import Arrays, Metric, figure
from pytest_arthoi.metrics.human import Human
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.patterns import matching
from pytest_arthoi.metrics.utils.reduce import blocks
from pytest_arthoi.metrics.utils.runs import runs

FINGER_WORDS = ("finger", "thumb", "index", "middle", "ring", "pinky")
_HAND_WORDS = ("hand", "wrist", "palm", *FINGER_WORDS)


def chosen_bodies(rollout: Arrays, marks: str, patterns: list[str]) -> Flags:
    """Return the bodies that the array `marks` marks or, without it, those whose names fit."""
    if marks in rollout:
        return rollout[marks]
    if "body_names" in rollout:
        return matching(rollout.names("body_names"), patterns)
    return np.zeros(rollout["body_pos"].shape[1], dtype=bool)


class BodyGroupSettings(Model):
    hands: list[str] = [f"*{word}*" for word in _HAND_WORDS]  # noqa: RUF012


class BodyGroups(Metric):
    """The hands are the bodies that `body_is_hand` marks, or else those that `hands` names."""

    Settings = BodyGroupSettings
    settings: BodyGroupSettings
    uses = (Human,)

    def prepare(self) -> None:
        self._is_hand = chosen_bodies(self.rollout, "body_is_hand", self.settings.hands)

    @cached_property
    def _sums_m(self) -> tuple[float, float]:
        """Summed distances of the hands and of the rest. Only the smaller group is measured."""
        few_hands = 2 * self.hand_bodies <= len(self._is_hand)
        a, b = self.prefix("body_pos"), self.prefix("ref_body_pos")
        smaller = sum(
            float(distances(a[rows, first : last + 1], b[rows, first : last + 1]).sum())
            for first, last in runs(self._is_hand == few_hands)
            for rows in blocks(self.frames, last + 1 - first)
        )
        larger = max(0.0, float(self.of(Human).error_m.sum()) * len(self._is_hand) - smaller)
        return (smaller, larger) if few_hands else (larger, smaller)

    @figure("bodies")
    def hand_bodies(self) -> int:
        """How many bodies count as hands."""
        return int(np.count_nonzero(self._is_hand))

    @figure("mm")
    def hand_mpjpe_mm(self) -> float | None:
        """Global MPJPE over the hands; null if there are none."""
        count = self.frames * self.hand_bodies
        return 1000 * self._sums_m[0] / count if count else None

    @figure("mm")
    def body_mpjpe_mm(self) -> float | None:
        """Global MPJPE over the other bodies; null if no hand can be told from them."""
        count = self.frames * (len(self._is_hand) - self.hand_bodies)
        return 1000 * self._sums_m[1] / count if count and self.hand_bodies else None
