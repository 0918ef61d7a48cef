import base64
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_arthoi.report.record_text import describe_gate
from pytest_arthoi.report.sentences import gate_cells
from pytest_arthoi.report.skeleton import infer_parents
from pytest_arthoi.report.thinning import kept_frames, spans
from pytest_arthoi.report.view import write_view
from tests.report.pages.rollouts import DOOR, FINAL, falls, grip_lost, lags, page_data, perfect
from tests.rollout.samples import layout, save, without


def array(packed):
    return np.frombuffer(base64.b64decode(packed["base64"]), packed["kind"]).reshape(
        packed["shape"]
    )


def viewed(tmp_path, arrays, **options):
    write_view(arrays, FINAL, tmp_path / "view.html", **options)
    data = page_data(tmp_path / "view.html")
    return data, {plot["title"]: plot for plot in data["plots"]}


def test_the_command_writes_one_page_and_prints_the_verdict(arthoi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = arthoi("view", save(tmp_path / "run.npz", grip_lost()), "--protocol", FINAL)
    assert (run.status, run.err) == (0, "")
    assert "Failure (contact)" in run.out
    assert sorted(file.name for file in tmp_path.iterdir()) == ["run.html", "run.npz"]
    text = (tmp_path / "run.html").read_text()
    assert "the joint does not follow for 0.56 s in a row; at most 0.5 s is allowed." in text
    assert str(tmp_path.parent) not in text


def test_unusable_input_is_one_message_and_no_file(arthoi, tmp_path):
    path = save(tmp_path / "run.npz", without(perfect(), "contact_force"))
    run = arthoi("view", path, "--protocol", FINAL, "--out", tmp_path / "page.html")
    assert run.status == 2
    assert "run.npz" in run.err and "contact_force" in run.err
    content = save(path, perfect()).read_bytes()
    assert "is an input" in arthoi("view", path, "--protocol", FINAL, "--out", path).err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


def test_plots_hold_the_phases_windows_limits_and_bad_frames(tmp_path):
    arrays = lags() | {"ref_phases": [[0, 20, 80]]}
    data, plots = viewed(tmp_path, arrays)
    assert plots["hinge"]["bands"] == [["phase", 20, 80], ["window", 78, 82], ["hold", 80, 100]]
    assert array(plots["hinge"]["curves"]["simulated"])[50] == pytest.approx(-0.375)
    # The error grows by 0.025 a frame from frame 20, and shrinks likewise from frame 80.
    error = plots["Joint error"]
    assert error["limits"] == [[0.3, "limit 0.3 rad"]]
    assert error["bands"] == [["bad", 33, 82]]
    assert [(run["label"], run["passed"]) for run in error["runs"]] == [("1 s; limit 0.5 s", False)]
    assert (data["start"], data["cuts"]) == (57, [])


def test_contact_shows_required_missing_and_the_wrong_hand(tmp_path):
    arrays = grip_lost()
    arrays["contact_force"][40:45, 1, 1] = 3
    right, left = viewed(tmp_path, arrays)[1]["Contact"]["lanes"]
    met = [[20, 29], [58, 80]]
    assert right["spans"] == {"required": [[20, 80]], "met": met, "missing": [[30, 57]]}
    assert left == {"label": "left_hand", "spans": {"stray": [[40, 44]]}}


def test_plots_stop_at_the_cut_and_the_replay_shows_the_fall(tmp_path):
    arrays = falls(60)
    arrays["body_pos"][90:] = np.nan
    data, plots = viewed(tmp_path, arrays)
    assert data["cuts"] == [{"frame": 60, "label": "cut: fall", "failed": True}]
    assert len(array(plots["hinge"]["curves"]["simulated"])) == 60
    replay = {name: array(values) for name, values in data["scene"]["simulated"].items()}
    bodies = replay["root_pos"][:, None] + replay["body_mm"] / 1000
    assert bodies == pytest.approx(arrays["body_pos"][:90], abs=6e-4)


def test_a_layout_maps_the_file(tmp_path):
    arrays = perfect()
    foreign = without(arrays, "object_joint_pos") | {"q": np.degrees(arrays["object_joint_pos"])}
    mapped = layout({"object_joint_pos": {"key": "q", "unit": "deg"}})
    plots = viewed(tmp_path, foreign, layout=mapped)[1]
    assert array(plots["hinge"]["curves"]["simulated"])[-1] == pytest.approx(-1.5)


def test_a_model_file_places_the_object_by_the_rollouts_base_and_joint(tmp_path):
    (model := tmp_path / "door.xml").write_text(DOOR)
    quarter_turn = np.tile([2.0, 0, 0, 2.0], (101, 1))
    base = {"object_root_pos": np.tile([1.0, 2, 0], (101, 1)), "object_root_quat": quarter_turn}
    scene = viewed(tmp_path, perfect() | base, urdf=model)[0]["scene"]
    assert scene["moving"] == [False, True]
    angle = np.pi / 2 - 1.5
    centre = [1 + 0.5 * np.cos(angle), 2 + 0.5 * np.sin(angle), 1]
    assert array(scene["simulated"]["link_pos"])[-1] == pytest.approx(np.array([[1, 2, 0], centre]))
    turn = [np.cos(angle / 2), 0, 0, np.sin(angle / 2)]
    assert array(scene["simulated"]["link_quat"])[-1, 1] == pytest.approx(turn, abs=1e-6)


def test_thinning_keeps_a_single_bad_frame_of_100_000(tmp_path):
    arrays = perfect(frames=100_000, fps=5000)
    arrays["body_pos"][[41_234, 77_777], :, 0] += [[0.9], [0.7]]
    arrays["contact_force"][54_321] = 0
    data, plots = viewed(tmp_path, arrays)
    frames = array(data["scene"]["frames"]).astype(int).tolist()
    assert len(frames) < 5000 and {41_234, 54_321, 77_777} <= set(frames)
    assert plots["Body error"]["bands"] == [["bad", 41_234, 41_234], ["bad", 77_777, 77_777]]
    assert array(plots["Body error"]["curves"]["simulated"]).max() == pytest.approx(0.9)
    assert plots["Contact"]["lanes"][0]["spans"]["missing"] == [[54_321, 54_321]]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 200_000), st.floats(0, 1), st.lists(st.floats(0, 1), max_size=30))
