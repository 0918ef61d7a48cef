"""The protocol files of release 0.1 that have changed since, and what that release made of them."""

import json
from pathlib import Path

import pytest

from pytest_arthoi import evaluate
from pytest_arthoi.conformance.scenarios.snapshots import changes

HERE = Path(__file__).parent
STORED = json.loads((HERE / "files_of_0_1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", STORED)
def test_a_stored_copy_keeps_its_signature_and_figures_and_claims_no_evidence(name):
    record = evaluate(HERE.parent / "stored/v1/common_rollout.npz", STORED[name]["file"])
    assert record["protocol"]["signature"] == STORED[name]["signature"]
    assert list(changes(STORED[name]["metrics"], record["metrics"])) == []
    assert "evidence" not in record["protocol"]
