"""The example backend goes from legacy to an upgrade, by the commands on the manual's page."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from pytest_arthoi.storage.files import PACKAGE, shipped
from tests.migration import team
from tests.rollout.test_manual import DOCS, blocks


def steps():
    """Return the blocks of each numbered step."""
    story = (DOCS / "migration.md").read_text("utf-8").split("\n## ")[1]
    return [blocks(step) for step in re.split(r"\*\*\d\. ", story)[1:]]


def commands(text):
    return [shlex.split(line)[2:] for line in text.replace("\\\n", "").splitlines()]


def install_a_new_release(folder):
    """Return a function that runs a module under a copy of the package with one more comment."""
    shutil.copytree(PACKAGE, folder / PACKAGE.name)
    for name in ("protocols", "scenarios", "golden"):
        (folder / name).symlink_to(shipped(name))
    with (folder / PACKAGE.name / "metric.py").open("a") as file:
        file.write("# A new comment.\n")
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""}

    def run(program, *words):
        command = [Path(sys.executable).with_name(program), *words]
        return subprocess.run(command, capture_output=True, text=True, check=False, env=environment)

    return run


def test_from_legacy_to_an_upgrade(simulated, arthoi, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(team.EXAMPLE, tmp_path / "backend"))
    *before, upgrading = steps()
    for language, text in (block for step in before for block in step):
        if language == "python":
            assert "has no protocol.signature" in team.failure("G7")  # It is still on legacy.
            team.replace("backend.py", "PROTOCOL = None", text.strip())
        for words in commands(text) if language == "console" else ():
            if words[0] == "simulate":
                shutil.copytree(simulated, words[2])
            else:
                done = arthoi(*words)
                assert done.status == 0, done.out + done.err
    assert (team.summary()["counts"]["scored"], team.events()) == (56, ["lock", "unseal"])
    records = map(json.loads, Path("results/records.jsonl").read_text().splitlines())
    assert {record["protocol"]["status"] for record in records} == {"final"}

    run = install_a_new_release(tmp_path / "release")
    (words,) = commands(upgrading[0][1])
    assert "56 records the same" in run("arthoi", *words).stdout
    workflow = yaml.safe_load(Path(".github/workflows/gate.yml").read_text())
    in_ci = run(*shlex.split(workflow["jobs"]["gate"]["steps"][-1]["run"]))
    assert "8 passed" in in_ci.stdout, in_ci.stdout
    assert list(team.failures(["G8"])) == ["G8"]  # The earlier code is no longer the locked one.
