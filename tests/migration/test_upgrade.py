"""A locked team takes a new release.

`released/` was written by 0.1.0; never write it again. Its summary is cut down to `success`.
"""

import json
import shutil
from pathlib import Path

import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.migration import evaluator, project, stamps
from pytest_arthoi.study.summary import summarise
from tests.migration import team
from tests.migration.team import STUDY, events, failure, failures, rollout

RECORDS = ("lock", "--records", "results/records.jsonl")
SIGNATURE = "ac580a2ee34a"


@pytest.fixture
def bug_fix(monkeypatch, upgrade):
    """Return a function that installs a release whose records have been changed by `edit`."""

    def install(edit):
        honest = project.Scores.record

        def record(scores, index):
            edit(scores.rows[index], found := honest(scores, index))
            return found

        monkeypatch.setattr(project.Scores, "record", record)
        upgrade()

    return install


def test_a_release_with_the_same_records_is_an_amendment(unsealed, arthoi, bug_fix):
    def harmless(row, record):
        record["metrics"]["human"]["mpjpe_global_mm"] += 1e-12
        record["metrics"]["human"]["a_new_figure"] = 1.0

    bug_fix(harmless)
    found = failures()
    assert list(found) == ["G7", "G8"] and "run `arthoi lock`" in found["G8"]
    assert arthoi(*STUDY, "--unseal").status == 2
    assert "12 records the same" in arthoi("lock").out
    assert not failures()
    assert arthoi(*STUDY, "--unseal").status == 0
    assert (team.summary()["protocol"]["status"], events()[2:]) == ("final", ["amendment"])


def shift_a_private_figure(row, record):
    record["metrics"]["human"]["mpjpe_global_mm"] += 0.001 * (row.rollout == team.PRIVATE)


def flip_a_verdict(row, record):
    record["success"] |= row.rollout == rollout("clumsy")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (shift_a_private_figure, "precise, linen, seed 0: a figure differs"),
        (flip_a_verdict, "clumsy, locker, seed 0: was fail (object_joint), and is pass"),
    ],
)
def test_a_release_with_another_record_is_refused(unsealed, arthoi, bug_fix, edit, words):
    bug_fix(edit)
    refused = arthoi("lock")
    assert refused.status == 1
    assert f"in 1 of 12 records:\n  {words}\n" in refused.err
    assert arthoi("lock", "--afresh").status == 2
    assert events() == ["lock", "unseal"]


@pytest.mark.parametrize(("key", "part"), [("low", "intervals"), ("value", "means")])
def test_other_figures_from_the_same_records_need_a_reason(
    unsealed, arthoi, upgrade, monkeypatch, key, part
):
    def changed(*arguments):
        summary = summarise(*arguments)
        if (first := summary["estimates"][0])["split"] == "private":
            first[key] += 0.001
        return summary

    monkeypatch.setattr(stamps, "summarise", changed)
    upgrade()
    words = f"the {part} of success (estimates), private"
    assert f"other figures:\n  {words}\nNext" in arthoi("lock").err
    assert arthoi("lock", "--accept-figures", "A bug is fixed.").status == 0
    notes = json.loads(Path("gate.lock").read_text())["history"][2]["notes"]
    assert notes[1:] == [f"changed: {words}", "accepted because: A bug is fixed."]


def test_an_upgrade_opens_no_private_file_that_is_still_sealed(locked, arthoi, upgrade):
    late = Path(team.PRIVATE).rename("late.npz")
    assert arthoi(*STUDY, "--unseal").status == 0
    late.rename(team.PRIVATE)
    team.add_method("later")
    upgrade()
    assert "11 records the same" in arthoi("lock").out


def test_a_later_suite_does_not_fail_an_evaluator_that_cannot_change(
    locked, arthoi, upgrade, monkeypatch
):
    Path("own.py").write_text("from pytest_arthoi import evaluate")
    team.edit_gate({"evaluator.function": "own:evaluate"})
    monkeypatch.setattr(evaluator, "_suite", lambda trial: iter(()))
    assert arthoi("lock").status == arthoi(*STUDY, "--unseal").status == 0
    upgrade()
    assert "passed the suite before the unsealing" in team.line("G4")


def test_a_sealed_team_may_take_it_afresh(locked, arthoi, bug_fix):
    bug_fix(flip_a_verdict)
    assert "--afresh" in arthoi("lock").err
    assert arthoi("lock", "--afresh").status == 0


def test_an_upgrade_needs_the_private_files(unsealed, arthoi, upgrade):
    upgrade()
    Path(team.PRIVATE).unlink()
    assert "was pass, and is missing" in arthoi("lock").err


