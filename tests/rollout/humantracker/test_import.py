"""`arthoi import humantracker` on generated exports, good and bad."""

import csv
import json

import numpy as np
import pytest

from benchmarks.humantracker_data import robot_xml, write_motions, write_rollout
from pytest_arthoi import RolloutError, evaluate, load_protocol, run_study

WALK, ROLL = "Daily/walk", "Ground/roll"


@pytest.fixture
def run(arthoi, world):
    def run(*arguments):
        options = ("--motions", world.motions, "--robot", world.robot, "--out", world.out)
        return arthoi("import", "humantracker", *(arguments or [world.export]), *options)

    return run


def export_all(world, tracker="one", root=None):
    return [write_rollout(root or world.export, tracker, *item) for item in world.blocks.items()]


def rows(world):
    with (world.out / "manifest.csv").open() as manifest:
        return list(csv.DictReader(manifest))


def record(world, row=0, protocol="humantracker_v1"):
    return evaluate(world.out / rows(world)[row]["rollout"], protocol)


def first_rows(arrays, frames):
    return {key: array[:frames] for key, array in arrays.items()}


def test_manifest(run, world):
    export_all(world)
    assert run().status == 0
    assert (world.out / "manifest.csv").read_text().splitlines() == [
        "method,case,seed,object,category,rollout",
        "one,Daily_walk,0,Daily_walk,Daily,rollouts/one/0/Daily_walk.npz",
        "one,Ground_roll,0,Ground_roll,Ground,rollouts/one/0/Ground_roll.npz",
    ]
    assert record(world)["success"] is record(world, protocol="sonic_v1")["success"] is True


def test_together_or_one_at_a_time_gives_one_manifest(run, world, tmp_path):
    export_all(world, "a", tmp_path / "a")
    write_rollout(tmp_path / "b", "b", WALK, world.blocks[WALK])
    run(tmp_path / "a", tmp_path / "b")
    together, world.out = rows(world), tmp_path / "apart"
    for name in "bab":
        result = run(tmp_path / name)
    assert rows(world) == together
    assert [row["method"] for row in together] == ["a", "a", "b", "b"]
    assert "Replaced the earlier import of b" in result.out


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_trackers_imported_apart_owe_each_others_motions(run, world, tmp_path, order):
    (world.motions / "test.json").unlink()
    export_all(world, "a", tmp_path / "a")
    write_rollout(tmp_path / "b", "b", WALK, world.blocks[WALK])
    _, second = (run(tmp_path / name) for name in order)
    assert "b has no rollout of Ground_roll" in second.err
    assert [(row["method"], row["category"]) for row in rows(world)] == [
        (method, category) for method in "ab" for category in ("Daily", "Ground")
    ]


def test_seeds_methods_and_added_columns_are_kept(run, world):
    export_all(world)
    run()
    manifest = world.out / "manifest.csv"
    manifest.write_text(
        manifest.read_text().replace("rollout\n", "rollout,note\n").replace("z\n", "z,x\n")
    )
    for options in ((), ("--seed", 1), ("--method", "../other")):
        assert run(world.export, *options).status == 0
    kept = {(row["method"], row["seed"], row["note"]) for row in rows(world)}
    assert kept == {("one", "0", "x"), ("one", "1", ""), ("../other", "0", "")}
    assert len(list((world.out / "rollouts").rglob("*.npz"))) == 6


def test_two_runs_of_one_tracker_are_not_merged(run, world, tmp_path):
    for name in "ab":
        export_all(world, "one", tmp_path / name)
    assert "--method or --seed" in run(tmp_path / "a", tmp_path / "b").err


def test_the_last_of_repeated_lines_counts(run, world):
    export_all(world)
    export_all(world)
    rerun = world.stand_in.rollout(world.sources[WALK], error=0)
    write_rollout(world.export, "one", WALK, rerun, npz_name="rerun.npz")
    assert run().status == 0
    assert len(rows(world)) == 2
    assert record(world)["metrics"]["tracking"]["joint_pos_mae"] == 0


