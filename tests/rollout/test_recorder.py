import logging

import mujoco
import numpy as np
import pytest

from pytest_arthoi import Recorder, RolloutError, evaluate

# A ball on a rail pushes a sliding lid along x. The gap between them starts at 0.1 m.
XML = """
<mujoco>
  <option timestep="0.002" gravity="0 0 0" cone="{cone}"/>
  <worldbody>
    <geom name="wall" type="box" pos="1.5 0 0" size=".1 1 1"/>
    <body name="trunk">
      <geom name="belly" pos="0 0 .4" size=".05"/>
      <body name="arm">
        <joint name="reach" type="slide" axis="1 0 0"/>
        <geom name="palm" size=".1" mass="1"/>
        <body name="finger" pos="0 .15 0"><geom name="tip" size=".02" mass=".001"/></body>
      </body>
    </body>
    <body name="chest" pos=".3 0 0">
      <geom name="base" type="box" pos="0 0 -2" size=".1 .1 .1"/>
      <body name="lid">
        <joint name="slide" type="slide" axis="1 0 0" damping="5"/>
        <geom name="panel" type="box" size=".1 .2 .2" mass="1"/>
        <body name="grip" pos="0 .3 0"><geom name="knob" size=".05" mass=".001"/></body>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="reach" gear="10" ctrlrange="-2 2"/></actuator>
</mujoco>"""


def start(xml=XML, cone="pyramidal", **options):
    model = mujoco.MjModel.from_xml_string(xml.format(cone=cone))
    data = mujoco.MjData(model)
    options = {"fps": 50, "human": "trunk", "object": "chest", "parts": {"hand": "arm"}} | options
    return model, data, Recorder(model, data, **options)


def run(model, data, recorder, steps, before_step=lambda step: None):
    for step in range(steps):
        before_step(step)
        mujoco.mj_step(model, data)
        recorder.record()


def finish(model, recorder, frames=None):
    return recorder.arrays(recorder.reference(np.tile(model.qpos0, (frames or recorder.frames, 1))))


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_forces_are_the_largest_of_mujocos_own_over_each_frame(cone):
    model, data, recorder = start(cone=cone)
    data.ctrl = 2
    on_lid, on_wall, wrench = [], [], np.zeros(6)
    for _ in range(600):
        run(model, data, recorder, 1)
        total = {"palm": 0, "wall": 0}
        for index, contact in enumerate(data.contact):
            mujoco.mj_contactForce(model, data, index, wrench)
            names = {model.geom(geom).name for geom in contact.geom}
            total["wall" if "wall" in names else "palm"] += wrench[0]
        on_lid.append(total["palm"])
        on_wall.append(total["wall"])
    arrays = finish(model, recorder)
    assert min(max(on_lid), max(on_wall)) > 10
    expected = np.reshape([on_lid, on_wall], (2, 60, 10)).max(axis=-1)
    assert arrays["contact_force"][1:, 0, 1] == pytest.approx(expected[0], rel=1e-5)
    assert arrays["part_force"][1:, 0] == pytest.approx(expected[0], rel=1e-5)
    assert arrays["environment_force"][1:, 1] == pytest.approx(expected[1], rel=1e-5)
    assert not arrays["contact_force"][:, :, 0].any()
    assert not arrays["object_actuation"].any()


def test_a_contact_of_one_step_between_two_frames_is_seen():
    model, data, recorder = start()

    def touch_once(step):
        data.qpos, data.qvel = [0.101 if step == 14 else 0, 0], 0

    run(model, data, recorder, 30, touch_once)
    assert (finish(model, recorder)["contact_force"][:, 0, 1] > 0).tolist() == [0, 0, 1, 0]


def test_forces_applied_by_the_user_are_seen():
    model, data, recorder = start()

    def meddle(step):
        data.qfrc_applied[1] = -3 * (step == 4)
        data.xfrc_applied[model.body("grip").id, :2] = np.multiply((3, 4), step == 14)

    run(model, data, recorder, 20, meddle)
    arrays = finish(model, recorder)
    assert arrays["object_actuation"][:, 0].tolist() == [0, -3, 0]
    assert arrays["environment_force"].tolist() == [[0, 0], [0, 0], [0, 5]]


