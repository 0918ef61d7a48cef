"""Tracking errors of the hands, and separately of the rest of the body."""

from functools import lru_cache

import numpy as np

from pytest_arthoi.metric_base import Arrays, Metric, figure
from pytest_arthoi.metrics.human import Human
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.patterns import matching
from pytest_arthoi.metrics.utils.reduce import mean, scaled
from pytest_arthoi.storage.config import Model

FINGER_WORDS = ("finger", "thumb", "index", "middle", "ring", "pinky")
_HAND_WORDS = ("hand", "wrist", "palm", *FINGER_WORDS)


def chosen_bodies(rollout: Arrays, marks: str, patterns: list[str]) -> Flags:
    """Return the bodies that the array `marks` marks or, without it, those whose names fit."""
    if marks in rollout:
        return rollout[marks]
    if "body_names" in rollout:
        return matching(rollout.names("body_names"), patterns)
    return np.zeros(rollout["body_pos"].shape[1], dtype=bool)


def listed_bodies(rollout: Arrays, patterns: list[str]) -> Flags | None:
    """Return the bodies that fit a paper's list, or None for another skeleton.

    The skeleton is another if no more than half of the patterns fit any of its bodies.
    """
    names = rollout.names("body_names") if "body_names" in rollout else []
    return matching(names, patterns) if _mostly_fit(tuple(names), tuple(patterns)) else None


@lru_cache(maxsize=64)
def _mostly_fit(names: tuple[str, ...], patterns: tuple[str, ...]) -> bool:
    return 2 * sum(bool(matching(names, [pattern]).any()) for pattern in patterns) > len(patterns)


def hand_parts(rollout: Arrays, parts: int) -> Flags:
    """Return which of so many contact parts are named like a hand, or all if none is."""
    names = rollout.names("part_names") if "part_names" in rollout else []
    hands = matching(names, [f"*{word}*" for word in (*_HAND_WORDS, "gripper")])
    return hands if hands.any() else np.ones(parts, dtype=bool)


class BodyGroupSettings(Model):
    hands: list[str] = [f"*{word}*" for word in _HAND_WORDS]  # noqa: RUF012
    """Patterns of the names of the hands' bodies."""


class BodyGroups(Metric):
    """The hands are the bodies that `body_is_hand` marks, or else those that `hands` names."""

    Settings = BodyGroupSettings
    settings: BodyGroupSettings
    uses = (Human,)

    def prepare(self) -> None:
        self._is_hand = chosen_bodies(self.rollout, "body_is_hand", self.settings.hands)

    def _mpjpe_mm(self, group: Flags) -> float | None:
        totals_m = self.of(Human).bodies.totals[group]
        return scaled(mean(totals_m), 1000 / self.frames) if self.frames else None

    @figure("bodies")
    def hand_bodies(self) -> int:
        """How many bodies count as hands."""
        return int(np.count_nonzero(self._is_hand))

    @figure("mm")
    def hand_mpjpe_mm(self) -> float | None:
        """Global MPJPE over the hands; null if there are none."""
        return self._mpjpe_mm(self._is_hand)

    @figure("mm")
    def body_mpjpe_mm(self) -> float | None:
        """Global MPJPE over the other bodies; null if no body is known to be a hand."""
        return self._mpjpe_mm(~self._is_hand) if self.hand_bodies else None
