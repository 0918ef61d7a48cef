import csv
import importlib.util
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from pytest_arthoi import evaluate
from pytest_arthoi.simulation.scenario import find_scenario


def changed(tmp_path, old, new):
    path = tmp_path / "mine.yaml"
    text = find_scenario("door_open").read_text(encoding="utf-8")
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path


def test_the_worked_example_from_simulator_to_record(arthoi, tmp_path):
    assert arthoi("simulate", "door_peak_then_fall_back", "--out", tmp_path).status == 0
    metrics = evaluate(tmp_path / "common_rollout.npz", "final_metrics_v1")["metrics"]
    assert np.degrees(metrics["object_motion"]["displacement"]) == pytest.approx(45, abs=0.5)
    assert np.degrees(metrics["object_motion"]["endpoint_error"]) == pytest.approx(15, abs=0.5)
    assert metrics["progress"]["value"] == pytest.approx(0.75, abs=0.01)


def test_a_broken_premise_is_status_1(arthoi, tmp_path):
    result = arthoi("simulate", changed(tmp_path, "equals: 60", "equals: 30"), "--out", tmp_path)
    assert result.status == 1
    assert "FAILS  the final value of door_deg is 30" in result.out


def test_unusable_input_is_status_2_and_writes_nothing(arthoi, tmp_path):
    out, bad = tmp_path / "out", changed(tmp_path, "of: right_hand", "of: tail")
    for arguments, message in [
        (["door_opn", "--out", out], "valid: door_"),
        (["absent.yaml", "--out", out], "no such file"),
        ([bad, "--out", out], "mine.yaml: premises: unknown body 'tail'"),
        (["door_open"], "add --out DIR"),
        (["door_open", "--study", out], "give one of"),
    ]:
        result = arthoi("simulate", *arguments)
        assert (result.status, message in result.err) == (2, True), result.err
    assert not out.exists()


def test_only_a_scenarios_rollout_is_replaced(arthoi, tmp_path):
    np.savez(path := tmp_path / "common_rollout.npz", fps=50, dof_names=["knee"])
    result = arthoi("simulate", "door_open", "--out", tmp_path)
    assert (result.status, "is not of a scenario" in result.err, np.load(path)["fps"]) == (
        2,
        True,
        50,
    )
    path.unlink()
    (tmp_path / "video.mp4").write_text("mine")
    for _ in range(2):  # The second time, it lies beside a scenario's rollout.
        result = arthoi("simulate", "door_open", "--out", tmp_path, "--video")
        assert "video.mp4: is already there, and is not of a scenario" in result.err
        assert arthoi("simulate", "door_open", "--out", tmp_path).status == 0
    assert (tmp_path / "video.mp4").read_text() == "mine"


def test_list(arthoi):
    assert "drawer_wrong_hand " in arthoi("simulate", "--list").out


@pytest.mark.skipif(not importlib.util.find_spec("imageio_ffmpeg"), reason="needs the video extra")
def test_video(arthoi, tmp_path):
    import imageio.v3 as imageio

    path = changed(tmp_path, "scene:", "fps: 5\nscene:")
    command = [sys.executable, "-m", "pytest_arthoi", "simulate", path, "--out", tmp_path]
    result = subprocess.run([*command, "--video"], capture_output=True, text=True, check=False)
    if "OpenGL cannot be started" in result.stderr:
        pytest.skip("no OpenGL on this machine")
    pictures = imageio.imread(tmp_path / "video.mp4").astype(int)
    assert pictures.shape == (16, 480, 480, 3)
    assert (abs(pictures[-1] - pictures[0]).max(axis=-1) > 50).mean() > 0.005
    assert "is of an earlier run" in arthoi("simulate", path, "--out", tmp_path).out
    again = subprocess.run([*command, "--video"], capture_output=True, text=True, check=False)
    assert f"Wrote {tmp_path / 'video.mp4'}" in again.stdout


def test_the_small_study_ranks_its_controllers_as_they_were_built(arthoi, tmp_path):
    assert arthoi("simulate", "--study", tmp_path, "--small", "--jobs", 1).status == 0
    with (tmp_path / "manifest.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len({row["object"] for row in rows if row["split"] == "visible"}) >= 7
    assert any(row["split"] == "private" for row in rows)
    passed = Counter()
    for row in rows:
        record = evaluate(tmp_path / row["rollout"], "final_metrics_v1")
        assert record["metrics"]["object_motion"]["motion_type"] == row["motion_type"]
        assert record["metrics"]["completion"]["scheduled_frames"] == int(row["scheduled_frames"])
        passed[row["method"]] += record["success"]
    assert passed["precise"] > passed["hesitant"] > passed["clumsy"] > passed["no_contact"] == 0


def test_another_studys_manifest_is_kept(arthoi, tmp_path):
    (tmp_path / "manifest.csv").write_text("mine")
    result = arthoi("simulate", "--study", tmp_path, "--small")
    assert (result.status, "another study" in result.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
