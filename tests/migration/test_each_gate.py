"""Break each gate alone, and then in each other way that it must notice."""

import errno
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, evaluate
from pytest_arthoi.migration.conditions import clusters, gate_checks, production
from pytest_arthoi.study import columns, means, run
from pytest_arthoi.study.estimates import Settings
from tests.migration import team
from tests.migration.team import edit_gate, edit_protocol, edit_rollout, failures, rollout

WHOLE_SUITE = production._checks


def drop_rows_without_a_file(patch):
    plan = run.plan

    def faulty(rows, *others, **options):
        schedule = plan(rows, *others, **options)
        return schedule._replace(rows=[r for r in schedule.rows if r.rollout and r.path.exists()])

    patch.setattr(run, "plan", faulty)


def pool_joint_types(patch):
    serves = columns.Column.serves
    patch.setattr(columns.Column, "serves", lambda c, kind: kind == "all" or serves(c, kind))


def swap_replays(_):
    edit_gate({"contact_replays": {"positive": [rollout("no_contact")], "negative": [rollout()]}})


ALONE = {
    "G1": (lambda _: edit_gate({"signatures.G1": None}), "Nobody has signed G1"),
    "G2": (lambda _: edit_gate({"signatures.G2.by": "Another"}), "signature of G2 is void"),
    "G3": (swap_replays, "has contact in 0% of the frames that require it"),
    "G4": (lambda _: edit_gate({"audit.accepted": []}), "accepted 0"),
    "G5": (drop_rows_without_a_file, "missing rows on damaged copies: expected 22, found 0"),
    "G6": (pool_joint_types, "figures in joint units under `all`"),
    "G7": (lambda _: edit_protocol({"success.outcome.min_hold": 0.8}), "was 0.7, and is 0.8"),
}


@pytest.mark.parametrize("gate", ALONE)
def test_one_fault_fails_one_gate(locked, monkeypatch, gate):
    fault, words = ALONE[gate]
    fault(monkeypatch)
    found = failures()
    assert list(found) == [gate]
    assert words in found[gate]


def test_g8_alone_fails_when_the_gate_file_forgets_the_unsealing(unsealed, arthoi):
    edit_gate({"unsealed": None})
    assert list(failures()) == ["G8"]
    assert arthoi("lock").status == 0
    assert not failures(["G8"])


def test_no_check_opens_a_private_file(locked):
    private = {str(Path(file).absolute().parent) for file in Path().glob("*/[lm][ie][nd]*/*/*.npz")}
    assert len(private) == 8
    opened = []

    def hook(event, arguments):
        if private and event == "open" and isinstance(arguments[0], str | Path):
            opened.append(str(Path(arguments[0]).absolute().parent))

    Path(team.PRIVATE).write_text("not an archive")
    Path(team.PRIVATE).with_name("evaluation.json").write_text("not JSON")
    sys.addaudithook(hook)
    try:
        assert not failures()
        assert run.run_study("manifest.csv", "lab.yaml").summary["protocol"]["status"] == "final"
        edit_gate({"contact_replays.positive": [team.PRIVATE]})
        assert "stays sealed" in failures(["G3"])["G3"]
        assert str(Path(rollout()).absolute().parent) in opened
        assert private.isdisjoint(opened)
    finally:
        private.clear()  # An audit hook cannot be removed.


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda: edit_rollout(rollout("clumsy"), contact_force=None), "has no contact_force"),
        (lambda: Path(rollout("clumsy")).write_text("garbage"), rollout("clumsy")),
        (lambda: edit_gate({"contact_replays.negative": []}), "no negative contact replay"),
        (lambda: edit_gate({"contact_replays.negative": [rollout()]}), "expected none"),
        (lambda: Path(rollout("no_contact")).unlink(), "negative replay"),
        (lambda: edit_rollout(rollout("no_contact"), valid_frames=np.zeros_like), "ends early"),
        (lambda: edit_protocol({"contact.simulation_source": "distance"}), "not pairwise"),
    ],
)
def test_g3_needs_real_contact(locked, fault, words):
    fault()
    assert words in failures(["G3"])["G3"]


def test_g3_is_met_only_with_both_contact_gates_off(locked):
    edit_gate({"contact_replays": None})
    edit_protocol({"success.success_b.contact": False})
    assert failures(["G3"])
    edit_protocol({"success.success_a.contact": False})
    assert "gates are off" in gate_checks("gate.yaml")["G3"]()


def publish(protocol):
    record = evaluate(rollout(), protocol)
    Path(rollout()).with_name("evaluation.json").write_text(json.dumps(record))


def wrap_the_reconstruction():
    Path("team_legacy.py").write_text("from pytest_arthoi import evaluate as score")
    edit_gate({"audit.old": "team_legacy:score"})


def keep_only_its_verdict():
    body = "return {'success': evaluate(*given)['success']}"
    Path("team_legacy.py").write_text(
        f"from pytest_arthoi import evaluate\ndef score(*given): {body}"
    )
    edit_gate({"audit.old": "team_legacy:score"})


def crash_always():
    Path("team_legacy.py").write_text("def score(path, protocol): raise KeyError('qpos')")
    edit_gate({"audit.old": "team_legacy:score"})


