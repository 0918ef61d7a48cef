"""The controls. Each returns the arrays in which it differs from a perfect performance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.study.controls.motion import Change, moved, moves, shifted
from pytest_arthoi.study.controls.task import BASE, JOINTS, Arrays, Task

NOISE_M, NOISE_OF_RANGE = 0.003, 0.005
SWING_SECONDS, DRAG_M, FALL_M, EFFORT = 0.3, 0.5, 0.7, 5.0


class Impossible(Exception):
    """The case cannot have this control. The message says why."""


class Control(NamedTuple):
    """A way to perform a task, and the verdict that it deserves."""

    name: str
    must_pass: bool
    meaning: str
    changes: Callable[[Task], Arrays]

    def arrays(self, task: Task) -> Arrays:
        """Return the whole rollout, or raise `Impossible`."""
        return task.performed(self.changes(task))


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Impossible(otherwise)


def _ramp(task: Task, first: float, last: float) -> Floats:
    """Return a column that rises from 0 to 1 between two frames."""
    return np.interp(np.arange(task.frames), (first, last), (0, 1))[:, None]


def _noisy(task: Task) -> Arrays:
    random, changed = np.random.default_rng(0), {}
    if (bodies := task.perfect.get("body_pos")) is not None:
        shakes = (
            random.normal(0, NOISE_M, (len(bodies), 1, 3)),
            random.normal(0, NOISE_M, bodies.shape[1:]),
        )
        changed["body_pos"] = bodies + (shakes[0] + shakes[1]).astype(bodies.dtype)
    if (joints := task.perfect.get(JOINTS)) is not None:
        noise = random.normal(0, NOISE_OF_RANGE, joints.shape)
        if not task.has_reference:  # A goal is a threshold, and noise must not cross it.
            noise = np.abs(noise) * np.sign(joints[-1] - joints[0])
        changed[JOINTS] = joints + noise * np.ptp(joints, axis=0)
    return changed | shifted(task, random.normal(0, NOISE_M / 3, (task.frames, 3)))


def late_by(task: Task, frames: int) -> Arrays:
    """Return the arrays of a performance that waits for so many frames, and is then perfect."""
    rows = np.maximum(np.arange(task.frames) - frames, 0)
    return {name: array.take(rows, axis=0) for name, array in task.perfect.items()}


def _object(task: Task, change: Change) -> Arrays:
    _require(moves(task), "the reference moves no object")
    return moved(task, change)


def share_of_way(task: Task, share: float) -> Arrays:
    """Return the arrays that differ if the object makes only this share of each move."""
    return _object(task, lambda way: share * way)


def _swings_back(task: Task) -> Arrays:
    """The object goes to the place on its way that is farthest from where it should end."""
    last = task.frames - 1
    share = _ramp(task, last - max(1, SWING_SECONDS * task.fps), last)

    def change(way: Floats) -> Floats:
        farthest = way[np.linalg.norm(way - way[-1], axis=1).argmax()]
        changed: Floats = (1 - share) * way + share * farthest
        return changed

    return _object(task, change)


def _contacts(task: Task) -> tuple[Flags, Flags]:
    """Return the reference's contacts on the links that move, and its other contacts."""
    if task.touch is None or not (wanted := task.touch & task.moved_links()).any():
        raise Impossible("the reference states no contact with a link that moves")
    _require(task.touching(wanted[:1]), "the case's rollouts hold no contacts")
    return wanted, task.touch & ~wanted


def _wrong_part(task: Task) -> Arrays:
    wanted, touch = _contacts(task)
    _require(task.has_reference, "a goal names no part")
    idle = np.flatnonzero(~wanted.any(axis=(0, 2)))
    _require(len(idle), "the reference uses every part on the links that move")
    touch[:, idle[0]] |= wanted.any(axis=1)
    return task.touching(touch)


def _wrong_link(task: Task) -> Arrays:
    wanted, touch = _contacts(task)
    others = np.flatnonzero(np.logical_not(task.moved_links()))
    _require(len(others), "the object has no link besides those that move")
    touch[:, :, others[0]] |= wanted.any(axis=2)
    return task.touching(touch)


def _motor(task: Task) -> Arrays:
    _require(task.columns, "the reference moves no joint")
    _require(task.records("object_actuation"), "the case's rollouts have no object_actuation")
    effort, joints = np.zeros(task.perfect[JOINTS].shape), task.perfect[JOINTS][:, task.columns]
    effort[:, task.columns] = EFFORT * np.sign(np.gradient(joints, axis=0))
    return {"object_actuation": effort}


def _dragged(task: Task) -> Arrays:
    _require(task.columns, "the reference moves no joint")
    stated = BASE in task.perfect and f"ref_{BASE}" in task.stated
    _require(stated, f"the case lacks {BASE} or ref_{BASE}")
    sideways = np.eye(3)[(task.up_axis + 1) % 3]
    return shifted(task, DRAG_M * _ramp(task, task.frames / 4, task.frames / 2) * sideways)


def _ends(task: Task, frames: int, termination: str) -> Arrays:
    return {"valid_frames": np.array(max(0, frames)), "termination": np.array(termination)}


def _falls(task: Task) -> Arrays:
    """A protocol that reads the bodies must see the fall itself. The others are told of it."""
    if "body_pos" not in task.perfect or "body_pos" not in task.protocol.arrays:
        return _ends(task, task.frames // 4, "fall")
    bodies, start = task.perfect["body_pos"].copy(), task.frames / 4
    bodies[..., task.up_axis] -= FALL_M * _ramp(task, start, start + min(start, task.fps / 2))
    return {"body_pos": bodies}


CONTROLS = (
    Control("exact replay", True, "The reference itself", lambda _: {}),
    Control(
        "small noise", True, "Noise of some millimetres, and of 0.5 % of a joint's range", _noisy
    ),
    Control(
        "slightly late",
        True,
        "Two frames late; one frame below 20 fps",
        lambda task: late_by(task, 1 + (task.fps >= 20)),
    ),
    Control(
        "never moves", False, "The object stays at its start", lambda task: share_of_way(task, 0)
    ),
    Control(
        "wrong way", False, "The object moves the other way", lambda task: share_of_way(task, -1)
    ),
    Control(
        "half way",
        False,
        "The object makes half of each move",
        lambda task: share_of_way(task, 0.5),
    ),
    Control("swings shut", False, "The object swings back in the last 0.3 s", _swings_back),
    Control(
        "no contact",
        False,
        "The object moves, and nothing touches its moving links",
        lambda task: task.touching(_contacts(task)[1]),
    ),
    Control("wrong part", False, "Another part makes the contacts", _wrong_part),
    Control("wrong link", False, "The parts touch a link that does not move", _wrong_link),
    Control("motor", False, "A motor drives the joints", _motor),
    Control("dragged base", False, "The object's base is dragged by 0.5 m", _dragged),
    Control("early fall", False, "The bodies sink by 0.7 m after a quarter of the time", _falls),
    Control(
        "late crash",
        False,
        "The simulator crashes two frames before the end",
        lambda task: _ends(task, task.frames - 2, "crash"),
    ),
)
"""The first is the one on which the others depend."""
