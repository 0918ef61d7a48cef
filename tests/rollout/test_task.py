"""R12: joint types and links from a URDF or an MJCF file."""

import numpy as np
import pytest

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
        ({"joint_types": ["prismatic"]}, "has revolute (R12)"),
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