def test_an_upgrade_carries_no_other_change(unsealed, arthoi, upgrade):
    upgrade()
    team.edit_protocol({"aggregation.margin": 0.1})
    assert "margin was 0.05, and is 0.1" in arthoi("lock").err


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A project that 0.1.0 locked and unsealed, under the shipped protocol of that release."""
    folder = Path(__file__).with_name("released")
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "project"))


def test_a_released_project_takes_the_upgrade(released, arthoi):
    assert load_protocol(team.FINAL).signature != SIGNATURE
    found = failures()
    assert list(found) == ["G7", "G8"] and "run `arthoi lock`." in found["G7"]
    before = json.loads(Path("gate.lock").read_text())["history"]

    done = arthoi("lock").out
    assert "12 records the same" in done and "not compared" not in done
    assert json.loads(Path("gate.lock").read_text())["history"][:2] == before
    assert load_protocol("gate_protocol.yaml").signature == SIGNATURE
    assert "names no backend" in failure("G7")
    assert arthoi("gate", "set", "--backend", "none").status == 0
    assert arthoi("gate").status == 0
    assert "# G3. Rollouts from your own backend" in Path("gate.yaml").read_text()
    assert evaluate("precise/desk.npz", "gate.lock")["protocol"]["status"] == "final"
    study = ("study", "manifest.csv", "--out", "new", "--unseal", "--protocol")
    assert "does not have the locked protocol" in arthoi(*study, team.FINAL).err
    assert arthoi(*study, "gate.lock").status == 0
    assert events() == ["lock", "unseal", "amendment"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"hold":0.98', '"hold":0.97', "a figure differs"),
        (
            '"status":"final"',
            '"status":"provisional"',
            "is not the records.jsonl of a `final` study",
        ),
        ('"metrics":', '"figures":', "is not the records.jsonl of a `final` study"),
        ('"hold":0.98', '"hold":Infinity', "is not the records.jsonl of a `final` study"),
        ('"case":"linen"', '"case":"other"', "pytest-arthoi 0.1.0 was found of 2 rows"),
    ],
)
def test_the_released_records_must_be_whole_and_the_same(released, arthoi, old, new, words):
    team.replace("results/records.jsonl", old, new)
    assert words in arthoi(*RECORDS).err
    assert events() == ["lock", "unseal"]


def test_an_unsealed_released_lock_needs_its_records_wherever_they_are(released, arthoi):
    team.replace("results/records.jsonl", '"metrics":{', '"metrics":{"touch":{"diagnostic":1},')
    shutil.move("results", "../elsewhere")
    assert "was found of 12 rows" in arthoi("lock").err
    assert "12 records the same" in arthoi("lock", "--records", "../elsewhere/records.jsonl").out


def test_empty_lines_among_the_released_records_mean_nothing(released, arthoi):
    team.replace("results/records.jsonl", "\n", "\r\n\r\n")
    assert "12 records the same" in arthoi("lock").out


@pytest.mark.parametrize("content", ["{", "[]", '{"estimates": [1]}'])
def test_a_damaged_released_summary_is_noted_as_not_compared(released, arthoi, content):
    Path("results/summary.json").write_text(content)
    assert "not compared, as none were kept: the means" in arthoi("lock").out


def test_so_is_one_whose_baseline_the_manifest_no_longer_has(released, arthoi):
    summary = json.loads((file := Path("results/summary.json")).read_text())
    file.write_text(json.dumps(summary | {"baseline": "removed"}))
    assert "not compared, as none were kept: the means" in arthoi("lock").out


def test_a_sealed_released_lock_needs_no_study(released, arthoi):
    lock = json.loads(Path("gate.lock").read_text())
    Path("gate.lock").write_text(json.dumps(lock | {"history": lock["history"][:1]}))
    team.edit_gate({"unsealed": None})
    shutil.rmtree("results")
    assert "not compared, as none was kept: 8 records" in arthoi("lock").out
    assert events() == ["lock", "amendment"]


def test_the_released_intervals_are_compared_too(released, arthoi):
    summary = json.loads((file := Path("results/summary.json")).read_text())
    summary["comparisons"][0]["low"] -= 0.01
    file.write_text(json.dumps(summary))
    assert "\n  the intervals of success (comparisons), visible\n" in arthoi("lock").err


def test_without_its_lock_a_released_gate_must_be_approved_and_accepted_again(released, arthoi):
    shutil.copy(Path(__file__).parents[1] / "stored/v1/protocol_final.yaml", "lab.yaml")
    Path("gate.lock").unlink()
    team.edit_gate({"protocol": "lab.yaml", "unsealed": None})
    found = failures(["G1", "G2", "G4"])
    assert list(found) == ["G1", "G4"]
    assert "success.outcome.min_hold is 0.7" in found["G1"] and "success_b" not in found["G1"]
    assert arthoi(*team.APPROVE).status == 0
    assert not failures(["G1", "G2"])
