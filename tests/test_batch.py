"""`evaluate_batch` gives each environment what `evaluate` gives it."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings

from pytest_arthoi import RolloutError, evaluate, evaluate_batch, load_protocol
from pytest_arthoi.batch import stack
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.storage.files import shipped
from pytest_arthoi.strategies import examples
from tests.rollout.samples import FINAL, layout

OWN = ("valid_frames", "termination")


def scenario(name):
    with np.load(shipped("golden") / f"rollouts/{name}.npz") as file:
        arrays = dict(file)
    return {"termination": "completed", "valid_frames": len(arrays["body_pos"])} | arrays


def batch_of(rollouts, own=()):
    return {
        name: np.array([each[name] for each in rollouts])
        if rows_of(name) == "S" or name in (*OWN, *own)
        else value
        for name, value in rollouts[0].items()
    }


def varied(rollout, count, seed=0):
    """The rollout, and others with the same reference that do worse in several ways."""
    random, found = np.random.default_rng(seed), [rollout]
    for _ in range(count - 1):
        other = dict(rollout)
        for name, array in rollout.items():
            if rows_of(name) == "S" and np.asarray(array).dtype.kind == "f":
                noise = random.normal(0, random.choice([0, 0.002, 0.02]), array.shape)
                other[name] = (array + np.abs(noise)).astype(array.dtype)
        q = other["object_joint_pos"]
        other["object_joint_pos"] = q[:1] + (q - q[:1]) * q.dtype.type(random.choice([1, 0.8, 0.1]))
        if "contact_force" in other and random.random() < 0.4:
            other["contact_force"][random.integers(len(q) + 1) :] = 0
        found.append(other)
    return found


def alone(rollout, protocol):
    try:
        return evaluate(rollout, protocol)
    except RolloutError:
        return None


@pytest.fixture
def stacked(monkeypatch):
    """The sizes of the stacks that were scored at once."""
    sizes, start = [], stack.Stack.__init__
    monkeypatch.setattr(
        stack.Stack, "__init__", lambda self, given: sizes.append(len(given)) or start(self, given)
    )
    return sizes


SCENARIOS = (
    *("door_open", "drawer_open_then_close", "door_two_joints_one_short", "door_motor_assisted"),
    *("door_continuous_across_pi", "drawer_late_but_complete", "door_second_joint_disturbed"),
    *("door_fall_during", "drawer_nan", "door_padding"),
)


@pytest.mark.parametrize("protocol", [FINAL, "legacy_contact_actuation_v1"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_each_record_is_that_of_its_environment_to_the_last_bit(name, protocol, stacked):
    rollouts = varied(scenario(name) | {"skip_checks": ["all"]}, 20)
    batch = evaluate_batch(batch_of(rollouts), protocol)
    assert json.dumps(list(batch)) == json.dumps([evaluate(each, protocol) for each in rollouts])
    assert stacked


@seed(0)
@settings(max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(examples())
def test_generated_rollouts_and_settings(example):
    first = {name: np.asarray(value) for name, value in example.rollout.items()}
    first = {"termination": "completed", "valid_frames": len(first["body_pos"])} | first
    rollouts = varied(first, 6)
    expected = [alone(each, example.protocol) for each in rollouts]
    if any(expected):
        batch = evaluate_batch(batch_of(rollouts), example.protocol)
        assert [None if "error" in record else record for record in batch] == expected


def test_references_of_their_own_and_a_protocol_that_does_not_stack():
    shut, wide = scenario("door_open"), scenario("door_open")
    wide["ref_object_joint_pos"] = wide["ref_object_joint_pos"] * 1.7
    wide["ref_body_pos"] = wide["ref_body_pos"] + np.float32(0.01)
    rollouts = [shut, wide] * 5
    arrays = batch_of(rollouts, [name for name in shut if rows_of(name) == "T"])
    for protocol in FINAL, "artigrasp_v1", "intermimic_v1":
        assert list(evaluate_batch(arrays, protocol)) == [evaluate(x, protocol) for x in rollouts]
    assert evaluate_batch(arrays, FINAL).summary()["success"] == 0.5


@pytest.mark.parametrize("through", [None, layout({})])
def test_goals_of_their_own(through):
    arrays = {
        "fps": 10,
        "joint_names": ["slide"],
        "joint_types": ["prismatic"],
        "object_joint_pos": np.tile(np.linspace(0, 0.2, 11)[:, None], (3, 1, 1)),
        "object_joint_goal": [[0.1], [0.4], [0.0]],
    }
    table = evaluate_batch(arrays, "goal_outcome_v1", through).table()
    assert table["success"].tolist() == [True, False, False]
    assert table["goal.progress"].tolist() == [1, 0.5, 0]
    assert "starts at its goal" in table["error"][2]


@pytest.fixture
def four():
    """Two open the door, one crashes, and one states an ending that does not exist."""
    good = scenario("door_open")
    crash = good | {"valid_frames": 10, "termination": "crash"}
    return [good, good | {"termination": "exploded"}, good, crash]


def test_a_bad_environment_is_an_invalid_row_and_counts_as_a_failure(four):
    batch = evaluate_batch(batch_of(four), FINAL)
    assert batch.table()["failure_reason"].fillna("").tolist() == ["", "invalid", "", "crash"]
    assert (batch[1]["success"], "exploded" in batch[1]["error"]) == (False, True)
    summary = batch.summary()
    assert all(type(value) in (int, float) and math.isfinite(value) for value in summary.values())
    wanted = {"environments": 4, "success": 0.5, "invalid": 0.25, "failure_reason.crash": 0.25}
    assert summary.items() >= (wanted | {"failure_reason.contact": 0}).items()
    assert summary["progress.hold"] == pytest.approx(batch[0]["metrics"]["progress"]["hold"] / 2)
    assert (batch[-1], batch[2:]) == (batch[3], [batch[2], batch[3]])


def test_the_summary_reports_an_ending_also_when_no_environment_has_it(four):
    with_failures, without = (evaluate_batch(batch_of(x), FINAL) for x in (four, four[:1]))
    assert with_failures.summary().keys() == without.summary().keys()
    assert without.summary()["failure_reason.fall"] == 0


def test_a_reference_with_an_axis_of_one_is_shared(four):
    arrays = batch_of(four)
    spare = {name: array[np.newaxis] for name, array in arrays.items() if rows_of(name) == "T"}
    assert list(evaluate_batch(arrays | spare, FINAL)) == list(evaluate_batch(arrays, FINAL))


def test_a_layout_maps_keys_units_and_a_first_axis_of_steps():
    rollouts = varied(scenario("drawer_open"), 6)
    arrays = batch_of(rollouts)
    arrays = {n: a.swapaxes(0, 1) if rows_of(n) == "S" else a for n, a in arrays.items()}
    arrays["q"] = arrays.pop("object_joint_pos") * np.float64(1000)
    entries = {"object_joint_pos": {"key": "q", "unit": "mm"}} | {name: name for name in OWN}
    mapped = layout(entries, environments={"axis": 1})
    holds = evaluate_batch(arrays, FINAL, mapped).table()["progress.hold"]
    expected = [evaluate(each, FINAL)["metrics"]["progress"]["hold"] for each in rollouts]
    assert holds.tolist() == pytest.approx(expected)


def test_a_failure_flag_is_no_success(four):
    arrays = batch_of([four[0]] * 3) | {"fallen": [False, True, False]}
    del arrays["termination"]
    with pytest.raises(RolloutError, match="fallen"):
        evaluate_batch(arrays, FINAL)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"valid_frames": [5, 5, 5]}, "valid_frames has shape .3,., expected 4 environments"),
        ({"object_joint_pos": [np.zeros((5, 1)), [[0]] * 7]}, "from 5 to 7 rows; pad all"),
        ({"termination": "completed", "fps": 0}, "all 4 environments are refused: fps is 0"),
    ],
)
def test_a_fault_of_the_whole_batch_is_an_error(four, change, message):
    with pytest.raises(RolloutError, match=message):
        evaluate_batch(batch_of(four) | change, FINAL)


def test_one_rollout_is_no_batch(four):
    with pytest.raises(RolloutError, match="environments are refused"):
        evaluate_batch(four[0], FINAL)


def test_the_shipped_tracking_protocols_stack():
    for name in FINAL, "legacy_contact_actuation_v1":
        assert all(metric.stacks for metric in load_protocol(name).metrics)


def test_the_manuals_example():
    page = (Path(__file__).parents[1] / "docs/batches.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert len(names["batch"]) == 3
