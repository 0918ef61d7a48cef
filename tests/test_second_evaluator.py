"""The engine and the second evaluator, which share no code, give the same core fields."""

import json
import subprocess
import sys

import pytest

import pytest_arthoi
from tests import second_evaluator
from tests.catalogue.inputs import (
    FINAL,
    LEGACY,
    PROTOCOLS,
    REFUSED,
    answer,
    differences,
    edited_protocols,
    random_input,
    shipped,
)
from tests.catalogue.witnesses import STORE, USABLE_SEED


def agreed_answer(path, protocol, label):
    second = answer(second_evaluator.evaluate, path, protocol)
    engine = answer(pytest_arthoi.evaluate, path, protocol, pytest_arthoi.ArthoiError)
    assert differences(second, engine) == [], label
    return second


@pytest.mark.parametrize(("name", "count"), [(FINAL, 40), (LEGACY, 15)])
def test_they_agree_on_generated_inputs(name, count, tmp_path):
    answers = [agreed_answer(*random_input(seed, name, tmp_path), seed) for seed in range(count)]
    assert REFUSED in answers
    assert {record["success"] for record in answers if record != REFUSED} == {True, False}


def test_they_agree_on_odd_protocols(tmp_path):
    path, _ = random_input(USABLE_SEED, FINAL, tmp_path)
    protocols = edited_protocols()
    labels = [w for w in json.loads(STORE.read_bytes()).values() if isinstance(w, str)]
    answers = [agreed_answer(path, protocols[label], label) for label in labels]
    assert 0 < answers.count(REFUSED) < len(answers)


@pytest.mark.parametrize(("name", "step"), [(FINAL, 1), (LEGACY, 5)])
def test_they_agree_on_g1_door(name, step, shared_data):
    paths = sorted((shared_data / "g1_door").rglob("common_rollout.npz"))
    assert len(paths) == 36
    for path in paths[::step]:
        assert agreed_answer(path, shipped(name), path) != REFUSED


def test_the_command_prints_the_record_or_refuses(tmp_path):
    path, _ = random_input(USABLE_SEED, FINAL, tmp_path)
    plain, wrapped = tmp_path / "plain.json", tmp_path / "wrapped.json"
    plain.write_text(json.dumps(shipped(FINAL)))
    wrapped.write_text(json.dumps({"final_metrics": shipped(FINAL)["metrics"]}))

    def run(protocol):
        command = [sys.executable, "-m", "tests.second_evaluator", path, protocol]
        return subprocess.run(command, cwd=PROTOCOLS.parent, capture_output=True, text=True)

    scored, refused = run(plain), run(wrapped)
    assert scored.returncode == 0
    assert json.loads(scored.stdout) == second_evaluator.evaluate(path, shipped(FINAL))
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "one top-level key" in refused.stderr
