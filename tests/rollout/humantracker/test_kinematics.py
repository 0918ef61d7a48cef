"""The vectorised kinematics and metrics against MuJoCo and a loop over frames."""

import mujoco
import numpy as np
import pytest

from benchmarks.humantracker_data import StandIn, robot_xml
from benchmarks.humantracker_loop import frame_by_frame
from pytest_arthoi import RolloutError, evaluate, load_protocol
from pytest_arthoi.rollout.humantracker.convert import to_rollout
from pytest_arthoi.rollout.humantracker.robot import in_heading_frame, load_robot, step_back


def test_keypoints_equal_mujocos_in_any_pose(world):
    model, data, bodies = world.stand_in.model, world.stand_in.data, world.stand_in.bodies
    qpos = np.random.default_rng(0).uniform(-3, 3, (36, 2100))  # more than one block
    positions, quaternions = load_robot(world.robot).keypoint_frames(qpos)
    for frame in (0, 2047, 2048, 2099):
        data.qpos = qpos[:, frame]
        mujoco.mj_kinematics(model, data)
        np.testing.assert_allclose(positions[..., frame], data.xpos[bodies], atol=1e-12)
        np.testing.assert_allclose(quaternions[..., frame], data.xquat[bodies], atol=1e-12)


def test_a_scene_may_hold_other_things_beside_the_robot(world):
    expected = load_robot(world.robot)
    ball = '<worldbody><body name="ball"><freejoint/><geom size=".1"/></body>'
    world.robot.write_text(robot_xml().replace("<worldbody>", ball))
    np.testing.assert_equal(vars(load_robot(world.robot)), vars(expected))


def test_the_robots_file_may_have_any_suffix(world):
    expected = load_robot(world.robot).offsets
    renamed = world.robot.rename(world.robot.with_name("g1.mjcf"))
    np.testing.assert_array_equal(load_robot(renamed).offsets, expected)


@pytest.mark.parametrize("speed", [0, 30])
def test_step_back_equals_mujocos(world, speed):
    qpos = world.sources["Daily/walk"]["qpos"][5].astype(float)
    qvel = np.random.default_rng(0).uniform(-speed, speed, 35)
    ours = step_back(qpos[:, None], qvel[:, None])[:, 0]
    mujoco.mj_integratePos(world.stand_in.model, qpos, qvel, -0.001)
    np.testing.assert_allclose(ours, qpos, atol=1e-7)


def test_a_pelvis_that_points_straight_up_is_not_turned():
    qpos = np.r_[2, 3, 0.5, 0.5, 0.5, -0.5, 0.5, np.zeros(29)][:, None]
    np.testing.assert_array_equal(in_heading_frame(qpos, qpos)[:7, 0], [0, 0, *qpos[2:7, 0]])


@pytest.mark.parametrize("rule", ["whole_body", "trunk"])
def test_metrics_equal_the_loop(world, rule):
    protocol = load_protocol("humantracker_v1").config
    protocol["metrics"]["settings"]["drift"]["termination_metric"] = rule
    stand_in, steps = StandIn(1), set()
    for error in (0.02, 0.2, 0.35):
        source = stand_in.motion(110)
        export = stand_in.rollout(source, error=error, jitter=0.01)
        ours = evaluate(to_rollout(export, source, load_robot(world.robot)), protocol)
        theirs = frame_by_frame(stand_in.model, export, source, rule)
        assert ours["metrics"]["tracking"] == pytest.approx(theirs, rel=1e-6)
        steps.add(theirs["termination_step"])
    assert min(steps) < max(steps) == 110


def test_meshes_may_be_absent(world):
    assets = '<asset><mesh name="m" file="absent.stl"/></asset><worldbody>'
    world.robot.write_text(
        robot_xml().replace("<worldbody>", assets).replace('size=".02"', 'type="mesh" mesh="m"')
    )
    assert len(load_robot(world.robot).parents) == 29


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<freejoint/>", "", "a floating pelvis and 29 joints"),
        ('name="pelvis"', 'name="base"', "a floating pelvis and 29 joints"),
        ("left_knee_joint", "knee", "in this order"),
        ("torso_link", "chest", "the bodies pelvis"),
        ('name="left_knee_joint"', 'name="left_knee_joint" type="slide"', "one hinge"),
        ('name="left_knee_joint"', 'name="left_knee_joint" pos="0 0 .1"', "one hinge"),
        ("</mujoco>", "", "cannot be read as MJCF"),
    ],
)
def test_another_robot_is_refused(world, old, new, cause):
    world.robot.write_text(robot_xml().replace(old, new))
    with pytest.raises(RolloutError, match=rf"robot\.xml: .*{cause}"):
        load_robot(world.robot)
