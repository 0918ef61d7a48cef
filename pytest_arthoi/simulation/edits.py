"""Changes made to a recorded rollout: what a scenario adds or edits, and rounding for size."""

import math
from itertools import pairwise

import mujoco
import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.recorder.names import Array, marked
from pytest_arthoi.simulation.scenario import Scenario
from pytest_arthoi.simulation.stage import Stage

# Steps that are powers of two leave low bits empty, and a file then compresses to about a third.
# The object's joints are stored as they are.
_STEP = {
    **dict.fromkeys(("body_pos", "link_pos", "object_root_pos", "link_points"), 2**-14),  # 0.06 mm
    **dict.fromkeys(("body_quat", "link_quat", "object_root_quat", "dof_pos"), 2**-12),
    "contact_distance": 2**-13,
    "action": 2**-9,
    "dof_vel": 2**-7,
    **dict.fromkeys(("dof_torque", "contact_force", "part_force", "environment_force"), 2**-4),
}


def round_for_size(arrays: dict[str, Array]) -> None:
    """Round the bulky arrays, far below any threshold."""
    for key, array in arrays.items():
        if step := _STEP.get(key.removeprefix("ref_")):
            arrays[key] = np.round(array / step) * step + 0.0  # −0.0 becomes 0.0


def task_arrays(
    scenario: Scenario, stage: Stage, model: mujoco.MjModel, joints: list[str]
) -> dict[str, Array]:
    """Return the phases, the active joints and the goal, as far as the scenario states them."""

    def column(key: str, channel: str) -> int:
        if stage.channels[channel].joint not in joints:
            raise ArthoiError(f"{key}: needs a hinge or a slide, but {channel} moves a free object")
        return joints.index(stage.channels[channel].joint)

    arrays, reference, fps = {}, scenario.reference, scenario.fps
    if reference.active is not None:
        active = [column("reference.active", name) for name in reference.active]
        arrays["joint_active"] = marked(len(joints), active)
    if reference.frozen_phases:
        phases = [
            (column("reference.frozen_phases", name), round(start * fps), round(end * fps))
            for name, keyframes in reference.motion.items()
            for start, end in pairwise(sorted(keyframes))
            if keyframes[start] != keyframes[end]
        ]
        arrays["ref_phases"] = np.array(phases)
    if scenario.goal:
        goal = arrays["object_joint_goal"] = np.zeros(len(joints))
        for name, value in scenario.goal.items():
            channel = stage.channels[name]
            goal[column("goal", name)] = model.qpos0[channel.address(model)] + channel.scale * value
    return arrays


def apply_edits(scenario: Scenario, arrays: dict[str, Array]) -> None:
    """Apply the scenario's `edits`."""
    edits, recorded = scenario.edits, int(arrays["valid_frames"])

    def frame_at(seconds: float) -> int:
        return math.ceil(seconds * scenario.fps - 1e-9)

    if edits.wrap_angles and "joint_types" in arrays:
        angular = arrays["joint_types"] != "prismatic"
        for key in "object_joint_pos", "ref_object_joint_pos":
            arrays[key][:, angular] = np.angle(np.exp(1j * arrays[key][:, angular]))
    if edits.nan_s is not None and frame_at(edits.nan_s) < recorded:
        arrays["body_pos"][frame_at(edits.nan_s), -1, 0] = np.nan
    if edits.stop_s is not None:
        valid = min(frame_at(edits.stop_s), recorded)
        arrays["valid_frames"] = np.array(valid)
        for key in (key for key in arrays if rows_of(key) == "S"):
            if edits.padding == "none":
                arrays[key] = arrays[key][:valid]
            elif edits.padding != "as_simulated":
                arrays[key][valid:] = 0 if edits.padding == "zeros" else np.nan
