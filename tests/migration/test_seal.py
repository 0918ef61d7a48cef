"""Private rollouts are scored once, as they were first seen, and only by `--unseal`."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi.migration import editing
from tests.migration import team
from tests.migration.team import PRIVATE, STUDY, edit_rollout, events, replace, rollout

OTHER = rollout("clumsy", "linen")


@pytest.mark.parametrize("fault", [lambda: shutil.copy(PRIVATE, OTHER), Path(OTHER).unlink])
def test_a_second_try_at_a_private_rollout_is_refused(locked, arthoi, fault):
    assert arthoi(*STUDY, "--unseal").status == 0
    first, summary = Path(OTHER).read_bytes(), team.summary()
    fault()
    refused = arthoi(*STUDY, "--unseal")
    assert refused.status == 2 and OTHER in refused.err and PRIVATE not in refused.err
    assert team.summary() == summary
    Path(OTHER).write_bytes(first)
    assert arthoi(*STUDY, "--unseal").status == 0
    assert events() == ["lock", "unseal"]


def test_a_second_gate_beside_it_is_bound_by_the_unsealing(unsealed, arthoi):
    team.edit_protocol({team.MIN_HOLD: 0.8})
    Path("again.yaml").write_text(Path("gate.yaml").read_text().partition("unsealed:")[0])
    for name in ("Chart.yaml", "Chart.lock"):
        Path(name).write_text("another: program's")
    assert "min_hold was 0.7" in arthoi("lock", "--gate", "again.yaml").err
    assert not Path("again.lock").exists()


def test_a_second_gate_is_no_way_round_an_upgrade(unsealed, arthoi, upgrade):
    upgrade()
    Path("again.yaml").write_text(Path("gate.yaml").read_text().partition("unsealed:")[0])
    assert "record its upgrade in the gate that" in arthoi("lock", "--gate", "again.yaml").err


def test_a_private_rollout_may_arrive_late_if_its_reference_is_accepted(locked, arthoi):
    sound = Path(OTHER).read_bytes()
    Path(OTHER).unlink()
    assert arthoi(*STUDY, "--unseal").status == 0
    Path(OTHER).write_bytes(sound)
    edit_rollout(OTHER, ref_contact=np.zeros_like)
    assert "refuses 1 reference" in arthoi(*STUDY, "--unseal").err
    Path(OTHER).write_bytes(sound)
    assert arthoi(*STUDY, "--unseal").status == 0
    assert events() == ["lock", "unseal", "unseal"]
    assert "first scored: 1 of 4 private rows" in Path("gate.lock").read_text()


def test_a_machine_without_the_private_files_unseals_nothing(locked, arthoi):
    for folder in (*Path().glob("*/linen"), *Path().glob("*/cabinet")):
        shutil.rmtree(folder)
    assert "reference:\n  cabinet\n  linen" in arthoi("lock", "--afresh").out
    assert "nothing was unsealed" in arthoi(*STUDY, "--unseal").err
    assert events() == ["lock", "lock"]


@pytest.mark.parametrize("protocol", ["lab.yaml", "legacy_contact_actuation_v1"])
def test_a_manifest_that_loses_its_splits_scores_no_sealed_case(locked, arthoi, protocol):
    shutil.copy("manifest.csv", "subset.csv")
    for manifest in ("subset.csv", "manifest.csv"):
        replace(manifest, ",private", ",")
        refused = arthoi("study", manifest, "--protocol", protocol, "--out", "results")
        assert refused.status == 2 and "linen" in refused.err
    assert "linen is no longer private" in team.failures(["G7"])["G7"]


def test_no_command_opens_a_private_file_through_a_visible_row(locked, arthoi):
    Path(rollout()).unlink()
    Path(rollout()).hardlink_to(PRIVATE)
    audit = ("audit", "manifest.csv", "--old", "stored", "--new", "lab.yaml", "--out", "audit")
    for command in (audit, ("calibrate", "manifest.csv", "--out", "blind"), ("lock",)):
        refused = arthoi(*command)
        assert refused.status and "stays sealed" in refused.err + refused.out


def test_two_commands_never_write_the_gate_at_once(locked, arthoi, monkeypatch):
    monkeypatch.setattr(editing, "_WAIT_S", 0)
    before = [Path(name).read_bytes() for name in ("gate.yaml", "gate.lock")]
    with editing.alone(Path("gate.yaml")):
        for command in (("gate", "approve", "G2", "--by", "Another"), (*STUDY, "--unseal")):
            assert "another run is writing" in arthoi(*command).err
    assert [Path(name).read_bytes() for name in ("gate.yaml", "gate.lock")] == before
