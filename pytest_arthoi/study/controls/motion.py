"""Let the object of a task move in another way than its reference does."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pytest_arthoi.metrics.task_joints import MIN_RANGE
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.study.controls.task import BASE, JOINTS, POSES, Arrays, Task

Change: TypeAlias = Callable[[Floats], Floats]
"""Takes a way from the start, with a row for each frame, and returns another."""


def moves(task: Task) -> bool:
    """Return whether the task is to move a joint, or to carry the object somewhere."""
    base = task.perfect.get(BASE)
    carried = base is not None and np.ptp(base, axis=0).max() >= MIN_RANGE["prismatic"]
    return bool(task.columns or carried)


def moved(task: Task, change: Change) -> Arrays:
    """Return the arrays that differ if each task joint, or else the base, takes another way."""
    if not task.columns:
        way = task.perfect[BASE] - task.perfect[BASE][0]
        return shifted(task, change(way) - way)
    positions = task.perfect[JOINTS].copy()
    for column in task.columns:
        start = positions[0, column]
        positions[:, [column]] = start + change(positions[:, [column]] - start)
    known = task.has_links and task.perfect.keys() >= set(POSES)
    return {JOINTS: positions, **(_posed_links(task, positions) if known else {})}


def shifted(task: Task, offsets: Floats) -> Arrays:
    """Return the arrays that differ if the whole object is off by a vector at each frame."""
    by = {BASE: offsets, "link_pos": offsets[:, None]}
    return {name: task.perfect[name] + by[name] for name in by.keys() & task.perfect.keys()}


def _posed_links(task: Task, positions: Floats) -> Arrays:
    """A link makes the same share of its farthest move, seen from the base, as its joint does."""
    from scipy.spatial.transform import Rotation

    base_pos, base_quat, link_pos, link_quat = (task.perfect[name] for name in POSES)
    base = Rotation.from_quat(base_quat, scalar_first=True)
    new_pos, new_quat = link_pos.copy(), link_quat.copy()
    for column in sorted(task.columns, key=lambda each: -task.links_of(each).sum()):
        way = task.perfect[JOINTS][:, column] - positions[0, column]
        ends = [0, int(np.abs(way).argmax())]
        share = ((positions[:, column] - positions[0, column]) / way[ends[1]])[:, None]
        for link in np.flatnonzero(task.links_of(column)):
            unturn = base[ends].inv()
            first, last = unturn.apply(link_pos[ends, link] - base_pos[ends])
            turns = unturn * Rotation.from_quat(link_quat[ends, link], scalar_first=True)
            turn = (turns[1] * turns[0].inv()).as_rotvec()
            place = first + _along_arc(last - first, turn, share)
            new_pos[:, link] = base_pos + base.apply(place)
            pose = base * Rotation.from_rotvec(share * turn) * turns[0]
            new_quat[:, link] = pose.as_quat(scalar_first=True)
    return {"link_pos": new_pos, "link_quat": new_quat}


def _along_arc(chord: Floats, turn: Floats, share: Floats) -> Floats:
    """Return the chords of shares of an arc: sin(sθ/2) / sin(θ/2) · R((s − 1)θ/2) · chord."""
    from scipy.spatial.transform import Rotation

    half = np.linalg.norm(turn) / (2 * np.pi)  # np.sinc takes multiples of π, and is 1 for a slide.
    length = share * np.sinc(share * half) / np.sinc(half)
    chords: Floats = length * Rotation.from_rotvec((share - 1) * turn / 2).apply(chord)
    return chords
