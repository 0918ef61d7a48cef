"""Mirror a motion, so that left and right are swapped (H28).

Every block's flip is a signed permutation of its columns, so a token's is too:
    mirrored[:, i] = sign[i] · token[:, column[i]]
"""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pytest_arthoi.humanscore.tokens import Tokens
from pytest_arthoi.rollout.humantracker.blocks import BLOCKS, JOINTS, KEYPOINTS

_Flip: TypeAlias = tuple[NDArray[np.intp], NDArray[np.float32]]
"""(column, sign)"""

_POLAR = (1, -1, 1)
_AXIAL = (-1, 1, -1)
_F = (1, -1, 1, 1)
_FEET = ("left_foot", "right_foot")


def _other_side(name: str) -> str:
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def _swap(names: Sequence[str], signs: ArrayLike) -> _Flip:
    """Swap the columns of each left part with those of its twin; `signs` are those of one part."""
    sign = np.asarray(signs, np.float32).ravel()
    twins = [names.index(_other_side(name)) for name in names]
    columns = np.arange(len(names) * len(sign)).reshape(len(names), -1)
    return columns[twins].ravel(), np.tile(sign, len(names))


def _times(*signs: int) -> _Flip:
    return np.arange(len(signs)), np.array(signs, np.float32)


def _joints() -> _Flip:
    column, sign = _swap(JOINTS, 1)
    sign[["_roll" in name or "_yaw" in name for name in JOINTS]] = -1
    return column, sign


def _action() -> _Flip:
    """Joints 0-24. The left elbow and wrist have no twin among them, and stay as they are."""
    column, sign = _joints()
    column, sign = column[: BLOCKS["action"]], sign[: BLOCKS["action"]]
    alone = np.flatnonzero(column >= len(column))
    column[alone], sign[alone] = alone, 1
    return column, sign


def _block(key: str) -> _Flip:
    match key:
        case "ref_pose" | "sensor_pose" | "imu_pose":
            return _times(*_POLAR, 1, *_AXIAL)
        case "ref_root_navi_vel" | "next_ref2acu_gv_vel":
            return _times(1, -1, -1)
        case "ref_joint_pos" | "ref_joint_vel" | "motor_target" | "joint_pos" | "joint_vel":
            return _joints()
        case "action":
            return _action()
        case "ref_foot_contact" | "foot_contact":
            return _swap(_FEET, 1)
        case "foot_force" | "foot_vel" | "foot_acc":
            return _swap(_FEET, _POLAR)
        case "linvel_pelvis" | "acu_root2gv_lin_vel":
            return _times(*_POLAR)
        case "acu_root2gv_ang_vel":
            return _times(*_AXIAL)
        case "root_navi_vel":
            return _times(*_AXIAL, *_POLAR)
        case "acu_kpt2gv_pose" | "next_ref2acu_kpt_pose":
            return _swap(KEYPOINTS, np.outer(_F, _F))  # F @ M @ F, entry by entry
        case "acu_kpt_cvel_in_gv" | "next_ref2acu_kpt_cvel":
            return _swap(KEYPOINTS, (*_AXIAL, *_POLAR))
    raise KeyError(key)


@cache
def _token(keys: tuple[str, ...]) -> _Flip:
    columns, signs, start = [], [], 0
    for key in keys:
        column, sign = _block(key)
        columns.append(start + column)
        signs.append(sign)
        start += BLOCKS[key]
    return np.concatenate(columns), np.concatenate(signs)


def mirror(tokens: Tokens, keys: Sequence[str]) -> Tokens:
    """Return the mirrored tokens, whose blocks are `keys`."""
    column, sign = _token(tuple(keys))
    return tokens.take(column, axis=-1) * sign
