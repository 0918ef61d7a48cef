"""`goal_outcome_v1` beside the success rules of the simulators that recorded the rollouts."""

import numpy as np
import pytest

from pytest_arthoi import evaluate


def without_reference(shared_data, name, **arrays):
    with np.load(shared_data / "simulators" / f"{name}.npz") as file:
        return {key: file[key] for key in file if not key.startswith("ref_")} | arrays


def verdicts(record):
    return {name: each["passed"] for name, each in record["metrics"]["success"].items()}


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        # Meta-World asks for a handle near a point. These are joint positions at which it is.
        ("door_close_noisy", -0.17),
        ("door_open_idle", -1.0),
        ("drawer_open_expert", -0.16),
        ("drawer_open_weak", -0.16),
        ("window_open_late500ms", 0.19),
    ],
)
def test_meta_world_flags_the_same_frames(shared_data, name, goal):
    arrays = without_reference(shared_data, f"metaworld_{name}", object_joint_goal=[goal])
    flag = arrays.pop("benchmark_flag").astype(bool)
    record = evaluate(arrays, "goal_outcome_v1")
    assert set(verdicts(record).values()) == {bool(flag[-1])}
    first = flag.argmax() / 80 if flag.any() else None
    assert record["metrics"]["goal"]["time_to_goal_seconds"] == first


@pytest.mark.parametrize(
    ("name", "opens"), [("expert", True), ("release", True), ("half", False), ("latch_only", False)]
)
def test_robosuite_wants_the_hinge_past_0_3_rad(shared_data, name, opens):
    task = {"object_joint_goal": [0.3, 0], "joint_active": [True, False]}
    arrays = without_reference(shared_data, f"robosuite_door_{name}", **task)
    with_tree = evaluate(arrays | {"link_parents": [-1, 0, 1]}, "goal_outcome_v1")
    assert set(verdicts(with_tree).values()) == {opens}
    # The hand holds only the latch. Without the tree, nothing says that it rides on the door.
    assert verdicts(evaluate(arrays, "goal_outcome_v1")) == verdicts(with_tree) | {
        "by_contact": None
    }
