"""Every release must open the gate and the lock in `v1/`. Never write those files again."""

import json
import shutil
from pathlib import Path

import pytest

from pytest_arthoi.migration.lock import Lock
from pytest_arthoi.migration.lock.file import new_entry, read_history, record
from pytest_arthoi.migration.lock.hashes import hash_of_file
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.signatures import check_signature

V1 = Path(__file__).with_name("v1")


def test_the_gate_opens_whole():
    gate = Project(V1 / "gate.yaml").gate
    assert (gate.manifest, gate.protocol, gate.layout) == ("manifest.csv", "final_metrics_v1", None)
    assert (gate.evaluator.label, gate.evaluator.sources) == ("built-in", ["backend.py"])
    assert gate.checkpoint_rule == "The last checkpoint of each run."
    replays = *gate.contact_replays.positive, *gate.contact_replays.negative
    assert [file.split("/")[0] for file in replays] == ["precise", "no_contact"]
    (accepted,) = gate.audit.accepted
    assert (gate.audit.old, accepted.flip, accepted.count) == ("stored", "pass_fail", 5)


@pytest.mark.parametrize("gate", ["G1", "G2"])
def test_its_signatures_still_stand(gate):
    assert "as signed by 'Your Name'" in check_signature(Project(V1 / "gate.yaml"), gate)


def test_the_lock_opens_whole_and_its_hashes_mean_the_same(tmp_path):
    project = Project(V1 / "gate.yaml")
    locked, unsealed = Lock(project).history
    stored = json.loads((V1 / "gate.lock").read_bytes())["history"]
    assert [entry.model_dump(exclude_unset=True) for entry in (locked, unsealed)] == stored
    assert (locked.event, unsealed.event, len(unsealed.private)) == ("lock", "unseal", 4)
    assert project.gate.unsealed.lock == unsealed.hash
    assert locked.state.protocol == project.protocol.signature
    (source := tmp_path / "backend.py").write_text("from pytest_arthoi import evaluate\n")
    assert locked.state.sources == {"backend.py": hash_of_file(source)}


def test_the_lock_can_still_grow(tmp_path):
    for name in ("gate.yaml", "gate.lock"):
        shutil.copyfile(V1 / name, tmp_path / name)
    project = Project(tmp_path / "gate.yaml")
    before = read_history(project.lock_file)
    record(project, before, new_entry("recheck", [], before[-1].state, {}))
    *kept, added = read_history(project.lock_file)
    assert (kept, added.event) == (before, "recheck")
