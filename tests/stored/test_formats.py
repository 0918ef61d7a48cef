"""Files as users stored them with version 1 of each format. Every release must open them whole."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.differences import MISSING
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.conformance.scenarios.snapshots import changes
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import load_scenario

V1 = Path(__file__).with_name("v1")
ROLLOUT, PROTOCOL = V1 / "common_rollout.npz", V1 / "protocol_final.yaml"
RECORD = json.loads((V1 / "record.json").read_text())


def lost(stored, now):
    """A later release may add to a record, and may change nothing in it."""
    return [change for change in changes(stored, now) if change.golden is not MISSING]


def test_rollout_and_protocol_give_the_stored_record_and_golden():
    record = evaluate(ROLLOUT, PROTOCOL)
    assert lost(RECORD, record) == []
    assert lost(json.loads((V1 / "golden.json").read_text()), record) == []
    assert record["metrics"]["progress"]["hold"] == pytest.approx(45 / 60, abs=0.01)


def test_signatures_that_papers_quote_stay_as_they_are():
    assert load_protocol(PROTOCOL).signature == "ac580a2ee34a"
    assert load_protocol(V1 / "protocol_gates.yaml").signature == "b81445ad57cf"


def test_record_fits_the_schema(arthoi):
    schema = json.loads(arthoi("schema", "record").out)
    assert list(jsonschema.Draft202012Validator(schema).iter_errors(RECORD)) == []


def test_layout():
    arrays = dict(np.load(ROLLOUT))
    del arrays["termination"], arrays["valid_frames"]
    arrays["status"] = 0
    arrays["door_angle"] = np.degrees(arrays.pop("object_joint_pos").astype(float))
    arrays["rotations"] = np.roll(arrays.pop("body_quat"), -1, axis=-1)
    assert lost(RECORD, evaluate(arrays, PROTOCOL, layout=V1 / "layout.yaml")) == []


def test_scenario():
    scenario, protocol = load_scenario(V1 / "scenario.yaml"), load_protocol(PROTOCOL)
    simulation = simulate(scenario)
    assert [premise.holds for premise in simulation.premises] == [True, True]
    assert judge(scenario, simulation.arrays, protocol, protocol.name).broken == []