def test_poses_are_of_the_same_instant_and_the_simulation_is_untouched():
    model, data, recorder = start()
    alone = mujoco.MjData(model)
    data.ctrl = alone.ctrl = 1
    run(model, data, recorder, 200)
    mujoco.mj_step(model, alone, 200)
    for field in "qpos", "qvel", "xpos", "qacc_warmstart":
        assert np.array_equal(getattr(data, field), getattr(alone, field))
    arrays = finish(model, recorder)
    assert np.array_equal(arrays["body_pos"][:, 1, 0], arrays["dof_pos"][:, 0])
    gap = 0.1 + arrays["object_joint_pos"][:, 0] - arrays["dof_pos"][:, 0]
    assert arrays["contact_distance"][:, 0, 1] == pytest.approx(gap, abs=1e-6)
    assert np.isposinf(arrays["contact_distance"][:, :, 0]).all()
    assert arrays["action"].tolist() == [[0.5]] * 21
    assert arrays["dof_torque"].tolist() == [[10]] * 21
    assert arrays["dof_torque_limit"].tolist() == [20]


def test_names_come_from_bodies_and_geoms():
    links = {"knob": "knob", "lid": "lid"}
    model, data, recorder = start(parts=["tip", "arm"], links=links, bodies=["finger", "trunk"])
    run(model, data, recorder, 10)
    arrays = finish(model, recorder)
    assert arrays["part_names"].tolist() == ["tip", "arm", "rest_of_body"]
    assert arrays["joint_links"].tolist() == ["lid"]
    assert arrays["link_parents"].tolist() == [1, -1]
    assert arrays["joint_types"].tolist() == ["prismatic"]
    assert (arrays["body_parents"].tolist(), arrays["root_body"]) == ([1, -1], "trunk")
    distances = [np.hypot(0.3, 0.15) - 0.07, 0.18]
    assert arrays["contact_distance"][0, 0] == pytest.approx(distances)
    knob, lid = arrays["link_points"]
    assert np.linalg.norm(knob, axis=1) == pytest.approx(0.05, abs=1e-5)
    assert abs(lid / [0.1, 0.2, 0.2]).max(axis=1) == pytest.approx(1)
    assert len(np.unique(lid, axis=0)) == len(lid)


def test_rows_fall_on_the_nearest_step_when_the_rates_do_not_divide():
    model, data, recorder = start(fps=30)
    data.qvel[0] = -1
    run(model, data, recorder, 500)
    assert -finish(model, recorder)["dof_pos"][:, 0] == pytest.approx(np.arange(31) / 30, abs=1e-3)


def test_a_free_rigid_object_and_a_ball_joint():
    xml = XML.replace('<joint name="slide" type="slide" axis="1 0 0" damping="5"/>', "")
    xml = xml.replace('<geom name="base"', '<freejoint/><geom name="base"')
    xml = xml.replace('<geom name="tip"', '<joint name="knuckle" type="ball"/><geom name="tip"')
    model, data, recorder = start(xml)
    data.joint("knuckle").qvel, data.qvel[-4] = (0, 0, 2), 0.5
    run(model, data, recorder, 100)
    arrays = finish(model, recorder)
    assert not {"joint_names", "object_joint_pos", "object_actuation", "dof_torque_limit"} & {
        *arrays
    }
    assert arrays["link_names"].tolist() == ["chest"]
    assert arrays["object_root_pos"][-1] == pytest.approx([0.3, 0, 0.1])
    assert arrays["dof_names"].tolist() == ["reach", "knuckle_x", "knuckle_y", "knuckle_z"]
    assert arrays["dof_pos"][-1] == pytest.approx([0, 0, 0, 0.4], abs=1e-6)


