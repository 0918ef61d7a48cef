"""The suites of both HumanTracker protocols pass, and catch a threshold that is 10 % off."""

import json

import numpy as np
import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.check import CheckFailed, Trial
from pytest_arthoi.conformance.contract import clauses_of
from pytest_arthoi.conformance.evaluators import Evaluator
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.conformance.worked import checks_of
from pytest_arthoi.protocols.humantracker import released_cases, sonic_cases
from pytest_arthoi.protocols.humantracker.laws import wandering
from pytest_arthoi.protocols.humantracker.suite import GOLDENS
from pytest_arthoi.storage.files import shipped

CASES = {"humantracker_v1": released_cases.cases, "sonic_v1": sonic_cases.cases}


@pytest.mark.parametrize("name", CASES)
def test_the_engine_passes_and_every_clause_is_cited(name, tmp_path):
    protocol = load_protocol(name)
    own = [check for check in checks_for(protocol) if check.stage != "search"]
    for check in own:
        check.run(Trial(protocol, failures_dir=tmp_path))
    assert set(clauses_of(protocol)) <= {clause for check in own for clause in check.clauses}
    assert len({check.name for check in own}) == len(own)


@pytest.mark.parametrize("factor", [0.9, 1.1])
@pytest.mark.parametrize(
    ("name", "section", "setting"),
    [
        ("humantracker_v1", "drift", "max_height_error_m"),
        ("humantracker_v1", "drift", "max_rotation_error_rad"),
        ("humantracker_v1", "tracking", "contact_height_m"),
        ("sonic_v1", "sonic", "max_height_error_m"),
        ("sonic_v1", "sonic", "max_rotation_error_rad"),
    ],
)
def test_a_moved_threshold_fails_a_worked_case(name, section, setting, factor, tmp_path):
    protocol = load_protocol(name)
    value = protocol.config["metrics"]["settings"][section][setting] * factor
    moved = edited(protocol.config, {f"settings.{section}.{setting}": value})
    with pytest.raises(CheckFailed, match="expected"):
        for case in CASES[name](moved):
            checks_of([case])[0].run(Trial(protocol, failures_dir=tmp_path))


def test_the_goldens_show_where_code_and_paper_part():
    def verdicts(name):
        golden = json.loads((shipped("golden") / "humantracker" / f"{name}.json").read_text())
        return [golden[protocol]["success"] for protocol in CASES]

    assert {name: verdicts(name) for name in GOLDENS} == {
        "steady": [True, True],
        "sinking": [False, False],
        "leaning": [False, False],
        "turning": [True, False],
        "offset": [True, False],
    }


@pytest.mark.parametrize("name", CASES)
def test_the_laws_meet_both_verdicts(name):
    passes = [evaluate(wandering(Recipe(n, frozenset()), None), name)["success"] for n in range(40)]
    assert 10 <= sum(passes) <= 30


@pytest.mark.parametrize(
    ("law", "mistake"),
    [
        ("padding", lambda arrays: {k: v for k, v in arrays.items() if k != "valid_frames"}),
        ("reordering", lambda arrays: arrays | {"root_body": arrays["body_names"][0]}),
        ("agreement", lambda arrays: arrays | {"dof_pos": np.roll(arrays["dof_pos"], 1, axis=0)}),
    ],
)
def test_a_faulty_evaluator_breaks_a_law(law, mistake, tmp_path):
    class Faulty(Evaluator):
        built_in = False

        def __call__(self, rollout, config):
            return evaluate(mistake(rollout), config)

    protocol = load_protocol("sonic_v1")
    (check,) = [check for check in checks_for(protocol) if f"-{law}" in check.name]
    with pytest.raises(CheckFailed, match="expected"):
        check.run(Trial(protocol, Faulty(), failures_dir=tmp_path))
