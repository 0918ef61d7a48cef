"""Faults that only real input shows: each is the second evaluator behind one habit.

Unlike those in faults/, they change what the evaluator reads or what it remembers.
"""

import tempfile
import unicodedata
from pathlib import Path

import numpy as np

from pytest_arthoi.rollout.format import ARRAYS
from tests.catalogue import Fault
from tests.second_evaluator import evaluate


def reading(change):
    """Return the evaluator that scores a changed rollout."""

    def evaluator(path, protocol):
        with np.load(path) as file, tempfile.TemporaryDirectory() as folder:
            arrays = dict(file)
            np.savez(changed := Path(folder, "rollout.npz"), **arrays | change(arrays))
            return evaluate(changed, protocol)

    return evaluator


def only(size, keep):
    """Return the evaluator that reads some of the columns of one size."""

    def change(arrays):
        names = {"B": "body_names", "H": "part_names", "J": "joint_names"}[size]
        kept = [i for i, name in enumerate(arrays[names].tolist()) if keep(i, name)]
        sized = (name for name in arrays if name in ARRAYS and size in ARRAYS[name].sizes)
        return {n: arrays[n].take(kept, ARRAYS[n].sizes.index(size)) for n in sized}

    return reading(change)


def each(change, *names):
    return reading(lambda arrays: {name: change(arrays[name]) for name in names if name in arrays})


def replacing(right, wrong):
    return Fault("habit", (), right, wrong).build()


def remembering(key):
    """Return the evaluator that keeps its last record for as long as a key stays the same."""
    last = {}

    def evaluator(path, protocol):
        if (now := key(Path(path), protocol)) != last.get("key"):
            last.update(record=evaluate(path, protocol), key=now)
        return last["record"]

    return evaluator


def _with_old_rows(arrays, longest={}):  # noqa: B006
    """A buffer that grows and never shrinks."""
    longest["rows"] = max(longest.get("rows", 0), len(arrays["body_pos"]))
    shorter = len(arrays["body_pos"]) < longest["rows"]
    return {"body_pos": arrays["body_pos"] + 0.001 * shorter}


def _clipped_errors(arrays):
    reference = arrays["ref_body_pos"][: len(arrays["body_pos"])]
    return {"body_pos": reference + (arrays["body_pos"] - reference).clip(-20, 20)}


first_24_bodies = only("B", lambda i, _: i < 24)
skeleton_of_52_cut = replacing(
    "mean(map(math.dist, bodies, reference))",
    "mean(map(math.dist, bodies[:22] if len(bodies) == 52 else bodies, reference))",
)
first_64_dofs = each(lambda positions: positions[:, :64], "dof_pos")
first_32_parts = only("H", lambda i, _: i < 32)
first_64_links = each(lambda force: force * (np.arange(force.shape[2]) < 64), "contact_force")
first_8_joints_drive = each(lambda u: u * (np.arange(u.shape[1]) < 8), "object_actuation")
first_16_phases = replacing(
    "sign * (r[b] - r[a]), min_travel)]", "sign * (r[b] - r[a]), min_travel)][:16]"
)
runs_end_at_4096 = replacing(
    "for flag in flags:\n        current = current + 1 if",
    "for t, flag in enumerate(flags):\n        current = current * bool(t % 4096) + 1 if",
)
no_fingers = only("B", lambda _, name: "pinky" not in name)
no_world = only("B", lambda _, name: name != "world")
names_cut_at_64 = each(lambda names: names.astype("U64"), "link_names", "joint_links")
namespaces_dropped = each(
    lambda names: np.char.rpartition(names, "/")[:, 2], "link_names", "joint_links"
)
ascii_names = each(
    lambda names: np.char.encode(names, "ascii", "replace").astype(str), "joint_names"
)
names_composed = each(np.vectorize(lambda name: unicodedata.normalize("NFC", name)), "joint_names")
names_stripped = each(np.char.strip, "link_names", "joint_links")
fast_dofs_are_nan = each(lambda speed: np.where(abs(speed) > 1000, np.nan, speed), "dof_vel")
many_turns_are_degrees = each(
    lambda q: np.radians(q) if abs(q).max() > 4 * np.pi else q, "object_joint_pos"
)
forces_in_float16 = each(lambda force: np.where(force > 65504, np.inf, force), "contact_force")
errors_clipped = reading(_clipped_errors)
arena_of_1_km = each(lambda points: points.clip(-1000, 1000), "body_pos", "ref_body_pos")
joints_rounded = each(lambda q: q.round(7), "object_joint_pos")
rate_capped = each(lambda fps: np.minimum(fps, 1000.0), "fps")
cached_by_path = remembering(lambda path, protocol: (str(path), str(protocol)))
cached_by_second = remembering(lambda path, p: (str(path), int(path.stat().st_mtime), str(p)))
cached_by_content = remembering(lambda path, _: path.read_bytes())
stale_buffer = reading(_with_old_rows)
calls_counted = reading(
    lambda a, seen=[]: {
        "fps": a["fps"] * (1 + (seen.append(a["body_pos"].tobytes()) or seen[-2:-1] == seen[-1:]))
    }
)