def test_an_absent_rollout_keeps_its_row_and_loses_its_earlier_file(run, world):
    walk, _ = export_all(world)
    run()
    walk.unlink()
    result = run()
    assert (result.status, walk.name in result.err) == (0, True)
    assert [(world.out / row["rollout"]).exists() for row in rows(world)] == [False, True]


def test_a_listed_motion_that_no_tracker_ran_keeps_its_row(run, world):
    write_motions(world.motions, world.sources | {"Daily/hop (2) é": world.sources[WALK]})
    export_all(world)
    assert "one has no rollout of Daily_hop_2" in run().err
    assert [row["case"] for row in rows(world)] == ["Daily_hop_2", "Daily_walk", "Ground_roll"]


@pytest.mark.parametrize("frames", [0, 1, 7, 19])
@pytest.mark.parametrize("block", [None, "qpos", "qvel", "action"])
def test_a_non_finite_frame_fails(run, world, frames, block):
    blocks = world.blocks[WALK]
    if block:
        blocks[block][frames, 0] = np.inf
        write_rollout(world.export, "one", WALK, blocks)
    else:
        cut = first_rows(blocks, frames)
        write_rollout(world.export, "one", WALK, cut, truncated_nonfinite_at=frames)
    assert run().status == 0
    code, paper = record(world), record(world, protocol="sonic_v1")
    for result in (code, paper):
        assert (result["success"], result["failure_reason"]) == (False, "crash")
        assert result["metrics"]["tracking"]["termination_step"] == frames + 1
        assert result["metrics"]["tracking"]["length_ratio"] == (frames + 1) / 20
    assert code["metrics"]["tracking"]["joint_pos_mae"] is None
    errors = np.abs(blocks["joint_pos"] - blocks["ref_joint_pos"])[:frames]
    expected = pytest.approx(errors.mean()) if frames else None
    assert paper["metrics"]["tracking"]["mpjpe"] == expected


@pytest.mark.parametrize(("frames", "known"), [(2, 0), (3, 3), (4, 6)])
def test_very_short_motions_have_only_the_derivatives_that_exist(run, world, frames, known):
    write_motions(world.motions, {WALK: first_rows(world.sources[WALK], frames)})
    write_rollout(world.export, "one", WALK, first_rows(world.blocks[WALK], frames))
    run()
    tracking = record(world)["metrics"]["tracking"]
    assert sum(value is not None for value in tracking.values()) == 12 + known


def test_a_motion_of_one_frame_imports_and_cannot_be_scored(run, world):
    write_motions(world.motions, {WALK: first_rows(world.sources[WALK], 1)})
    write_rollout(world.export, "one", WALK, first_rows(world.blocks[WALK], 1))
    assert run().status == 0
    with pytest.raises(RolloutError, match=r"Daily_walk\.npz: .*at least 2"):
        record(world)


def test_a_source_in_parts_and_without_keypoints_gives_the_same(run, world):
    export_all(world)
    run()
    before, source = record(world)["metrics"]["tracking"], world.sources[WALK]
    parts = np.split(source.pop("qpos"), [3, 7], axis=1)
    source |= dict(zip(("root_pos", "root_rot", "dof_pos"), parts, strict=True))
    del source["kpt2gv_pose"]
    write_motions(world.motions, world.sources)
    assert run().status == 0
    assert record(world)["metrics"]["tracking"] == pytest.approx(before, rel=1e-5)


def cut_file(path):
    path.write_bytes(path.read_bytes()[:-30])


def reexport(world, changes=None, frames=None, **meta):
    blocks = first_rows(world.blocks[ROLL], frames) | (changes or {})
    write_rollout(
        world.export, "one", ROLL, {k: v for k, v in blocks.items() if v is not None}, **meta
    )


def relist(world, *paths):
    listed = [{"path": path, "category": "Daily"} for path in paths]
    (world.motions / "test.json").write_text(json.dumps(listed))


def resource(world, **changes):
    write_motions(world.motions, world.sources | {ROLL: world.sources[ROLL] | changes})


