"""`link_parents`, `object_joint_goal` and `termination: success`."""

import numpy as np
import pytest

from pytest_arthoi import RolloutError
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from tests.rollout.samples import door, layout, refusal, rows, score


@pytest.mark.parametrize("options", [{}, {"layout": layout()}])
@pytest.mark.parametrize(
    ("parents", "words"),
    [([-1, 2], "holds 2"), ([-2, 0], "holds -2"), ([1, 0], "ancestor"), ([-1, 1], "ancestor")],
)
def test_link_parents_must_form_trees(parents, words, options):
    message = refusal(door() | {"link_parents": parents}, **options)
    assert "link_parents" in message
    assert words in message


def test_link_parents_follow_the_order_of_the_names_and_skip_links_left_out():
    arrays = {"fps": 50, "link_names": ["frame", "panel", "lock", "knob"]}
    chosen = layout({"link_names": ["knob", "frame", "panel"]})
    rollout = read_rollout(arrays | {"link_parents": [-1, 0, 1, 2]}, layout=chosen)
    assert rollout["link_parents"].tolist() == [2, -1, 1]


GOALS = {
    "fps": 50, "joint_names": ["hinge", "rail"], "joint_types": ["hinge", "slide"],
    "object_joint_pos": np.zeros((9, 2)), "object_joint_goal": [90, 250],
}  # fmt: skip


def test_a_goal_is_converted_by_the_type_of_each_joint():
    rollout = read_rollout(GOALS, layout=layout({"object_joint_goal": {"unit": ["deg", "mm"]}}))
    assert rollout["object_joint_goal"] == pytest.approx([np.pi / 2, 0.25])
    with pytest.raises(RolloutError, match="object_joint_goal holds NaN"):
        read_rollout(GOALS | {"object_joint_goal": [np.nan, 0.1]})


@pytest.mark.parametrize("axis", [0, 1])
def test_each_environment_may_have_its_own_goal(axis):
    arrays = GOALS | {"object_joint_goal": [[1, 0.1], [2, 0.2], [3, 0.3]]}
    arrays["object_joint_pos"] = np.stack([GOALS["object_joint_pos"]] * 3, axis)
    rollout = read_rollout(arrays, layout=layout(environments={"axis": axis, "index": 1}))
    assert rollout["object_joint_goal"].tolist() == [2, 0.2]


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("own", [[], ["ref_object_joint_pos"]])
def test_the_reference_has_the_goal_of_the_chosen_environment(axis, own):
    arrays = GOALS | {"object_joint_goal": [[1, 0.1], [2, 0.2], [3, 0.3]]}
    for name in "object_joint_pos", *own:
        arrays[name] = np.stack([GOALS["object_joint_pos"]] * 3, axis)
    reference = read_reference(arrays, layout(environments={"axis": axis, "index": 1}))
    assert reference["object_joint_goal"].tolist() == [2, 0.2]


def test_success_does_not_complete_a_short_tracking_rollout():
    assert score(door() | {"termination": "success"}) == score(door())
    short = rows(door(), np.s_[:90]) | {"termination": "success"}
    assert score(short)["failure_reason"] == "early_termination"


@pytest.mark.parametrize(
    ("won", "fell", "expected"),
    [(np.s_[80:], [], ("success", 101)), (np.s_[80:90], [], ("completed", 101)),
     (np.s_[80:], [95], ("fall", 95))],
)  # fmt: skip
def test_a_success_flag_cuts_no_row_and_hides_no_fall(won, fell, expected):
    flags = {"won": np.zeros(101, bool), "fell": np.zeros(101, bool)}
    flags["won"][won] = flags["fell"][fell] = True
    mapped = layout({"termination": {"flags": {"won": "success", "fell": "fall"}}})
    rollout = read_rollout(door() | flags, layout=mapped)
    assert (rollout["termination"].item(), rollout.valid_frames) == expected
