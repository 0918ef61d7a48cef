"""`arthoi import pair | batched | hdmi | mujoco`"""

import json
import subprocess
import sys

import numpy as np
import pytest
import yaml

from pytest_arthoi import ArthoiError, evaluate, save_rollouts
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.manifest import read_manifest
from tests.rollout.samples import (
    BODIES,
    SIMULATED,
    assert_same,
    door,
    layout,
    refusal,
    rows,
    save,
    score,
    without,
)  # fmt: skip

NAMES = ("--method", "m", "--case", "007", "--object", "NA")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported():
    return [row.path for row in read_manifest("out/manifest.csv")]


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def pair(arthoi):
    """The reference is saved like a rollout, with its bodies in the other order."""
    save("run.npz", {k: v for k, v in door().items() if not k.startswith("ref_")})
    reference = {name: door()[name][:, ::-1] for name in SIMULATED[:3]}
    own = {"fps": 50, "body_names": BODIES[::-1], "ref_contact": door()["ref_contact"]}
    save("ref.npz", reference | own)
    return lambda *more: arthoi(
        "import", "pair", "--reference", "ref.npz", "--out", "out", *NAMES, *more
    )


def test_two_files_are_joined_by_name_and_listed_in_a_manifest(pair):
    assert pair("run.npz").status == 0
    (row,) = read_manifest("out/manifest.csv")
    assert (*row.key, row.object, row.scheduled_frames) == ("m", "007", "0", "default", "NA", 101)
    assert score(row.path) == score(door())


def test_further_imports_add_rows_and_never_overwrite_unasked(pair, tmp_path):
    pair("run.npz")
    before = listing(tmp_path / "out")
    assert "already there" in pair("run.npz").err
    assert "a case has one" in pair("run.npz", "--seed", 1, "--object", "other").err
    assert "spells --method" in pair("run.npz", "--method", "M").err
    assert "given twice" in pair("run.npz", "./run.npz", "--seed", 1).err
    assert "is an input" in pair(imported()[0], "--replace").err
    assert "absent.npz: cannot be read" in pair("run.npz", "absent.npz", "--replace").err
    assert listing(tmp_path / "out") == before
    pair("run.npz", "--seed", 1)
    pair("run.npz", "--method", "../up")
    assert all(path.resolve().is_relative_to(tmp_path / "out/rollouts") for path in imported())
    pair("run.npz", "--replace", "--seed", 5)
    assert [(row.method, row.seed) for row in read_manifest("out/manifest.csv")] == [
        ("../up", "0"),
        ("m", "5"),
    ]
    assert len(list(tmp_path.glob("out/**/*.npz"))) == 2


def test_a_private_case_stays_private_in_rows_that_are_added(pair, tmp_path):
    pair("run.npz")
    header, row = (manifest := tmp_path / "out/manifest.csv").read_text().splitlines()
    manifest.write_text(f"{header},split\n{row},private\n")
    pair("run.npz", "--method", "other")
    assert [row.split for row in read_manifest(manifest)] == ["private"] * 2


def test_a_reference_at_another_rate_or_with_other_names_is_refused(pair):
    reference = dict(np.load("ref.npz"))
    save("ref.npz", reference | {"fps": 30})
    assert "`reference: {fps: 30}`" in pair("run.npz").err
    save("ref.npz", reference | {"body_names": ["hip", *BODIES[1:]]})
    assert "unknown name 'pelvis'; valid: hip, head" in pair("run.npz").err


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("shows_next", [True, False])
def test_a_batched_log_is_split_into_its_episodes(arthoi, tmp_path, axis, shows_next):
    """Of 250 rows, the episodes that start by row 149 could reach frame 100."""
    lengths = [[101, 101, 48], [40, 1, 101, 30, 78]]
    frames = np.array([np.concatenate([np.arange(n) for n in own]) for own in lengths])
    fell, out_of_time = np.zeros((2, 2, 251), bool)
    for environment, own in enumerate(lengths):
        for end, length in list(zip(np.cumsum(own), own, strict=True))[:-1]:
            (out_of_time if length == 101 else fell)[environment, end - (not shows_next)] = True
    log = {name: door()[name][frames] for name in SIMULATED}
    log |= {"terminated": fell[:, :250], "time_outs": out_of_time[:, :250]}
    save("log.npz", door() | {name: array.swapaxes(0, axis) for name, array in log.items()})
    done = {"key": ["terminated", "time_outs"], "shows_next_episode": shows_next}
    content = layout(
        {"termination": {"flags": {"terminated": "fall"}}}, done=done, environments={"axis": axis}
    )
    (tmp_path / "layout.yaml").write_text(yaml.safe_dump(content))
    command = ("import", "batched", "log.npz", "--layout", "layout.yaml", "--out", "out", *NAMES)
    assert "whatever their result: 2." in arthoi(*command).out
    expected = [
        score(rows(door(), np.s_[:n]) | {"termination": "completed" if n == 101 else "fall"})
        for n in (101, 101, 40, 1, 101, 30)
    ]
    assert [score(path) for path in imported()] == expected
    assert "Imported 2 rollouts" in arthoi(*command, "--episodes", 1, "--replace").out
    assert [score(path)["success"] for path in imported()] == [True, False]


