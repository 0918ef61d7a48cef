"""The object's joints: angles (F2), which are active (F3), and their movement phases (F4)."""

import math
from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from .conventions import RolloutError, at_least, at_most, mean, span

KINDS = {
    "revolute": "revolute",
    "hinge": "revolute",
    "continuous": "revolute",
    "prismatic": "prismatic",
    "slide": "prismatic",
}


def positions(rollout, column, kind):
    """A joint's q over the valid frames and r over all, as F2 leaves them."""
    q = [row[column] for row in rollout["object_joint_pos"][: rollout.n]]
    r = [row[column] for row in rollout["ref_object_joint_pos"]]
    if kind == "prismatic":
        return q, r
    r = np.unwrap(r).tolist()
    q = np.unwrap(q).tolist()
    turns = round((r[0] - q[0]) / math.tau) if q else 0
    return [angle + turns * math.tau for angle in q], r


def rate(values, t, fps):
    """The central difference at frame t, one-sided at the two ends, per second."""
    before, after = max(t - 1, 0), min(t + 1, len(values) - 1)
    return (values[after] - values[before]) / (after - before) * fps


def smoothed(r, fps, settings):
    h = math.floor(settings.smooth_seconds * fps / 2 + 1e-9)
    padded = [r[0]] * h + r + [r[-1]] * h
    return [mean(padded[t : t + 2 * h + 1]) for t in range(len(r))]


def moving_runs(s, fps, min_speed):
    """Each maximal run of one direction as [direction, first, last], in time order."""
    runs = []
    for t in range(len(s)):
        speed = rate(s, t, fps)
        if not at_least(abs(speed), min_speed):
            continue
        direction = 1 if speed > 0 else -1
        if runs and runs[-1][0] == direction and runs[-1][2] == t - 1:
            runs[-1][2] = t
        else:
            runs.append([direction, t, t])
    return runs


def merged_runs(runs, fps, settings):
    merged = []
    for direction, a, b in runs:
        if merged and merged[-1][0] == direction:
            gap_frames = a - merged[-1][2] - 1
            if at_most(gap_frames / fps, settings.max_gap_seconds):
                merged[-1][2] = b
                continue
        merged.append([direction, a, b])
    return merged


def detected_phases(r, kind, fps, settings):
    s = smoothed(r, fps, settings)
    runs = moving_runs(s, fps, settings.min_speed[kind])
    runs = merged_runs(runs, fps, settings)
    min_travel = settings.min_travel[kind]
    return [(a, b) for sign, a, b in runs if at_least(sign * (r[b] - r[a]), min_travel)]


def given_phases(rollout, column, r, kind, settings):
    rows = rollout["ref_phases"]
    for j, a, b in rows:
        if not all(x.is_integer() for x in (j, a, b)):
            raise RolloutError("ref_phases must hold whole numbers")
        if not (0 <= j < len(rollout["joint_names"]) and 0 <= a < b < rollout.T):
            raise RolloutError(f"ref_phases has a row out of range: {j, a, b}")
    phases = sorted((int(a), int(b)) for j, a, b in rows if j == column)
    if not all(at_least(abs(r[b] - r[a]), settings.min_travel[kind]) for a, b in phases):
        raise RolloutError("a phase of ref_phases travels less than min_travel")
    if any(later[0] < earlier[1] for earlier, later in pairwise(phases)):
        raise RolloutError("two phases of ref_phases overlap")
    return phases


def read_joint(rollout, column, settings):
    name = rollout["joint_names"][column]
    kind = KINDS[rollout["joint_types"][column].lower()]
    q, r = positions(rollout, column, kind)
    if "ref_phases" in rollout:
        phases = given_phases(rollout, column, r, kind, settings)
    else:
        phases = detected_phases(r, kind, rollout.fps, settings)
    active = bool(phases)
    if "joint_active" in rollout:
        marked = rollout["joint_active"][column]
        if marked and not phases:
            raise RolloutError(f"{name} is marked active, but has no movement phase")
        active = active and marked
    frames = sorted({t for a, b in phases for t in span(a, b)})
    moving = [t for t in frames if t < rollout.n]
    joint = SimpleNamespace(name=name, column=column, kind=kind, q=q, r=r, extent=max(r) - min(r))
    joint.phases, joint.active, joint.moving = phases, active, moving
    return joint


def motion_type(active, settings):
    kinds = sorted({joint.kind for joint in active})
    if not kinds:
        raise RolloutError("no joint is active")
    if len(kinds) > 1:
        raise RolloutError("revolute and prismatic joints are both active")
    if settings.type not in ("auto", kinds[0]):
        raise RolloutError(f"the protocol is for {settings.type} motion, not {kinds[0]}")
    return kinds[0]
