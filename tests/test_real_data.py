"""Verdicts on real references, known before the engine was written."""

import json

import numpy as np
import pytest

from pytest_arthoi import evaluate, load_protocol


def test_unitree_g1_rollouts(shared_data, arthoi):
    folder = shared_data / "g1_door"
    records = {}
    for path in folder.glob("*/*/*/common_rollout.npz"):
        run = arthoi("score", path, "--protocol", "final_metrics_v1", "--json")
        records[path.parent.relative_to(folder).as_posix()] = json.loads(run.out)
        legacy = evaluate(path, "legacy_contact_actuation_v1")
        assert legacy["protocol"]["status"] == "reconstruction"
    assert len(records) == 36
    upright = {name for name, record in records.items() if record["failure_reason"] != "fall"}
    passed = {name for name, record in records.items() if record["success"]}
    assert passed == {name for name in upright if "push_door" in name}
    assert len(passed) == 10
    assert sum(r["metrics"]["success"]["success_a"]["passed"] for r in records.values()) == 7
    assert records["soft/push_door/damping_x4_seed0"]["success"]
    fallen = records["unsteady/push_door/damping_x1_seed0"]
    assert fallen["failure_reason"] == "fall"
    assert fallen["metrics"]["completion"]["valid_frames"] == 196


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("robosuite_door_expert", None),
        ("robosuite_door_half", "final_position"),
        ("robosuite_door_latch_only", "object_joint"),
        ("metaworld_drawer_open_expert", None),
        ("metaworld_door_close_noisy", None),
        ("metaworld_door_open_idle", "object_joint"),
    ],
)
def test_rollouts_of_other_simulators(shared_data, name, reason):
    record = evaluate(shared_data / "simulators" / f"{name}.npz", "final_metrics_v1")
    assert record["failure_reason"] == reason


@pytest.mark.parametrize(
    ("name", "success"),
    [("expert", True), ("release", True), ("half", False), ("latch_only", False)],
)
def test_the_latch_recipe_agrees_with_robosuite(shared_data, name, success):
    arrays = dict(np.load(shared_data / "simulators" / f"robosuite_door_{name}.npz"))
    arrays |= {"joint_active": [True, False], "link_parents": [-1, 0, 1]}
    assert evaluate(arrays, "final_metrics_v1")["success"] is success


def test_a_weak_expert_is_told_that_it_is_late(shared_data):
    weak, idle = (
        evaluate(shared_data / "simulators" / f"metaworld_{name}.npz", "final_metrics_v1")[
            "metrics"
        ]
        for name in ("drawer_open_weak", "door_open_idle")
    )
    assert weak["arrival"] == {
        "reached": True,
        "late": True,
        "delay_seconds": pytest.approx(0.7, abs=0.1),
    }
    assert idle["arrival"] == {"reached": False, "late": False, "delay_seconds": None}


def test_a_reference_without_annotations_passes_against_itself(shared_data):
    arrays = dict(np.load(shared_data / "simulators" / "robosuite_door_expert.npz"))
    del arrays["ref_contact"]
    config = load_protocol("final_metrics_v1").config
    config["metrics"]["contact"]["reference_source"] = "distance"
    metrics = evaluate(arrays, config)["metrics"]
    assert metrics["contact"]["coverage"] == 1
    assert all(verdict["passed"] for verdict in metrics["success"].values())


@pytest.mark.parametrize(
    ("name", "phases"),
    [("espressomachine", 7), ("ketchup", 6), ("laptop", 4), ("microwave", 13), ("waffleiron", 8)],
)
def test_arctic_references_have_their_phases(shared_data, name, phases):
    reference = dict(np.load(shared_data / "arctic" / f"{name}.npz"))
    replay = {key[4:]: value for key, value in reference.items() if key.startswith("ref_")}
    replay["contact_force"] = 5.0 * reference["ref_contact"]
    record = evaluate(reference | replay, "final_metrics_v1")
    assert len(record["metrics"]["progress"]["phases"]) == phases
    assert record["success"]
