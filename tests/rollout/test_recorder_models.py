"""The Recorder on models and loops that are not the plainest: each with its right value."""

import mujoco
import numpy as np
import pytest

from pytest_arthoi import Recorder, RolloutError, evaluate, reference_from
from tests.rollout.test_recorder import XML, finish, run, start

EMPTY = mujoco.MjModel.from_xml_string("<mujoco/>")


def needs(field):
    return pytest.mark.skipif(not hasattr(EMPTY, field), reason=f"this MuJoCo has no {field}")


# A hand of 1 kg rests on the lid of a box, which rests on the floor.
RESTING = """<mujoco><option gravity="0 0 -10" cone="{{cone}}">{flag}</option><worldbody>
  <geom type="plane" size="1 1 1"/>
  <body name="chest" pos="0 0 .1"><joint name="lift" type="slide" range="-1 1"/>
    <geom type="box" size=".3 .3 .1" mass="2"/></body>
  <body name="trunk" pos="0 0 .3"><body name="arm"><joint type="slide" damping="20"/>{hand}</body>
  </body></worldbody>{more}</mujoco>"""


def resting(hand='<geom size=".1" mass="1"/>', flag="", more="", cone="pyramidal", ctrl=None):
    model, data, recorder = start(RESTING.format(hand=hand, flag=flag, more=more), cone)
    data.ctrl = ctrl or 0
    run(model, data, recorder, 600)
    return data, recorder.arrays()


@needs("tree_sleep_policy")
def test_sleeping_bodies_keep_their_weight():
    data, arrays = resting(flag='<flag sleep="enable"/>')
    assert (data.ntree_awake, data.nefc) == (0, 0)
    assert arrays["skip_checks"].tolist() == ["padding"]
    assert arrays["contact_force"][20:, 0, 0] == pytest.approx(10, rel=0.01)
    assert arrays["environment_force"][20:, 0] == pytest.approx(30, rel=0.01)


@needs("geom_adhesion")
@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_adhesion_is_not_added_to_the_normal_force(cone):
    _, arrays = resting('<geom size=".1" mass="1" adhesion="50"/>', cone=cone)
    assert arrays["contact_force"][-1, 0, 0] == pytest.approx(10, rel=0.01)
    assert arrays["part_force"][-1, 0] == pytest.approx(10, rel=0.01)


def test_a_suction_cup_on_the_hand_is_no_motor_of_the_object():
    cup = '<actuator><adhesion body="arm" gain="50" ctrlrange="0 1"/></actuator>'
    data, arrays = resting(more=cup, ctrl=1)
    assert data.qfrc_actuator[0] == pytest.approx(50)
    assert arrays["object_actuation"] == pytest.approx(0)


@pytest.mark.parametrize("rigid", ["true", "false"])
def test_a_flex_on_the_hand_is_the_hand(rigid):
    pad = f"""<geom size=".01" pos="0 0 .3" mass="1"/>
      <flexcomp name="pad" type="grid" dim="2" count="2 2 1" spacing=".1 .1 .1" radius=".02"
        pos="0 0 -.08" mass=".001" rigid="{rigid}">{'<pin id="0 1 2"/>' * (rigid == "false")}
        <edge equality="{"true" if rigid == "false" else "false"}"/></flexcomp>"""
    data, arrays = resting(pad)
    on_floor = on_pad = 0
    for contact in data.contact:  # A pyramid's four edges add up to the normal force.
        force = data.efc_force[contact.efc_address :][:4].sum()
        on_floor, on_pad = (
            on_floor + force * (0 in contact.geom),
            on_pad + force * (-1 in contact.geom),
        )
    assert on_pad > 5
    assert arrays["contact_force"][-1, 0, 0] == pytest.approx(on_pad, rel=0.02)
    assert arrays["environment_force"][-1, 0] == pytest.approx(on_floor, rel=0.02)
    assert arrays["contact_distance"][-1, 0, 0] <= 0


@needs("actuator_ctrladr")
def test_an_actuator_may_have_several_controls():
    xml = XML.replace("<actuator>", '<actuator><pid joint="slide" kp="0" kv="0"/>')
    model, data, recorder = start(xml)
    data.ctrl = 0, 0, 1
    run(model, data, recorder, 20)
    arrays = finish(model, recorder)
    assert arrays["action"].tolist() == [[0.5]] * 3
    assert arrays["dof_torque_limit"].tolist() == [20]


@pytest.mark.parametrize("how", ["weld", "carried", "standing"])
def test_an_arm_that_a_mocap_body_moves_has_no_saturation(how):
    xml = XML.replace('name="trunk"', 'name="trunk" mocap="true"')
    if how == "weld":
        xml = XML.replace("</worldbody>", '<body name="lead" mocap="true"/></worldbody>')
        xml = xml.replace(
            "<actuator>", '<equality><weld body1="lead" body2="arm"/></equality><actuator>'
        )
    model, data, recorder = start(xml)
    data.ctrl = 2

    def lead(step):
        data.mocap_pos[0, 0] = step * 1e-4 * (how != "standing")

    run(model, data, recorder, 50, lead)
    efforts = {"action", "dof_torque", "dof_torque_limit"}
    assert efforts & {*finish(model, recorder)} == (efforts if how == "standing" else set())


