"""P12 and P13: each law can fail, the search shrinks, and the strategies reach what they aim at."""

import re
from collections import defaultdict

import hypothesis
import numpy as np
import pytest

from pytest_arthoi import evaluate, load_protocol, strategies
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.explore import Depth
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.engine.limit_keys import leaves
from tests.conformance.trials import FINAL, LEGACY, failures, from_function, named

PROTOCOL = load_protocol(FINAL)


def leaking(leak, field="value"):
    """The engine, with something that must not matter added to its progress."""

    def evaluator(path, protocol):
        record = evaluate(path, protocol)
        with np.load(path) as arrays:
            record["metrics"]["progress"][field] += float(leak(arrays, protocol["metrics"]))
        return record

    return evaluator


def deciding(passes):
    def evaluator(path, protocol):
        record = evaluate(path, protocol)
        record["metrics"]["success"]["success_a"]["passed"] = passes(protocol["metrics"])
        return record

    return evaluator


def fussy(objects):
    """The engine, but Success A passes exactly if the evaluator finds nothing to object to."""

    def evaluator(path, protocol):
        with np.load(path) as arrays:
            return deciding(lambda _: not objects(arrays))(path, protocol)

    return evaluator


def positions(axis):
    return leaking(lambda arrays, _: arrays["ref_body_pos"][..., axis].sum())


JOINTS = leaking(lambda arrays, _: arrays["ref_object_joint_pos"].sum())
OUTLAWS = {
    "padding": leaking(lambda arrays, _: len(arrays["body_pos"])),
    "flipping": leaking(lambda arrays, _: np.sum(arrays.get("ref_body_quat", 0))),
    "reordering": leaking(lambda arrays, _: arrays["ref_body_pos"][:, 0].sum()),
    "moving": positions(0),
    "raising": leaking(lambda a, _: a["ref_body_pos"].sum()),
    "turning": positions(0),
    "another-up-axis": positions(2),
    "negating": JOINTS,
    "offsetting": JOINTS,
    "wrapping": JOINTS,
    "a-perfect-replay": deciding(lambda _: False),
    "cutting": leaking(lambda arrays, _: -len(arrays["body_pos"]), "hold"),
    "loosening": deciding(lambda metrics: metrics["completion"]["fall_drop_m"] <= 0.32),
    "Success-A-and-B": deciding(
        lambda metrics: metrics["object_motion"]["phase_progress"]["final_window_frames"] > 1
    ),
    "an-actuator": fussy(lambda arrays: np.any(arrays["object_actuation"])),
    "a-handle": fussy(lambda arrays: "the added handle" in arrays["link_names"]),
}


def test_there_is_an_outlaw_for_each_law():
    assert named("P12-") == named(*(f"P12-{law}" for law in OUTLAWS))


@pytest.mark.parametrize("law", OUTLAWS)
def test_a_law_catches_the_evaluator_that_breaks_it(law, tmp_path, monkeypatch):
    monkeypatch.setattr("pytest_arthoi.conformance.explore._SHRINKING_STEPS", Depth(0, 0, 0))
    trial = Trial(PROTOCOL, from_function(OUTLAWS[law]), failures_dir=tmp_path)
    ((_, failure),) = failures(named(f"P12-{law}"), trial)
    assert "P12" in failure.clauses
    assert sorted(path.parent.name for path in tmp_path.rglob("*.npz")) == ["after", "before"]


def test_the_search_shrinks_a_fault_of_two_conditions_and_repeats(tmp_path, monkeypatch):
    wrong = leaking(lambda arrays, _: "root_body" in arrays and arrays["fps"] > 10)
    monkeypatch.chdir(tmp_path)
    profile = hypothesis.settings.default
    trial = Trial(PROTOCOL, from_function(wrong))
    first, again = (str(failure) for _, failure in failures(2 * named("P13-agreement"), trial))
    assert first == again
    assert first.startswith("F5: ")
    assert "shrunk to a generated rollout with: fps, root\n" in first
    saved = re.search(r"arthoi score (\S+) --protocol (\S+)", first).groups()
    assert wrong(saved[0], load_protocol(saved[1]).config) != evaluate(*saved)
    assert [path.name for path in tmp_path.iterdir()] == ["arthoi-failures"]
    assert hypothesis.settings.default is profile


def test_a_users_own_protocol_gets_the_laws(tmp_path):
    own = load_protocol(edited(load_protocol(LEGACY).config, {"protocol": "our_lab_v1"}))
    padding = [check for check in checks_for(own) if "P12-padding" in check.name]
    trial = Trial(own, from_function(OUTLAWS["padding"]), failures_dir=tmp_path)
    assert next(failures(padding, trial))[1].clauses == ("F1", "P12")


def drawn(strategy, count):
    values = []
    quick = hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.seed(0)(quick(hypothesis.given(strategy)(lambda value: values.append(value))))()
    return values


def test_examples_reach_every_verdict_and_sit_on_limits():
    records = [evaluate(*example) for example in drawn(strategies.examples(), 250)]
    reasons = {record["failure_reason"] for record in records}
    assert reasons >= {None, "human", "object_joint", "contact", "early_termination", "nan"}
    gates = [gate for record in records for gate in record["gates"]["success_b"]]
    assert {gate["name"] for gate in gates if gate["value"] == gate["limit"] != 0} >= {"contact"}
    assert {r["metrics"]["object_motion"]["position_unit"] for r in records} == {"rad", "m"}


def test_each_limit_of_the_file_varies_and_each_gate_is_switched_off():
    seen = defaultdict(set)
    for config in drawn(strategies.protocols(), 120):
        for key, value in leaves(config).items():
            seen[key].add(value)
    stated = leaves(PROTOCOL.config)
    assert [key for key in stated if type(stated[key]) is float and len(seen[key]) < 3] == []
    success = PROTOCOL.config["metrics"]["success"]
    gates = [("success", v, gate) for v in ("success_a", "success_b") for gate in success[v]]
    assert [gate for gate in gates if seen[gate] != {False}] == []


def test_rollouts_and_protocols_are_valid():
    for rollout in drawn(strategies.rollouts(LEGACY), 5):
        assert evaluate(rollout, LEGACY)["success"] in (True, False)
    assert len({load_protocol(each).signature for each in drawn(strategies.protocols(), 15)}) > 1
