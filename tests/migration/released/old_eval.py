import numpy as np


def score(path, protocol):
    with np.load(path) as rollout:
        q, r = rollout["object_joint_pos"][-1, 0], rollout["ref_object_joint_pos"][-1, 0]
    done = bool(q / r >= 0.5)
    return {"success": done, "failure_reason": None if done else "progress"}
