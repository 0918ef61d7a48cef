"""A rollout of any size in which the last body, part, link, joint, phase and frames all matter.

The last joint is the worst: it stalls in its last phase, and later falls back for a while. The
human and the object's base are far off during that while. Positions lie on a grid that float32
holds exactly, as an evaluator may take body distances in float32.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.generate.joints import METRES_PER_RADIAN, wrapped
from pytest_arthoi.conformance.sketch import Arrays, updated
from pytest_arthoi.metrics.utils import Flags, Floats

GRID_M = 1 / 256
FORCE_N = 32.0
_NEAR_M, _APART_M = -1 / 256, 0.25
_CRANK_RAD_PER_S = 0.5


class Scene(NamedTuple):
    """The sizes and the kind of a rollout. Equal scenes give equal arrays."""

    frames: int = 48
    bodies: int = 4
    parts: int = 3
    links: int = 4
    joints: int = 2
    phases: int = 2
    fps: float = 10.0
    joint_type: str = "revolute"
    """A `continuous` joint turns at a steady speed for as long as it takes, and is wrapped."""
    crowded: bool = False
    """Every joint moves and every part has a task, where otherwise few do."""
    riders: int = 0
    """The hand holds the last of this many links, each of which rides on the one before."""
    root_last: bool = False
    lean: bool = False
    """It has no orientations and no distances, which makes a long rollout quicker to score."""
    seed: int = 0

    def arrays(self) -> Arrays:
        """Return the rollout."""
        rng = np.random.default_rng(self.seed)
        active = np.arange(self.joints)[::-1] % (1 if self.crowded else 3) == 0
        arrays, moving, stalled = _joints(self, rng, active)
        arrays |= _contacts(self, rng, active, moving, stalled) | _poses(self, rng)
        unread = [name for name in arrays if self.lean and name.endswith(("quat", "distance"))]
        return updated(arrays, fps=float(self.fps), **dict.fromkeys(unread))

    def spell(self, shorter_by: float = 0) -> slice:
        """Return the late frames in which things are far off."""
        return slice(round((0.8 + shorter_by) * self.frames), round(0.96 * self.frames))


def _joints(scene: Scene, rng: Generator, active: Flags) -> tuple[Arrays, Flags, slice]:
    """Return the joints' arrays, the last joint's movement frames, and those of its stall."""
    time, count = np.arange(scene.frames), scene.phases
    period = 0.66 * scene.frames / (count - 0.4)
    starts = 0.06 * scene.frames + period * np.arange(count)
    knots = np.stack([starts, starts + 0.6 * period], axis=1).ravel()
    travel = METRES_PER_RADIAN if scene.joint_type == "prismatic" else 1.0
    if scene.joint_type == "continuous":
        travel = max(1.0, _CRANK_RAD_PER_S * 0.6 * period / scene.fps)
    r, q = np.zeros((2, scene.frames, scene.joints))
    for column in range(scene.joints):
        levels = (np.arange(count + 1) % 2 + rng.uniform(0, 0.15, count + 1)).repeat(2)[1:-1]
        reached = levels + rng.uniform(-0.04, 0.04, count + 1).repeat(2)[1:-1]
        sign = rng.choice([-1, 1]) * travel
        if active[column]:
            early = rng.uniform(0, 0.04 * period) * (column < scene.joints - 1)
            r[:, column] = sign * np.interp(time + early, knots, levels)
            q[:, column] = sign * np.interp(time + early, knots, reached)
        else:
            q[:, column] = (column + 1) / scene.joints / 8 * sign * time / scene.frames
    (start, end), way = knots[-2:], sign * (levels[-1] - levels[-2])
    wakes = start + 0.6 * (end - start)
    late = np.interp(time, [wakes, end + 0.04 * scene.frames], [reached[-2], reached[-1]])
    q[:, -1] = np.where(time > start, sign * late - 0.06 * way * (time > end), q[:, -1])
    back = scene.spell(0.02)
    inside = np.minimum(time - back.start + 1, back.stop - time)
    q[:, -1] -= 0.7 * way * (inside / max(1, 0.01 * scene.frames)).clip(0, 1)
    q += rng.uniform(-0.05, 0.05, q.shape) * travel / period
    moving = np.gradient(r[:, -1]) != 0
    effort = np.zeros(r.shape)
    effort[(time > wakes) & moving & (rng.random(scene.frames) < 0.7), -1] = 2 * np.sign(way)
    if scene.joint_type == "continuous":
        q[:], r[:] = wrapped(q, np.pi), wrapped(r, np.pi)
    arrays = {
        "joint_names": [f"axis_{column}" for column in range(scene.joints)],
        "joint_types": [scene.joint_type] * scene.joints,
        "object_joint_pos": q,
        "ref_object_joint_pos": r,
        "object_actuation": effort,
    }
    return arrays, moving, slice(int(start) + 1, int(wakes) + 1)


def _in_turn(rng: Generator, options: Any, count: int) -> Any:
    """Take every option if there is room. Otherwise take the last ones, and some others."""
    options = np.asarray(options, dtype=int)[::-1]
    chosen = np.resize(options, count)
    if len(options) > count:
        chosen[1::2] = rng.choice(options, count // 2)
    return chosen


def _contacts(scene: Scene, rng: Generator, active: Flags, moving: Flags, stalled: slice) -> Arrays:
    """Each fault of contact is the only one of its kind on its frame, so that each is counted."""
    frames, parts = scene.frames, scene.parts
    links = max(scene.links, scene.joints + scene.riders + 2) if scene.links > 1 else 1
    held = links - 1
    of_joints = np.array([*range(1, scene.joints), held - scene.riders]).clip(max=held)
    targets = sorted({*of_joints[active], *range(held - scene.riders, links)})
    others = sorted(set(range(links)).difference(targets))
    free = [parts - 2] * (parts > 1)
    working = [p for p in range(parts) if p not in free and (scene.crowded or p in (0, parts - 1))]

    required = np.zeros((frames, parts, links), dtype=bool)
    required[1:, -1, held] = True
    pairs = max(len(working), len(targets))
    by_part, by_link = _in_turn(rng, working, pairs), _in_turn(rng, targets, pairs)
    required[2:-1, by_part, by_link] |= rng.random((frames - 3, pairs)) < 0.8
    required[2:-1, working[0], of_joints[-1]] = True
    pressed, environment = required.copy(), np.zeros((frames, links), dtype=bool)
    steady = np.r_[2 : stalled.start - 1 : 2]
    turn = _in_turn(rng, range(pairs)[::-1], len(steady))
    required[steady, by_part[turn], by_link[turn]] = True
    pressed[steady, by_part[turn], by_link[turn]] = False
    pressed[stalled, -1], pressed[scene.spell(), -1] = False, False

    strays = np.flatnonzero(moving)[::2]
    environment[strays, _in_turn(rng, targets, len(strays))] = True
    environment[:, others] = True
    if free:
        pressed[strays[1:], free[0], _in_turn(rng, targets, len(strays) - 1)] = True
    if others:
        by_part, by_link = (_in_turn(rng, each, len(strays)) for each in (working, others))
        pressed[strays, by_part, by_link] = True
        # The reference uses one pair only at its very end, so that pair is never stray.
        if len(others) > 1:
            required[-1, working[0], others[0]] = pressed[1::4, working[0], others[0]] = True

    force = np.where(pressed, FORCE_N + rng.integers(0, 64, pressed.shape) / 8, 0)
    parents = np.where(np.arange(links) > held - scene.riders, np.arange(links) - 1, 0)
    return {
        "link_names": [f"link_{column}" for column in range(links)],
        "joint_links": [f"link_{column}" for column in of_joints],
        "link_parents": np.r_[-1, parents[1:]] if scene.riders else None,
        "part_names": [f"part_{column}" for column in range(parts)],
        "ref_contact": required,
        "ref_contact_distance": np.where(required, _NEAR_M, _APART_M),
        "contact_force": force,
        "contact_distance": np.where(pressed, _NEAR_M, _APART_M),
        "part_force": force.sum(axis=2),
        "environment_force": environment * FORCE_N,
    }


def _poses(scene: Scene, rng: Generator) -> Arrays:
    """A later body is farther off, so no mean over the first bodies equals the mean over all."""
    frames, bodies = scene.frames, scene.bodies
    stance = rng.integers(-90, 91, (bodies, 3)) + np.array([0, 0, 250])
    sway = np.rint(100 * np.sin(np.arange(frames) / scene.fps))[:, None] * np.array([1, 1, 0])
    reference = stance + sway[:, None] + rng.integers(-4, 5, (frames, bodies, 3))
    error = rng.integers(-12, 13, reference.shape)
    error[scene.spell(), :, 0] += np.linspace(150, 250, bodies).astype(int)
    base = np.array([200, 30, 0]) + rng.integers(-1, 2, (frames, 3))
    drag = rng.integers(-4, 5, base.shape)
    drag[scene.spell(0.04), 1] += 80
    names = [f"body_{column}" for column in range(bodies)]
    arrays: Arrays = {
        "body_names": names,
        "root_body": names[-1] if scene.root_last else None,
        "body_pos": (reference + error) * GRID_M,
        "ref_body_pos": reference * GRID_M,
        "object_root_pos": (base + drag) * GRID_M,
        "ref_object_root_pos": base * GRID_M,
    }
    for name, shape in (("body_quat", (frames, bodies, 4)), ("object_root_quat", (frames, 4))):
        arrays[f"ref_{name}"] = _unit(rng.normal(size=shape))
        arrays[name] = _unit(arrays[f"ref_{name}"] + rng.normal(0, 0.2, shape))
    return arrays


def _unit(quaternions: Floats) -> Floats:
    return np.asarray(quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True))
