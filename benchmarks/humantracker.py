"""HumanTracker's metrics against a loop over frames. Run: python -m benchmarks.humantracker"""

import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.humantracker_data import StandIn, robot_xml, write_motions, write_rollout
from benchmarks.humantracker_loop import frame_by_frame
from benchmarks.timing import best_seconds, show
from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.rollout.humantracker.convert import SCORED_BLOCKS, tracked_arrays
from pytest_arthoi.rollout.humantracker.export import read_export
from pytest_arthoi.rollout.humantracker.importer import import_exports
from pytest_arthoi.rollout.humantracker.motions import motion_of
from pytest_arthoi.rollout.humantracker.robot import load_robot

PROTOCOL = load_protocol("humantracker_v1")


def compare(folder: Path, frames: int) -> None:
    stand_in = StandIn()
    source = stand_in.motion(frames)
    export = stand_in.rollout(source, jitter=0.01)
    write_motions(folder / "motions", {"Daily/walk": source})
    write_rollout(folder / "export", "tracker", "Daily/walk", export)
    (folder / "robot.xml").write_text(robot_xml())
    robot, (entry,) = load_robot(folder / "robot.xml"), read_export(folder / "export")
    motion = motion_of(entry, folder / "motions")
    scored = {key: export[key] for key in SCORED_BLOCKS}
    imported = folder / "rollouts/tracker/0/Daily_walk.npz"

    def record(export: dict, source: dict) -> dict:
        return evaluate(tracked_arrays(export, source, robot), PROTOCOL)

    def loop_on_files() -> dict:
        with np.load(entry.path) as own, np.load(motion.path) as followed:
            wanted = ("qpos", "qvel", "kpt2gv_pose", "foot_contact")
            arrays = {key: own[key] for key in scored}, {key: followed[key] for key in wanted}
        return frame_by_frame(stand_in.model, *arrays)

    def import_and_score() -> dict:
        import_exports([entry.root], motions=folder / "motions", robot=robot.source, out=folder)
        return evaluate(imported, PROTOCOL)

    ours, theirs = import_and_score()["metrics"]["tracking"], loop_on_files()
    np.testing.assert_allclose([ours[name] for name in theirs], list(theirs.values()), rtol=1e-5)
    arrays = tracked_arrays(scored, source, robot)
    loop, loop_files, on_arrays, metrics, on_export, on_imported, whole = best_seconds(
        lambda: frame_by_frame(stand_in.model, export, source),
        loop_on_files,
        lambda: record(scored, source),
        lambda: evaluate(arrays, PROTOCOL),
        lambda: record(entry.read(SCORED_BLOCKS), motion.read()),
        lambda: evaluate(imported, PROTOCOL),
        import_and_score,
        budget_s=4,
    )
    print(f"{frames} frames; the loop does {frames / loop:,.0f} a second. Times as fast as it:")
    show("  on a rollout's arrays", loop / metrics, at_least=50)
    show("  on an export's arrays, with the kinematics", loop / on_arrays, at_least=50)
    show("  from an imported rollout's file", loop_files / on_imported, at_least=20)
    show("  from the export's and the motion's files", loop_files / on_export, at_least=20)
    show("  with a whole import: all blocks read, checked and written", loop_files / whole)


def whole_export(folder: Path, motions: int = 16, frames: int = 1000) -> None:
    """An import reads several motions at once, so this figure grows with the number of cores."""
    stand_in = StandIn()
    source = stand_in.motion(frames)
    export, names = stand_in.rollout(source, jitter=0.01), [f"Daily/{n}" for n in range(motions)]
    write_motions(folder / "motions", dict.fromkeys(names, source))
    for name in names:
        write_rollout(folder / "export", "tracker", name, export)
    (robot := folder / "robot.xml").write_text(robot_xml())

    def import_and_score() -> list[dict]:
        import_exports([folder / "export"], motions=folder / "motions", robot=robot, out=folder)
        return [evaluate(path, PROTOCOL) for path in folder.glob("rollouts/*/*/*.npz")]

    loop, whole = best_seconds(
        lambda: frame_by_frame(stand_in.model, export, source), import_and_score, budget_s=4
    )
    label = f"a whole import of {motions} motions on {os.cpu_count()} cores, and their records"
    show(label, motions * loop / whole, at_least=20)


if __name__ == "__main__":
    for length in (300, 1000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch), length)
    with tempfile.TemporaryDirectory() as scratch:
        whole_export(Path(scratch))
