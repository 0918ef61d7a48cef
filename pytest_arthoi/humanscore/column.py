"""HumanScore of files: the rollouts of an export, and imported ones in a study."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from pytest_arthoi.errors import ArthoiError, RolloutError, unknown_name
from pytest_arthoi.humanscore.checkpoint import load_model
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.scoring import Score, score_trajectories
from pytest_arthoi.humanscore.tokens import Tokens, feature_dim, join
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.humantracker.blocks import BLOCKS, TOKENS
from pytest_arthoi.rollout.humantracker.export import Entry, read_export, read_frames
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.storage.files import StrPath


def entries_of(export: StrPath, tracker: str | None = None) -> list[Entry]:
    """Return one tracker's rollouts, as the lines of an export's `rollouts.jsonl`.

    Args:
        export: The folder that holds that file.
        tracker: The tracker's name, if the export holds several.
    """
    entries = read_export(export)
    trackers = sorted({entry.tracker for entry in entries})
    if tracker is None and len(trackers) > 1:
        raise ArthoiError(f"{export}: holds {', '.join(trackers)}; choose one with --tracker")
    if tracker is not None and tracker not in trackers:
        raise ArthoiError(f"{export}: {unknown_name('tracker', tracker, trackers)}")
    return [entry for entry in entries if tracker in (None, entry.tracker)]


def score_entries(model: RewardModel, entries: list[Entry]) -> Iterator[tuple[Entry, Score]]:
    """Score exported rollouts. An absent file is refused before any work is done.

    Args:
        model: What `load_model` returns.
        entries: What `entries_of` returns.

    Returns:
        Each entry with its score, which has `humanscore` (0 to 100) and `window_rewards`.
    """
    for entry in entries:
        if not entry.path.exists():
            raise RolloutError(f"{entry.path}: is absent; run it again, or remove its line")
    keys = model.feature_keys
    tokens = ((entry.path, join(entry.read(keys), keys)) for entry in entries)
    return zip(entries, score_trajectories(model, tokens), strict=True)


def imported_tokens(path: Path, keys: tuple[str, ...]) -> Tokens:
    """Return the tokens of a rollout that `arthoi import humantracker` wrote."""
    with naming(path), Archive(path) as archive:
        if TOKENS not in archive.names:
            raise RolloutError(
                f"has no {TOKENS}, which HumanScore needs; `arthoi import humantracker` writes it"
            )
        every = read_frames(archive, {TOKENS: (feature_dim(list(BLOCKS)),)})[TOKENS]
    blocks = np.split(every, np.cumsum(list(BLOCKS.values()))[:-1], axis=1)
    return join(dict(zip(BLOCKS, blocks, strict=True)), keys)


def humanscore_of(checkpoint: StrPath) -> Callable[[Path], float]:
    """Return a function from an imported rollout's path to its HumanScore, from 0 to 100."""
    model = load_model(checkpoint)

    def humanscore(path: Path) -> float:
        (score,) = score_trajectories(model, [(path, imported_tokens(path, model.feature_keys))])
        return score.humanscore

    return humanscore
