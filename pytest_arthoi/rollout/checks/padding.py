"""Rows that fill an array up after the run has ended."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.checks.doubt import Doubt, Sides, apart, is_a_shift, spaced
from pytest_arthoi.rollout.validated import Rollout

_LEAST_EQUAL_ROWS = 3
_STILL_M = 1e-3
_CLEAR_STEP_M = 0.005
_LEAST_SPEED_M_S = 1e-3
_ROUNDING_M = 1e-6
_MANY_COORDINATES = 18
_LARGEST_FILLING = 1e4


def padding(sides: Sides) -> Iterator[Doubt]:
    """End the rollout where its last row is repeated, or where every coordinate is one number."""
    rollout = sides.rollout
    bodies = rollout["body_pos"][: rollout.valid_frames]
    last = bodies[-1]
    filled = bodies.item(-1) == bodies.item(-2) and _is_filling(last)
    if filled and rollout.holds("ref_body_pos"):
        filled = not _is_filling(rollout["ref_body_pos"][0])  # Then it may be a true pose.
    if not filled and (len(bodies) < 2 or bodies[-2].tobytes() != last.tobytes()):
        return
    first = _first_row_like_the_last(bodies)
    if filled and 0 < first <= sides.frames:
        ran, what = first, f"body_pos is {bodies.item(-1):g} everywhere from row {first} on"
    elif first + _LEAST_EQUAL_ROWS <= sides.frames and _stops_dead(sides, bodies, first):
        ran, what = first + 1, f"row {first} is repeated exactly, to the end"
    else:
        return
    others = (rollout[n] for n in ("object_joint_pos", "contact_force") if rollout.holds(n))
    if not all(_all_equal(array[ran : len(bodies)]) for array in (bodies, *others)):
        return
    sides.frames = ran
    if not filled and _reference_stops_too(sides, ran - 1):
        yield Doubt(
            "padding",
            f"{what}, and so is the reference. If the run ended early, write "
            f"`valid_frames: {ran}` under arrays. If the reference ends there, the line follows",
            f"trim: {{end: {rollout.scheduled_frames - ran}}}",
        )
    else:
        rollout.end_at(ran)
        sides.padded = True
        message = f"{what}. That is padding, so only the first {ran} rows are scored"
        yield Doubt("padding", message, f"arrays: {{valid_frames: {ran}}}", mended=True)


def filled_reference(rollout: Rollout) -> Iterator[Doubt]:
    """Doubt a reference whose last rows are one number, as when motions share an array."""
    if not rollout.holds("ref_body_pos"):
        return
    bodies = rollout["ref_body_pos"]
    if bodies.item(-1) == bodies.item(-2) and _is_filling(bodies[-1]):
        first = _first_row_like_the_last(bodies)
        if first > 1 and not (_is_filling(bodies[0]) or _is_filling(bodies[first - 1])):
            yield Doubt(
                "padding",
                f"ref_body_pos is {bodies.item(-1):g} everywhere from row {first} on, so the "
                "reference is padded",
                f"trim: {{end: {len(bodies) - first}}}",
            )


def _first_row_like_the_last(bodies: Floats) -> int:
    return bisect_left(range(len(bodies)), True, key=lambda row: (bodies[row] == bodies[-1]).all())


def _reference_stops_too(sides: Sides, row: int) -> bool:
    if not row or not sides.rollout.holds("ref_body_pos"):
        return False
    reference = sides.rollout["ref_body_pos"]
    return _all_equal(reference[row:]) and apart(reference[row - 1], reference[row]) > 0


def _all_equal(rows: Floats) -> bool:
    return bool((rows == rows[0]).all())


def _is_filling(pose: Floats) -> bool:
    return len(pose) > 1 and abs(pose.item(0)) <= _LARGEST_FILLING and _all_equal(pose.ravel())


def _stops_dead(sides: Sides, bodies: Floats, row: int) -> bool:
    """Whether the bodies go from full motion to none at this row, and the reference does not.

    A body that comes to rest slows down first, and its coordinates stop changing one by one.
    """
    if row < 3:
        return False
    steps = np.abs(np.diff(bodies[row - 3 : row + 1], axis=0))
    sizes, changed = steps.max(axis=(1, 2)), int(np.count_nonzero(steps[-1]))
    moving = np.count_nonzero(np.ptp(bodies[spaced(0, row + 1, 8)], axis=0))
    all_at_once = 2 * np.count_nonzero(steps, axis=(1, 2)).min() >= max(
        moving, 2 * _MANY_COORDINATES
    )
    if sizes.min() < (_ROUNDING_M if all_at_once else _LEAST_SPEED_M_S / sides.rollout.fps):
        return False
    if sizes[2] < 0.55 * sizes[1] and sizes[1] < 0.8 * sizes[0]:
        return False  # It brakes, and at that rate its next step is none.
    if sizes[-1] < _CLEAR_STEP_M and 2 * changed < moving:
        return False
    if not sides.rollout.holds("ref_body_pos"):
        return changed >= _MANY_COORDINATES
    reference = sides.rollout["ref_body_pos"]
    if apart(bodies[row], reference[-1]) < 1e-6:
        return False  # A copy of the reference that arrives early.
    if apart(reference[spaced(row, len(bodies), 8)], reference[row]) > _STILL_M:
        return True
    # The reference rests too. A copy of it ends in its last pose, or with a part of its last step.
    if changed < _MANY_COORDINATES or is_a_shift(bodies[row] - reference[-1], 1e-5):
        return False
    if not _all_equal(reference[row : row + 2]):
        return True
    ours, theirs = ((side[row] - side[row - 1]).astype(float) for side in (bodies, reference))
    return bool(
        np.vdot(ours, theirs) ** 2 <= 0.9999 * np.vdot(ours, ours) * np.vdot(theirs, theirs)
    )
