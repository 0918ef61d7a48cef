"""The old evaluator: a rollout passes if its joint ends at least half way."""

import numpy as np


def score(path, protocol=None):
    with np.load(path) as rollout:
        q, r = rollout["object_joint_pos"][-1, 0], rollout["ref_object_joint_pos"][:, 0]
    progress = float((q - r[0]) / (r[-1] - r[0]))
    reason = None if progress >= 0.5 else "progress"
    return {"success": not reason, "failure_reason": reason, "metrics": {"opened": progress}}