def audit_against_itself():
    edit_gate({"audit.old": "team_production:evaluate", "audit.old_protocol": "lab.yaml"})


def accept_also(**entry):
    team.replace("gate.yaml", "  accepted:\n", f"  accepted:\n    - {json.dumps(entry)}\n")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda: team.replace("gate.yaml", "count: ", "count: 10"), "accepted 10"),
        (lambda: team.replace("gate.yaml", "It lags behind the reference.", '" "'), "a reason"),
        (lambda: accept_also(flip="fail_pass", cause="x", count=1, reason="y"), "found 0"),
        (lambda: edit_gate({"audit.old": "legacy_contact_actuation_v1"}), "the reconstruction"),
        (lambda: publish("legacy_contact_actuation_v1"), "made by pytest-arthoi itself"),
        (lambda: publish(team.FINAL), "made by pytest-arthoi itself"),
        (wrap_the_reconstruction, "made by pytest-arthoi itself"),
        (keep_only_its_verdict, "made by pytest-arthoi itself"),
        (audit_against_itself, "the new evaluator itself"),
        (crash_always, "old side judges no visible rollout"),
        (lambda: Path(rollout()).with_name("evaluation.json").unlink(), "no evaluation.json"),
    ],
)
def test_g4_needs_a_true_audit(locked, fault, words):
    fault()
    assert words in failures(["G4"])["G4"]


def test_g4_compares_the_evaluator_on_the_teams_rows(locked):
    fault = "record['metrics']['human']['mpjpe_global_mm'] += 1\n    return record"
    team.replace("team_helpers.py", "return record", fault)
    found = failures(["G4", "G7"])
    assert "differs from the built-in engine" in found["G4"]
    assert "mpjpe_global_mm" in found["G4"]
    assert "the evaluator's source: team_helpers.py" in found["G7"]


def test_g4_finds_a_fault_that_no_row_of_the_team_shows(locked, monkeypatch):
    monkeypatch.setattr(production, "_checks", WHOLE_SUITE)
    blind = "protocol['metrics']['completion']['fall_drop_m'] = 99.0\n    record ="
    team.replace("team_helpers.py", "record =", blind)
    found = failures(["G4"])["G4"]
    assert "does not conform" in found
    assert "--arthoi-evaluator=team_production:evaluate" in found


def test_g4_runs_a_command_from_the_gates_folder(locked, monkeypatch):
    Path("score.sh").write_text("echo '{\"success\": true}'")
    command = "sh score.sh {rollout} {protocol}"
    edit_gate({"evaluator": {"command": command, "sources": ["score.sh"]}})
    monkeypatch.chdir("..")
    assert "the field is missing" in failures(["G4"], "project/gate.yaml")["G4"]


def test_g5_and_g6_count_rows_that_are_missing_or_invalid(locked):
    Path(rollout()).unlink()
    Path(rollout("clumsy")).write_text("garbage")
    checks = gate_checks("gate.yaml")
    assert "24 scheduled rows in the denominator (1 missing, 1 invalid)" in checks["G5"]()
    assert "revolute and prismatic tabled apart" in checks["G6"]()


def test_a_full_disk_fails_a_gate_with_one_message(locked, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert "No space left" in failures(["G5"])["G5"]


def test_no_gate_passes_on_a_study_without_files(locked):
    for method in ("precise", "clumsy"):
        shutil.rmtree(method)
    assert len(failures(["G3", "G4", "G5", "G6"])) == 4


def keep_objects(*names):
    header, *lines = Path("manifest.csv").read_text().splitlines(keepends=True)
    Path("manifest.csv").write_text(header + "".join(x for x in lines if x.split(",")[3] in names))


def test_g6_needs_enough_objects_for_the_chosen_interval(locked):
    keep_objects("locker", "sideboard")
    assert "revolute tabled alone" in gate_checks("gate.yaml")["G6"]()
    edit_protocol({"aggregation.interval": "bootstrap"})
    assert "no finite answer" in failures(["G6"])["G6"]
    keep_objects("locker")
    assert "one object" in failures(["G6"])["G6"]


def test_g6_measures_coverage(locked, monkeypatch):
    honest = clusters.intervals
    narrow = lambda *sides, **options: honest(*sides, **options | {"confidence": 0.85})  # noqa: E731
    monkeypatch.setattr(clusters, "intervals", narrow)
    assert "2, 2, 2, 2, 1, 1, 1, 1 cases" in failures(["G6"])["G6"]


def test_g6_refuses_the_bootstrap_on_very_uneven_objects():
    sizes = [20, 10, 5, 1, 1, 1, 1]
    assert "covers 9" in clusters._coverage("visible", sizes, Settings("jackknife", 0.95))
    with pytest.raises(ArthoiError, match="expected 93%"):
        clusters._coverage("visible", sizes, Settings("bootstrap", 0.95))


def test_g6_notices_an_interval_that_is_not_paired(locked, monkeypatch):
    def unpaired(tasks, cell, baseline, method, confidence):
        return tasks.estimate(cell, method, confidence)

    monkeypatch.setattr(means.Tasks, "compare", unpaired)
    assert "what both methods share" in failures(["G6"])["G6"]