def test_steps_in_dm_controls_order_give_the_forces_of_plain_steps():
    crates = "".join(
        f'<body pos="1.2 {y} 0" euler="20 {40 * y} 0"><freejoint/>'
        '<geom type="box" size=".1 .1 .1"/></body>'
        for y in (-0.7, 0.7)
    )
    forces = []
    for steps in ([mujoco.mj_step], [mujoco.mj_step2, mujoco.mj_step1]):
        model, data, recorder = start(
            XML.replace('<body name="trunk">', crates + '<body name="trunk">')
        )
        data.qvel[[0, 6]] = 0.5, 0.3
        mujoco.mj_forward(model, data)
        for _ in range(500):
            data.ctrl = 2 * np.cos(3 * data.time) ** 2
            for step in steps:
                step(model, data)
            recorder.record()
        forces.append(recorder.arrays()["contact_force"])
    assert forces[0].max() > 10
    assert forces[1] == pytest.approx(forces[0], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("joints", "moved"),
    [
        ('<joint name="first" pos="0 .5 0"/>', 0),
        ('<joint name="first" type="slide" range="-1 1"/>', 0),
        ('<joint name="first" type="slide"/>', 0.2),  # a carriage
        ('<joint name="first" type="slide"/><joint type="slide" axis="1 0 0"/><joint/>', 0.2),
    ],
)
def test_a_door_that_hangs_from_the_world_is_not_its_own_base(joints, moved):
    model, data, recorder = start(XML.replace('<geom name="base"', joints + '<geom name="base"'))
    data.joint("first").qpos = 0.2
    run(model, data, recorder, 10)
    arrays = recorder.arrays()
    assert arrays["object_root_pos"][-1] == pytest.approx([0.3, 0, moved], abs=1e-6)
    assert arrays["object_root_quat"][-1] == pytest.approx([1, 0, 0, 0])


def test_long_episodes_and_early_looks_give_the_same_rows():
    def episode(look):
        model, data, recorder = start(fps=250)
        data.ctrl = 1
        for step in range(1200):
            run(model, data, recorder, 1)
            if look and step % 101 == 0:
                recorder.reference(np.zeros((3, 2)))
                recorder.arrays()
        return recorder.arrays()

    plain, looked = episode(False), episode(True)
    assert len(plain["contact_force"]) == len(plain["body_pos"]) == 601
    assert all(np.array_equal(plain[key], looked[key]) for key in plain)


def push(strength, reference=None, **task):
    model, data, recorder = start()
    data.ctrl = strength
    run(model, data, recorder, 300)
    return recorder.arrays(reference, **task)


def test_a_recorded_run_is_the_reference_for_others():
    reference = reference_from(push(0.5))
    assert reference["ref_contact"][:, 0, 1].any() and not reference["ref_contact"][:5].any()
    record = evaluate(push(0.5, reference), "final_metrics_v1")
    assert (record["success"], record["metrics"]["contact"]["coverage"]) == (True, 1)
    assert record["metrics"]["human"]["mpjpe_global_mm"] == 0
    assert not evaluate(push(0, reference), "final_metrics_v1")["success"]
    with pytest.raises(RolloutError, match=r"pass reference_from\(run\)"):
        push(0.5, push(0.5))
    with pytest.raises(RolloutError, match="has crashed"):
        reference_from(push(0.5) | {"termination": "crash"})


def test_a_goal_needs_no_reference():
    goal = {"slide": 0.1}
    assert [evaluate(push(s, goal=goal), "goal_outcome_v1")["success"] for s in (0.5, 0)] == [
        True,
        False,
    ]
    for bad, message in [({"lid": 1}, "'lid'; valid: slide"), ({}, "is empty"), (0.1, "a number")]:
        with pytest.raises(RolloutError, match=message):
            push(0, goal=bad)


def test_data_that_is_not_mujocos_own_is_named():
    model, _, _ = start()
    with pytest.raises(RolloutError, match=r"data: found builtins\.dict; .* MJX"):
        Recorder(model, {}, fps=50, human="trunk", object="chest", parts=["arm"])


def test_the_distance_is_the_least_over_all_pairs_of_geoms():
    random = np.random.default_rng(0)

    def heap():
        return "".join(
            f'<geom type="{kind}" size="{"{} {} {}".format(*random.uniform(0.02, 0.1, 3))}" '
            f'pos="{"{} {} {}".format(*random.normal(0, 0.1, 3))}" '
            f'euler="{"{} {} {}".format(*random.uniform(0, 180, 3))}"/>'
            for kind in ("sphere", "capsule", "box", "cylinder", "ellipsoid")
        )

    bodies = "".join(
        f'<body name="{name}"><freejoint/>{heap()}</body>' for name in ("arm", "chest")
    )
    model, data, recorder = start(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>", human="arm")
    motion = random.normal(0, 0.2, (200, 14))
    expected = []
    for data.qpos in motion:
        mujoco.mj_kinematics(model, data)
        pairs = [(one, other) for one in range(5) for other in range(5, 10)]
        least = min(mujoco.mj_geomDistance(model, data, *pair, 0.5, None) for pair in pairs)
        expected.append(least if least < 0.5 else np.inf)
    found = recorder.reference(motion)["ref_contact_distance"][:, 0, 0]
    assert min(expected) < 0 and max(expected) == np.inf
    assert found == pytest.approx(expected, abs=1e-5)


def test_an_object_may_have_several_roots():
    oven = '<body name="oven" pos="0 2 0"><joint name="flap"/><geom size=".1"/></body>'
    xml = XML.replace('<body name="trunk">', oven + '<body name="trunk">')
    model, data, recorder = start(xml, object=["chest", "oven"])
    data.ctrl, data.joint("flap").qvel = 0.5, -1
    run(model, data, recorder, 300)
    arrays = recorder.arrays(goal={"slide": 0.1, "flap": -0.5})
    assert arrays["link_names"].tolist() == ["oven", "chest", "lid"]
    assert arrays["link_parents"].tolist() == [-1, -1, 1]
    assert arrays["object_root_pos"][-1] == pytest.approx([0.3, 0, 0])
    assert evaluate(arrays, "goal_outcome_v1")["success"]
