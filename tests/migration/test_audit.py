"""G4: the flips, the rollouts that are absent, and the team's own evaluator."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import evaluate
from pytest_arthoi.migration import evaluator
from tests.migration import team
from tests.migration.team import FLIP, edit_gate, failure, failures, line, rollout


def test_an_acceptance_does_not_pass_to_another_rollout(locked, arthoi):
    assert "2 flips in 8 rows, all accepted" in line("G4")
    team.save("clumsy", "locker")
    assert "1 flip in 8 rows, all accepted" in line("G4")
    team.save("clumsy", "sideboard", 0.55)
    assert f"{FLIP} (1)\n    {rollout('clumsy', 'sideboard')}\n" in failure("G4")
    assert arthoi("gate", "accept", FLIP, "--reason", "So does this one.").status == 0
    assert "2 flips in 8 rows, all accepted" in line("G4")
    assert "clumsy, locker" not in Path("gate.yaml").read_text()


def test_an_acceptance_does_not_pass_to_a_new_run_of_its_row(locked):
    team.save("clumsy", "locker", 0.56)
    assert rollout("clumsy") in failure("G4")


def drop_row():
    team.replace("manifest.csv", f"precise,desk,0,desk,{rollout(case='desk')},visible\n", "")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: shutil.rmtree("precise/desk"), "missing"),
        (drop_row, "missing"),
        (lambda: Path(rollout(case="desk")).write_text("garbage"), "invalid"),
        (lambda: team.edit_rollout(rollout(case="desk"), contact_force=None), "invalid"),
    ],
)
def test_absent_data_is_not_locked_until_it_is_accepted(locked, arthoi, fault, cause):
    fault()
    assert f"{cause} (1)" in failure("G4")
    assert arthoi("lock").status == 1
    arthoi(*team.STUDY)
    assert team.summary()["protocol"]["status"] == "provisional"
    assert arthoi("gate", "accept", cause).status == 2
    assert arthoi("gate", "accept", cause, "--reason", "The node died.").status == 0
    assert "and 1 not judged in full, all accepted" in line("G4")
    assert arthoi("lock").status == 0
    shutil.rmtree("precise/dresser")
    assert "missing (1)" in failure("G4")


def test_a_rollout_that_passes_by_leaving_out_a_gates_array_waits(locked):
    assert "skipped, as arrays are absent: motor" in line("G5")
    file = rollout("clumsy", "desk")
    np.savez(file, **np.load(file), object_actuation=np.zeros((team.FRAMES, 1)))
    assert (
        f"skipped_gate (1)\n    {rollout(case='desk')}: it lacks the arrays for motor"
        in failure("G4")
    )


def test_a_method_without_files_fails(locked, arthoi):
    shutil.rmtree("clumsy")
    found = failures(["G4", "G5"])
    assert all("clumsy" in found[name] for name in ("G4", "G5"))
    assert arthoi("lock").status == 1


def test_some_rollouts_of_a_cause_can_be_accepted(locked, arthoi):
    edit_gate({"accepted": []})
    accepting = ("gate", "accept", FLIP, "--reason", "It lags.", "--only")
    assert arthoi(*accepting, "nothing/*").status == 2
    assert FLIP in arthoi("gate", "accept", "contact", "--reason", "A slip.").err
    assert arthoi(*accepting, "*/locker/*").status == 0
    waiting = f"Waiting for acceptance:\n  {FLIP} (1)\n    {rollout('clumsy', 'dresser')}\n"
    assert arthoi("gate", "accept").out == waiting + team.NEXT
    assert "name the cause" in arthoi("gate", "accept", "--reason", "All of them.").err


def publish(protocol):
    record = evaluate(rollout(), protocol)
    Path(rollout()).with_name("evaluation.json").write_text(json.dumps(record))


def old_side(body):
    Path("old.py").write_text(f"import pytest_arthoi\ndef score(path, protocol): {body}")
    edit_gate({"audit.old": "old:score"})


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda: edit_gate({"audit.old": "legacy_contact_actuation_v1"}), "no protocol can stand"),
        (lambda: publish(team.FINAL), "made by pytest-arthoi itself"),
        (
            lambda: old_side(
                "return {'success': pytest_arthoi.evaluate(path, 'lab.yaml')['success']}"
            ),
            "made by pytest-arthoi itself",
        ),
        (lambda: old_side("raise KeyError('qpos')"), "judges no visible rollout"),
        (lambda: Path(rollout()).with_name("evaluation.json").unlink(), "no evaluation.json"),
    ],
)
def test_the_old_side_must_be_the_teams_own(locked, fault, words):
    fault()
    assert words in failure("G4")


def test_a_rollout_that_the_old_side_cannot_judge_waits_too(locked):
    old_side("import numpy; return {'success': 1 / numpy.load(path)['contact_force'].item(0) > 0}")
    team.save("precise", "desk", force_n=0.0)
    assert "invalid_on_old_side (1)" in failure("G4")


EVALUATOR = """\
from pytest_arthoi import evaluate


def score(path, protocol):
    record = evaluate(path, protocol)
    return record
"""


@pytest.fixture
def own_evaluator(locked):
    Path("own.py").write_text(EVALUATOR)
    edit_gate({"evaluator.function": "own:score"})


def test_an_evaluator_is_compared_on_the_teams_rows(own_evaluator):
    fault = "record['metrics']['human']['mpjpe_global_mm'] += 1\n    return record"
    team.replace("own.py", "return record", fault)
    assert "clumsy/desk" in (found := failure("G4")) and "mpjpe_global_mm" in found


def test_the_suite_finds_a_fault_that_no_row_of_the_team_shows(own_evaluator):
    blind = "protocol['metrics']['completion']['fall_drop_m'] = 99.0\n    record ="
    team.replace("own.py", "record =", blind)
    assert "--arthoi-evaluator=own:score" in failure("G4")


def test_the_suite_runs_again_only_after_a_change(own_evaluator, arthoi, monkeypatch):
    runs = []
    monkeypatch.setattr(evaluator, "_suite", lambda trial: iter([("one", runs.append)]))
    assert "passes 1 check" in line("G4")
    assert arthoi("lock").status == 0
    shutil.rmtree(".arthoi-cache")  # As in CI, which has only the lock.
    assert "has not changed since it passed" in line("G4")
    assert len(runs) == 1
    team.replace("own.py", "return record", "return dict(record)")
    assert "passes 1 check" in line("G4")
    assert len(runs) == 2


def test_an_evaluator_command_runs_in_the_gates_folder(locked, monkeypatch):
    Path("score.sh").write_text("""echo '{"success": true, "metrics": {}}'""")
    command = "sh score.sh {rollout} {protocol}"
    edit_gate({"evaluator": {"command": command, "sources": ["score.sh"]}})
    monkeypatch.chdir("..")
    assert "the field is missing" in failures(["G4"], "project/gate.yaml")["G4"]