SCENE = """<mujoco>
  <asset>{asset}</asset>
  <worldbody>
    <body name="pelvis"><freejoint/><geom {shape}/>
      <body name="hand" pos="0.5 0 0"><geom size="0.1"/></body>
    </body>
    <body name="cabinet" pos="2 0 1"><geom size="0.1" pos="0 0 3"/>
      <body name="tray"><joint name="rail" type="slide" axis="1 0 0"/><geom size="0.2"/></body>
    </body>
  </worldbody>
</mujoco>"""


@pytest.fixture
def mujoco(arthoi, tmp_path):
    """The pelvis faces +y, so the hand is 0.5 m along y from it. The tray slides out 0.3 m."""
    qpos = np.tile([1, -0.5, 1, 0.5**0.5, 0, 0, 0.5**0.5, 0], (50, 1))
    qpos[:, 7] = np.linspace(0, 0.3, 50)

    def run(*more, meshes_absent=False, **arrays):
        mesh = {"asset": '<mesh name="m" file="absent.stl"/>', "shape": 'type="mesh" mesh="m"'}
        scene = SCENE.format(**mesh if meshes_absent else {"asset": "", "shape": 'size="0.1"'})
        (tmp_path / "scene.xml").write_text(scene)
        save("log.npz", {"qpos": qpos + np.eye(8)[2] * 0.1, "ref_qpos": qpos} | arrays)
        options = ("--model", "scene.xml", "--human", "pelvis", "--object", "cabinet", "--fps", 25)
        return arthoi("import", "mujoco", "log.npz", *options, "--out", "out", *NAMES[:4], *more)

    run.qpos = qpos
    return run


def test_poses_come_from_forward_kinematics_and_forces_from_nowhere(mujoco):
    assert mujoco(meshes_absent=True).status == 0
    rollout = read_rollout(imported()[0])
    assert rollout["body_pos"][7] == pytest.approx(np.array([[1, -0.5, 1.1], [1, 0, 1.1]]))
    assert rollout["ref_link_pos"][-1, 1] == pytest.approx([2.3, 0, 1])
    assert (rollout.names("joint_types"), rollout.names("joint_links")) == (["prismatic"], ["tray"])
    assert not [name for name in rollout if "force" in name or "contact" in name]
    assert "contact_force" in refusal(imported()[0])


def test_parts_give_distances_between_surfaces(mujoco):
    assert mujoco("--part", "hand").status == 0
    # From x = 1 to x = 2, less the radii of 0.1 and 0.2, is past the 0.5 m at which "far" begins.
    assert read_rollout(imported()[0])["ref_contact_distance"][0, 0, 1] == np.inf
    mujoco("--part", "hand", "--replace", ref_qpos=mujoco.qpos + np.eye(8)[0] * 0.6)
    assert read_rollout(imported()[0])["ref_contact_distance"][0, 0, 1] == pytest.approx(
        0.1, abs=1e-6
    )


def test_logged_forces_are_kept_under_their_own_names(mujoco):
    touch = np.ones((50, 1, 1))
    mujoco(contact_force=3 * touch, ref_contact=touch, part_names=["hand"], link_names=["tray"])
    record = score(imported()[0])
    assert (record["success"], record["metrics"]["contact"]["coverage"]) == (True, 1)
    assert record["metrics"]["human"]["mpjpe_global_mm"] == pytest.approx(100)


def test_a_clock_that_starts_again_is_a_crash_and_a_nan_ends_the_prefix(mujoco):
    mujoco(time=np.r_[0:30, 0:20] / 25)
    rollout = read_rollout(imported()[0])
    assert (rollout.termination, rollout.valid_frames) == ("crash", 30)
    mujoco("--replace", qpos=np.where(np.arange(50)[:, None] == 12, np.nan, mujoco.qpos))
    assert read_rollout(imported()[0]).finite_frames == 12


def test_a_log_that_does_not_fit_its_model_is_refused(mujoco):
    assert "expected (frames, 8)" in mujoco(qpos=np.zeros((50, 7))).err
    assert "time has 500 rows a second" in mujoco(time=np.arange(50) / 500).err
    assert "'pelvsi'; valid: pelvis, hand" in mujoco("--human", "pelvsi").err
    assert "'fell' looks like" in mujoco(fell=True).err
    assert "is not the model's" in mujoco(joint_names=["x"], object_actuation=np.ones(50)).err


