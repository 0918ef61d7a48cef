"""Every release must open the gates and locks in `v1/` and `v2/`. Never write those files again."""

import json
from pathlib import Path

import pytest

from pytest_arthoi import load_protocol
from pytest_arthoi.engine.lock_file import read_history
from pytest_arthoi.migration import approvals
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.team_files import hash_of_file

V1, V2 = (Path(__file__).with_name(name) for name in ("v1", "v2"))


def test_the_first_gate_opens_whole():
    gate = Project(V1 / "gate.yaml").gate
    assert (gate.manifest, gate.protocol, gate.layout) == ("manifest.csv", "final_metrics_v1", None)
    assert (gate.evaluator.label, gate.evaluator.sources) == (None, ["backend.py"])
    assert gate.checkpoint_rule == "The last checkpoint of each run."
    replays = *gate.contact_replays.positive, *gate.contact_replays.negative
    assert [file.split("/")[0] for file in replays] == ["precise", "no_contact"]
    (accepted,) = gate.audit.accepted
    assert (gate.audit.old, accepted.flip, accepted.count) == ("stored", "pass_fail", 5)


def test_the_second_gate_opens_whole():
    gate = Project(V2 / "gate.yaml").gate
    (accepted,) = gate.accepted
    assert list(accepted.rollouts) == ["clumsy, dresser, seed 0", "clumsy, locker, seed 0"]
    assert (gate.backend.label, accepted.cause) == ("none", "pass_fail:object_joint")


@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
def test_approvals_stand_and_the_lock_opens_whole(folder):
    project = Project(folder / "gate.yaml")
    project.rows = []  # The manifest, which excluded no case, is not stored.
    for condition in ("G1", "G2"):
        assert "as approved by 'Your Name'" in approvals.check(project, condition)
    locked, unsealed = read_history(folder / "gate.lock")
    stored = json.loads((folder / "gate.lock").read_bytes())["history"]
    assert [entry.model_dump(exclude_unset=True) for entry in (locked, unsealed)] == stored
    assert (locked.event, unsealed.event, len(unsealed.private)) == ("lock", "unseal", 4)
    assert project.gate.unsealed.lock == unsealed.hash
    assert locked.state.protocol == load_protocol(folder / "gate.lock").signature
    assert locked.state.protocol == project.protocol.signature


def test_the_hash_of_a_source_means_the_same(tmp_path):
    (source := tmp_path / "backend.py").write_text("from pytest_arthoi import evaluate\n")
    assert read_history(V1 / "gate.lock")[0].state.sources == {"backend.py": hash_of_file(source)}
