"""Comparing records, claims, the profile, the clause that is blamed, and the manual's adapter."""

import re
from pathlib import Path
from types import ModuleType

import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.contract import clauses_of, sentence
from pytest_arthoi.conformance.fields import as_field, reach
from pytest_arthoi.conformance.sketch import sketch
from pytest_arthoi.protocols.final.cases.common import BASE
from tests.conformance.trials import FINAL, LEGACY, checks_of, failures, from_function, named

PROTOCOL = load_protocol(FINAL)
ROLLOUT = sketch(error=-0.25, human=0.125)
GONE = object()


def altered(record, changes):
    for field, value in changes.items():
        *parents, key = as_field(field)
        reach(record, tuple(parents))[1][key] = value
        if value is GONE:
            del reach(record, tuple(parents))[1][key]
    return record


def compare(changes, **options):
    trial = Trial(PROTOCOL, **options)
    trial.compare(evaluate(ROLLOUT, BASE), altered(evaluate(ROLLOUT, BASE), changes))
    return trial


@pytest.mark.parametrize("name", [FINAL, LEGACY])
def test_every_clause_has_a_sentence_and_a_worked_case(name):
    cited = {
        clause for check in checks_of(name) if check.stage == "case" for clause in check.clauses
    }
    assert set(clauses_of(load_protocol(name))) <= cited
    assert not any(sentence(c, load_protocol(name)).startswith("A rule of") for c in cited)
    assert len({check.name for check in checks_of(name)}) == len(checks_of(name))


@pytest.mark.parametrize(
    ("field", "inside", "outside", "message"),
    [
        ("human.mpjpe_global_mm", 125.00125, 125.00126, "expected 125 mm, got 125.00126 mm"),
        ("object_motion.active_velocity_mae", 9e-7, 2e-6, "expected 0 rad/s, got 2e-06 rad/s"),
        ("object_root.rotation_deg", 0.049, 0.051, "expected 0 deg, got 0.051 deg"),
        ("success.outcome.passed", True, None, "expected true, got null"),
        ("failure_reason", None, GONE, "expected null, got nothing: the field is missing"),
        ("progress.value", 0.75, "0.75", "expected 0.75, got '0.75'"),
    ],
)
def test_the_tolerance_and_the_message(field, inside, outside, message):
    compare({field: inside})
    with pytest.raises(CheckFailed, match=f"{field}: {message}"):
        compare({field: outside})


@pytest.mark.parametrize(
    ("changes", "clause"),
    [
        ({"success": False, "progress.hold": 0, "completion.valid_frames": 9}, "F1"),
        ({"progress.value": 0, "progress.phases": []}, "F4"),
        ({"success": False, "success.success_b.passed": False}, "F13"),
        ({"success": False}, "F15"),
        ({"contact": None}, "F10"),
        ({"shortcuts": GONE}, "F11"),
    ],
)
def test_the_most_upstream_clause_is_blamed(changes, clause):
    with pytest.raises(CheckFailed, match=re.escape(sentence(clause, PROTOCOL))) as caught:
        compare(changes)
    assert caught.value.clauses == (clause,)


def test_a_narrow_claim_is_held_to_its_sections_alone(tmp_path):
    def progress_only(path, protocol):
        return {"metrics": {"progress": evaluate(path, protocol)["metrics"]["progress"]}}

    trial = Trial(PROTOCOL, from_function(progress_only), frozenset({"progress"}), examples=2)
    trial.failures_dir = tmp_path
    assert list(failures(named("F5-", "F10-", "C2-", "P12-", "P13-agree"), trial)) == []
    with pytest.raises(CheckSkipped, match="does not claim contact"):
        named("F10-never-touching")[0].run(trial)
    with pytest.raises(CheckFailed, match="F5"):
        compare({"progress.value": 0}, sections=trial.sections)


def test_the_profile_notes_open_rules_and_fails_the_others():
    open_rules = {"progress.hold": 0, "success.outcome.passed": False, "shortcuts": GONE}
    notes = compare(open_rules, profile="sources").notes
    assert [note.partition(":")[0] for note in notes] == ["F7†", "F11†", "F14†"]
    own_fall = {"completion.termination": "fall", "progress.value": 0}
    assert len(compare(own_fall, profile="sources").notes) == 2
    with pytest.raises(CheckFailed, match="F14"):
        compare({"success.outcome.passed": False}, profile="sources")


def test_the_profile_supplies_phases_and_switches_the_open_limits_off():
    rollout, config = Trial(PROTOCOL, profile="sources").given(sketch(), BASE)
    assert rollout["ref_phases"].tolist() == [[0, 1, 5]]
    gates = config["metrics"]["success"]["success_b"]
    assert gates["object_joint"]["max_idle_ratio"] is gates["contact"]["max_missing_ratio"] is False


def test_a_failure_saves_input_that_reproduces_it(tmp_path):
    wrong = from_function(lambda *given: altered(evaluate(*given), {"progress.value": 0.125}))
    trial = Trial(PROTOCOL, wrong, failures_dir=tmp_path)
    ((_, failure),) = failures(named("F5-half-the-way"), trial)
    rollout, protocol = re.search(r"arthoi score (\S+) --protocol (\S+)", str(failure)).groups()
    assert evaluate(rollout, protocol)["metrics"]["progress"]["value"] == 0.5


def test_a_wrong_formula_is_not_blamed_on_the_cases_twist(tmp_path):
    field = "object_motion.active_position_mae"
    wrong = from_function(lambda *given: altered(evaluate(*given), {field: 7}))
    trial = Trial(PROTOCOL, wrong, failures_dir=tmp_path)
    assert {failure.clauses for _, failure in failures(named("F2-"), trial)} == {("F8",)}


def test_the_manuals_adapter_passes_under_the_profile_and_only_there(tmp_path, monkeypatch):
    source = (Path(__file__).parents[2] / "examples" / "adapter.py").read_text(encoding="utf-8")
    monkeypatch.syspath_prepend(Path(__file__).parent)
    exec(source, vars(adapter := ModuleType("adapter")))
    sections = frozenset({"progress", "human"})
    trial = Trial(PROTOCOL, from_function(adapter.evaluate), sections, "sources", 4, 0, tmp_path)
    assert [
        str(failure)
        for _, failure in failures(
            named("F4-one", "F5-", "F6-", "F7-a-", "F9-m", "P12-", "P13-a"), trial
        )
    ] == []
    assert {note[:3] for note in trial.notes} >= {"F4†", "F6†", "F7†"}
    trial.profile = None
    assert next(failures(named("F4-one-movement"), trial), None)
