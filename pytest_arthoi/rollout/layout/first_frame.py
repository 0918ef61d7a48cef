"""Whether an auto-resetting log was begun after its first step.

Such a log holds the state after every later reset, so only its first episodes lack frame 0.
"""

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.layout.mapped import Mapped
from pytest_arthoi.rollout.values import normalise

_MOST_POSES = 4


def lacks_first_frame(mapped: Mapped) -> bool:
    """Decide by the lengths of whole episodes, or else by the poses with which episodes begin.

    Raises `RolloutError` if whole episodes are one row short, and nothing tells at which end.
    """
    layout = mapped.layout
    if not (
        layout.done and layout.done.shows_next_episode and mapped.steps and mapped.clock.stored
    ):
        return False
    if layout.lag_frames or layout.done.counter or "lag" in mapped.places.skipped_checks:
        return False
    trimmed = layout.trim.end
    frames = mapped.clock.frames + layout.trim.start + trimmed
    first = later = 0
    resets: list[tuple[int, int]] = []
    for environment in range(mapped.batch.size):
        for episode in mapped.episodes(environment):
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
    if resets and all(_begins_a_step_later(mapped, *reset) for reset in resets[:_MOST_POSES]):
        return True
    if first == frames - trimmed - 1:
        message = (
            f"the first episode has {first} rows for a reference of {frames} frames, as in a log "
            "that is written after each step. It would be scored as an early end"
        )
        raise DoubtError(Doubt("lag", message, "lag_frames: -1"))
    return False


def _begins_a_step_later(mapped: Mapped, environment: int, reset: int) -> bool:
    """Return whether the log's first pose is a step after the pose of the reset at this row."""
    if not {"body_pos", "ref_body_pos"} <= mapped.places.keys():
        return False
    start = mapped.layout.trim.start
    first, later = (
        mapped.simulated(environment, slice(row + start, row + start + 2))["body_pos"]
        for row in (0, reset)
    )
    frames = mapped.task_arrays(environment)["ref_body_pos"][:2]
    if not first.shape == later.shape == frames.shape or len(frames) < 2:
        return False
    first, later, frames = (normalise("body_pos", a, "number") for a in (first, later, frames))
    by_the_reference = _nearer_row(first[0], frames), _nearer_row(later[0], frames)
    return by_the_reference == (1, 0) or _nearer_row(first[0], later) == 1


def _nearer_row(pose: Floats, rows: Floats) -> int | None:
    """Return 0 or 1 if a pose is much nearer to that one of two rows than to the other."""
    first, second = np.abs(pose - rows).reshape(2, -1).sum(axis=1).tolist()
    return 0 if 4 * first < second else 1 if 4 * second < first else None
