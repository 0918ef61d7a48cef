"""R5: refuse a reference that is plainly in degrees, centimetres or millimetres."""

import math
from collections.abc import Container

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.validated import Rollout

_MAX_SPAN_RAD = math.tau + 1
_MAX_ANGLE_RAD = 2 * math.tau
_MAX_LENGTH_M = 10.0
_BLOCK_FRAMES = 256


def check_units(rollout: Rollout, stated: Container[str] = ()) -> None:
    """Screen the reference arrays, but for those whose unit a layout has `stated`."""
    joints, bodies = "ref_object_joint_pos", "ref_body_pos"
    if rollout.holds(joints) and rollout.holds("joint_types") and joints not in stated:
        _check_joints(rollout)
    if rollout.holds(bodies) and bodies not in stated:
        _check_bodies(rollout)


def _refusal(name: str, finding: str, unit: str) -> RolloutError:
    guess = "degrees" if unit == "deg" else "millimetres or centimetres"
    lines = f"{name}: {{unit: {unit}}}, ref_{name}: {{unit: {unit}}}"
    return RolloutError(
        f"ref_{name}: {finding}, so it looks like {guess} (R5); convert it, or state the unit in "
        f"a layout: `arrays: {{{lines}}}`"
    )


def _check_joints(rollout: Rollout) -> None:
    for column, joint_type in enumerate(rollout.names("joint_types")):
        r = rollout["ref_object_joint_pos"][:, column].astype(np.float64)
        low, high = r.min(), r.max()
        finding = f"the {joint_type} joint in column {column} runs from {low:.4g} to {high:.4g}"
        if joint_type == "prismatic" and high - low > _MAX_LENGTH_M:
            raise _refusal("object_joint_pos", finding, "mm")
        if joint_type == "revolute":
            span = high - low if high - low <= math.pi else np.ptp(unwrap(r))
            if span > _MAX_SPAN_RAD or max(-low, high) > _MAX_ANGLE_RAD:
                raise _refusal("object_joint_pos", finding, "deg")


def _check_bodies(rollout: Rollout) -> None:
    positions = rollout["ref_body_pos"]
    for start in range(0, len(positions), _BLOCK_FRAMES):
        block = positions[start : start + _BLOCK_FRAMES]
        # Points in a cube this small are near enough, and that test is far cheaper.
        if float(block.max()) - float(block.min()) <= _MAX_LENGTH_M / math.sqrt(3):
            continue
        roots = block[:, rollout.root_body, np.newaxis].repeat(block.shape[1], axis=1)
        if (farthest := distances(block, roots).max()) > _MAX_LENGTH_M:
            raise _refusal("body_pos", f"a body is {farthest:.4g} from the root", "mm")
