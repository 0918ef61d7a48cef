"""The examples of the manual run as they are written, and print what it says."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import evaluate
from pytest_arthoi.rollout.layout import load_layout

DOCS = Path(__file__).parents[2] / "docs"
BEFORE_HDMI, FROM_HDMI = (DOCS / "own-rollouts.md").read_text("utf-8").split("\n## HDMI\n")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture
def follow(arthoi, tmp_path, monkeypatch):
    """Run each Python block and command, and save each file under the name in its first line."""
    monkeypatch.chdir(tmp_path)

    def run(page, names):
        commands = 0
        for language, text in blocks(page):
            if language == "python":
                exec(text, names)
            elif language in ("yaml", "xml"):
                Path(text.split()[1]).write_text(text)
            elif language == "console":
                for command, *shown in map(str.splitlines, text.split("$ arthoi ")[1:]):
                    done = arthoi(*shlex.split(command))
                    assert done.status == 0, done.err
                    printed = [line.split() for line in done.out.splitlines()]
                    assert [line for line in shown if line.split() not in printed] == [], done.out
                    commands += 1
        return commands

    return run


def test_every_source_that_needs_no_outside_data(follow):
    assert follow(BEFORE_HDMI, {}) == 9


def test_hdmi(follow, shared_data):
    """The robot is 0.1 m off, and the door turns four fifths as far."""
    Path("push_door").symlink_to(shared_data / "hdmi" / "push_door")
    shutil.copy(shared_data / "hdmi" / "door.xml", ".")
    motion = dict(np.load("push_door/motion.npz"))
    motion["body_pos_w"][:, :-1, 0] += 0.1
    angle = motion["joint_pos"][:, -1]
    angle[:] = angle[0] + 0.8 * (angle - angle[0])
    np.savez("rollout.npz", **motion, contact_force=8.0 * motion["object_contact"])
    assert follow(FROM_HDMI, {}) == 1
    metrics = evaluate("hdmi/rollouts/ours/push_door/0.npz", "final_metrics_v1")["metrics"]
    assert metrics["object_motion"]["idle_ratio"] == pytest.approx(0.2, abs=1e-4)
    assert metrics["human"]["mpjpe_global_mm"] == pytest.approx(100, abs=0.01)
    assert metrics["contact"]["coverage"] == 1


def test_the_reference_page_opens_with_a_valid_layout():
    text = dict(blocks((DOCS / "layouts.md").read_text("utf-8")))["yaml"]
    assert load_layout(yaml.safe_load(text)).reference.fps == 30


@pytest.fixture
def benchmark(shared_data, tmp_path, monkeypatch):
    """HumanTracker's files, under the names that its two pages use."""
    monkeypatch.chdir(tmp_path)
    Path("exports").mkdir()
    names = {"exports/sonic": "firm", "exports/gmt": "loose", "motions": "motions"}
    for name, source in (names | {"g1.xml": "g1/g1.xml", "best.pt": "untrained_small.pt"}).items():
        Path(name).symlink_to(shared_data / "humantracker" / source)


def test_the_humantracker_and_humanscore_pages(arthoi, benchmark, capsys):
    pytest.importorskip("torch")
    tracker, score = (
        blocks((DOCS / f"{name}.md").read_text("utf-8")) for name in ("humantracker", "humanscore")
    )
    commands = re.findall(r"^arthoi (.*)", tracker[0][1] + score[0][1], re.MULTILINE)
    assert [arthoi(*shlex.split(line, comments=True)).status for line in commands] == [0] * 5
    exec(dict(score)["python"], {})
    assert capsys.readouterr().out.count("Interaction_") == 2
