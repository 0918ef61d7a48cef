"""`arthoi controls`, on frozen scenarios as the cases."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, evaluate, load_protocol
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.files import shipped
from pytest_arthoi.study.audit import Function
from pytest_arthoi.study.controls import run_controls
from pytest_arthoi.study.controls.kinds import share_of_way
from pytest_arthoi.study.controls.task import Task
from tests import second_evaluator

FINAL = "final_metrics_v1"
VERSION_1 = Path(__file__).parents[1] / "stored" / "v1" / "protocol_final.yaml"
FROZEN = shipped("golden") / "rollouts"
SMALL = "door_small_springs_shut"


@pytest.fixture
def manifest(tmp_path):
    """Each argument is a scenario's name, or a whole row. A keyword names a file's arrays."""

    def write(*rows, **files):
        lines = ["method,case,seed,object,rollout,split,condition"]
        for name, arrays in files.items():
            np.savez(tmp_path / f"{name}.npz", **arrays)
        for row in rows:
            if "," not in row and row not in files:
                shutil.copy(FROZEN / f"{row}.npz", tmp_path)
            lines.append(row if "," in row else f"m,{row},0,{row},{row}.npz,visible,")
        (tmp_path / "manifest.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "manifest.csv"

    return write


def frozen(name, *without):
    return {k: array for k, array in np.load(FROZEN / f"{name}.npz").items() if k not in without}


def in_state(case, state):
    return {name: cell.cause for name, cell in case.cells.items() if cell.state == state}


def changed(**sections):
    config = load_protocol(FINAL).config
    config["metrics"]["success"]["success_b"] |= sections
    return config


def test_the_shipped_protocol_is_right_and_each_control_meets_its_own_gate(manifest):
    cases = ("door_open", SMALL, "drawer_close", "door_small_shuts_early", "door_latch_released")
    result = run_controls(manifest(*cases, "door_continuous_across_pi"), FINAL)
    assert [{cell.state for cell in case.cells.values()} for case in result.cases] == [
        {"right"}
    ] * 6
    reasons = [cell.failure_reason for cell in result.cases[0].cells.values()]
    assert reasons == [
        *[None] * 3, *["object_joint"] * 3, "final_position", *["contact"] * 3,
        "motor", "object_root", "fall", "crash",
    ]  # fmt: skip


def test_margins(manifest):
    """A 60° door may end 0.3 rad short, and a 15° one 0.3 of its way."""
    wide, small = run_controls(manifest("door_open", SMALL), FINAL).cases
    assert (wide.least_share, small.least_share) == (0.72, 0.7)
    arrays, frames = frozen("door_open"), round(wide.most_delay_seconds * 25)
    for delay, passes in ((frames, True), (frames + 1, False)):
        rows = np.maximum(np.arange(76) - delay, 0)
        late = arrays | {"object_joint_pos": arrays["ref_object_joint_pos"][rows]}
        assert evaluate(late, FINAL)["success"] is passes


def test_version_1_shows_its_holes_and_their_settings(manifest):
    wide, small = run_controls(manifest("door_open", SMALL), VERSION_1).cases
    assert in_state(wide, "wrong").keys() == {"swings shut", "motor", "dragged base"}
    assert "a gate is missing" in wide.cells["motor"].cause
    assert "success_b.object_joint.max_idle_ratio: 0.5 lets it" in small.cells["half way"].cause


def test_the_setting_that_is_named_would_stop_the_control(manifest):
    loose = changed(object_root={"max_error_m": 0.8, "max_seconds": 0.5})
    (case,) = run_controls(manifest("door_open"), loose).cases
    (cause,) = in_state(case, "wrong").values()
    assert "success_b.object_root.max_error_m: 0.8 lets it through; 0.4 would not" in cause
    mended = changed(object_root={"max_error_m": 0.4, "max_seconds": 0.5})
    assert run_controls(manifest("door_open"), mended).sound


def test_a_limit_that_is_too_tight_is_named(manifest):
    tight = changed(human={"max_error_m": 0.001, "max_seconds": 0.5})
    (case,) = run_controls(manifest("door_open"), tight).cases
    assert "success_b.human.max_error_m: 0.001" in in_state(case, "wrong")["small noise"]


def test_a_gate_that_is_off_and_a_control_that_cannot_be_are_no_passes(manifest):
    config = changed(contact=False, object_root=False)
    config["metrics"]["success"]["success_a"]["contact"] = False
    config["metrics"]["contact"]["enabled"] = False
    result = run_controls(manifest("bare", bare=frozen("door_open", "object_actuation")), config)
    off = in_state(result.cases[0], "off")
    assert off.keys() == {"no contact", "wrong part", "wrong link", "dragged base"}
    assert off["dragged base"] == "switched off: metrics.success.success_b.object_root"
    assert in_state(result.cases[0], "impossible").keys() == {"motor"}
    assert result.sound


def test_a_reference_is_enough(manifest):
    """The simulated side may have arrays without a reference, or be refused as a whole."""
    unpaired = frozen("door_open", "ref_body_quat", "ref_link_quat", "ref_link_pos")
    path = manifest("one", "two", one=unpaired, two=unpaired | {"termination": "unheard of"})
    for case in run_controls(path, FINAL).cases:
        assert len(in_state(case, "right")) == 14


def test_a_goal_without_a_reference(manifest):
    arrays = {k: a for k, a in frozen("drawer_close").items() if not k.startswith("ref_")}
    path = manifest("goal", goal=arrays | {"object_joint_goal": [0.02]})
    (case,) = run_controls(path, "goal_outcome_v1").cases
    assert (case.sound, case.least_share) == (True, 1)
    assert in_state(case, "off").keys() == {"no contact", "wrong link", "motor"}
    assert in_state(case, "impossible").keys() == {"wrong part", "dragged base"}


def test_a_published_protocol_on_a_rigid_object(manifest):
    """The bottle is lifted by 0.3 m, and the protocol allows an error of 0.25 m."""
    (case,) = run_controls(manifest("bottle_lift"), "omnigrasp_v1").cases
    states = [case.cells[name].state for name in ("never moves", "half way", "motor")]
    assert states == ["right", "wrong", "impossible"]
    assert case.least_share == pytest.approx(0.05 / 0.3, abs=0.01)


@pytest.mark.parametrize("name", ["door_open", "drawer_open", "drawer_fixed_handle"])
def test_links_follow_a_changed_joint(name):
    task = Task(read_rollout(FROZEN / f"{name}.npz"), load_protocol(FINAL))
    r, frame = task.perfect["object_joint_pos"][:, 0], 34
    posed = share_of_way(task, r[frame] / r[-1])
    for array in ("object_joint_pos", "link_pos", "link_quat"):
        np.testing.assert_allclose(posed[array][-1], task.perfect[array][frame], atol=1e-3)


def test_a_users_evaluator(manifest):
    def blind_to_motors(path, protocol):
        protocol["metrics"]["success"]["success_b"]["motor"] = False
        return second_evaluator.evaluate(path, protocol)

    path = manifest("drawer_open")
    (case,) = run_controls(path, Function(blind_to_motors, FINAL)).cases
    cause = "the evaluator passes it, but the engine fails it on motor"
    assert in_state(case, "wrong") == {"motor": cause}
    (case,) = run_controls(path, Function(lambda *_: {"success": False}, FINAL)).cases
    assert (in_state(case, "wrong").keys(), in_state(case, "right")) == ({"exact replay"}, {})
    with pytest.raises(ArthoiError, match="expected a record whose `success` is true or false"):
        run_controls(path, Function(lambda *_: {"success": "false"}, FINAL))


def test_which_files_are_read(manifest, tmp_path):
    (tmp_path / "secret.npz").write_text("reading this would be a problem")
    path = manifest(
        "a,door,0,door,absent.npz,visible,",
        "b,door,0,door,wide.npz,visible,",
        "b,door,0,door,wide.npz,visible,heavy",
        "b,door,0,door,small.npz,visible,narrow",
        "b,lost,0,door,absent.npz,visible,",
        "b,secret,0,safe,secret.npz,private,",
        wide=frozen("door_open"),
        small=frozen(SMALL),
    )
    result = run_controls(path, FINAL)
    found = [(case.name, case.sound) for case in result.cases]
    assert found == [("door", True), ("door (narrow)", True), ("lost", False)]
    assert (result.private_cases, result.sound) == (1, False)
    with pytest.raises(ArthoiError, match="unknown visible case 'secret'"):
        run_controls(path, FINAL, cases=["secret"])


def test_the_command(manifest, arthoi, tmp_path):
    path = manifest("m,<b>a</b>,0,door,door.npz,visible,", door=frozen("door_open"))
    out = tmp_path / "out"
    run = arthoi("controls", path, "--protocol", VERSION_1, "--out", out)
    assert (run.status, run.out.count("WRONG")) == (1, 6)
    page = (out / "controls.html").read_text(encoding="utf-8")
    assert "<b>a</b>" not in page
    assert 'href="replays/1-motor.html"' in page
    assert "This control must fail" in (out / "replays/1-motor.html").read_text(encoding="utf-8")
    assert evaluate(out / "replays/1-motor.npz", FINAL)["failure_reason"] == "motor"

    own = "--evaluator=tests.second_evaluator:evaluate"
    run = arthoi("controls", path, "--protocol", FINAL, "--out", out, own)
    assert (run.status, "Wrong verdicts: 0 of 14, on 1 case." in run.out) == (0, True)
    assert json.loads((out / "controls.json").read_bytes())["sound"]
    assert not (out / "replays/1-motor.html").exists()
    arthoi("controls", path, "--protocol", FINAL, "--out", out, "--case", "<b>a</b>")
    assert len(list(out.glob("replays/*.html"))) == 14


@pytest.mark.parametrize(
    ("case", "protocol", "words"),
    [("door_open", "dexmachina_v1", "gives no verdict"), ("bottle_lift", FINAL, "no case can be")],
)
def test_unusable_input(manifest, arthoi, tmp_path, case, protocol, words):
    run = arthoi("controls", manifest(case), "--protocol", protocol, "--out", tmp_path / "out")
    assert (run.status, words in run.err) == (2, True)


def test_real_references(manifest, shared_data):
    arctic = manifest(*(f"m,{f.stem},0,{f.stem},{f},," for f in shared_data.glob("arctic/*.npz")))
    for path, count in ((arctic, 5), (shared_data / "g1_door" / "manifest.csv", 3)):
        assert [case.sound for case in run_controls(path, FINAL).cases] == [True] * count
        for case in run_controls(path, VERSION_1).cases:
            assert in_state(case, "wrong").keys() >= {"motor", "dragged base"}
