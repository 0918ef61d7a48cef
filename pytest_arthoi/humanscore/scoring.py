"""The HumanScore of whole trajectories (H24).

humanscore = 100 · Σ frames(w) · sigmoid(reward(w)) / Σ frames(w), over the windows w
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.tokens import Tokens, windows
from pytest_arthoi.rollout.values import first_bad_row

_POOLED_FRAMES = 1 << 17
"""Trajectories are held until they have this many frames, so their windows can share batches."""


@dataclass(frozen=True)
class Score:
    """One trajectory's result."""

    humanscore: float
    """From 0 to 100."""
    window_frames: list[int]
    window_rewards: list[float]
    nonfinite_frame: int | None


def score_trajectories(
    model: RewardModel, trajectories: Iterable[tuple[object, Tokens]]
) -> Iterator[Score]:
    """Yield the score of each (name for messages, tokens), in order and in bounded memory."""
    pool, frames = [], 0
    for trajectory in trajectories:
        pool.append(trajectory)
        frames += len(trajectory[1])
        if frames >= _POOLED_FRAMES:
            yield from _score_pool(model, pool)
            pool, frames = [], 0
    yield from _score_pool(model, pool)


def _score_pool(model: RewardModel, pool: list[tuple[object, Tokens]]) -> Iterator[Score]:
    stops = [first_bad_row(tokens, "number") for _, tokens in pool]
    cut = []
    for (name, tokens), stop in zip(pool, stops, strict=True):
        if len(tokens[:stop]) == 0:
            raise RolloutError(f"{name}: has no finite first frame, so it has no HumanScore")
        cut.append(windows(tokens[:stop], model.context_frames))
    rewards = iter(model.rewards([window for own in cut for window in own]).tolist())
    for (name, _), own, stop in zip(pool, cut, stops, strict=True):
        frames, reward = [len(window) for window in own], [next(rewards) for _ in own]
        if not np.isfinite(reward).all():
            raise ArthoiError(f"{name}: its values are so large that a reward is not finite")
        bounded = torch.tensor(reward, dtype=torch.float64).sigmoid().numpy()
        yield Score(100 * float(np.average(bounded, weights=frames)), frames, reward, stop)
