"""A first row that the last episode left would turn the way to the goal round."""

import numpy as np
import pytest

from pytest_arthoi import RolloutError, evaluate, evaluate_batch

GOAL = "goal_outcome_v1"
RAMP = np.linspace(0, 1, 40)


def door(angles, goal):
    names = {"fps": 20, "joint_names": ["door"], "joint_types": ["hinge"]}
    return names | {"object_joint_pos": angles[..., None], "object_joint_goal": [goal]}


@pytest.mark.parametrize(
    ("stale", "run", "goal", "opens"),
    [
        ([1.2], 0 * RAMP, 1.0, False),
        ([1.2], 1.1 * RAMP, 1.0, True),
        ([1.5, 1.5], 0.1 * RAMP, 0.3, False),
        ([-0.002], 1 - 0.5 * RAMP, 0.1, False),
    ],
)
def test_it_is_refused_and_the_line_settles_it(stale, run, goal, opens):
    rollout, start = door(np.r_[stale, run], goal), len(stale)
    with pytest.raises(RolloutError, match=rf"across its goal.*`trim: {{start: {start}}}`"):
        evaluate(rollout, GOAL)
    assert evaluate(rollout, GOAL, layout={"trim": {"start": start}})["success"] is opens


@pytest.mark.parametrize("run", [0.01 + np.minimum(20 * RAMP, 1.5), np.r_[0, np.full(39, 1.2)]])
def test_a_door_that_is_kicked_open_is_scored(run):
    assert evaluate(door(run, 1.0), GOAL)["success"]


def test_in_a_batch_it_is_one_invalid_row():
    runs = np.array([1.1 * RAMP, np.r_[1.2, 0 * RAMP[1:]]])
    assert evaluate_batch(door(runs, 1.0), GOAL).summary()["success"] == 0.5
