import json
import os
import subprocess
import sys
from pathlib import Path

from tests.migration import team
from tests.migration.team import GATES, STUDY


def run_pytest(*arguments):
    """Return the gates that pass, and the output."""
    command = [sys.executable, "-m", "pytest", "--arthoi-gate", "gate.yaml", *arguments]
    outside_ci = {k: v for k, v in os.environ.items() if k != "CI"}  # CI repeats each failure.
    run = subprocess.run(command, capture_output=True, text=True, check=False, env=outside_ci)
    assert run.returncode == ("FAIL" in run.stdout)
    return [gate for gate in GATES if f"\n{gate} pass: " in run.stdout], run.stdout


def test_from_a_fresh_gate_to_a_change_after_the_unsealing(fresh, arthoi):
    old = ("--old", "team_legacy:score")
    assert arthoi("gate", "init", "manifest.csv", "--protocol", "lab.yaml", *old).status == 0
    passing, output = run_pytest()
    assert passing == ["G5", "G6"]
    assert arthoi(*STUDY, "--unseal").status == 2

    assert arthoi("audit", "manifest.csv", *old, "--new", "lab.yaml", "--out", "audit").status == 0
    flips = len(json.loads(Path("audit/audit.json").read_text())["flips"])
    team.accept_as_printed(output)
    team.fill_in()
    for gate in ("G1", "G2"):
        assert arthoi("gate", "sign", gate, "--by", "Your Name").status == 0
    assert arthoi("lock").status == 0
    passing, output = run_pytest()
    assert passing == GATES, output
    assert flips
    assert f"has {flips} flips in 48 rows, all accepted" in output

    assert arthoi(*STUDY, "--unseal").status == 0
    assert team.summary()["protocol"]["status"] == "final"
    assert team.summary()["counts"]["scored"] == 56
    records = map(json.loads, Path("results/records.jsonl").read_text().splitlines())
    assert {record["protocol"]["status"] for record in records} == {"final"}
    assert team.events() == ["lock", "unseal"]
    assert not team.failures(["G7", "G8"])

    team.edit_protocol({team.THRESHOLD: 0.6})
    assert list(team.failures(["G1", "G2", "G7", "G8"])) == ["G1", "G7", "G8"]
    assert arthoi("gate", "sign", "G1", "--by", "Your Name").status == 0
    relock = arthoi("lock")
    assert relock.status == 1
    assert f"{team.THRESHOLD} was 0.5, and is 0.6" in relock.err
    assert "fails for good" in team.failures(["G8"])["G8"]
    assert arthoi(*STUDY, "--unseal").status == 2
    assert arthoi(*STUDY).status == 0
    assert team.summary()["protocol"]["status"] == "provisional"
    assert team.summary()["counts"]["private_left_out"] == 8
    assert team.events() == ["lock", "unseal"]
