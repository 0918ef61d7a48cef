"""Find where a log that has no `done` flag goes on with its next episode."""

import numpy as np

from pytest_arthoi.metrics.utils import Floats

_LEAST_JUMP_M = 0.15
_RESET_NOISE_M = 0.1
_MUCH = 4
_SAMPLED_FRAMES = 8


def restart_row(body_pos: Floats, ref_body_pos: Floats) -> int | None:
    """Return the first row at which the human is unmistakably put back to its first pose.

    Distances are the largest over bodies and axes. At such a row the bodies jump by more than
    0.15 m, and by four times their steps before and after it and the reference's own step. They
    land within 0.1 m of row 0. The jump, and the reference's distance from its own row 0, are four
    times that gap and more than 0.15 m: a controller that catches up moves the other way.

    `body_pos` holds the finite rows that ran. To be quick, rows are first sifted by the one
    coordinate in which the reference travels farthest.
    """
    if len(body_pos) < 3:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        last = len(ref_body_pos) - 1
        travels = ref_body_pos[last :: -1 - last // _SAMPLED_FRAMES] - ref_body_pos[0]
        _, body, axis = np.unravel_index(np.abs(travels, out=travels).argmax(), travels.shape)
        away = np.abs(body_pos[:, body, axis] - body_pos[0, body, axis])
        (before,) = (away[:-1] - _MUCH * away[1:] > _RESET_NOISE_M).nonzero()
        if not before.size:
            return None
        gaps = np.abs(body_pos[before + 1, 0] - body_pos[0, 0]).max(axis=1)
        rows = (before[gaps <= _RESET_NOISE_M] + 1).tolist()
        return next((row for row in rows if _is_restart(body_pos, ref_body_pos, row)), None)


def _is_restart(simulated: Floats, reference: Floats, row: int) -> bool:
    def apart(side: Floats, a: int, b: int) -> float:
        return float(np.abs(side[a] - side[b]).max())

    if row < 2 or (gap := apart(simulated, row, 0)) > _RESET_NOISE_M:
        return False
    jump = apart(simulated, row, row - 1)
    usual_step = max(
        apart(simulated, row - 1, row - 2),
        apart(simulated, min(row + 1, len(simulated) - 1), row),
        apart(reference, row, row - 1),
    )
    far = max(_LEAST_JUMP_M, _MUCH * gap)
    return jump > _MUCH * usual_step and min(jump, apart(reference, row, 0)) > far
