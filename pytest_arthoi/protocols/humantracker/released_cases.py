"""Worked cases of `humantracker_v1` (H11 to H16), on ten frames at 50 Hz."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, Config, Expect, edited, under
from pytest_arthoi.conformance.sketch import Arrays, cut, quaternion
from pytest_arthoi.protocols.humantracker.replay import (
    ANKLE,
    KNEE,
    PELVIS,
    TORSO,
    WATCHED,
    WRIST,
    X,
    Y,
    Z,
    outcome,
    replay,
    spoiled,
    turn,
)
from pytest_arthoi.rollout.humantracker.blocks import KEYPOINTS

_SIM, _REF = "ht_keypoint_pose", "ref_ht_keypoint_pose"
_ALL = np.s_[:]
_QUARTER = math.pi / 2
_figures = partial(under, "tracking")


def _shift(keypoint: int, metres: float, frames: Any = 4, axis: int = Z) -> tuple[str, Any, float]:
    return _REF, (frames, keypoint, axis, 3), (axis == Z) + metres


def _turn(name: str, keypoint: int, axis: int, angle: float, frames: Any = 4) -> Any:
    return name, (frames, keypoint, _ALL, slice(3)), turn(axis, angle)


def cases(config: Config) -> Iterator[Case]:
    """Yield the cases, given the shipped protocol."""
    for rule, rows in (
        ("whole_body", [*_errors(), *_smoothness(), *_contact(), *_whole_body(), *_ending()]),
        ("trunk", _trunk()),
    ):
        own = edited(config, {"settings.drift.termination_metric": rule})
        yield from (
            Case(clause, name, rollout, own, expect) for clause, name, rollout, expect in rows
        )


_Rows = Iterator[tuple[str, str, Arrays, Expect]]


def _errors() -> _Rows:
    nothing = _figures(joint_pos_mae=0, kpt_pos_mae=0, kpt_rot_mae=0, joint_jerk_rms=0)
    yield "H12", "a perfect replay", replay(), nothing | outcome() | _figures(total_frames=10)

    # 0.42 m along x is 0.42 / √2 along each of two axes of a body that is turned by 45°.
    both = [_turn(name, KNEE, Z, math.pi / 4, _ALL) for name in (_SIM, _REF)]
    expect = _figures(kpt_pos_mae=0.01 * math.sqrt(2), kpt_rot_mae=0)
    yield (
        "H11",
        "errors are in the body's axes",
        spoiled(*both, _shift(KNEE, 0.42, _ALL, X)),
        expect,
    )
    apart = _turn(_SIM, KNEE, Y, 2.1, _ALL), _turn(_REF, KNEE, Y, -2.1, _ALL)
    expect = _figures(kpt_rot_mae=(math.tau - 4.2) / 14)
    yield "H11", "an angle is at most a half turn", spoiled(*apart), expect

    joints = ("dof_pos", (_ALL, 0), 0.29), ("ref_dof_pos", (0, 1), 2.9), ("dof_vel", (9, 5), -58)
    expect = _figures(joint_pos_mae=0.02, joint_vel_mae=0.2) | outcome(5, "height")
    yield "H12", "frames after termination count", spoiled(*joints, _shift(PELVIS, 0.3)), expect
    root = ("ht_pelvis_pose", np.s_[:, :2], (0.03, -0.06)), ("ht_pelvis_vel", (0, Z), -0.6)
    expect = _figures(root_pos_err_mm=30, root_vel_err_mms=20)
    yield "H12", "root errors are per axis", spoiled(*root), expect
    sides = (("ht_pelvis_pose", 3), ("ref_ht_pelvis_pose", -3))
    yaws = [(name, np.s_[:, 3:], quaternion(Z, yaw)) for name, yaw in sides]
    yield "H12", "yaw goes the short way", spoiled(*yaws), _figures(root_yaw_err=math.tau - 6)


def _smoothness() -> _Rows:
    # For q = t³ / 1000, Δ²q is 0.006 t for t = 1 … 8, and Δ³q is 0.006; dt is 1/50.
    cubic = np.arange(10) ** 3 / 1000
    moving = ("dof_pos", (_ALL, 3), cubic), ("ht_motor_target", (_ALL, 7), -2 * cubic)
    expect = _figures(
        joint_acc_mean=15 * 4.5 / 29,
        joint_acc_rms=15 * math.sqrt(25.5 / 29),
        joint_jerk_mean=750 / 29,
        joint_jerk_rms=750 / math.sqrt(29),
        action_jerk_mean=1500 / 29,
        joint_vel_mean=0.1,
    )
    yield "H13", "a cubic joint", spoiled(*moving, ("dof_vel", (_ALL, 0), -2.9)), expect
    for frames, acceleration, jerk in ((2, None, None), (3, 0, None), (4, 0, 0)):
        expect = _figures(joint_acc_rms=acceleration, joint_vel_mean=acceleration)
        expect |= _figures(joint_jerk_mean=jerk, action_jerk_mean=jerk, joint_pos_mae=0)
        yield "H13", f"{frames} frames", replay(frames), expect


def _contact() -> _Rows:
    for name, height_m, down in (("below", 0.048, 10), ("at", 0.05, 6), ("above", 0.052, 6)):
        lifted = spoiled(("ht_foot_height", np.s_[:4, 0], height_m))
        expect = _figures(foot_contact_acc=(down + 10) / 20, foot_contact_iou=(down / 10 + 1) / 2)
        yield "H14", f"a foot {name} the contact height", lifted, expect
    never = ("ht_foot_height", (_ALL, 1), 0.3), ("ref_ht_foot_contact", (_ALL, 1), False)
    expect = _figures(foot_contact_acc=1, foot_contact_iou=0.5)
    yield "H14", "a foot that is never down has no overlap", spoiled(*never), expect


def _whole_body() -> _Rows:
    passes, high, turned = outcome(), outcome(5, "height"), outcome(5, "rotation")
    for keypoint, name in enumerate(KEYPOINTS):
        expect = high if keypoint in WATCHED else passes
        yield "H15", f"{name} 26 cm off", spoiled(_shift(keypoint, 0.26)), expect
    for metres, expect in ((0.24, passes), (0.25, passes), (-0.26, high)):
        name = f"pelvis {abs(metres) * 100:.0f} cm {'low' if metres > 0 else 'high'}"
        yield "H15", name, spoiled(_shift(PELVIS, metres)), expect
    for name, angle, expect in (
        ("within", 0.95, passes),
        ("at", 1, passes),
        ("past", 1.05, turned),
    ):
        yield (
            "H15",
            f"pelvis turned {name} the limit",
            spoiled(_turn(_SIM, PELVIS, Y, angle)),
            expect,
        )
    yield "H15", "the torso may turn", spoiled(_turn(_SIM, TORSO, Y, 2)), passes

    lying = [_turn(name, ANKLE, Y, _QUARTER, _ALL) for name in (_SIM, _REF)]
    yield "H15", "height is not vertical", spoiled(*lying, _shift(ANKLE, 0.3)), passes
    yield "H15", "height is along the body", spoiled(*lying, _shift(ANKLE, 0.3, axis=X)), high
    steady = _shift(PELVIS, 0.4, _ALL), _turn(_REF, PELVIS, X, 2, _ALL)
    yield "H15", "the error at frame 0 is forgiven", spoiled(*steady), passes
    yield "H15", "losing that error is drift", spoiled(_shift(WRIST, 0.3, np.s_[:4])), high
    # inv(E₀) @ E would turn this error from z to y, and pass.
    rolled = _turn(_REF, WRIST, X, _QUARTER, _ALL), _shift(WRIST, 0.3)
    yield "H15", "frame 0 is undone from the right", spoiled(*rolled), high


def _trunk() -> _Rows:
    passes, high, turned = outcome(), outcome(5, "height"), outcome(5, "rotation")
    for keypoint, if_high, if_turned in (
        (PELVIS, high, turned), (TORSO, high, turned), (ANKLE, passes, passes),
    ):  # fmt: skip
        name = f"trunk rule with {KEYPOINTS[keypoint]}"
        yield "H15", f"{name} off", spoiled(_shift(keypoint, 0.26)), if_high
        yield "H15", f"{name} turned", spoiled(_turn(_SIM, keypoint, X, 1.05)), if_turned
    near = _shift(TORSO, 0.24), _turn(_REF, TORSO, X, 0.95)
    yield "H15", "trunk rule within both limits", spoiled(*near), passes


def _ending() -> _Rows:
    yield "H16", "bad in the last frame", spoiled(_shift(PELVIS, 0.3, 9)), outcome()
    yield "H16", "bad in the last but one", spoiled(_shift(PELVIS, 0.3, 8)), outcome(9, "height")
    twice = _turn(_SIM, PELVIS, Y, 1.5, 2), _shift(PELVIS, 0.3, 6)
    yield "H16", "the first bad frame decides", spoiled(*twice), outcome(3, "rotation")
    no_errors = _figures(joint_pos_mae=None, foot_contact_acc=None, total_frames=10)
    broken = spoiled(("dof_vel", (6, 0), math.inf))
    yield "H16 H15", "a non-finite frame is bad", broken, outcome(7, "nan") | no_errors
    crashed = cut(replay(), 6) | {"termination": "crash"}
    yield "H16 H15", "so is the frame of a crash", crashed, outcome(7, "crash") | no_errors
    broken = spoiled(("dof_pos", (9, 0), math.nan))
    yield "H16", "a non-finite last frame fails", broken, outcome(10, "nan")
    yield "H16", "stopping early fails", cut(replay(), 9), outcome(9, "early_termination")
