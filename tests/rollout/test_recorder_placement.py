"""`import mujoco` of an object that the environment has moved in the model."""

import mujoco
import numpy as np
import pytest

from pytest_arthoi.rollout.reader import read_rollout

PANEL = """<body name="panel" pos="1 0 1"><joint name="hinge" pos="0 -.5 0"/>
  <geom type="box" size=".02 .5 .5"/></body>"""
DOORS = {
    "post": f'<body name="post">{PANEL}</body>',
    "panel": PANEL,
    "stand": f'<body name="stand" mocap="true">{PANEL}</body>',
}
SCENE = """<mujoco><worldbody><body name="pelvis" pos=".7 0 1"><geom size=".1"/></body>{}
</worldbody></mujoco>"""


@pytest.fixture
def imported(arthoi, tmp_path, monkeypatch):
    """The door stands 12 cm farther off, and turned. Return the import, and the true poses."""
    monkeypatch.chdir(tmp_path)

    def run(root, keys, model_file="scene.xml", **more):
        (tmp_path / "scene.xml").write_text(SCENE.format(DOORS[root]))
        model = mujoco.MjModel.from_xml_path("scene.xml")
        model.body(root).pos[0] += 0.12
        model.body(root).quat = np.cos(0.05), 0, 0, np.sin(0.05)
        mujoco.mj_saveModel(model, "scene.mjb", None)
        data, rows, truth = mujoco.MjData(model), [], []
        data.qvel = -0.5
        for _ in range(20):  # Saved as users do: xpos is zero in row 0, and then one step late.
            names = ("qpos", "xpos", "xquat", "mocap_pos", "mocap_quat")
            rows.append({name: getattr(data, name).copy() for name in names})
            mujoco.mj_kinematics(model, data)
            truth.append(data.body("panel").xpos.copy())
            mujoco.mj_step(model, data, 10)
        log = {name: np.array([row[name] for row in rows]) for name in names}
        log |= {"body_pos": model.body_pos, "model_body_quat": model.body_quat}
        saved = {key: log[key] for key in keys.split()}
        np.savez("log.npz", fps=50, ref_qpos=log["qpos"], **{"qpos": log["qpos"]} | saved | more)
        names = f"--human pelvis --object {root} --part pelvis --method m --case c"
        done = arthoi(*f"import mujoco log.npz --model {model_file} --out out {names}".split())
        return done, np.array(truth)

    return run


@pytest.mark.parametrize(
    ("root", "keys", "model"),
    [
        *((root, "xpos xquat", "scene.xml") for root in DOORS),
        ("post", "body_pos model_body_quat", "scene.xml"),
        ("panel", "body_pos model_body_quat", "scene.xml"),
        ("stand", "mocap_pos mocap_quat", "scene.xml"),
        ("post", "", "scene.mjb"),
    ],
)
def test_saved_poses_or_a_saved_model_place_the_object(imported, root, keys, model):
    done, truth = imported(root, keys, model)
    assert "stands where" not in done.out
    rollout = read_rollout("out/rollouts/m/c/0.npz")
    for side in ("link_pos", "ref_link_pos"):
        assert rollout[side][:, -1] == pytest.approx(truth, abs=1e-3 if root == "panel" else 1e-6)
    assert np.ptp(rollout["object_root_pos"], axis=0) == pytest.approx(0, abs=1e-6)
    assert np.array_equal(rollout["contact_distance"], rollout["ref_contact_distance"])


def test_a_joint_that_a_reset_set_after_the_kinematics_moves_no_body(imported):
    qpos, xpos = np.full((20, 1), 0.4), np.zeros((20, 4, 3))
    xpos[:, 1:] = [0.7, 0, 1], [0, 0, 0], [1 - 0.5 * np.sin(0.4), 0.5 * np.cos(0.4) - 0.5, 1]
    expected, xpos[0, 3] = xpos[:, 3].copy(), [1, 0, 1]
    imported("post", "", qpos=qpos, xpos=xpos)
    assert read_rollout("out/rollouts/m/c/0.npz")["link_pos"][:, -1] == pytest.approx(expected)


def test_without_them_the_import_says_what_to_save(imported):
    assert "model_body_pos" in imported("post", "")[0].out


def test_links_that_the_log_names_get_the_models_tree(arthoi, tmp_path):
    door = DOORS["post"].replace("<geom", '<body name="knob"/><geom')
    (tmp_path / "scene.xml").write_text(SCENE.format(door))
    qpos, links = np.linspace(0, 1, 9)[:, None], ["knob", "post", "panel"]
    np.savez(tmp_path / "log.npz", fps=50, qpos=qpos, ref_qpos=qpos, link_names=links)
    names = ["--human", "pelvis", "--object", "post", "--method", "m", "--case", "c"]
    paths = [tmp_path / "log.npz", "--model", tmp_path / "scene.xml", "--out", tmp_path]
    arthoi("import", "mujoco", *paths, *names)
    assert read_rollout(tmp_path / "rollouts/m/c/0.npz")["link_parents"].tolist() == [2, -1, 1]


def test_placements_that_do_not_fit_are_refused(imported):
    assert "xpos has shape (20, 2, 3)" in imported("post", "", xpos=np.ones((20, 2, 3)))[0].err
    assert "save data.xquat" in imported("post", "xpos")[0].err
    moving = np.linspace(0, 1, 20)[:, None, None] * np.ones((1, 3))
    assert "save its ref_mocap_pos too" in imported("stand", "", mocap_pos=moving)[0].err
