import subprocess
import sys
from pathlib import Path

import pytest

from pytest_arthoi import ArthoiError, load_protocol
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.simulation.claims import Bound
from pytest_arthoi.simulation.scenario import find_scenario, load_scenario, shipped_scenarios
from pytest_arthoi.storage.files import shipped

FINAL = "final_metrics_v1"


def test_the_shipped_set_is_whole():
    known = shipped_scenarios()
    assert len(known) == len(list(shipped("scenarios").rglob("*.yaml"))), "two files share a stem"
    cabinets = [load_scenario(p) for p in known.values() if p.parent.name in ("door", "drawer")]
    assert len(cabinets) >= 50
    for scenario in cabinets:
        assert {"final_metrics_v1", "legacy_contact_actuation_v1"} <= {
            *scenario.expect,
            *scenario.refused,
        }


def test_reading_a_scenario_does_not_import_mujoco():
    code = (
        "import sys; from pytest_arthoi.simulation.scenario import *;"
        "load_scenario(find_scenario('door_open')); sys.exit('mujoco' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("bound", "words", "accepted", "rejected"),
    [
        ({"equals": None}, "null", [None], [0, False, "null"]),
        ({"equals": True}, "true", [True], [1, False, None]),
        ({"equals": 0}, "0", [0, 0.0], [False, None, 1e-6]),
        ({"equals": "fall"}, '"fall"', ["fall"], ["nan", None]),
        ({"equals": 0.75, "within": 0.01}, "0.75 ± 0.01", [0.74, 0.76], [0.77, float("nan")]),
        ({"min": 1}, "at least 1", [1, 2], [0.9, None, True, float("nan")]),
        ({"max": 0}, "at most 0", [0, -1], [0.1, None]),
        ({"min": 1, "max": 2}, "between 1 and 2", [1, 2], [0, 3, "1"]),
    ],
)
def test_bounds(bound, words, accepted, rejected):
    bound = Bound.model_validate(bound)
    assert bound.describe() == words
    assert all(map(bound.holds, accepted))
    assert not any(map(bound.holds, rejected))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("schema_version: 2", "schema_version: 3", "upgrade pytest-arthoi"),
        ("{door_deg: {", "{door: {", "unknown channel 'door'; valid: door_deg"),
        ("reference:", "reference:\n  hands: {left: {holds: lid}}", "unknown link 'lid'"),
        ("reference:", "reference:\n  hands: {left: {holds: door, grips_s: [[2, 1]]}}", "rise"),
        ("reference:", "edits: {nan_s: 9}\nreference:", "after the end"),
        ("reference:", "refused: {final_metrics_v1: F3}\nreference:", "both expect and refused"),
        ("success, equals: true", "success", "give `equals`, `min` or `max`"),
        ("equals: 60,", "equals: 60, min: 3,", "not both"),
        ("against: door, ", "", "`against` goes with"),
        ("kind: door", "kind: door, mass: 0", "scene.mass"),
        ("kind: door", "kind: drawer, handle: lever", "only a door can have a lever"),
        ("reference:", "reference:\n  active: [lid_deg]", "reference.active: unknown channel"),
        ("kind: door", "kind: gate", "found 'gate'"),
    ],
)
def test_a_bad_file_gets_one_message(old, new, message, tmp_path):
    path = tmp_path / "bad.yaml"
    text = find_scenario("door_open").read_text(encoding="utf-8")
    path.write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ArthoiError, match=message) as error:
        load_scenario(path)
    assert str(error.value).startswith(str(path))


def test_a_stored_file_of_version_2_opens():
    scenario = load_scenario(Path(__file__).parents[1] / "stored" / "v2" / "scenario.yaml")
    assert (scenario.scene.handle, scenario.reference.active) == ("lever", ["door_deg"])


def test_caught_by_in_a_version_1_file_need_not_name_newer_gates():
    scenario, protocol = load_scenario(find_scenario("door_hover")), load_protocol(FINAL)
    rollout = shipped("golden") / "rollouts" / "door_hover.npz"
    old = dict.fromkeys(("caught_by", "caught_by_a"), ("object_joint", "contact"))
    for version, faults in ((1, 0), (2, 2)):
        stated = scenario.model_copy(update={"schema_version": version, **old})
        assert len(judge(stated, rollout, protocol, FINAL).broken) == faults
