"""Scripted controllers of different quality, for the example study. None is a trained policy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

START_S, END_S, LET_GO_S = 0.8, 2.1, 2.2
"""When the reference's movement starts and ends, and when its hand lets go."""


@dataclass(frozen=True)
class Controller:
    """How a controller departs from the reference, on an object of difficulty 1."""

    strength: float
    delay_s: float
    """The mean of how late it moves."""
    shortfall: float
    """The mean share of the way that it leaves undone."""
    slip_rate: float = 0
    """How often the hand comes off midway, and takes the handle again."""
    fall_rate: float = 0
    collisions: bool = True

    def perform(
        self, channel: str, start: float, goal: float, difficulty: float, seed: list[int]
    ) -> dict[str, Any]:
        """Draw one attempt, as the `performance` of a scenario."""
        random = np.random.default_rng(seed)
        late, short = random.gamma(3, difficulty / 3, size=2).tolist()
        slips, falls = random.random(2) / difficulty < (self.slip_rate, self.fall_rate)
        delay = min(self.delay_s * late, 0.7)
        end = start + (goal - start) * max(1 - self.shortfall * short, 0.1)
        keyframes = {START_S + delay: start, END_S + delay: end}
        grips = [[0.7, LET_GO_S + delay]]
        if slips:
            off = START_S + delay + 0.45
            on = off + random.uniform(0.35, 0.65)
            keyframes |= dict.fromkeys((off, on), (start + end) / 2)
            grips = [[0.7, off], [on, LET_GO_S + delay]]
        return {
            "motion": {channel: keyframes},
            "hands": {"right": {"holds": channel.rpartition("_")[0], "grips_s": grips}},
            "strength": self.strength,
            "collisions": self.collisions,
            "fall_s": random.uniform(1, 2.4) if falls else None,
            "seed": int(random.integers(1 << 30)),
        }


CONTROLLERS = {
    "precise": Controller(strength=1, delay_s=0.04, shortfall=0.04),
    "hesitant": Controller(strength=0.45, delay_s=0.16, shortfall=0.13, slip_rate=0.25),
    "clumsy": Controller(
        strength=0.2, delay_s=0.24, shortfall=0.24, slip_rate=0.35, fall_rate=0.15
    ),
    "no_contact": Controller(strength=1, delay_s=0.04, shortfall=0.04, collisions=False),
}
"""From best to worst. The last is the control: `precise`, with its collisions disabled."""