def test_the_hdmi_reference_with_a_perturbed_copy(arthoi, shared_data, tmp_path):
    """The robot is 0.1 m off, the door turns 0.8 as far, and the wrist presses on even rows."""
    folder = shared_data / "hdmi"
    motion = dict(np.load(folder / "push_door/motion.npz"))
    motion["body_pos_w"][:, :28, 0] += 0.1
    angle = motion["joint_pos"][:, 29].copy()
    motion["joint_pos"][:, 29] = angle[0] + 0.8 * (angle - angle[0])
    required = motion["object_contact"][:, 0]
    save("labels.npz", motion)
    save("run.npz", motion | {"contact_force": 9.0 * (np.arange(573) % 2 == 0)})
    command = (
        "import",
        "hdmi",
        folder / "push_door",
        "--urdf",
        folder / "door.xml",
        "--out",
        "out",
    )
    command += ("--part", "right_wrist")
    assert arthoi(*command, "run.npz", "labels.npz", "--method", "m").status == 0
    metrics = (record := score(imported()[0]))["metrics"]
    assert metrics["human"]["mpjpe_global_mm"] == pytest.approx(100)
    assert metrics["human"]["mpjpe_root_aligned_mm"] == pytest.approx(0, abs=1e-9)
    assert metrics["object_root"]["translation_mm"] == 0
    assert metrics["object_motion"]["idle_ratio"] == pytest.approx(0.2)
    assert metrics["progress"]["value"] == pytest.approx(0.8, abs=0.01)
    assert metrics["contact"]["coverage"] == pytest.approx(required[::2].sum() / required.sum())
    assert "contact_force" in refusal(imported()[1])

    # The reference alone, joined with a rollout in the format, gives the same.
    assert arthoi(*command).status == 0
    own = dict(np.load(imported()[0]))
    save("own.npz", without(own, *(name for name in own if name.startswith("ref_"))))
    arthoi("import", "pair", "own.npz", "--reference", "out/push_door.npz", "--out", "out", *NAMES)
    assert_same(score(imported()[2]), record)

    meta = json.loads((folder / "push_door/meta.json").read_text())
    (tmp_path / "meta.json").write_text(json.dumps(meta | {"fps": 60}))
    assert "reference: {fps: 50}" in arthoi(*command, "run.npz", "--method", "other").err


def test_replace_keeps_the_row_of_another_method_that_names_the_same_absent_file(pair, tmp_path):
    pair("run.npz")
    manifest = tmp_path / "out/manifest.csv"
    lost = "m,007,1,NA,,missing.npz,,101,\nother,007,1,NA,,missing.npz,,101,\n"
    manifest.write_text(
        manifest.read_text() + lost + "other,007,2,NA,,rollouts/m/007/2.npz,,101,\n"
    )
    assert pair("run.npz", "--replace").status == 0
    assert [(row.method, row.seed) for row in read_manifest(manifest)] == [
        ("other", "1"), ("other", "2"), ("m", "0")
    ]  # fmt: skip
    assert "would get its result" in pair("run.npz", "--seed", 2).err


def test_a_name_is_never_a_live_formula_in_the_manifest(pair, tmp_path):
    pair("run.npz", "--method", "=1+1")
    assert (tmp_path / "out/manifest.csv").read_text().splitlines()[1].startswith("'=1+1,")
    assert "already there" in pair("run.npz", "--method", "=1+1").err
    assert [row.method for row in read_manifest("out/manifest.csv")] == ["=1+1"]


def test_a_log_of_qpos_that_restarts_with_no_clock_is_refused(mujoco):
    frames = np.arange(50)
    walk = np.c_[0.02 * frames, np.tile([0, 1, 1, 0, 0, 0], (50, 1)), 0.004 * frames]
    assert "first pose at row 45" in mujoco(qpos=walk[frames % 45], ref_qpos=walk).err


LAB = '''
from pathlib import Path
import numpy as np
from pytest_arthoi import save_rollouts

def angles(log: Path, out: Path, method: str = "ours"):
    """Import a table of hinge angles."""
    task = dict(fps=50, joint_names=["hinge"], joint_types=["revolute"], object_joint_goal=[1.0])
    rollouts = (task | {"object_joint_pos": row} for row in np.loadtxt(log))
    save_rollouts(rollouts, out, method=method, case="c", object="o", columns={"category": "door"})
'''


def test_another_package_adds_an_importer(tmp_path):
    (tmp_path / "lab.py").write_text(LAB)
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arthoi.importers]\nangles = lab:angles\n")
    (tmp_path / "log.txt").write_text("0 0.5 1\n0 0.25 0.5\n")
    command = [sys.executable, "-m", "pytest_arthoi", "import"]
    assert "Import a table" in subprocess.check_output([*command, "--help"], text=True)
    subprocess.check_call([*command, "angles", "log.txt", "out", "--method", "theirs"])
    found = read_manifest("out/manifest.csv")
    assert [(row.method, row.category) for row in found] == [("theirs", "door")] * 2
    assert [evaluate(row.path, "goal_outcome_v1")["success"] for row in found] == [True, False]


def test_saving_no_rollout_or_a_refused_one_changes_nothing(tmp_path):
    names = {"method": "m", "case": "c", "object": "o", "replace": True}
    save_rollouts([door()], "out", **names)
    before = listing(tmp_path)
    for rollouts, words in ([], "no rollout"), ([door(), door() | {"fps": 0}], "fps is"):
        with pytest.raises(ArthoiError, match=words):
            save_rollouts(rollouts, "out", **names)
    assert listing(tmp_path) == before
