"""The examples of the pages on audits, replays and calibration run as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.rollout.test_manual import DOCS, blocks


@pytest.fixture
def follow(arthoi, simulated, tmp_path, monkeypatch):
    """Return a function that runs a page's blocks."""
    monkeypatch.chdir(tmp_path)

    def run_command(line):
        match shlex.split(line.removeprefix("$ ")):
            case ["arthoi", "simulate", "--study", folder, "--small"]:
                shutil.copytree(simulated, folder)
            case ["arthoi", *words]:
                done = arthoi(*words)
                assert done.status == 0, done.err
            case words:
                assert words[0] in ("pip", "pytest")

    def run(page):
        for language, text in blocks(page):
            for line in text.splitlines() if language in ("sh", "console") else ():
                run_command(line)
            if language == "python":
                exec(text, {})

    return run


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def test_the_audit_and_the_view(follow):
    follow(page("audit"))
    audit = json.loads(Path("audit/audit.json").read_text())
    assert sum(audit["matrix"].values()) == 48
    assert [key for key in audit if f"`{key}`" not in page("audit")] == []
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
    assert (result["done"], result["not_done"]) == (1, 0)