FAULTS = {
    "Ground_roll.npz: is ": lambda w: cut_file(next(w.export.rglob("*roll.npz"))),
    "rollouts.jsonl: line 2: is cut off": lambda w: cut_file(w.export / "rollouts.jsonl"),
    "rollouts.jsonl: cannot be read": lambda w: (w.export / "rollouts.jsonl").unlink(),
    "rollouts.jsonl: lists no rollout": lambda w: (w.export / "rollouts.jsonl").write_text("\n"),
    "line 3: fps: found 30": lambda w: reexport(w, fps=30),
    "line 3: log_folder: found '..'": lambda w: reexport(w, log_folder=".."),
    "roll.npz: has 12 frames, but its line": lambda w: reexport(w, num_frames=13),
    "roll.npz: has 5 frames and truncated_nonfinite_at is None": lambda w: reexport(w, frames=5),
    "roll.npz: lacks qvel": lambda w: reexport(w, {"qvel": None}),
    "qpos has shape (12, 30), expected (12, 36)": lambda w: reexport(
        w, {"qpos": np.ones((12, 30))}
    ),
    "roll.npz: qvel is an object array": lambda w: reexport(w, {"qvel": np.full((12, 35), None)}),
    "robot.xml: is not the robot that ran": lambda w: w.robot.write_text(robot_xml(shin_m=0.301)),
    "robot.xml: no such file": lambda w: w.robot.unlink(),
    "roll.npz: is listed in": lambda w: (w.motions / "Ground/roll.npz").unlink(),
    "its ref_pose is not that of": lambda w: resource(w, qpos=np.ones((12, 36))),
    "qvel is not finite in row 0": lambda w: resource(w, qvel=np.full((12, 35), np.nan)),
    "test.json: lists Daily/walk.npz twice": lambda w: relist(w, *["Daily/walk.npz"] * 2),
    "must start with Daily/ and have no ..": lambda w: relist(w, "Daily/../Ground/roll.npz"),
    "are both Daily_walk": lambda w: write_motions(w.motions, {"Daily/x/walk": w.sources[WALK]}),
    "manifest.csv: line 1: has no column method": lambda w: (w.out / "manifest.csv").write_text(
        "my,notes\n"
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_input_names_its_file_and_changes_nothing(run, world, message):
    def files():
        return {path: path.is_file() and path.stat().st_ino for path in world.out.rglob("*")}

    export_all(world)
    run()
    FAULTS[message](world)
    before, result = files(), run()
    assert result.status == 2
    assert message in result.err
    assert files() == before


@pytest.mark.parametrize(("protocol", "valid"), [("humantracker_v1", 1), ("sonic_v1", 2)])
def test_a_study_keeps_crashed_and_absent_motions_in_the_denominator(
    run, arthoi, world, protocol, valid
):
    write_motions(world.motions, world.sources | {"Daily/hop": world.sources[WALK]})
    write_rollout(world.export, "one", WALK, world.blocks[WALK])
    reexport(world, frames=5, truncated_nonfinite_at=5)
    run()
    results = world.out / "results"
    study = arthoi("study", world.out / "manifest.csv", "--protocol", protocol, "--out", results)
    assert study.status == 0
    records = list(map(json.loads, (results / "records.jsonl").read_text().splitlines()))
    assert [record["failure_reason"] for record in records] == ["missing", None, "crash"]
    summary = json.loads((results / "summary.json").read_text())
    overall = summary["humantracker"]["visible"]["one"]["overall_summary"]
    assert (overall["total"], overall["valid"], overall["success_rate"]) == (3, valid, 1 / 3)


def test_a_summary_leaves_out_what_the_protocol_does_not_report(run, world):
    write_rollout(world.export, "one", WALK, world.blocks[WALK])
    run()
    settings = load_protocol("sonic_v1").config["metrics"]["settings"]
    report = ["sonic.length_ratio", "sonic.mpjpe"]  # no verdict, and no executed_frames
    mine = {"schema_version": 2, "protocol": "mine", "settings": settings, "report": report}
    summary = run_study(world.out / "manifest.csv", {"metrics": mine}).summary
    overall = summary["humantracker"]["visible"]["one"]["overall_summary"]
    assert overall == {"total": 2, "valid": 1, "avg_traj_length": 1, "error_count": 1}
