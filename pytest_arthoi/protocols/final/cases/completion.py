"""F1: the valid prefix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, under
from pytest_arthoi.conformance.sketch import (
    DOOR,
    Arrays,
    cut,
    moved,
    poked,
    simulated,
    sketch,
    updated,
)
from pytest_arthoi.protocols.final.cases.common import at_limit, case, settings

NAN = np.nan


def ends(n: int, termination: str) -> dict[str, Any]:
    """Return the completion of a rollout of ten scheduled frames."""
    return under(
        "completion",
        scheduled_frames=10,
        valid_frames=n,
        coverage=n / 10,
        termination=termination,
        completed=termination == "completed",
    )


WHOLE = ends(10, "completed")


def lengths_cases() -> Iterator[Case]:
    yield case("F1", "a whole run is completed", sketch(), WHOLE)
    bare = sketch(schema_version=None, termination=None, valid_frames=None, up_axis=None)
    yield case("F1", "absent facts have their defaults", bare, WHOLE)
    yield case(
        "F1", "valid_frames defaults to the rows", cut(bare, 7), ends(7, "early_termination")
    )
    for rows, n in ((10, 6), (8, 6), (10, 9), (9, 9), (10, 1), (10, 0)):
        rollout, expect = cut(sketch(valid_frames=n), rows), ends(n, "early_termination")
        variant = f"{n} valid of {rows} rows"
        yield case("F1", "a short run is not completed", rollout, expect, variant=variant)
    for declared in ("fall", "early_termination", "crash", "timeout"):
        for n in (10, 6):
            rollout = sketch(termination=declared, valid_frames=n)
            yield case("F1", "the declared termination stands", rollout, ends(n, declared))


def _with_every_array() -> Arrays:
    poses = {"link_pos": np.zeros((10, 3, 3)), "link_quat": np.ones((10, 3, 4)) / 2}
    dofs = {"dof_pos": np.zeros((10, 2)), "dof_vel": np.zeros((10, 2))}
    return updated(
        sketch({"door": DOOR, "lid": 0}, distance={"right door": 0}),
        dof_names=["elbow", "knee"],
        dof_torque=np.zeros((10, 2)),
        action=np.zeros((10, 2)),
        **{side + name: a for name, a in (poses | dofs).items() for side in ("", "ref_")},
    )


def non_finite_cases() -> Iterator[Case]:
    full = _with_every_array()

    def broken(name: str, frame: int, value: float = NAN, rollout: Arrays = full) -> Arrays:
        """The last entry belongs to no root, active joint or target link."""
        return poked(rollout, name, (frame, *[-1] * (full[name].ndim - 1)), value)

    yield case("F1", "an infinite distance only means far", full, WHOLE)
    for name in simulated(full):
        yield case("F1", "one NaN in any array cuts", broken(name, 6), ends(6, "nan"), variant=name)
    for name, value in (
        ("object_joint_pos", np.inf),
        ("body_pos", -np.inf),
        ("contact_force", np.inf),
        ("part_force", np.inf),
        ("dof_vel", np.inf),
        ("contact_distance", -np.inf),
    ):
        rollout, variant = broken(name, 4, value), f"{value} in {name}"
        yield case("F1", "an infinity cuts", rollout, ends(4, "nan"), variant=variant)
    for name, where in (
        ("body_quat", np.s_[3, 0]),
        ("body_quat", np.s_[3, 2]),
        ("object_root_quat", 3),
        ("link_quat", np.s_[3, 1]),
    ):
        rollout = poked(full, name, where, 0)
        yield case("F1", "a zero quaternion cuts", rollout, ends(3, "nan"), variant=name)
    short = updated(full, body_quat=full["body_quat"] / 1024)
    yield case("F1", "a short quaternion is no zero", short, WHOLE)
    for frame in (0, 9):
        yield case("F1", "NaN at either end", broken("body_pos", frame), ends(frame, "nan"))
    for first, second in (("body_pos", "object_joint_pos"), ("object_joint_pos", "body_pos")):
        rollout = broken(first, 3, rollout=broken(second, 7, rollout=broken(first, 8)))
        yield case("F1", "the earliest NaN cuts", rollout, ends(3, "nan"))
    for declared in ("timeout", "crash", "fall"):
        rollout = updated(broken("body_pos", 5), termination=declared, valid_frames=8)
        yield case("F1", "NaN overrides the declared termination", rollout, ends(5, "nan"))
    padded = updated(broken("body_pos", 6), termination="timeout", valid_frames=6)
    yield case("F1", "NaN in the padding is no cut", padded, ends(6, "timeout"))
    yield case("F1 R2", "an unknown array is not read", sketch(reward=np.full(10, NAN)), WHOLE)


def falls_cases() -> Iterator[Case]:
    def sunk(frames: Any, body: int = 0, by: Any = (0, 0, -0.5), **facts: Any) -> Arrays:
        return moved(sketch(**facts), "body_pos", (frames, body), by)

    def fall(name: str, rollout: Arrays, expect: dict[str, Any], **options: Any) -> Case:
        return case("F1", name, rollout, expect, open_rule=True, **options)

    at_4 = ends(4, "fall")
    yield fall("a fall cuts at its first frame", sunk(np.s_[4:]), at_4)
    yield fall("a fall of one frame counts", sunk(4), at_4)
    for frame in (0, 9):
        yield fall("a fall at either end", sunk(frame), ends(frame, "fall"))
    limit = ("fall_drop_m", 0.5)
    yield from at_limit("F1", "the fall limit", sunk(4), limit, (WHOLE, at_4), open_rule=True)
    # The drop is 1.5e-8 m past the limit, which a subtraction in float32 would lose.
    deep = poked(sketch(), "body_pos", np.s_[4, 0, 2], -(2**-26))
    deep = updated(deep, **{n: deep[n].astype(np.float32) for n in ("body_pos", "ref_body_pos")})
    config = settings(fall_drop_m=1.0)
    yield fall("a drop is taken in float64", deep, at_4, config=config, built_in_only=True)
    slight = sunk(4, by=(0, 0, -0.0625))
    yield fall("a fall limit of 0 is on", slight, at_4, config=settings(fall_drop_m=0))
    crouch = moved(sunk(np.s_[4:], by=(0, 0, -0.875)), "ref_body_pos", np.s_[4:, 0, 2], -0.875)
    yield fall("a crouch with the reference is no fall", crouch, WHOLE)
    left_below = moved(sketch(), "ref_body_pos", np.s_[4:, 0, 2], 0.5)
    yield fall("staying below a rising reference is a fall", left_below, at_4)
    yield fall("a root above the reference is no fall", sunk(4, by=(0, 0, 0.5)), WHOLE)
    yield fall("a sideways error is no fall", sunk(4, by=(-0.5, -0.5, 0)), WHOLE)
    yield fall("only the root can fall", sunk(4, body=1, by=(0, 0, -1.5)), WHOLE)
    yield fall("root_body names the root", sunk(4, body=2, root_body="hand"), at_4)
    yield fall("root_body names the root", sunk(4, root_body="hand"), WHOLE)
    names = ["torso", "pelvis", "hand", "root"]
    yield fall(
        "the first body is the default root", sunk(4, root_body=None, body_names=names), at_4
    )
    yield fall("up_axis names the axis", sunk(4, by=(0, -0.5, 0), up_axis="y"), at_4)
    yield fall("up_axis names the axis", sunk(4, up_axis="y"), WHOLE)
    yield fall("up_axis names the axis", sunk(4, up_axis=None), at_4)
    yield fall(
        "y-up with another root", sunk(4, 2, (0, -0.5, 0), up_axis="y", root_body="hand"), at_4
    )
    for declared in ("timeout", "crash", "early_termination"):
        rollout = sunk(4, termination=declared, valid_frames=8)
        yield fall("a fall overrides the declared termination", rollout, at_4)
    padded = sunk(6, valid_frames=6)
    yield fall("a fall in the padding is no cut", padded, ends(6, "early_termination"))
    for frame, expect in ((7, at_4), (4, ends(4, "nan")), (2, ends(2, "nan"))):
        rollout = poked(sunk(np.s_[4:]), "object_joint_pos", frame, NAN)
        variant = f"a fall at frame 4, NaN at frame {frame}"
        yield fall("the earlier of fall and NaN, and NaN if tied", rollout, expect, variant=variant)
