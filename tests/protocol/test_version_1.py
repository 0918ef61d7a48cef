"""A version 1 file of final_metrics_v1 is a rule that someone may have preregistered."""

from dataclasses import replace
from pathlib import Path

import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.check import CheckFailed, Trial
from pytest_arthoi.conformance.contract import original_of
from pytest_arthoi.conformance.diagnosis import agree
from pytest_arthoi.storage.files import shipped
from tests import second_evaluator
from tests.conformance.trials import checks_of, failures, from_function

STORED = Path(__file__).parents[1] / "stored"
VERSION_1 = STORED / "v1" / "protocol_final.yaml"


def test_each_version_keeps_its_signature():
    assert original_of(load_protocol(VERSION_1)).signature == "ac580a2ee34a"
    assert load_protocol(STORED / "v2" / "protocol_final.yaml").signature == "e5c89346edae"


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        ("door_motor_assisted", None),
        ("drawer_opened_then_dragged", None),
        ("door_small_springs_shut", None),
        ("door_slams_at_the_end", None),
        ("door_coasts_ahead", "contact"),
        ("drawer_light_hand_rests", "contact"),
    ],
)
def test_it_keeps_the_verdicts_that_version_2_changes(scenario, reason):
    rollout = shipped("golden") / "rollouts" / f"{scenario}.npz"
    old, new = evaluate(rollout, VERSION_1), evaluate(rollout, "final_metrics_v1")
    assert old["failure_reason"] == reason
    assert new["success"] is not old["success"]
    sections = {"completion", "progress", "object_motion", "human", "contact", "object_root"}
    assert old["metrics"].keys() == sections | {"shortcuts", "success"}
    assert all(old["metrics"][name] == new["metrics"][name] for name in sections)


def test_the_profile_of_the_sources_asks_nothing_of_version_2(tmp_path):
    evaluator = from_function(knows_version_1_only)
    protocol = load_protocol("final_metrics_v1")
    trial = Trial(protocol, evaluator, profile="sources", examples=4, failures_dir=tmp_path)
    checks = [check for check in checks_of(protocol.name) if "F22" in check.clauses]
    assert [str(failure) for _, failure in failures(checks, trial)] == []
    agree(trial, shipped("golden") / "rollouts" / "drawer_fixed_handle.npz")
    with pytest.raises(CheckFailed, match="a newer file"):
        agree(replace(trial, profile=None), shipped("golden") / "rollouts" / "door_open.npz")


def knows_version_1_only(path, protocol):
    if protocol["metrics"]["schema_version"] != 1:
        raise ValueError("a newer file")
    return second_evaluator.evaluate(path, protocol)


def judges_contact_as_version_2(path, protocol):
    metrics = protocol["metrics"]
    metrics |= {"schema_version": 2, "handling": {"min_speed_share": 0.25, "long_phase_seconds": 1}}
    for name, section in load_protocol("final_metrics_v1").config["metrics"]["success"].items():
        if isinstance(section, dict):
            metrics["success"][name] = dict.fromkeys(section, False) | metrics["success"][name]
    return second_evaluator.evaluate(path, protocol)


@pytest.mark.parametrize(
    ("evaluator", "broken"), [(knows_version_1_only, set()), (judges_contact_as_version_2, {"F13"})]
)
def test_its_suite_asks_for_its_own_rules(evaluator, broken, tmp_path):
    protocol = load_protocol(VERSION_1)
    trial = Trial(protocol, from_function(evaluator), examples=8, failures_dir=tmp_path)
    checks = [c for c in checks_of(VERSION_1) if {"F13", "P13"} & set(c.clauses)]
    found = {clause for _, failure in failures(checks, trial) for clause in failure.clauses}
    assert found >= broken
    assert bool(found) == bool(broken)
