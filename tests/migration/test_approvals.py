"""G1 and G2, and the commands that write the gate file."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from pytest_arthoi import load_protocol
from pytest_arthoi.engine import shipped_protocols
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration import approvals
from pytest_arthoi.migration.conditions import gate_checks
from pytest_arthoi.migration.project import Project
from pytest_arthoi.storage.dotted import flattened
from tests.migration import team
from tests.migration.team import APPROVE, edit_gate, edit_protocol, failure, failures, line, rollout


def approve(by, conditions=("G1",)):
    approvals.approve(Project("gate.yaml"), list(conditions), by)


def test_init_approves_nothing_and_replaces_nothing(fresh, arthoi):
    assert "arthoi gate init" in arthoi("gate").err
    for unusable in (("--evaluator", "absent:f"), ("--protocol", "coda_diagnostics_v1")):
        assert arthoi("gate", "init", "manifest.csv", *unusable).status == 2
    assert arthoi("gate", "init", "absent.csv").status == 2
    assert not Path("gate.yaml").exists()
    assert "8 visible rows, 4 private" in arthoi("gate", "init", "manifest.csv").out
    written = Path("gate.yaml").read_bytes()
    for refused in (
        ("init", "manifest.csv"),
        ("set",),
        ("set", "--layout", "absent.yaml"),
        ("set", "--evaluator", "__main__:score"),
        ("approve", "G1"),
        ("approve", "G1", "--by", " "),
        ("approve", "G2", "--by", "Your Name"),  # It has no checkpoint rule.
        ("approve", "G3", "--by", "Your Name"),
        ("approve", "--withdraw", "Nobody"),
    ):
        assert arthoi("gate", *refused).status == 2
    assert arthoi("gate", "sign", "G1", "--show", "--by", "Your Name").status == 0
    assert Path("gate.yaml").read_bytes() == written


def test_the_gate_shows_eight_conditions_and_one_next_step(fresh, arthoi):
    arthoi("gate", "init", "manifest.csv")
    shown = arthoi("gate")
    states = [each.split()[:2] for each in shown.out.splitlines()]
    assert states == [[x, "pass" if x in ("G5", "G6") else "FAIL"] for x in team.CONDITIONS]
    assert (shown.status, (shown.out + shown.err).count("Next:")) == (1, 1)
    assert "arthoi gate approve G1" in shown.err


def test_empty_values_remove_the_replays(locked, arthoi):
    assert arthoi("gate", "set", "--replays", "", "").status == 0
    assert "no positive and no negative contact replay" in failure("G3")


def test_a_gate_in_another_folder_finds_its_files_and_names_itself(fresh, arthoi):
    arthoi("gate", "init", "manifest.csv", "--protocol", "lab.yaml", "--gate", "ci/g.yaml")
    replays = rollout(), rollout("no_contact")
    assert arthoi("gate", "--gate", "ci/g.yaml", "set", "--replays", *replays).status == 0
    assert yaml.safe_load(Path("ci/g.yaml").read_text())["manifest"] == "../manifest.csv"
    found = failures(["G1", "G3"], "ci/g.yaml")
    assert list(found) == ["G1"]
    assert "--gate ci/g.yaml`" in found["G1"]


@pytest.mark.parametrize("name", ['<script>=1+1 a_b&c "Zoë": #1', "no", "1e3"])
def test_an_edit_keeps_comments_and_names(locked, name):
    team.replace("gate.yaml", "\nlayout:", "\n# ours\nlayout:")
    Path("gate.yaml").write_text("\ufeff" + Path("gate.yaml").read_text(), "utf-8", newline="\r\n")
    before = Path("gate.yaml").read_text("utf-8-sig")
    approve(name)
    assert Path("gate.yaml").read_text("utf-8").startswith(before)
    assert f"{name!r} on {datetime.now(UTC).date()}" in line("G1")


def test_a_comment_outlives_the_approval_or_acceptance_beside_it(locked, arthoi):
    team.replace("gate.yaml", '"It lags."', '"It lags."  # see the meeting')
    Path("gate.yaml").write_text(Path("gate.yaml").read_text() + "# The end.\n")
    edit_protocol({"aggregation.confidence": 0.9})
    approve("Your Name", ["G2"])
    team.save("clumsy", "locker", 0.56)
    arthoi("gate", "accept", team.FLIP, "--reason", "Again.")
    assert not failures(["G1", "G2", "G4"])
    assert all(x in Path("gate.yaml").read_text() for x in ("# see the meeting", "# The end."))


def test_a_second_approval_is_added_and_each_must_stand(locked, arthoi):
    approve("Second")
    assert "'Your Name'" in line("G1") and "'Second'" in line("G1")
    edit_protocol({team.THRESHOLD: 0.6})
    approve("Second")
    assert "The approval by 'Your Name'" in failure("G1")
    assert arthoi("gate", "approve", "G1", "--withdraw", "Your Name").status == 0
    assert "'Your Name'" not in line("G1") and "'Your Name'" in line("G2")


@pytest.mark.parametrize(
    ("key", "value", "condition"),
    [
        ("success.primary", "success_a", "G1"),
        (team.MIN_HOLD, 0.1, "G1"),
        ("success.contact_qualified.min_coverage", 0.1, "G1"),
        ("success.success_a.human", False, "G1"),
        ("completion.fall_drop_m", 0.9, "G1"),
        ("contact.min_force_n", 1e-05, "G1"),
        ("aggregation.margin", 0.1, "G1"),
        ("object_motion.phase_progress.final_window_frames", 7, "G2"),
        ("aggregation.confidence", 0.9, "G2"),
    ],
)
def test_a_change_needs_a_new_approval(locked, key, value, condition):
    edit_protocol({key: value})
    found = failures(["G1", "G2", "G7"])
    assert list(found) == [condition, "G7"]
    assert key in found[condition] and key in found["G7"]
    approve("Your Name", [condition])
    assert not failures([condition])


@pytest.mark.parametrize("change", [{"checkpoint_rule": "The best of ten."}, {"seeds": "listed"}])
def test_g2_covers_the_gates_own_settings(locked, change):
    edit_gate(change)
    assert f"{next(iter(change))} was" in failure("G2")


@pytest.mark.parametrize("name", [x for x in shipped_protocols() if load_protocol(x).primary])
def test_every_setting_of_a_protocol_is_under_an_approval(locked, name):
    edit_gate({"protocol": name})
    project = Project("gate.yaml")
    covered = approvals.values_of(project, "G1") | approvals.values_of(project, "G2")
    assert covered == flattened(load_protocol(name).meaning) | {"checkpoint_rule": team.RULE}


@pytest.mark.parametrize(
    "edits", [[("Your Name", "Another")], [("min_hold: 0.7", "min_hold: 0.1")]]
)
def test_an_approval_cannot_be_typed_over(locked, edits):
    for old, new in edits:
        team.replace("gate.yaml", old, new)
    assert "edited by hand" in failure("G1")


def test_the_values_and_their_effects_are_shown_first(locked, arthoi):
    edit_protocol({"success.success_b.contact": False})
    shown = arthoi(*APPROVE).out
    assert "success.outcome.min_hold: 0.7" in shown
    assert "door_wrong_hand" in shown.split("waive:")[1].split("\n\n")[0]
    assert "dresser: joint +0.25 m in frames 3 to 27 of 41" in shown
    assert "switched off: metrics.success.success_b.contact" in shown.split("Controls on")[1]
    assert "linen" not in shown
    assert shown.endswith("Your Name has approved G1 and G2, in gate.yaml.\n" + team.NEXT)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: Path("gate.yaml").unlink(), "arthoi gate init"),
        (lambda: Path("gate.yaml").write_text(""), "expected keys"),
        (lambda: Path("gate.yaml").write_bytes(b"\x00\xff"), "UTF-8"),
        (lambda: edit_gate({"schema_version": 3}), "newer"),
        (lambda: edit_gate({"approvals": [True]}), "approvals.0"),
        (lambda: team.replace("gate.yaml", "It lags.", " "), "accepted.0.reason"),
        (lambda: edit_gate({"evaluator": {"command": "a {rollout} {protocol}"}}), "sources"),
    ],
)
def test_a_damaged_gate_file_is_an_error(locked, arthoi, damage, words):
    damage()
    with pytest.raises(ArthoiError, match=words):
        gate_checks(Path("gate.yaml"))
    assert arthoi("lock").status == arthoi(*team.STUDY, "--unseal").status == 2


def test_an_excluded_case_needs_an_approval(locked):
    header, *lines = Path("manifest.csv").read_text().splitlines()
    lines = [f"{each},{'Too hard.' * (',dresser,' in each)}" for each in lines]
    Path("manifest.csv").write_text("\n".join([f"{header},exclude", *lines]))
    assert 'excluded_cases was not set, and is ["dresser"]' in failure("G2")
