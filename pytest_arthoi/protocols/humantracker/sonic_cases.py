"""Worked cases of `sonic_v1` (H18, H19), on ten frames."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, Config, Expect, under
from pytest_arthoi.conformance.sketch import cut, quaternion
from pytest_arthoi.protocols.humantracker.replay import (
    PELVIS,
    TORSO,
    WATCHED,
    X,
    Y,
    Z,
    outcome,
    replay,
    spoiled,
)
from pytest_arthoi.rollout.humantracker.blocks import KEYPOINTS


def _raised(body: int, metres: float, frames: Any = 4) -> tuple[str, Any, float]:
    return "body_pos", (frames, body, Z), 1 + metres


def _turned(body: int, axis: int, angle: float) -> tuple[str, Any, Any]:
    return "body_quat", (4, body), quaternion(axis, angle)


def cases(config: Config) -> Iterator[Case]:
    """Yield the cases, given the shipped protocol."""

    def case(clause: str, name: str, expect: Expect, *changes: Any) -> Case:
        return Case(clause, name, spoiled(*changes), config, expect)

    passes, high, turned = outcome(), outcome(5, "height"), outcome(5, "rotation")
    for body, name in enumerate(KEYPOINTS):
        yield case(
            "H18", f"{name} 26 cm high", high if body in WATCHED else passes, _raised(body, 0.26)
        )
    yield case("H18", "pelvis 24 cm high", passes, _raised(PELVIS, 0.24))
    yield case("H18", "pelvis 25 cm high", passes, _raised(PELVIS, 0.25))
    yield case("H18", "pelvis 26 cm low", high, _raised(PELVIS, -0.26))
    yield case("H18", "a horizontal error is free", passes, ("body_pos", np.s_[:, :, X], 3))
    yield case("H18", "pelvis pitched within the limit", passes, _turned(PELVIS, Y, 0.95))
    yield case("H18", "pelvis pitched to the limit", passes, _turned(PELVIS, Y, 1))
    yield case("H18", "pelvis pitched past the limit", turned, _turned(PELVIS, Y, 1.05))
    yield case("H18", "heading counts", turned, _turned(PELVIS, Z, -1.05))
    yield case("H18", "nearly a full turn is a small one", passes, _turned(PELVIS, Z, 6))
    yield case("H18", "the torso may turn", passes, _turned(TORSO, Y, 2))

    yield case("H19", "frame 0 can be bad", outcome(1, "height"), _raised(PELVIS, 0.3, np.s_[:]))
    yield case("H19", "the last frame can be bad", outcome(10, "height"), _raised(PELVIS, 0.3, 9))
    twice = _turned(PELVIS, X, 2), _raised(PELVIS, 0.3, 6)
    yield case("H19", "the first bad frame decides", turned, *twice)

    # One of the 29 joints is off by 0.29 t, so frame t has a mean error of 0.01 t.
    growing = "dof_pos", np.s_[:, 4], -0.29 * np.arange(10)

    def executed(frames: int, mpjpe: float | None) -> Expect:
        return under("tracking", executed_frames=frames, mpjpe=mpjpe)

    yield case("H19", "MPJPE of a success", passes | executed(10, 0.045), growing)
    expect = high | executed(5, 0.02)
    yield case("H19", "MPJPE ends with the bad frame", expect, growing, _raised(PELVIS, 0.3))
    expect = outcome(5, "nan") | executed(4, 0.015)
    yield case("H19 H18", "or before a non-finite one", expect, growing, ("dof_vel", 4, math.nan))
    crashed = cut(replay(), 0) | {"termination": "crash"}
    yield Case("H19", "a crash at once", crashed, config, outcome(1, "crash") | executed(0, None))
