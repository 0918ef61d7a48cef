"""D2 with meshes, on shapes whose answer is known."""

import sys

import numpy as np
import pytest
import trimesh
from pytest import approx

from pytest_arthoi import RolloutError, evaluate
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.protocols.papers.replay import CUBE_FACES, REPLAY, cube
from tests.papers.rollouts import figures

POKING = REPLAY.poking(0.02).having(valid_frames=2)
NO_OBJECT = POKING.without("mesh_")
KNOWN = {"max_depth_mm": 20, "mean_vertices": 4, "mean_volume_cm3": 200}


def found(rollout, urdf=None):
    section = figures(rollout, "mesh_penetration", urdf)
    return section and {name: section[name] for name in KNOWN}


def with_object(points, faces, links=1):
    return POKING.having(
        mesh_points=points, mesh_faces=faces, mesh_face_links=np.broadcast_to(links, len(faces))
    )


def test_a_sphere_in_a_cube_gives_the_cap():
    ball = trimesh.creation.icosphere(4, radius=0.05)
    centre = REPLAY["link_pos"][:, 1:] + [0, 0, 0.13]
    rollout = POKING.without("skin").having(
        skin_points=centre + ball.vertices, skin_faces=ball.faces
    )
    cap_cm3 = np.pi * 2**2 * (5 - 2 / 3)
    inside = np.count_nonzero(ball.vertices[:, 2] < -0.03)
    expected = {"max_depth_mm": 20, "mean_vertices": inside, "mean_volume_cm3": cap_cm3}
    assert found(rollout) == approx(expected, rel=0.01)


def test_depth_in_a_turned_torus_equals_trimesh():
    ring, random = trimesh.creation.torus(0.1, 0.04, 16, 8), np.random.default_rng(0)
    local, quat = random.uniform(-0.15, 0.15, (400, 3)), np.array([0.3, -1.0, 0.5, 0.8])
    world = trimesh.transform_points(local, trimesh.transformations.quaternion_matrix(quat))
    rollout = with_object(ring.vertices, ring.faces).without("skin").set("link_quat", quat)
    depths = trimesh.proximity.signed_distance(ring, local)
    assert found(rollout.having(skin_points=REPLAY["link_pos"][:, 1:] + world)) == approx(
        {
            "max_depth_mm": 1000 * depths.max(),
            "mean_vertices": sum(depths > 0),
            "mean_volume_cm3": None,
        }
    )


@pytest.mark.parametrize(
    "rollout",
    [
        with_object(cube(0.2), CUBE_FACES[:, ::-1]),
        with_object(cube(0.2)[CUBE_FACES].reshape(-1, 3), np.arange(36).reshape(-1, 3)),
        with_object(np.vstack([cube(0.2), cube(0.18)]), np.vstack([CUBE_FACES, CUBE_FACES + 8])),
        with_object(
            np.vstack([cube(0.2), cube(0.2) + np.array([0, 0, 0.1])]),
            np.vstack([CUBE_FACES, CUBE_FACES + 8]),
            np.repeat([1, 0], 12),
        ),
        POKING.having(skin_faces=CUBE_FACES[:, ::-1]),
        POKING.having(skin_faces=CUBE_FACES[:-2]),
    ],
    ids=["inside out", "loose triangles", "nested", "two links", "skin inside out", "open wrist"],
)
def test_meshes_as_people_have_them(rollout):
    assert found(rollout) == approx(KNOWN)


def test_a_bar_between_the_vertices_still_has_a_volume():
    bar = with_object(cube(1) * [0.01, 0.01, 1], CUBE_FACES)
    assert found(bar) == approx({"max_depth_mm": 0, "mean_vertices": 0, "mean_volume_cm3": 10})


def test_an_open_object_has_depths_and_no_volume():
    assert found(with_object(cube(0.2), CUBE_FACES[2:])) == approx(
        KNOWN | {"mean_volume_cm3": None}
    )


@pytest.mark.parametrize("array", ["mesh_faces", "skin_faces", "mesh_face_links"])
def test_an_index_out_of_range_is_refused(array):
    with pytest.raises(RolloutError, match=f"{array} runs from"):
        found(POKING.having(**{array: POKING[array] + 1}))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "pytest_arthoi.metrics.utils.solids", raising=False)
    monkeypatch.setitem(sys.modules, "igl", None)
    with pytest.raises(ArthoiError, match=r"pytest-arthoi\[mesh\]"):
        found(POKING)
    assert evaluate(POKING, "final_metrics_v1")["success"] is False


def urdf(folder, geometry):
    path = folder / "box.urdf"
    path.write_text(f"""
    <robot name="box">
      <link name="base"/><link name="lid"/>
      <link name="knob">
        <collision><origin xyz="0 -.3 0"/><geometry>{geometry}</geometry></collision>
      </link>
      <joint name="hinge" type="continuous">
        <origin xyz="1 2 3" rpy="1 0 0"/><parent link="base"/><child link="lid"/>
      </joint>
      <joint name="weld" type="fixed">
        <origin xyz="0 .3 0"/><parent link="lid"/><child link="knob"/>
      </joint>
    </robot>""")
    return path


@pytest.mark.parametrize(
    "geometry",
    [
        '<box size=".2 .2 .2"/>',
        '<cylinder radius=".2" length=".2"/>',
        '<mesh filename="cube.stl" scale=".001 .001 .001"/>',
    ],
)
def test_geometry_from_a_urdf(tmp_path, geometry):
    trimesh.Trimesh(cube(1) * [200, 300, 400] - [0, 0, 100], CUBE_FACES).export(
        tmp_path / "cube.stl"
    )
    assert found(NO_OBJECT, urdf(tmp_path, geometry)) == approx(KNOWN, rel=1e-5)


@pytest.mark.parametrize(
    ("geom", "volume_m3"),
    [
        ('type="sphere" size=".02"', 4 / 3 * np.pi * 0.02**3),
        ('type="ellipsoid" size=".01 .02 .03"', 4 / 3 * np.pi * 6e-6),
        ('type="capsule" size=".01 .03"', np.pi * 0.01**2 * (0.06 + 0.04 / 3)),
    ],
)
def test_geometry_from_an_mjcf_within_a_scene(tmp_path, geom, volume_m3):
    path = tmp_path / "scene.xml"
    path.write_text(f"""
    <mujoco><worldbody><geom type="plane" size="0 0 1"/>
      <body name="base"><body name="lid" pos="1 0 0"><joint name="hinge"/>
        <geom {geom} pos="0 0 .13"/><geom size="1" contype="0" conaffinity="0"/>
      </body></body>
    </worldbody></mujoco>""")
    assert found(NO_OBJECT, path)["mean_volume_cm3"] == approx(volume_m3 * 1e6, rel=0.01)


def test_absent_meshes_give_null_and_say_why(tmp_path):
    path = urdf(tmp_path, '<mesh filename="gone.stl"/>')
    with pytest.warns(UserWarning, match=r"mesh penetration is null.*gone\.stl"):
        assert found(NO_OBJECT, path) is None
