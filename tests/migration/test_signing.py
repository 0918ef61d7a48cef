from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.conditions import gate_checks
from pytest_arthoi.migration.lock.editing import with_value
from tests.migration import team
from tests.migration.team import edit_gate, edit_protocol, edit_rollout, failures, rollout


def test_init_signs_nothing_and_replaces_nothing(fresh, arthoi):
    assert arthoi("gate", "init", "absent.csv").status == 2
    assert arthoi("gate", "init", "manifest.csv", "--evaluator", "absent:f").status == 2
    assert arthoi("gate", "init", "manifest.csv", "--protocol", "sonic_v1").status == 2
    assert not Path("gate.yaml").exists()
    assert "48 visible rows, 8 private" in arthoi("gate", "init", "manifest.csv").out
    written = Path("gate.yaml").read_bytes()
    assert yaml.safe_load(written)["signatures"] == {"G1": None, "G2": None}
    for refused in (
        ("init", "manifest.csv"),
        ("sign", "G1"),
        ("sign", "G1", "--by", " "),
        ("sign", "G2", "--by", "Your Name"),  # It has no checkpoint rule.
        ("sign", "G3", "--by", "Your Name"),
    ):
        assert arthoi("gate", *refused).status == 2
    assert arthoi("gate", "sign", "G1", "--show", "--by", "Your Name").status == 0
    assert Path("gate.yaml").read_bytes() == written


def test_a_gate_in_another_folder_finds_its_files_and_names_itself(fresh, arthoi):
    options = ("--protocol", "lab.yaml", "--evaluator", "team_production.py:evaluate")
    assert arthoi("gate", "init", "manifest.csv", *options, "--gate", "ci/g.yaml").status == 0
    assert yaml.safe_load(Path("ci/g.yaml").read_text())["manifest"] == "../manifest.csv"
    assert "--gate ci/g.yaml`" in failures(["G1"], "ci/g.yaml")["G1"]


def test_signing_changes_one_line(locked, arthoi):
    edit = "  G1:   # ours to sign\n  # was"
    team.replace("gate.yaml", "  G1:", edit)
    team.replace("gate.yaml", "\n", "\r\n")
    before = Path("gate.yaml").read_bytes().split(b"\r\n")
    name = '<script>=1+1 a_b&c "Zoë": #1'
    assert name in arthoi("gate", "sign", "G1", "--by", name).out
    after = Path("gate.yaml").read_bytes().split(b"\r\n")
    (changed,) = (new for old, new in zip(before, after, strict=True) if old != new)
    assert changed.endswith(b"}}   # ours to sign")
    signature = yaml.safe_load(changed)["G1"]
    assert (signature["by"], signature["date"]) == (name, str(datetime.now(UTC).date()))
    assert not failures(["G1", "G2"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1 # x", 'a: 1 # x\ns: {G1: {by: "é"}}\n'),
        ("\ufeffa: é\ns:  # x\nb: 2\n", '\ufeffa: é\ns: {G1: {by: "é"}}  # x\nb: 2\n'),
        ("s: {}\n", 's: {G1: {by: "é"}}\n'),
        ("s:\n    G2: ~ # x\n", 's:\n    G1: {by: "é"}\n    G2: ~ # x\n'),
        ("s: {G2: null}\n", 's: {G1: {by: "é"}, G2: null}\n'),
        ("s:\n G1:\n  # x\n  by: me # y\n# z\n", 's:\n G1:\n  # x\n  by: "é" # y\n# z\n'),
        ("s:\n G1:\n  at: 1\n# z\nb: 2\n", 's:\n G1: {by: "é"}\n# z\nb: 2\n'),
    ],
)
def test_a_value_is_set_however_the_file_is_laid_out(tmp_path, before, after):
    (file := tmp_path / "gate.yaml").write_bytes(before.encode())
    assert with_value(file, ["s", "G1"], {"by": "é"}) == after


