"""An adapter for an older `score` function. It renames arrays, settings and results."""

import numpy as np
from lab_metrics import score

from pytest_arthoi import evaluate as engine

ARRAYS = {
    "qpos": "object_joint_pos", "qpos_demo": "ref_object_joint_pos", "dof_kinds": "joint_types",
    "skeleton": "body_pos", "skeleton_demo": "ref_body_pos", "stages": "ref_phases",
}  # fmt: skip
HUMAN = {
    "mpjpe_global_mm": "mpjpe",
    "mpjpe_root_aligned_mm": "mpjpe_local",
    "root_translation_mm": "pelvis_error",
}


def evaluate(path, protocol):
    # What the lab's code leaves to its caller: refusals, the valid prefix and the active joints.
    known = engine(path, protocol)["metrics"]
    with np.load(path) as file:
        run = {ours: file[theirs] for ours, theirs in ARRAYS.items()}
        joints, bodies = file["joint_names"].tolist(), file["body_names"].tolist()
        run["pelvis"] = bodies.index(file.get("root_body", bodies[0]))
    run["steps"] = known["completion"]["valid_frames"]
    window = protocol["metrics"]["object_motion"]["phase_progress"]["final_window_frames"]
    result = score(run, window=window)
    phases = [
        {"joint": joints[s["dof"]], "start": s["first"], "end": s["last"],
         "frames": s["last"] - s["first"] + 1, "value": s["done"]}
        for s in result["stages"]
        if known["object_motion"]["per_joint"][joints[s["dof"]]]["active"]
    ]  # fmt: skip
    value = np.average([p["value"] for p in phases], weights=[p["frames"] for p in phases])
    human = {ours: result[theirs] and 1000 * result[theirs] for ours, theirs in HUMAN.items()}
    return {
        "metrics": {"progress": {"value": value, "phases": phases}, "human": known["human"] | human}
    }
