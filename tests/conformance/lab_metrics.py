"""A team's evaluator that was written before the protocol, for the manual's adapter.

It has its own names, needs its phases marked, and knows nothing of falls, hold or idling.
"""

import numpy as np


def score(run, *, window):
    steps = run["steps"]
    skeleton = run["skeleton"][:steps].astype(float) - run["skeleton_demo"][:steps]
    pelvis = skeleton[:, run["pelvis"], np.newaxis]
    return {
        "stages": [_stage(run, *row, window) for row in sorted(run["stages"].tolist())],
        "mpjpe": _mean_length(skeleton),
        "mpjpe_local": _mean_length(skeleton - pelvis),
        "pelvis_error": _mean_length(pelvis),
    }


def _mean_length(offsets):
    return np.linalg.norm(offsets, axis=-1).mean() if len(offsets) else None


def _stage(run, dof, first, last, window):
    dof, first, last = int(dof), int(first), int(last)
    q, goal = run["qpos"][: run["steps"], dof].astype(float), run["qpos_demo"][:, dof].astype(float)
    if run["dof_kinds"][dof] != "prismatic":
        q, goal = np.unwrap(q), np.unwrap(goal)
        q = q + 2 * np.pi * np.round((goal[:1] - q[:1]) / (2 * np.pi))
    near_end = q[max(0, last - window // 2) : last + window // 2 + 1]
    done = ((near_end - goal[first]) / (goal[last] - goal[first])).max(initial=0)
    return {"dof": dof, "first": first, "last": last, "done": min(done, 1)}
