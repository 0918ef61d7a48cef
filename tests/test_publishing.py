"""A command replaces only what it wrote itself."""

import json
import shutil
from pathlib import Path

import pytest

from tests.report.pages.rollouts import FINAL, LEGACY, two_methods

STORED = Path(__file__).parent / "stored/v1"


@pytest.fixture
def run(arthoi, tmp_path):
    manifest = two_methods(tmp_path / "runs")
    rollout = next(manifest.parent.glob("*/*.npz"))
    commands = {
        "study": ("study", manifest, "--protocol", FINAL),
        "audit": ("audit", manifest, "--old", LEGACY, "--new", FINAL),
        "calibrate": ("calibrate", manifest),
        "score": ("score", rollout, "--protocol", FINAL),
        "all": ("score", rollout, "--protocol", "all"),
        "view": ("view", rollout, "--protocol", FINAL),
        "schema": ("schema", "layout"),
    }
    return lambda command, out: arthoi(*commands[command], "--out", out)


def visible(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if ".arthoi" not in str(file)}


def put(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


IN_A_FOLDER = [
    *(("study", name) for name in ("tables/main.tex", "report.html", "summary.json")),
    *(("audit", name) for name in ("audit.json", "audit.html", "flips/view.css")),
    ("calibrate", "pages/index.html"),
]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(("command", "name"), IN_A_FOLDER)
def test_a_users_file_in_the_way_stops_the_command(run, tmp_path, command, name, edited):
    out = tmp_path / "paper"
    if edited:
        assert run(command, out).status == 0
    put(out / name)
    before, result = visible(out), run(command, out)
    assert (result.status, visible(out)) == (2, before)
    assert name in result.err
    assert ("was changed after" if edited else "did not write it") in result.err


def test_commands_share_a_folder_with_each_other_and_with_the_user(run, tmp_path):
    names = ".cache/draft/a", ".cache/lock", ".lock", "tables/own.tex", "flips/flip-99.html"
    mine = [put(tmp_path / "paper" / name) for name in names]
    for command in ("study", "audit", "calibrate") * 2:
        assert run(command, tmp_path / "paper").status == 0
    assert [file.read_text() for file in mine] == ["mine"] * len(names)
    assert not (tmp_path / "paper/.cache/.gitignore").exists()
    assert all((tmp_path / "paper" / name).exists() for _, name in IN_A_FOLDER)


def test_line_endings_from_git_are_no_edit(run, tmp_path):
    run("study", tmp_path / "out")
    table = tmp_path / "out/tables/main.tex"
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    assert run("study", tmp_path / "out").status == 0


@pytest.mark.parametrize("command", ["study", "audit", "calibrate"])
def test_a_folder_of_the_first_release_can_be_written_again(run, tmp_path, command):
    run(command, out := tmp_path / "out")
    listing = out / f".arthoi-{command}.json"
    if command == "study":
        put(out / ".arthoi-outputs", "\n".join(json.loads(listing.read_text())["files"]))
    listing.unlink()
    (out / "flips/order.js").unlink(missing_ok=True)  # The first release wrote none.
    assert run(command, out).status == 0
    assert not (out / ".arthoi-outputs").exists()


@pytest.mark.parametrize("command", ["score", "all", "view", "schema"])
def test_a_single_file_replaces_only_its_own_kind(run, tmp_path, command):
    others = [
        Path(shutil.copy(STORED / "gate.lock", tmp_path)),
        Path(shutil.copy(STORED / "golden.json", tmp_path)),
        put(tmp_path / "evaluation.json", '{\n  "success": true\n}'),
        put(tmp_path / "list.json", "[1, 2]"),
        put(tmp_path / "index.html", "<!doctype html><p>mine"),
    ]
    for file in others:
        before, result = file.read_bytes(), run(command, file)
        assert (result.status, file.read_bytes()) == (2, before)
    own = put(tmp_path / "empty.out", "")
    assert [run(command, own).status for _ in range(2)] == [0, 0]


def test_a_record_of_the_first_release_is_ours(run, tmp_path):
    assert run("score", shutil.copy(STORED / "record.json", tmp_path)).status == 0