def test_every_bad_frame_lies_in_a_span_and_the_worst_is_kept(total, share, places):
    values = np.zeros(max(1, round(total * share)))
    for rank, place in enumerate(places, 1):
        values[round(place * (len(values) - 1))] = rank
    covered = np.zeros(len(values), bool)
    for first, last in spans(values > 0, total):
        assert values[first] and values[last]
        covered[first : last + 1] = True
    assert covered[values > 0].all()
    kept = kept_frames(total, [values])
    assert values.argmax() in kept and kept[0] == 0 and kept[-1] == total - 1


def test_the_inferred_skeleton_follows_bones_rather_than_nearness():
    # The hand starts right beside the pelvis, and swings about the shoulder.
    angle = np.linspace(0, 1.5, 40)[:, None]
    still = np.ones((40, 1, 1)) * [[0, 0, 1.0], [0, 0, 1.3], [0, 0.05, 1.5]]
    hand = np.array([0, 0.05, 1.5]) + 0.5 * np.hstack([np.sin(angle), 0 * angle, -np.cos(angle)])
    assert infer_parents(np.hstack([still, hand[:, None]]), [], 0) == [-1, 0, 1, 2]


def test_the_skeleton_inferred_for_the_g1_has_its_limbs(shared_data):
    arrays = np.load(shared_data / "g1_door/stiff/push_door/damping_x1_seed0/common_rollout.npz")
    names = arrays["body_names"].tolist()
    parents = infer_parents(arrays["ref_body_pos"], names, 0)
    parent = {name: names[index] for name, index in zip(names, parents, strict=True)}
    for side in ("left", "right"):
        assert parent[f"{side}_hip_pitch_link"] == "pelvis"
        assert parent[f"{side}_knee_link"] == f"{side}_hip_yaw_link"
        assert parent[f"{side}_shoulder_pitch_link"] == "torso_link"
        assert parent[f"{side}_wrist_roll_link"] == f"{side}_elbow_link"


def test_rounding_never_makes_a_miss_look_like_its_limit():
    gate = {"signal": "contact.coverage", "reduce": None, "comparison": "at_least", "unit": ""}
    assert gate_cells(gate | {"value": 0.25, "limit": 0.5})[1:] == ("25 %", "≥ 50 %")
    assert gate_cells(gate | {"value": 0.49999, "limit": 0.5})[1:] == ("0.49999", "≥ 0.5")


def test_a_flag_that_never_holds_is_said_so():
    gate = {"signal": "lab.open", "reduce": "ever", "comparison": "equals", "limit": True}
    assert describe_gate(gate | {"value": True}) == "lab.open is true in some frame"
    words = "lab.open is false in every frame; it must be true in some frame"
    assert describe_gate(gate | {"value": False}) == words


def test_a_page_replaces_nothing_but_a_page(arthoi, tmp_path):
    path, other = (save(tmp_path / name, perfect()) for name in ("run.npz", "other.npz"))
    content = other.read_bytes()
    assert arthoi("view", path, "--protocol", FINAL, "--out", other).status == 2
    assert other.read_bytes() == content


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_utf8_has_a_page(arthoi, tmp_path):
    path = save(tmp_path / "caf\udce9.npz", perfect())
    assert arthoi("view", path, "--protocol", FINAL, "--out", tmp_path / "page.html").status == 0
