"""The examples of the four pages run as they are written."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from pytest_arthoi.migration.conditions import production
from tests.migration import team
from tests.migration.conftest import working_in
from tests.rollout.test_manual import DOCS, blocks


@pytest.fixture
def follow(arthoi, simulated, some_checks, tmp_path):
    """Return a function that runs a page's blocks, and returns what fails at each gate run."""

    def run_command(line):
        match shlex.split(line.removeprefix("$ ")):
            case ["arthoi", "simulate", "--study", folder, "--small"]:
                shutil.copytree(simulated, folder)
            case ["arthoi", *words]:
                done = arthoi(*words)
                assert done.status == 0, done.err
            case ["pytest", "--arthoi-gate", gate, *_]:
                yield list(team.failures(gate=gate))
            case words:
                assert words[0] in ("pip", "pytest")

    def run(page):
        failing = []
        for language, text in blocks(page):
            if language in ("sh", "console"):
                failing += [found for line in text.splitlines() for found in run_command(line)]
            elif language == "python":
                exec(text, {})
            elif language == "yaml" and "jobs" in (content := yaml.safe_load(text)):
                steps = content["jobs"]["gate"]["steps"]
                failing += [found for s in steps if "run" in s for found in run_command(s["run"])]
            elif language == "yaml":
                team.edit_gate(content)
        return failing

    with working_in(tmp_path) as patch:
        patch.setattr(production, "_checks", some_checks)
        yield run
        sys.modules.pop("old_eval", None)


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def test_the_switch(follow, simulated):
    shutil.copytree(simulated, ".", dirs_exist_ok=True)
    Path("old_eval.py").write_text(dict(blocks(page("migration")))["python"])
    assert follow(page("migration")) == [["G1", "G2", "G3", "G4", "G7", "G8"], [], []]
    assert team.summary()["protocol"]["status"] == "final"
    assert team.events() == ["lock", "unseal"]


def test_the_audit_and_the_view(follow, capsys):
    follow(page("audit"))
    assert (
        str(json.loads(Path("audit/audit.json").read_text())["matrix"]) in capsys.readouterr().out
    )
    follow(page("pages"))
    assert "Contact is missing" in Path("grip_loss.html").read_text("utf-8")


def test_the_calibration(follow):
    before, after = page("calibration").split("and run:")
    follow(before)
    mark = json.loads(Path("blind/key.json").read_text())["clips"][0]["clip"].split("-")[1]
    Path("ratings").mkdir()
    Path("ratings/one.csv").write_text(re.sub(r"-\w{6}-", f"-{mark}-", dict(blocks(after))["csv"]))
    follow(after)
    result = json.loads(Path("blind/calibration.json").read_text())
    assert (result["done"], result["not_done"]) == (1, 1)
