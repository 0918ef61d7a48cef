"""A team's project folder, and the edits that its people make."""

import json
from pathlib import Path

import numpy as np
import yaml

from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.conditions import gate_checks

FINAL = "final_metrics_v1"
GATES = [f"G{number}" for number in range(1, 9)]
MODULES = ("team_legacy", "team_production", "team_helpers")
RULE = "The last checkpoint of each run."
THRESHOLD = "success.success_b.human.max_error_m"
UNSIGNED = "success.outcome.min_hold"
STUDY = ("study", "manifest.csv", "--protocol", "lab.yaml", "--out", "results", "--jobs", 1)

LEGACY = """\
import numpy as np


def score(path, protocol):
    with np.load(path) as rollout:
        q, r = rollout["object_joint_pos"][-1, 0], rollout["ref_object_joint_pos"][:, 0]
    done = bool((q - r[0]) / (r[-1] - r[0]) >= 0.5)
    return {"success": done, "failure_reason": None if done else "progress"}
"""
PRODUCTION = """\
def evaluate(path, protocol):
    from team_helpers import record_of

    return record_of(path, protocol)
"""
HELPERS = """\
from pytest_arthoi import evaluate


def record_of(path, protocol):
    record = evaluate(path, protocol)
    return record
"""


def rollout(method="precise", case="locker_open"):
    return f"{method}/{case}/damping_x1_seed0/common_rollout.npz"


PRIVATE = rollout(case="linen_drawer_open")


def replace(file, old, new):
    text = Path(file).read_bytes().decode()
    assert old in text
    Path(file).write_bytes(text.replace(old, new).encode())


def edit_protocol(changes):
    config = edited(yaml.safe_load(Path("lab.yaml").read_text()), changes)
    Path("lab.yaml").write_text(yaml.safe_dump(config))


def edit_gate(changes):
    content = edited({"metrics": yaml.safe_load(Path("gate.yaml").read_text())}, changes)
    Path("gate.yaml").write_text(yaml.safe_dump(content["metrics"]))


def edit_rollout(file, **changes):
    """A change is a function of the array, or None to remove it."""
    with np.load(file) as archive:
        arrays = dict(archive)
    for name, change in changes.items():
        array = arrays.pop(name)
        if change:
            arrays[name] = change(array)
    np.savez(file, **arrays)


def fill_in():
    replace("gate.yaml", "checkpoint_rule:", f"checkpoint_rule: {RULE}")
    replace("gate.yaml", "positive: []", f"positive: [{rollout()}]")
    replace("gate.yaml", "negative: []", f"negative: [{rollout('no_contact')}]")


def accept_as_printed(failure):
    """Paste the lines that G4 prints, with a reason."""
    lines = [f"  {line}" for line in failure.splitlines() if line.startswith("  - {flip")]
    entries = "\n".join(lines).replace('reason: ""', "reason: It lags behind the reference.")
    replace("gate.yaml", "  accepted:\n", f"  accepted:\n{entries}\n")


def failures(names=GATES, gate="gate.yaml"):
    """Run some gates, and return the message of each that fails."""
    checks, found = gate_checks(Path(gate)), {}
    for name in names:
        try:
            assert "\n" not in checks[name]()
        except ArthoiError as error:
            found[name] = str(error)
            assert "\nNext: " in found[name]
    return found


def events():
    return [entry["event"] for entry in json.loads(Path("gate.lock").read_text())["history"]]


def summary():
    return json.loads(Path("results/summary.json").read_text())
