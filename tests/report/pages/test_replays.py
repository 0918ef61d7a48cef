"""Which rollouts of a study get a replay, what that costs, and how a model file is drawn."""

import os

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, load_protocol, run_study
from pytest_arthoi.report import replays
from pytest_arthoi.report.skeleton import body_of
from pytest_arthoi.report.study_list import sample, viewable
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.report.view import write_view
from tests.report.pages.rollouts import (
    DOOR,
    FINAL,
    falls,
    grip_lost,
    page_data,
    perfect,
    write_manifest,
)
from tests.rollout.samples import save

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
WITH_MESHES = DOOR.replace(
    "<worldbody>",
    """<compiler meshdir="meshes"/><asset><mesh file="knob.obj"/><mesh name="plate" file="p.obj"/>
    <texture name="wood" type="2d" file="wood.png"/><material name="wood" texture="wood"/>
    </asset><worldbody>""",
).replace(
    "</body></body>",
    '<geom type="mesh" mesh="knob" material="wood"/><geom type="mesh" mesh="plate"/></body></body>',
)
URDF = """<robot name="door"><link name="frame"/><link name="panel">
<collision><geometry><box size="1 .04 2"/></geometry></collision>
<collision><geometry><mesh filename="package://door/knob.stl"/></geometry></collision></link>
<joint name="hinge" type="continuous"><parent link="frame"/><child link="panel"/></joint></robot>"""


def test_the_sample_has_each_method_and_reason_and_keeps_to_its_budget(tmp_path):
    kinds = {"a": grip_lost(), "b": grip_lost(), "c": falls()}
    rows = [("m", case, kinds[case], {"seed": seed}) for case in "abc" for seed in range(3)]
    rows += [("n", case, perfect(), {"seed": seed}) for case in "abc" for seed in range(3)]
    scores = run_study(write_manifest(tmp_path, rows), FINAL).scores

    def chosen(budget):
        return ["".join(scores.rows[index].key[:3]) for index in sample(scores, budget)]

    assert chosen(60) == ["ma0", "mb0", "mc0", "mc1", "na0"]
    assert chosen(5) == ["ma0", "mc0", "na0"]
    assert chosen(1) == ["ma0", "mc0"]
    scores.rows = [
        row._replace(split="private") if row.method == "n" else row for row in scores.rows
    ]
    assert chosen(3) == ["ma0", "mc0"] and viewable(scores) == [True] * 9 + [False] * 9


def test_a_model_that_is_a_private_rows_file_stays_shut(tmp_path):
    rows = [
        ("m", "a", perfect(), {"model": "door.xml"}),
        ("m", "b", perfect(), {"split": "private"}),
    ]
    manifest = write_manifest(tmp_path, rows)
    os.link(tmp_path / "run1/common_rollout.npz", tmp_path / "door.xml")
    with pytest.raises(ArthoiError, match="private row's file"):
        write_study(manifest, FINAL, tmp_path / "out")


def test_an_array_that_no_gate_reads_changes_a_replay_only_as_it_changes_the_record(tmp_path):
    broken, in_mm = perfect(), perfect()
    broken["body_quat"][50:] = np.nan
    links = np.tile([[1.0, 2, 0.5], [1.5, 2, 1]], (101, 1, 1))[:, : len(in_mm["link_names"])]
    in_mm |= {"ref_link_pos": links, "link_pos": 1000 * links}
    rows = [("m", "a", broken), ("m", "b", in_mm)]
    study = write_study(write_manifest(tmp_path, rows), FINAL, tmp_path / "out")
    assert study.scores.failure_reasons == ["nan", None]
    first, second = (f.read_text() for f in sorted(tmp_path.glob("out/replays/*.html")))
    assert "Failure: nan" in first and ">Success<" in second


def test_a_rerun_draws_only_what_has_changed(tmp_path, monkeypatch):
    rows = [("m", "a", grip_lost(), {"model": "door.xml"}), ("m", "b", perfect())]
    manifest, drawn, draw = write_manifest(tmp_path, rows), [], replays.rollout_page
    monkeypatch.setattr(
        replays, "rollout_page", lambda *a, **k: drawn.append(a[0]) or draw(*a, **k)
    )

    def run(protocol=FINAL):
        drawn.clear()
        write_study(manifest, protocol, tmp_path / "out")
        pages = {file.name: file.read_text() for file in tmp_path.glob("out/replays/*.html")}
        return sorted(title[3] for title in drawn), pages

    cases, pages = run()
    assert cases == ["a", "b"] and run() == ([], pages)
    (tmp_path / "out/replays/rollout-2.html").unlink()
    assert run() == (["b"], pages)
    (tmp_path / "door.xml").write_text(DOOR)
    cases, pages = run()
    assert cases == ["a"] and "is not drawn" not in pages["rollout-1.html"]
    save(tmp_path / "run1/common_rollout.npz", falls())
    assert "Failure: fall" in run()[1]["rollout-2.html"]
    lenient = load_protocol(FINAL).config
    lenient["metrics"]["success"]["success_b"]["contact"]["max_seconds"] = 1
    assert "Failure" not in run(lenient)[1]["rollout-1.html"]


@pytest.mark.parametrize(
    ("name", "model", "moving", "words"),
    [
        ("door.xml", WITH_MESHES, [False, True, True], "cannot be read: 1."),
        ("door.xml", WITH_MESHES.replace("p.obj", "p.dae"), [False, True], "cannot be read: 2."),
        ("door.urdf", URDF, [True], "cannot be read: 1."),
        ("door.urdf", URDF.replace('box size="1 .04 2"', 'mesh filename="a.stl"'), None, "meshes"),
        ("door.xml", DOOR.replace("hinge", "lid"), None, "does not have the joints"),
        ("door.xml", "<mujoco", None, "not valid URDF or MJCF"),
    ],
)
def test_a_model_keeps_the_shapes_that_can_be_read(tmp_path, name, model, moving, words):
    (tmp_path / "meshes").mkdir()
    for mesh in ("p.obj", "p.dae"):
        (tmp_path / "meshes" / mesh).write_text(TETRAHEDRON)
    (tmp_path / name).write_text(model)
    write_view(perfect(), FINAL, tmp_path / "view.html", model=tmp_path / name)
    scene = page_data(tmp_path / "view.html")["scene"]
    assert words in scene["undrawn"]
    assert (scene["moving"] if "link_points" in scene else None) == moving


def test_a_part_is_marked_at_the_body_that_its_name_suggests():
    bodies = ["pelvis", "left_ankle_roll_link", "R_Wrist", "rightWristYaw", "LeftHand", "head"]
    parts = "right_hand", "left_hand", "left_foot", "right_foot", "head", "other"
    assert [body_of(part, bodies) for part in parts] == [3, 4, 1, None, 5, None]
