"""Joint types, links and their tree from a URDF or an MJCF file."""

import mujoco
import numpy as np
import pytest

from pytest_arthoi.rollout.reader import read_rollout
from tests.rollout.samples import door, refusal, save, score, without

URDF = """<robot name="door">
  <link name="frame"/>
  <link name="leaf"><visual><geometry><mesh filename="absent.obj"/></geometry></visual></link>
  <link name="panel"/>
  <joint name="hinge" type="revolute"><parent link="frame"/><child link="leaf"/></joint>
  <joint name="glue" type="fixed"><parent link="leaf"/><child link="panel"/></joint>
  <transmission name="t"><joint name="hinge"/></transmission>
</robot>"""
MJCF = """<mujoco>
  <default><default class="sliding"><joint type="slide"/></default></default>
  <asset><mesh name="m" file="absent.obj"/></asset>
  <worldbody><body name="frame"><freejoint name="base"/>
    <body name="panel"><joint name="hinge"/><geom type="mesh" mesh="m"/></body>
    <body name="tray" childclass="sliding"><joint name="rail"/></body>
  </body></worldbody>
</mujoco>"""


@pytest.fixture(params=[("door.urdf", URDF), ("door.xml", MJCF)], ids=["urdf", "mjcf"])
def task(request, tmp_path):
    name, text = request.param
    (tmp_path / name).write_text(text.replace("\n", "\r\n"), "utf-8-sig")
    return tmp_path / name


def test_types_and_links_are_supplied_and_agreeing_ones_accepted(task):
    assert score(without(door(), "joint_types", "joint_links"), urdf=task) == score(door())
    assert score(door() | {"joint_types": ["Continuous"]}, urdf=task) == score(door())


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"joint_types": ["prismatic"]}, "has revolute"),
        ({"joint_links": ["frame"]}, "'frame' for the joint 'hinge'"),
        ({"joint_names": ["hnige"]}, "'hnige'; valid: hinge"),
    ],
)
def test_a_disagreement_is_an_error(task, change, expected):
    assert expected in refusal(door() | change, urdf=task)


def test_the_type_comes_from_the_default_class_and_never_from_the_name(tmp_path):
    (path := tmp_path / "door.xml").write_text(MJCF)
    arrays = without(door(), "joint_types", "joint_links")
    arrays |= {"joint_names": ["rail"], "link_names": ["frame", "tray"]}
    assert score(arrays, urdf=path)["metrics"]["object_motion"]["motion_type"] == "prismatic"
    assert "choosing from hinge, rail" in refusal(without(arrays, "joint_names"), urdf=path)


def test_a_supplied_type_is_screened_for_degrees(task):
    arrays = without(door(), "joint_types") | {"ref_object_joint_pos": np.linspace(0, 90, 101)}
    assert "degrees" in refusal(arrays, urdf=task)


@pytest.mark.parametrize("text", ["", "<robot", "<sdf/>", "<mujoco><nonsense/></mujoco>", None])
def test_an_unusable_task_file_is_named(tmp_path, text):
    if text is not None:
        (tmp_path / "bad.xml").write_text(text)
    assert refusal(door(), urdf=tmp_path / "bad.xml").startswith(f"{tmp_path / 'bad.xml'}: ")


@pytest.mark.parametrize(
    ("clip", "urdf"), [("laptop", "laptop"), ("waffleiron", "waffleiron_6dof")]
)
def test_real_urdfs_without_their_meshes(shared_data, tmp_path, clip, urdf):
    """The lid is 0.05 rad off throughout, and every body 30 mm; six base joints play no part."""
    arrays = without(
        dict(np.load(shared_data / "arctic" / f"{clip}.npz")), "joint_types", "joint_links"
    )
    arrays["object_joint_pos"] = arrays["ref_object_joint_pos"].astype(float) + 0.05
    arrays["body_pos"] = arrays["ref_body_pos"] + [0.03, 0, 0]
    arrays["contact_force"] = 2.0 * arrays["ref_contact"]
    record = score(save(tmp_path / "r.npz", arrays), urdf=shared_data / "urdf" / f"{urdf}.urdf")
    metrics = record["metrics"]
    assert (record["success"], metrics["object_motion"]["motion_type"]) == (True, "revolute")
    assert metrics["object_motion"]["active_position_mae"] == pytest.approx(0.05)
    assert metrics["human"]["mpjpe_global_mm"] == pytest.approx(30)
    assert metrics["contact"]["required_frames"] == arrays["ref_contact"][:, :, 1].any(axis=1).sum()


LATCH = """<mujoco><worldbody><body name="frame"><body name="leaf"><joint name="hinge"/>
  <geom size=".1"/><body name="panel"/><body><body name="grip"><body name="pad"/></body></body>
  <body name="lever"><joint name="latch"/><geom size=".1"/></body>
</body></body></worldbody></mujoco>"""


@pytest.mark.parametrize(
    ("links", "parents"),
    [
        ("frame leaf grip pad lever", [-1, 0, 1, 2, 1]),
        ("lever pad leaf", [2, 2, -1]),
        ("grip panel lever frame table", [1, 3, 1, -1, -1]),  # the panel stands for the leaf
    ],
)
@pytest.mark.parametrize("name", ["door.xml", "door.mjb"])
def test_each_link_rides_on_the_nearest_listed_one(tmp_path, name, links, parents):
    (tmp_path / "door.xml").write_text(LATCH)
    mujoco.mj_saveModel(mujoco.MjModel.from_xml_string(LATCH), str(tmp_path / "door.mjb"), None)
    arrays = without(door(), "joint_links", "ref_contact", "contact_force")
    rollout = read_rollout(arrays | {"link_names": links.split()}, urdf=tmp_path / name)
    assert rollout["link_parents"].tolist() == parents


def test_a_urdf_gives_the_tree_unless_the_rollout_states_one(tmp_path):
    (path := tmp_path / "door.urdf").write_text(URDF)
    arrays = without(door(), "joint_links", "ref_contact", "contact_force")
    arrays["link_names"] = ["panel", "frame", "leaf"]
    assert read_rollout(arrays, urdf=path)["link_parents"].tolist() == [2, -1, 1]
    stated = arrays | {"link_parents": [-1, -1, -1]}
    assert read_rollout(stated, urdf=path)["link_parents"].tolist() == [-1, -1, -1]


def test_links_in_a_loop_are_refused(tmp_path):
    (path := tmp_path / "door.urdf").write_text(URDF.replace('t link="frame"', 't link="panel"'))
    assert "form a loop" in refusal(door(), urdf=path)


@pytest.mark.parametrize("name", ["door.mjcf", "door.XML", "door", "door.xml.bak"])
def test_any_file_that_mujoco_loads_is_read_with_its_includes(tmp_path, name):
    (tmp_path / "part.xml").write_text(MJCF)
    loose = '\n<?xml version="1.0"?><!-- a -- b --><mujoco><include file="part.xml"/></mujoco>'
    (tmp_path / name).write_text(loose)
    arrays = without(door(), "joint_types", "joint_links")
    assert score(arrays, urdf=tmp_path / name) == score(door())
