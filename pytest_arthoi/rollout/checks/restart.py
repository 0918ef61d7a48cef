"""Rows of another episode: after a reset that no flag marks, or before the first reset shows.

Distances are the largest over bodies and axes.
"""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import (
    FEW_BODIES,
    MOST_STALE_ROWS,
    Doubt,
    Sides,
    apart,
    is_a_shift,
    peak,
    spaced,
)
from pytest_arthoi.rollout.validated import Rollout

_JUMP_M = 0.15
_SMALL_JUMP_M = 0.02
_OBJECT_JUMP = 0.05
_RESET_NOISE_M = 0.1
_MUCH = 4
_MOST_JUMPS = 32


def farthest_mover(rollout: Rollout) -> int | None:
    """Return the body that the reference takes farthest from its start. Its jumps are the sign."""
    return _farthest(rollout["ref_body_pos"]) if rollout.holds("ref_body_pos") else None


def _farthest(bodies: Floats) -> int:
    travels = bodies[:: -1 - len(bodies) // 6] - bodies[0]
    return int(np.abs(travels, out=travels).argmax()) // 3 % len(bodies[0])


def restart(sides: Sides, mover: int | None) -> Iterator[Doubt]:
    """Find a row at which the human is put back: a jump of four times the steps beside it."""
    bodies = sides.rollout["body_pos"][: sides.frames]
    if len(bodies) < 3:
        return
    for row in _jumps(bodies.take(_farthest(bodies) if mover is None else mover, axis=1)):
        if where := _put_back(sides, bodies, row):
            sides.frames = row
            yield Doubt(
                "restart",
                f"the human is put back to {where} at row {row}, so a new episode begins there. "
                "Map the flag that marks it, as in `done: {key: KEY, shows_next_episode: true}`, "
                "or give the number of rows to score",
                f"arrays: {{valid_frames: {row}}}",
            )
            return


def _jumps(track: Floats) -> list[int]:
    """Return the rows at which one body's step stands out from the steps before and after it."""
    steps = np.abs(track[1:] - track[:-1]).ravel()
    at = int(steps.argmax())
    largest = steps.item(at)
    if largest < _JUMP_M / 2:
        beside = max(
            steps.item(at - 3), steps.item(min(at + 3, steps.size - 1)) * (at + 3 < steps.size)
        )
        stands_out = largest > max(_SMALL_JUMP_M / 2, 3 * beside)
        return [at // 3 + 1] if stands_out and at >= 3 else []
    if largest * largest * steps.size < 36 * steps.dot(steps) and steps.size > 150:
        return []  # Every step is large.
    sizes = steps.reshape(-1, 3).max(axis=1)
    beside_each = np.maximum(sizes[:-1], np.append(sizes[2:], 0))
    (rows,) = (sizes[1:] > np.maximum(3 * beside_each, _SMALL_JUMP_M / 2)).nonzero()
    return sorted((rows[sizes[rows + 1].argsort()[-_MOST_JUMPS:]] + 2).tolist())


def _put_back(sides: Sides, bodies: Floats, row: int) -> str | None:
    """Return where a jump leads, unless a controller could have made it."""
    rollout, now = sides.rollout, bodies[row]
    jump, gap = apart(now, bodies[row - 1]), apart(now, bodies[0])
    step = max(apart(bodies[row - 1], bodies[row - 2]), apart(bodies[row : row + 2], now))
    if jump <= 2 * step:
        return None
    was_away, is_away = _object_away(rollout, row - 1), _object_away(rollout, row)
    object_is_back = _MUCH * is_away <= was_away + _OBJECT_JUMP
    many = len(now) > FEW_BODIES
    # The object jumps back too, or the run repeats itself. Then a smaller jump is enough.
    repeats = many and any(100 * apart(now, early) < jump for early in bodies[: min(3, row - 1)])
    plain = (object_is_back and was_away > _OBJECT_JUMP) or repeats
    least, much = (_SMALL_JUMP_M, 2) if plain else (_JUMP_M, _MUCH)
    if jump <= much * step:
        return None
    new_pose = many and not is_a_shift(now - bodies[row - 1], 2 * step + 1e-5)
    at_start = much * gap < jump > least and (
        (gap <= _RESET_NOISE_M and (many or object_is_back or gap < 0.01))
        or (new_pose and gap <= _MUCH * _RESET_NOISE_M)
    )
    if not rollout.holds("ref_body_pos"):
        return "its first pose" if at_start else None
    reference = rollout["ref_body_pos"]
    moved_on = apart(reference[row], reference[0])
    if _MUCH * apart(reference[row], reference[row - 1]) >= jump:
        # The reference jumps too. It was logged with the run, unless the run is a copy of it.
        is_copy = is_a_shift(bodies[row - 1] - reference[row - 1], 1e-5)
        both = at_start and moved_on < 0.01 and not is_copy
        return "its first pose, as is the reference," if both else None
    if at_start and moved_on > max(least, much * gap):
        return "its first pose"
    if (
        new_pose
        and jump > _MUCH * step
        and (error := apart(now, reference[row])) > 2 * _JUMP_M < jump
    ):
        frame, gap = _nearest_frame(reference, now)
        if 2 * gap < min(error, jump):
            return f"the reference's frame {frame}"
    return None


def _nearest_frame(reference: Floats, pose: Floats) -> tuple[int, float]:
    frames = spaced(0, len(reference), 400)
    gaps = np.abs(reference[frames] - pose).reshape(len(frames), -1).max(axis=1)
    return int(frames[gaps.argmin()]), float(gaps.min())


def _object_away(rollout: Rollout, row: int) -> float:
    if not rollout.holds("object_joint_pos") or not (joints := rollout["object_joint_pos"]).size:
        return 0
    return apart(joints[row], joints[0])


def stale_start(sides: Sides) -> Iterator[Doubt]:
    """Find first rows that show another pose, from which the human jumps onto the reference.

    A simulator returns the last episode's poses until its first step after a reset.
    """
    rollout = sides.rollout
    bodies, reference = rollout["body_pos"][: sides.frames], rollout["ref_body_pos"]
    first_error = apart(bodies[0], reference[0])
    for row in range(1, min(MOST_STALE_ROWS + 1, len(bodies) - 1)):
        change = bodies[row] - bodies[row - 1]
        jump, error = peak(change), apart(bodies[row], reference[row])
        step = max(apart(bodies[row + 1], bodies[row]), apart(reference[row], reference[0]))
        with_the_object = _object_jumps_onto_its_reference(sides, row)
        least = max(_SMALL_JUMP_M, 2 * step) if with_the_object else max(_JUMP_M, _MUCH * step)
        if jump <= max(least, 2 * error) or 2 * first_error < jump:
            continue
        was_at_the_end = 10 * apart(bodies[0], reference[-1]) < jump or (
            apart(bodies[0], bodies[-1]) < 0.01 and _MUCH * apart(bodies[0], reference[-1]) < jump
        )
        rises = np.count_nonzero(np.abs(change[:, rollout.up_axis]) > 1.5 * _JUMP_M)
        new_pose = len(change) > FEW_BODIES and not is_a_shift(change, 2 * step + 1e-5)
        if with_the_object or new_pose or was_at_the_end or rises > max(1, len(change) // 2):
            yield Doubt(
                "first_row",
                f"the human jumps {jump:.2g} m onto the reference at row {row}, so the pose before "
                "that is left over from the last episode. Update the simulator's poses after a "
                f"reset (mj_forward), or score from frame {row} on",
                f"trim: {{start: {row}}}",
            )
            return
    yield from _later_start(sides, bodies[: MOST_STALE_ROWS + 1][-1], reference)


def _object_jumps_onto_its_reference(sides: Sides, row: int) -> bool:
    if not sides.has("object_joint_pos"):
        return False
    before, after = (
        apart(sides.simulated("object_joint_pos", at), sides.reference("object_joint_pos", at))
        for at in (row - 1, row)
    )
    return before > _OBJECT_JUMP + _MUCH * after


def _later_start(sides: Sides, pose: Floats, reference: Floats) -> Iterator[Doubt]:
    """Doubt a run that begins in the pose of a later frame, as with random start times."""
    gaps = pose - reference[min(MOST_STALE_ROWS, sides.frames - 1)]
    if len(pose) <= FEW_BODIES or (error := peak(gaps)) < 2 * _JUMP_M or is_a_shift(gaps, 0.05):
        return
    frame, gap = _nearest_frame(reference, pose)
    fits = frame + sides.frames <= 1.1 * len(reference)
    if not fits and apart(sides.rollout["body_pos"][spaced(0, sides.frames, 8)], pose) < _JUMP_M:
        return  # It stands still in that pose.
    if _MUCH * gap < error and _MUCH * apart(sides.rollout["body_pos"][0], pose) < error:
        message = (
            f"the run starts near the reference's frame {frame}, and not at its first. Switch "
            "random start times off, or save the reference from that frame on"
        )
        yield Doubt("first_row", message, "")
