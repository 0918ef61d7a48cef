"""HDF5 and Parquet files, built as their projects write them and read by the manual's layouts."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import evaluate
from pytest_arthoi.inspection import inspect_rollout
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.manifest import read_manifest
from tests.rollout.samples import SIMULATED, door, refusal, save, score, without

h5py = pytest.importorskip("h5py")
pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

EXAMPLES = Path(__file__).parents[2] / "examples" / "layouts"
LAYOUTS = {path.stem: path.read_text("utf-8") for path in EXAMPLES.glob("*.yaml")}
PROGRESS = [1, 0.5, 0.25, 0, 0.75, 1, 1, 0.5, 0, 1, 0.125]
"""Of eleven episodes, so that an alphabetical order would show."""


def joint(episode):
    """The n + 1 states of an episode of n steps, on the way to a goal of 0.3."""
    return np.linspace(0, 0.3 * PROGRESS[episode], 21 + episode)


def among(values, column, columns):
    array = np.full((len(values), columns), 7.0)
    array[:, column] = values
    return array


def robomimic(folder):
    with h5py.File(path := folder / "low_dim.hdf5", "w") as file:
        file["mask/train"] = np.array(["demo_0"], "S")
        for number in range(11):
            demo, q = file.create_group(f"data/demo_{number}"), joint(number)
            demo["states"], demo["actions"] = among(q, 10, 23), np.zeros((len(q), 7))
            demo["dones"], demo["obs/object"] = (q > 0.2).astype(int), np.zeros((len(q), 14))
            demo.attrs.update(num_samples=len(q), model_file="<mujoco/>")
        file["data"].attrs["env_args"] = "{}"
    return path


def maniskill(folder, fails=()):
    with h5py.File(path := folder / "trajectory.h5", "w") as file:
        for number in range(11):
            traj, q = file.create_group(f"traj_{number}", track_order=True), joint(number)
            traj["env_states/articulations/cabinet"] = among(q, 13, 15)
            traj["success"] = traj["terminated"] = q[1:] > 0.29
            traj["truncated"] = np.arange(1, len(q)) == len(q) - 1
            if fails:
                traj["fail"] = np.isin(np.arange(len(q) - 1), fails)
    return path


def isaaclab(folder):
    with h5py.File(path := folder / "dataset.hdf5", "w") as file:
        file.attrs["format_version"] = 1
        file.create_group("data").attrs["env_args"] = '{"env_name": "", "type": 2}'
        for number in range(11):
            demo, q = file.create_group(f"data/demo_{number}"), among(joint(number), 3, 4)
            pose = np.tile([0.8, 0, 0.4, 0, 0, 0.6, 0.8], (len(q), 1))
            for group, rows in ("initial_state", np.s_[:1]), ("states", np.s_[1:]):
                for key, values in ("joint_position", q), ("root_pose", pose):
                    name = f"{group}/articulation/cabinet/{key}"
                    demo.create_dataset(name, data=values[rows], compression="gzip")
            demo.attrs.update(num_samples=len(q) - 1, seed=number, success=False)
    return path


def lerobot(folder, change=lambda table: table):
    (folder / "meta").mkdir(exist_ok=True)
    (folder / "data/chunk-000").mkdir(parents=True, exist_ok=True)
    feature = {"dtype": "float32", "shape": [2], "names": ["handle", "door"]}
    info = {"fps": 20, "features": {"observation.environment_state": feature}}
    (folder / "meta/info.json").write_text(json.dumps(info))
    q = [joint(number) for number in range(11)]
    states = among(np.concatenate(q), 1, 2).astype("f4")
    table = pa.table({
        "observation.environment_state": pa.FixedSizeListArray.from_arrays(states.ravel(), 2),
        "observation.image": [{"bytes": b"png", "path": None}] * len(states),
        "language_events": [[{"text": "open"}] * (row % 2) for row in range(len(states))],
        "frame_index": np.concatenate([np.arange(len(each)) for each in q]),
        "episode_index": np.repeat(range(11), [len(each) for each in q]),
    })  # fmt: skip
    pq.write_table(change(table), path := folder / "data/chunk-000/file-000.parquet")
    return path


WRITERS = [robomimic, maniskill, isaaclab, lerobot]


def layout_of(writer, index=None):
    content = yaml.safe_load(LAYOUTS[writer.__name__])
    content["episodes"] |= {} if index is None else {"index": index}
    return content


@pytest.mark.parametrize("writer", WRITERS)
def test_every_episode_is_imported_in_its_order(arthoi, tmp_path, writer):
    path, layout = writer(tmp_path), tmp_path / "layout.yaml"
    layout.write_text(LAYOUTS[writer.__name__])
    names = ["--method", "m", "--case", "c", "--object", "o", "--out", tmp_path / "out"]
    assert "Imported 11" in arthoi("import", "batched", path, "--layout", layout, *names).out
    files = [row.path for row in read_manifest(tmp_path / "out/manifest.csv")]
    records = [evaluate(file, "goal_outcome_v1") for file in files]
    assert [r["metrics"]["goal"]["progress"] for r in records] == pytest.approx(PROGRESS)
    assert [r["metrics"]["completion"]["valid_frames"] for r in records] == list(range(21, 32))
    assert evaluate(path, "goal_outcome_v1", layout=layout_of(writer, 10)) == records[10]
    for index in (None, 11):
        assert "11 episodes, numbered 0 to 10" in refusal(path, layout=layout_of(writer, index))


@pytest.mark.parametrize("writer", WRITERS)
def test_inspect_finds_the_episodes(arthoi, tmp_path, writer):
    path = writer(tmp_path)
    assert "The first of 11 episodes" in arthoi("inspect", path).out
    assert yaml.safe_load(inspect_rollout(path).draft)["episodes"] == layout_of(writer)["episodes"]
    served = inspect_rollout(path, layout=layout_of(writer))
    assert (served.protocols["goal_outcome_v1"]["usable"], served.warnings) == (True, [])


def test_a_flag_for_each_step_describes_the_state_after_it(tmp_path):
    path, layout = maniskill(tmp_path, fails=[9]), layout_of(maniskill, 0)
    assert "'fail' looks like" in refusal(path, layout=layout)
    layout["arrays"]["termination"] = {"flags": {"fail": "early_termination"}}
    assert read_rollout(path, layout=layout).valid_frames == 10


def test_the_quaternions_of_isaac_lab_3_are_never_read_with_w_first(tmp_path):
    path, layout = isaaclab(tmp_path), layout_of(isaaclab, 0)
    key = "articulation/cabinet/root_pose"
    entry = {"key": f"states/{key}", "first_row": f"initial_state/{key}", "components": "3:7"}
    layout["arrays"]["object_root_quat"] = entry
    assert "{object_root_quat: {order: xyzw}}" in refusal(path, layout=layout)
    entry["order"] = "xyzw"
    assert read_rollout(path, layout=layout)["object_root_quat"][0].tolist() == [0.8, 0, 0, 0.6]


def test_the_rows_of_a_table_are_put_in_order_and_must_be_complete(tmp_path):
    def read(change):
        return read_rollout(lerobot(tmp_path, change), layout=layout_of(lerobot, 0))

    shuffled = read(lambda table: table.take(np.arange(len(table))[::-1]))
    assert shuffled["object_joint_pos"][:, 0] == pytest.approx(joint(0))
    for rows in (np.r_[0:5, 6:21], np.r_[5:21]):
        path = lerobot(tmp_path, lambda table, rows=rows: table.take(rows))
        assert "expected each frame" in refusal(path, layout=layout_of(lerobot, 0))
    assert "holds 11 episodes" in refusal(lerobot(tmp_path))


def test_files_with_the_formats_own_names_need_no_layout(tmp_path):
    with h5py.File(tmp_path / "r.h5", "w") as file:
        for name, array in without(door(), "fps").items():
            file[name] = array.tolist()
        file.attrs["fps"] = 50
    per_row = {k: (v if v.ndim > 1 else np.stack([v] * 101)).tolist() for k, v in door().items()}
    pq.write_table(pa.table(per_row), tmp_path / "r.parquet")
    assert score(tmp_path / "r.h5") == score(tmp_path / "r.parquet") == score(door())
    run = save(tmp_path / "run.npz", {name: door()[name] for name in ("fps", *SIMULATED)})
    assert score(run, layout={"reference": {"file": "r.h5"}}) == score(door())


@pytest.mark.parametrize("writer", [robomimic, lerobot])
@pytest.mark.parametrize("command", [["inspect"], ["score", "--protocol", "goal_outcome_v1"]])
def test_a_damaged_or_absent_file_gets_one_line(arthoi, tmp_path, writer, command):
    path = writer(tmp_path)
    path.write_bytes(path.read_bytes()[:-300])
    for file in (path, path.with_stem("absent")):
        done = arthoi(*command, file)
        assert (done.status, done.err.count("\n")) == (2, 1)
        assert done.err.startswith(f"arthoi: {file}: cannot be read as")


def test_a_damaged_or_repeated_name_gets_a_message(tmp_path):
    path = lerobot(tmp_path, lambda table: table.append_column("frame_index", table["frame_index"]))
    assert "duplicate name 'frame_index'" in refusal(path)
    path.write_bytes(path.read_bytes().replace(b"language", b"\xffanguage"))
    assert "cannot be read as Parquet" in refusal(path)
    with h5py.File(path := robomimic(tmp_path), "a") as file:
        file["data/demo_0"].create_dataset(b"\xff", data=0)
    assert "is not UTF-8" in refusal(path, layout=layout_of(robomimic, 0))


@pytest.mark.parametrize("link", ["hard", "soft", "external"])
def test_an_array_behind_a_link_is_seen(tmp_path, link):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["flag"] = np.arange(21) > 9
    with h5py.File(path := robomimic(tmp_path), "a") as file:
        demo = file["data/demo_0"]
        demo["a"], demo["obs/up"] = np.arange(21) > 9, h5py.SoftLink(demo.name)
        demo["obs/image"] = h5py.ExternalLink("not_copied.h5", "image")
        demo["fallen"] = {
            "hard": demo["a"],
            "soft": h5py.SoftLink(demo["a"].name),
            "external": h5py.ExternalLink("other.h5", "flag"),
        }[link]
    layout = layout_of(robomimic, 0)
    assert "'fallen' looks like" in refusal(path, layout=layout)
    layout["arrays"]["termination"] = {"flags": {"fallen": "fall"}}
    assert read_rollout(path, layout=layout).valid_frames == 10


def test_a_data_set_past_the_limit_is_refused_before_it_is_decoded(tmp_path):
    with h5py.File(path := tmp_path / "huge.h5", "w") as file:
        file["fps"] = 50
        file.create_dataset("body_pos", (10**6, 10**4, 3), "f8", chunks=True)
    assert "past the limit of 2 GiB" in refusal(path)


def test_a_missing_library_is_named_with_its_extra(arthoi, tmp_path, monkeypatch):
    path = robomimic(tmp_path)
    monkeypatch.setitem(sys.modules, "h5py", None)
    monkeypatch.delitem(sys.modules, "pytest_arthoi.rollout.hdf5", raising=False)
    monkeypatch.delattr("pytest_arthoi.rollout.hdf5", raising=False)
    assert "pytest-arthoi[hdf5]" in arthoi("inspect", path).err