@pytest.mark.parametrize(("bad_step", "valid_frames"), [(0, 0), (1, 1), (25, 3)])
@pytest.mark.parametrize("field", ["qvel", "ctrl"])
def test_divergence_is_a_crash_and_leaves_no_log(
    field, bad_step, valid_frames, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    model, data, recorder = start()

    def explode(step):
        getattr(data, field)[0] = np.nan if step == bad_step else 0

    with caplog.at_level(logging.WARNING, "mujoco"):
        run(model, data, recorder, 60, explode)
    arrays = finish(model, recorder, 7)
    assert recorder.crashed
    assert (arrays["termination"], arrays["valid_frames"]) == ("crash", valid_frames)
    assert "unstable" in caplog.text
    assert not list(tmp_path.iterdir())


def test_a_second_divergence_of_the_same_data_is_seen():
    model, data, first = start()
    for recorder in first, None:
        recorder = recorder or Recorder(
            model, data, fps=50, human="trunk", object="chest", parts=["arm"]
        )
        run(model, data, recorder, 5)
        data.qvel[0] = 1e30
        run(model, data, recorder, 1)
        assert recorder.crashed


def test_skipped_steps_and_resets_are_refused():
    model, data, recorder = start()
    mujoco.mj_step(model, data, 10)
    with pytest.raises(RolloutError, match="after every single mj_step"):
        recorder.record()
    mujoco.mj_resetData(model, data)
    with pytest.raises(RolloutError, match="new Recorder after a reset"):
        run(model, data, recorder, 1)


def named_reference(frames=3):
    return {
        "body_names": [b"finger", b"trunk", b"arm"],
        "ref_body_pos": np.tile([[2, 2, 2], [0, 0, 0], [1, 1, 1]], (frames, 1, 1)),
        "joint_names": ["slide"],
        "ref_object_joint_pos": np.linspace(0, 0.2, frames),
        "part_names": ["hand"],
        "link_names": ["lid"],
        "ref_contact": np.ones((frames, 1, 1)),
    }


def test_a_reference_is_matched_by_name_and_the_file_is_scored(tmp_path):
    model, data, recorder = start()
    run(model, data, recorder, 300)  # one row past the reference
    path = recorder.save(tmp_path / "common_rollout.npz", named_reference(30))
    with np.load(path) as saved:
        assert saved["ref_body_pos"][0, :, 0].tolist() == [0, 1, 2]
        assert saved["ref_contact"][0].tolist() == [[False, True], [False, False]]
    metrics = evaluate(path, "final_metrics_v1")["metrics"]
    assert metrics["completion"]["completed"]
    assert metrics["contact"]["coverage"] == 0


def test_phases_and_active_joints_follow_their_names():
    second = '<joint name="lift" type="slide"/><joint name="slide"'
    model, data, recorder = start(XML.replace('<joint name="slide"', second))
    run(model, data, recorder, 20)
    reference = {
        "joint_names": ["slide", "lift"],
        "ref_object_joint_pos": [[0, 5], [1, 5], [2, 5]],
        "joint_active": [1, 0],
        "ref_phases": [[0, 0, 2]],
    }
    arrays = recorder.arrays(reference)
    assert arrays["ref_object_joint_pos"][2].tolist() == [5, 2]
    assert arrays["joint_active"].tolist() == [False, True]
    assert arrays["ref_phases"].tolist() == [[1, 0, 2]]


def test_the_references_own_file_is_not_overwritten(tmp_path):
    model, data, recorder = start()
    run(model, data, recorder, 20)
    np.savez(tmp_path / "walk.npz", **named_reference())
    with np.load(tmp_path / "walk.npz") as reference, pytest.raises(ValueError, match="an input"):
        recorder.save(tmp_path / "walk.npz", reference)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"body_names": ["toe", "trunk", "arm"]}, "'toe'; valid: trunk, arm, finger"),
        ({"body_names": ["arm", "trunk", "arm"]}, "'arm' stands twice"),
        ({"body_names": ["arm", "trunk"]}, "no column for finger"),
        ({"ref_body_pos": np.zeros((3, 3, 2))}, r"expected numbers of shape \(T, 3, 3\)"),
        ({"ref_contact": np.ones((4, 1, 1))}, "arrays of one length"),
        ({"ref_contacts": 1}, "unknown reference array"),
        ({"fps": 30}, "fps is 30"),
        (named_reference(1), "3 frames were recorded"),
    ],
)
def test_a_reference_that_does_not_fit_is_refused(change, message):
    model, data, recorder = start()
    run(model, data, recorder, 20)
    with pytest.raises(RolloutError, match=message):
        recorder.arrays(named_reference() | change)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"human": "robot"}, "unknown human body 'robot'; valid: trunk, arm"),
        ({"parts": ["panel"]}, "unknown body or geom of the human 'panel'"),
        ({"parts": {"one": "arm", "two": "arm"}}, "'arm' stands twice"),
        ({"links": ["chest"]}, "none moves with joint 'slide'; add its body, 'lid'"),
        ({"bodies": ["arm"]}, "'trunk', is missing"),
        ({"object": "arm"}, "share bodies"),
        ({"fps": 1000}, "at most the 500"),
    ],
)
def test_wrong_names_are_refused(options, message):
    with pytest.raises(RolloutError, match=message):
        start(**options)


def test_a_given_action_holds_until_the_next():
    model, data, recorder = start()
    for step in range(20):
        mujoco.mj_step(model, data)
        recorder.record(action=[step / 10, -1] if step % 10 == 0 else None)
    assert finish(model, recorder)["action"].tolist() == [[0, -1], [0, -1], [1, -1]]
