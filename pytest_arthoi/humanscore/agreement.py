"""How often HumanScore, and each analytic metric, chooses the preferred clip (H30).

preference_accuracy = correct / counted
category_mean = mean over categories of preference_accuracy
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore import analytic
from pytest_arthoi.humanscore.clips import read_clips
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.preferences import Pair
from pytest_arthoi.humanscore.split import read_split
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES, Tokens, join
from pytest_arthoi.intervals import cluster_interval
from pytest_arthoi.storage.files import StrPath

MIN_FRAMES = 4
_HELD_CLIPS = 256


def _rate(correct: NDArray[np.bool_], motions: NDArray[np.str_]) -> dict[str, Any]:
    low, high = cluster_interval(correct, motions, kind="rate")
    return {
        "preference_accuracy": float(correct.mean()),
        "low": low,
        "high": high,
        "correct": int(correct.sum()),
        "counted": len(correct),
        "motions": len(set(motions)),
    }


def _category_mean(rates: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Categories share no motion, so their squared distances to a bound are added (MOVER)."""
    values = np.array([rate["preference_accuracy"] for rate in rates])
    mean = {"preference_accuracy": float(values.mean()), "low": None, "high": None}
    if all(rate["low"] is not None for rate in rates):
        for bound, sign in (("low", -1), ("high", 1)):
            distance = np.linalg.norm([rate[bound] for rate in rates] - values) / len(rates)
            mean[bound] = float(values.mean() + sign * distance)
    return mean


def agreement(pairs: Sequence[Pair], correct: NDArray[np.bool_]) -> dict[str, Any]:
    """Return the share of correct pairs, each figure with a 95 % interval over source motions."""
    motions = np.array([pair.motion_id for pair in pairs])

    def by(names: list[str]) -> dict[str, Any]:
        groups = {name: np.equal(names, name) for name in sorted(set(names))}
        return {name: _rate(correct[own], motions[own]) for name, own in groups.items()}

    by_category = by([pair.category for pair in pairs])
    return {
        "category_mean": _category_mean(list(by_category.values())),
        "overall": _rate(correct, motions),
        "by_category": by_category,
        "by_tracker_pair": by([pair.tracker_pair_key for pair in pairs]),
    }


def _counted_pairs(model: RewardModel, preferences: StrPath) -> list[Pair]:
    test = read_split(preferences).test
    pairs = [pair for pair in test if pair.choice == "preference" and pair.frames >= MIN_FRAMES]
    if not pairs:
        raise ArthoiError(
            f"{preferences}: its test set has no preference of {MIN_FRAMES} frames or more"
        )
    if seen := model.seen_motions & {pair.motion_id for pair in pairs}:
        raise ArthoiError(
            f"{preferences}: the checkpoint was trained on {len(seen)} of its test motions, such "
            f"as {min(seen)!r}; use the preferences and the split that it was trained with"
        )
    return pairs


def evaluate_agreement(
    model: RewardModel,
    preferences: StrPath,
    *,
    clips: StrPath | None = None,
    context_frames: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Return the model's agreement with the test set, and under `analytic` that of each metric.

    The model sees the first `context_frames` of a clip (default: as trained), a metric all of it.
    """
    context = model.context_frames if context_frames is None else context_frames
    if not 1 <= context <= WINDOW_FRAMES:
        raise ArthoiError(f"context: found {context} frames, expected 1 to {WINDOW_FRAMES}")
    pairs = _counted_pairs(model, preferences)
    keys = list(dict.fromkeys((*model.feature_keys, *analytic.BLOCKS)))
    merits: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.empty((len(pairs), 2)))
    rewards = np.empty((len(pairs), 2))
    held: dict[tuple[int, int], Tokens] = {}
    found = read_clips(pairs, Path(clips or preferences), keys, WINDOW_FRAMES)
    for done, (index, side, blocks) in enumerate(found, 1):
        for name, merit in analytic.merits(blocks).items():
            merits[name][index, side] = merit
        held[index, side] = join(blocks, model.feature_keys)[:context]
        if len(held) == _HELD_CLIPS or done == rewards.size:
            rewards[tuple(np.transpose(list(held)))] = model.rewards(list(held.values()))
            held.clear()
            progress(done, rewards.size)
    for pair, own in zip(pairs, rewards, strict=True):
        if not np.isfinite(own).all():
            raise ArthoiError(
                f"{preferences}: a clip of {pair.record_id!r} has values so large that its reward "
                "is not finite; mark it as bad_traj"
            )
    return {
        "schema_version": 1,
        "context_frames": context,
        **agreement(pairs, np.greater(*rewards.T)),
        "analytic": {name: agreement(pairs, np.greater(*own.T)) for name, own in merits.items()},
    }