def test_a_value_that_others_share_is_not_set(tmp_path):
    (file := tmp_path / "gate.yaml").write_text("s:\n  G1: &x {by: me}\n  G2: *x\n")
    with pytest.raises(ArthoiError, match="cannot be set"):
        with_value(file, ["s", "G1"], {"by": "you"})


@pytest.mark.parametrize(
    ("key", "value", "gate", "part"),
    [
        ("success.primary", "success_a", "G1", "primary"),
        ("success.success_a.human", False, "G1", "success_a"),
        (team.THRESHOLD, 0.51, "G1", "success_b"),
        ("completion.fall_drop_m", 9.0, "G1", "completion"),
        ("contact.min_force_n", 0.001, "G1", "contact"),
        ("object_motion.type", "revolute", "G2", "motion_type"),
        ("aggregation.margin", 0.1, "G1", "margin"),
        ("object_motion.phase_progress.final_window_frames", 7, "G2", "final_window_frames"),
        ("object_motion.phase_progress.min_speed.prismatic", 0.02, "G2", "phase_progress"),
        ("aggregation.confidence", 0.9, "G2", "aggregation"),
        (None, "The best of ten.", "G2", "checkpoint_rule"),
    ],
)
def test_an_edit_voids_the_signature_that_covers_it(locked, key, value, gate, part):
    edit_protocol({key: value}) if key else edit_gate({"checkpoint_rule": value})
    found = failures(["G1", "G2", "G7"])
    assert list(found) == [gate, "G7"]
    assert f"void: {part} changed" in found[gate]
    assert (key or "checkpoint rule") in found["G7"]


def test_g1_first_shows_what_the_numbers_let_pass(locked, arthoi):
    shown = arthoi("gate", "sign", "G1", "--show").out
    assert "waive: none" in shown
    assert "would pass: none" in shown
    # A still object is wrong by at most its travel: 0.79 and 0.87 rad on the two narrowest doors.
    loose = {"max_error": {"revolute": 0.9, "prismatic": 0.08}, "max_seconds": 0.5}
    edit_protocol({"success.success_b.object_joint": loose | {"max_idle_ratio": False}})
    edit_protocol({"success.success_b.contact": False})
    shown = arthoi("gate", "sign", "G1", "--by", "Your Name").out
    waived, idle = (shown.split(x)[1].split("\n\n")[0] for x in ("waive:", "would pass:"))
    assert "door_wrong_hand" in waived
    assert idle.splitlines()[1:] == [
        "  locker_open: success_b (the primary)",
        "  sideboard_open: success_b (the primary)",
    ]
    assert shown.index("would pass") < shown.index("G1 is signed")


def test_g2_first_shows_each_visible_references_phases(locked, arthoi):
    edit_rollout(rollout("clumsy"), ref_object_joint_pos=lambda r: 0 * r)
    shown = arthoi("gate", "sign", "G2", "--by", "Your Name").out
    assert "dresser_open: drawer +0.25 m in frames 21 to 51 of 81" in shown
    assert "locker_open: refused: " in shown
    assert "linen_drawer" not in shown


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: Path("gate.yaml").unlink(), "arthoi gate init"),
        (lambda: Path("gate.yaml").write_text(""), "expected keys"),
        (lambda: Path("gate.yaml").write_bytes(b"\x00\xff"), "UTF-8"),
        (lambda: edit_gate({"schema_version": 2}), "newer"),
        (lambda: edit_gate({"signatures.G1": True}), "signatures.G1"),
        (lambda: edit_gate({"signatures.G3": "yes"}), "unknown key"),
        (lambda: edit_gate({"evaluator": {"command": "a {rollout} {protocol}"}}), "sources"),
    ],
)
def test_a_damaged_gate_file_is_an_error(locked, arthoi, damage, words):
    damage()
    with pytest.raises(ArthoiError, match=words):
        gate_checks(Path("gate.yaml"))
    assert arthoi("lock").status == arthoi(*team.STUDY, "--unseal").status == 2
