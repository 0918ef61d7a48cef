"""Rollouts whose verdicts can be worked out by hand, and a manifest of them.

`door()` has 101 frames at 50 fps. The door turns by −1.5 rad over frames 20 to 80, and the right
hand is required on it for those 61 frames.
"""

import csv
import json
import re
from pathlib import Path

import numpy as np

from tests.rollout.samples import door, save

FINAL, LEGACY = "final_metrics_v1", "legacy_contact_actuation_v1"
RELEASED = Path(__file__).parents[2] / "stored/v1/protocol_final.yaml"
HOSTILE = ["<script>alert(1)</script>", "=1+1", "a_b&c", "</script><img src=x onerror=alert(1)>"]
DOOR = """<mujoco><worldbody><body name="frame" pos="9 9 9"><freejoint/>
<geom type="box" size=".1 .1 .1"/>
<body name="panel"><joint name="hinge" axis="0 0 1"/>
<geom type="box" size=".5 .02 1" pos=".5 0 1"/></body></body></worldbody></mujoco>"""


def perfect(**sizes):
    arrays = door(**sizes)
    return arrays | {"part_force": arrays["contact_force"].sum(axis=2)}


def grip_lost(first=30, last=57):
    """28 frames: 0.56 s fails the final protocol, and coverage 33 / 61 passes the legacy one.

    The door stands still meanwhile, and then catches up at once.
    """
    arrays = perfect()
    arrays["object_joint_pos"][first - 1 : last + 2] = arrays["object_joint_pos"][first - 1]
    arrays["contact_force"][first : last + 1] = arrays["part_force"][first : last + 1] = 0
    return arrays


def swings_shut():
    """Shut from frame 74 on: 27 frames, 0.54 s, more than 0.3 rad off. Legacy progress is 0."""
    arrays = perfect()
    arrays["object_joint_pos"][74:] = 0
    return arrays


def lags(frames=15):
    """15 frames late is 0.375 rad off; the legacy protocol sees progress of 0.75."""
    arrays = perfect()
    arrays["object_joint_pos"] = arrays["object_joint_pos"][np.maximum(np.arange(101) - frames, 0)]
    return arrays


def stands_aside(metres=0.4):
    """0.4 m is over the legacy limit on the mean, 0.3 m, and under Success B's 0.5 m."""
    arrays = perfect()
    arrays["body_pos"][..., 1] += metres
    return arrays


def falls(frame=60):
    arrays = perfect()
    arrays["body_pos"][frame:, :, 2] -= 0.5
    return arrays


def write_manifest(folder, rows):
    """Each row is (method, case, arrays), with more columns in a dict. None saves no file."""
    lines = []
    for number, (method, case, arrays, *more) in enumerate(rows):
        file = folder / f"run{number}" / "common_rollout.npz"
        file.parent.mkdir(parents=True)
        if arrays is not None:
            save(file, arrays)
        line = {"method": method, "case": case, "seed": 0, "object": case, "split": "visible"}
        lines.append(line | {"rollout": f"run{number}/{file.name}"} | (more[0] if more else {}))
    with (folder / "manifest.csv").open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list({key: 0 for line in lines for key in line}))
        writer.writeheader()
        writer.writerows(lines)
    return folder / "manifest.csv"


def two_methods(folder, names=("ours", "theirs")):
    """Legacy then final: ours has pass-pass, pass-fail twice; theirs pass-pass, fail-pass, fail."""
    ours, theirs = names
    rows = [(ours, "a", perfect()), (ours, "b", grip_lost()), (ours, "c", lags())]
    rows += [(theirs, "a", perfect()), (theirs, "b", stands_aside()), (theirs, "c", falls())]
    return write_manifest(folder, rows)


def page_data(path):
    text = path.read_text("utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', text, re.S)[1])
