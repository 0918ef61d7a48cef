"""Verdicts on real references, known before the engine was written."""

import json

import numpy as np
import pytest

from pytest_arthoi import evaluate


def test_unitree_g1_rollouts(shared_data, arthoi):
    folder = shared_data / "g1_door"
    records = {}
    for path in folder.glob("*/*/*/common_rollout.npz"):
        run = arthoi("score", path, "--protocol", "final_metrics_v1", "--json")
        records[path.parent.relative_to(folder).as_posix()] = json.loads(run.out)
        legacy = evaluate(path, "legacy_contact_actuation_v1")
        assert legacy["protocol"]["status"] == "reconstruction"
    assert len(records) == 36
    assert sum(record["success"] for record in records.values()) == 6
    assert sum(r["metrics"]["success"]["success_a"]["passed"] for r in records.values()) == 7
    assert records["soft/push_door/damping_x4_seed0"]["success"]
    fallen = records["unsteady/push_door/damping_x1_seed0"]
    assert fallen["failure_reason"] == "fall"
    assert fallen["metrics"]["completion"]["valid_frames"] == 196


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
