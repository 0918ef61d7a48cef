"""The plugin runs every scenario. These tests are about the machinery under them."""

import numpy as np
import pytest

from pytest_arthoi import ArthoiError
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.simulation.planner import curve
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import Scenario, find_scenario, load_scenario


def run(name, **changes):
    scenario = load_scenario(find_scenario(name))
    return simulate(Scenario.model_validate(scenario.model_dump(exclude_unset=True) | changes))


def test_keyframes_are_joined_by_minimum_jerk_moves():
    values = curve({3: 10, 1: 0, 4: 10}, np.array([0, 1, 1.5, 2, 3, 3.5, 9]))
    assert values == pytest.approx([0, 0, 10 * (10 / 64 - 15 / 256 + 6 / 1024), 5, 10, 10, 10])


def test_a_rerun_is_identical_and_the_seed_matters():
    first, second, other = (
        run("door_open", performance={"tremor_m": 0.003, "start_error_rad": 0.2, "seed": seed})
        for seed in (1, 1, 2)
    )
    np.testing.assert_equal(first.arrays, second.arrays)
    assert not np.array_equal(first.arrays["dof_pos"][0], other.arrays["dof_pos"][0])
    assert not np.array_equal(first.arrays["dof_pos"][-1], other.arrays["dof_pos"][-1])


def test_the_rollout_holds_known_arrays_in_float32():
    arrays = run("drawer_open").arrays
    assert set(arrays) <= set(ARRAYS)
    assert {a.dtype for a in arrays.values() if a.ndim and a.dtype.kind == "f"} == {np.dtype("f4")}
    assert arrays["body_pos"].shape == (76, 15, 3)


@pytest.mark.parametrize("kind", ["door", "drawer"])
def test_the_negative_contact_replay_has_no_contact_and_no_motion(kind):
    positive, negative = (run(f"{kind}_{name}").arrays for name in ("open", "collision_disabled"))
    assert np.array_equal(positive["action"], negative["action"])
    assert positive["contact_force"][positive["ref_contact"]].min() >= 1
    assert not positive["object_actuation"].any()
    assert not negative["contact_force"].any()
    assert not negative["object_joint_pos"].any()


def test_premises_fail_when_the_scenario_does_not_show_its_name():
    premises = run("door_wrong_hand", performance={}).premises
    assert [premise.holds for premise in premises] == [False, False, True]
    assert premises[0].measured == 0
    assert "left_hand touches door" in premises[0].text
    assert not any(
        premise.holds for premise in run("door_fall_before", performance={}).premises[:2]
    )


@pytest.mark.parametrize(
    ("padding", "rows", "last"), [("none", 40, None), ("zeros", 76, 0), ("nan", 76, np.nan)]
)
def test_a_stop_cuts_or_pads_every_simulated_array(padding, rows, last):
    arrays = run("door_open", edits={"stop_s": 1.6, "padding": padding}).arrays
    assert arrays["valid_frames"] == 40
    for key in "body_pos", "object_joint_pos", "contact_force", "action":
        assert len(arrays[key]) == rows
        assert np.isfinite(arrays[key][:40]).all()
        np.testing.assert_equal(arrays[key][40:], np.full_like(arrays[key][40:], last))
    assert len(arrays["ref_body_pos"]) == 76


def test_the_continuous_hinge_really_wraps():
    arrays = run("door_continuous_across_pi").arrays
    assert arrays["joint_types"].tolist() == ["continuous"]
    assert np.degrees(arrays["object_joint_pos"][[0, -1], 0]) == pytest.approx([150, -150], abs=1)


def test_a_goal_is_counted_from_the_reading_of_the_shut_door():
    arrays = run("door_continuous_across_pi", goal={"door_deg": 60}, edits={}).arrays
    assert np.degrees(arrays["object_joint_goal"]) == pytest.approx([150 + 60])


def bottle(**changes):
    lifted = {"motion": {"bottle_up_m": {0.8: 0, 1: 0.1}}} | changes.pop("reference", {})
    premise = {"measure": "moved_m", "of": "table", "until_s": 1e308, "equals": 0}
    stated = {"schema_version": 2, "description": "", "seconds": 1, "premises": [premise]}
    return simulate(Scenario(scene={"kind": "bottle"}, reference=lifted, **stated, **changes))


@pytest.mark.parametrize(
    ("key", "changes"),
    [
        ("goal", {"goal": {"bottle_up_m": 0.1}}),
        ("reference.active", {"reference": {"active": ["bottle_up_m"]}}),
        ("reference.frozen_phases", {"reference": {"frozen_phases": True}}),
    ],
)
def test_a_free_object_is_refused_what_needs_a_joint(key, changes):
    with pytest.raises(ArthoiError, match=f"{key}: needs a hinge or a slide, but bottle_up_m"):
        bottle(**changes)


def test_a_free_object_has_no_angle_to_wrap():
    wrapped = bottle(edits={"wrap_angles": True})
    np.testing.assert_equal(wrapped.arrays, bottle().arrays)
    assert wrapped.premises[0].holds
