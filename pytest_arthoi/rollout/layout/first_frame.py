"""Whether an auto-resetting log was begun after its first step.

Such a log holds the state after every later reset, so only its first episodes lack frame 0.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.layout.episodes import Episode

_MOST_POSES = 4


def nearer_row(pose: Floats, rows: Floats) -> int | None:
    """Return 0 or 1 if a pose is much nearer to that one of two rows than to the other."""
    first, second = np.abs(pose - rows).reshape(2, -1).sum(axis=1).tolist()
    return 0 if 4 * first < second else 1 if 4 * second < first else None


def log_lacks_first_frame(
    environments: Iterable[Iterator[Episode]],
    frames: int,
    trimmed: int,
    begins_a_step_later: Callable[[int, int], bool],
) -> bool:
    """Decide by the lengths of whole episodes, or else by the poses with which episodes begin.

    `frames` is the reference's length, of which the layout leaves the last `trimmed` out.
    `begins_a_step_later` compares an environment's first pose with that of a reset at a row. Raises
    `RolloutError` if whole episodes are one row short, and nothing tells at which end.
    """
    first = later = 0
    resets: list[tuple[int, int]] = []
    for environment, episodes in enumerate(environments):
        for episode in episodes:
            if episode.start and episode.first_frame is None:
                return False  # The log begins with a reset.
            if episode.start and episode.stop > episode.start:
                resets.append((environment, episode.start))
            whole = episode.restart is not None and episode.termination == "completed"
            rows = episode.stop - episode.start
            if not episode.start and rows >= frames:
                return False
            if whole and episode.start:
                later = max(later, rows)
            elif whole:
                first = max(first, rows)
        if first + 1 == later >= frames - trimmed:
            return True
    if later == frames - 1 >= first and not trimmed:
        message = (
            f"whole episodes have {later} rows for a reference of {frames} frames, so each would "
            "end early. The reset seems to replace the last frame before it is logged"
        )
        raise DoubtError(Doubt("lag", message, "trim: {end: 1}"))
    if resets and all(begins_a_step_later(*reset) for reset in resets[:_MOST_POSES]):
        return True
    if first == frames - trimmed - 1:
        message = (
            f"the first episode has {first} rows for a reference of {frames} frames, as in a log "
            "that is written after each step. It would be scored as an early end"
        )
        raise DoubtError(Doubt("lag", message, "lag_frames: -1"))
    return False
