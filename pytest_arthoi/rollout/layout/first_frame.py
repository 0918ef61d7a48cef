"""Whether an auto-resetting log was begun after its first step.

Such a log holds the state after every later reset, so only its first episodes lack frame 0.
"""

from collections.abc import Callable, Iterable, Iterator

from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.layout.episodes import Episode

_MOST_POSES = 4


def log_lacks_first_frame(
    environments: Iterable[Iterator[Episode]],
    frames: int,
    trimmed: int,
    frame_shown: Callable[[int, int], int | None],
) -> bool:
    """Decide by the lengths of whole episodes, or else by the poses with which episodes begin.

    `frames` is the reference's length, of which the layout leaves the last `trimmed` out.
    `frame_shown` tells which frame a row of an environment shows. Raises `RolloutError` if whole
    episodes are one row short, and nothing tells at which end.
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
    shown = [(frame_shown(at, 0), frame_shown(at, row)) for at, row in resets[:_MOST_POSES]]
    if shown and set(shown) == {(1, 0)}:
        return True
    if first == frames - trimmed - 1:
        message = (
            f"the first episode has {first} rows for a reference of {frames} frames, as in a log "
            "that is written after each step. It would be scored as an early end"
        )
        raise DoubtError(Doubt("lag", message, "lag_frames: -1"))
    return False
