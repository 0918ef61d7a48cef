"""The JSON Schemas accept what the product ships and writes, and catch a typing mistake."""

import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator

from pytest_arthoi.engine import load_protocols
from pytest_arthoi.metric import evaluate_many
from pytest_arthoi.schemas import json_schema
from pytest_arthoi.storage.config import read_yaml
from pytest_arthoi.storage.files import shipped
from tests.rollout.samples import door, layout, rows, score


@cache
def validator(name):
    return Draft202012Validator(json_schema(name))


@pytest.mark.parametrize("name", ["protocol", "layout", "scenario", "record"])
def test_the_command_prints_a_valid_schema(arthoi, name):
    schema = json.loads(arthoi("schema", name).out)
    Draft202012Validator.check_schema(schema)
    assert schema == validator(name).schema


def test_an_unknown_schema_lists_the_valid_ones(arthoi):
    assert "valid: protocol, layout, scenario, record" in arthoi("schema", "rollout").err


@pytest.mark.parametrize("name", ["protocol", "scenario"])
def test_every_shipped_file_is_valid_and_a_misspelt_key_is_not(name):
    paths = sorted(shipped(f"{name}s").rglob("*.yaml"))
    assert len(paths) > 10
    for path in paths:
        validator(name).validate(content := read_yaml(path))
        content.get("metrics", content)["statsu"] = "provisional"
        assert not validator(name).is_valid(content)


def test_the_general_form_knows_the_names_of_metrics_and_their_settings():
    header = {"schema_version": 1, "protocol": "mine", "report": ["human"]}
    assert validator("protocol").is_valid({"metrics": header})
    for mistake in ({"report": ["humna"]}, {"settings": {"completion": {"fall_drop": 1}}}):
        assert not validator("protocol").is_valid({"metrics": header | mistake})


def test_layouts_are_valid_in_every_shorthand():
    entries = {
        "fps": 50,
        "joint_names": ["hinge"],
        "body_pos": {"key": "x", "unit": "mm", "columns": "0:4", "names": "bodies"},
        "object_joint_pos": {"unit": ["deg", "mm"], "columns": [3, "rail"], "names": {"file": "a"}},
    }
    validator("layout").validate(layout(entries, done={"key": "d", "shows_next_episode": True}))
    for wrong in (layout({"bodypos": "x"}), layout({"body_pos": {"unit": "in"}}), {"arrays": {}}):
        assert not validator("layout").is_valid(wrong)


def assert_records_are_valid(rollout, at_least):
    results = evaluate_many(rollout, load_protocols(["all"], diagnostics=True))
    records = [result for result in results if isinstance(result, dict)]
    assert len(records) >= at_least
    for record in records:
        validator("record").validate(record)


@pytest.mark.parametrize("frames", [0, 101])
def test_records_are_valid(frames):
    assert_records_are_valid(rows(door(), slice(frames)), 2)
    assert not validator("record").is_valid(score(door()) | {"success": "yes"})


def test_records_of_real_rollouts_are_valid(shared_data):
    for method in ("stiff", "unsteady"):
        folder = shared_data / "g1_door" / method / "push_door" / "damping_x1_seed0"
        assert_records_are_valid(folder / "common_rollout.npz", 10)
