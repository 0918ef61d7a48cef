"""An audit's or a calibration's folder is never half written, nor a mix of two runs."""

import errno
import itertools
import json
import shutil
from pathlib import Path

import pytest

from pytest_arthoi.storage import publishing
from pytest_arthoi.storage.folder_lock import alone_in
from tests.report.pages.rollouts import FINAL, LEGACY, two_methods


@pytest.fixture
def commands(tmp_path):
    manifest, out = two_methods(tmp_path / "研究 1"), ("--out", tmp_path / "out")
    return {
        "audit": ("audit", manifest, "--old", LEGACY, "--new", FINAL, *out),
        "reversed": ("audit", manifest, "--old", FINAL, "--new", LEGACY, *out),
        "calibrate": ("calibrate", manifest, *out),
    }


def files(folder):
    shown = (file for file in folder.rglob("*") if ".arthoi-cache" not in file.parts)
    return {file: file.read_bytes() for file in shown if file.is_file()}


@pytest.mark.parametrize("second", ["reversed", "calibrate"])
def test_a_disk_that_fills_at_the_last_file_changes_nothing(
    arthoi, commands, tmp_path, monkeypatch, second
):
    arthoi(*commands["audit"])
    before, write = files(tmp_path / "out"), Path.write_bytes

    def nearly_full(file, content):
        if file.name in ("audit.html", "index.html"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(file, content)

    monkeypatch.setattr(Path, "write_bytes", nearly_full)
    assert "No space left" in arthoi(*commands[second]).err
    assert files(tmp_path / "out") == before


def test_an_interrupted_audit_leaves_no_index_to_another_runs_pages(
    arthoi, commands, tmp_path, monkeypatch
):
    def until_the_second_page(file, target):
        if target.name.startswith("flip-") and next(pages) > 0:
            raise KeyboardInterrupt
        return file.rename(target)

    pages = itertools.count()

    arthoi(*commands["audit"])
    monkeypatch.setattr(shutil, "move", until_the_second_page)
    assert arthoi(*commands["reversed"]).status
    assert not list((tmp_path / "out").glob("audit.*"))


@pytest.mark.parametrize("command", ["audit", "calibrate"])
def test_one_run_at_a_time_and_it_clears_a_killed_runs_draft(
    arthoi, commands, tmp_path, monkeypatch, command
):
    monkeypatch.setattr(publishing, "WAIT_S", 0)
    (draft := tmp_path / "out/.arthoi-draft-x/files").mkdir(parents=True)
    with alone_in(tmp_path / "out", wait_s=0), alone_in(draft.parent, wait_s=0):
        assert "another run is writing" in arthoi(*commands[command]).err
    assert draft.exists()
    assert arthoi(*commands[command]).status == 0
    assert not draft.exists()


def test_an_input_or_somebody_elses_page_is_never_replaced(arthoi, commands, tmp_path):
    manifest = commands["audit"][1]
    content = (manifest := manifest.rename(manifest.with_name("audit.html"))).read_bytes()
    (index := tmp_path / "out/pages/index.html").parent.mkdir(parents=True)
    index.write_text("ours")
    audit = arthoi("audit", manifest, "--old", LEGACY, "--new", FINAL, "--out", manifest.parent)
    assert "is an input" in audit.err
    assert not manifest.with_name("audit.json").exists()
    assert "did not write it" in arthoi("calibrate", manifest, "--out", tmp_path / "out").err
    assert (manifest.read_bytes(), index.read_text()) == (content, "ours")


def test_half_a_character_in_a_stored_reason_is_no_crash(arthoi, commands, tmp_path):
    manifest = commands["audit"][1]
    for file in manifest.parent.glob("*/*.npz"):
        record = {"success": False, "failure_reason": "cut \ud83d"}
        file.with_name("evaluation.json").write_text(json.dumps(record))
    assert arthoi("audit", manifest, "--old", "stored", *commands["audit"][4:]).status == 0
    assert (
        json.loads((tmp_path / "out/audit.json").read_text())["causes"][0]["cause"] == "cut \ud83d"
    )
