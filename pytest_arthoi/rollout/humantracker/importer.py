"""Turn exports into rollouts and one manifest, with a row for each tracker and motion."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.rollout.humantracker.blocks import BLOCKS, TOKENS
from pytest_arthoi.rollout.humantracker.checks import check_robot, check_source
from pytest_arthoi.rollout.humantracker.convert import to_rollout
from pytest_arthoi.rollout.humantracker.export import Entry, read_export
from pytest_arthoi.rollout.humantracker.motions import Motion, motion_of, read_motion_list
from pytest_arthoi.rollout.humantracker.robot import Robot, load_robot
from pytest_arthoi.rollout.humantracker.rows import plan_rows, rollout_file
from pytest_arthoi.rollout.importing.listed_rows import MANIFEST, Row
from pytest_arthoi.rollout.importing.staging import Change, importing_into, rows_in
from pytest_arthoi.storage.files import StrPath

_Runs: TypeAlias = dict[str, dict[str, Entry]]
"""Entries by method, then by motion."""

_MOST_THREADS = 8
"""Decompressing an export, most of the work, runs outside Python's lock."""


@dataclass
class Imported:
    """What an import did."""

    manifest: Path
    rollouts: int = 0
    absent: list[str] = field(default_factory=list)
    """For each scheduled rollout that does not exist, a sentence that names it."""
    replaced: list[str] = field(default_factory=list)
    """The methods whose earlier import with this seed was replaced."""


def import_exports(
    exports: Sequence[StrPath],
    *,
    motions: StrPath,
    robot: StrPath,
    out: StrPath,
    motion_list: StrPath | None = None,
    method: str | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Imported:
    """Add the trackers of HumanTracker exports to a folder of rollouts and its manifest.

    Args:
        exports: Folders that hold a `rollouts.jsonl`.
        motions: The folder of the source motions.
        robot: The G1's MJCF file.
        out: The folder. If any file is unusable, it stays as it was.
        motion_list: The motions that each tracker must run, besides those that any tracker ran. The
            default is `test.json` in `motions`, if it is there.
        method: Another name for the exports' one tracker.
        seed: The number of this run of the tracker.
        progress: Is called with the number of motions done, and the number of all.

    Returns:
        The path `manifest`, the number of `rollouts`, and a sentence for each that is `absent`.
    """
    root, out, model = Path(motions), Path(out), load_robot(robot)
    runs = _runs(exports, method)
    listed = Path(motion_list or root / "test.json")
    known = read_motion_list(listed, root) if motion_list or listed.exists() else []
    schedule = _schedule(known, [entry for own in runs.values() for entry in own.values()], root)
    result = Imported(out / MANIFEST)
    rows_in(result.manifest.parent)  # Another command's manifest is refused before any work.
    categories = {motion.motion_id: motion.category for motion in schedule}

    def change(earlier: list[Row]) -> Change:
        plan = plan_rows(earlier, {(name, str(seed)) for name in runs}, categories)
        result.replaced = plan.replaced
        result.absent += [f"{row['method']} has no rollout of {row['case']}" for row in plan.owed]
        # An earlier import's rollout must not be used for one that is absent now.
        stale = [file for file in plan.files if not (draft / file).exists()]
        result.rollouts = len(plan.files) - len(stale)
        return Change(plan.rows, stale)

    with importing_into(out, change) as draft:
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        try:
            write = partial(_write_motion, runs, model, seed, draft)
            for done, absent in enumerate(threads.map(write, schedule), 1):
                result.absent += absent
                progress(done, len(schedule))
        finally:
            threads.shutdown(cancel_futures=True)
    return result


def _write_motion(runs: _Runs, robot: Robot, seed: int, folder: Path, motion: Motion) -> list[str]:
    """Write each method's rollout of one motion, and return a sentence for each that is absent."""
    absent, read_source = [], cache(motion.read)
    for method, entries in runs.items():
        entry = entries.get(motion.motion_id)
        if entry is None:
            absent.append(f"{method} has no rollout of {motion.motion_id}")
        elif not entry.path.exists():
            absent.append(f"{entry.path} is absent")
        else:
            export, source = entry.read(), read_source()
            check_source(entry, export, motion, source)
            check_robot(entry, export, robot)
            path = folder / rollout_file(method, str(seed), motion.motion_id)
            path.parent.mkdir(parents=True, exist_ok=True)
            arrays = to_rollout(export, source, robot)
            arrays[TOKENS] = np.hstack([export[key] for key in BLOCKS], dtype=np.float32)
            np.savez(path, **arrays)
    return absent


def _runs(exports: Sequence[StrPath], method: str | None) -> _Runs:
    """Several exports may each hold a part of one tracker's run."""
    entries = [entry for export in exports for entry in read_export(export)]
    if method and len(trackers := sorted({entry.tracker for entry in entries})) > 1:
        raise ArthoiError(f"--method names one tracker, but there are {', '.join(trackers)}")
    runs: _Runs = {}
    for entry in entries:
        first = runs.setdefault(method or entry.tracker, {}).setdefault(entry.motion_id, entry)
        if first.path.resolve() != entry.path.resolve():
            raise RolloutError(
                f"{entry.root} and {first.root} both hold {entry.motion_id} of {entry.tracker}; "
                "import them one at a time, each with its own --method or --seed"
            )
    return runs


def _schedule(listed: list[Motion], entries: list[Entry], root: Path) -> list[Motion]:
    ran = list(dict.fromkeys(motion_of(entry, root) for entry in entries))
    named = {motion.path for motion in ran}  # An export's name for a motion is preferred.
    schedule: dict[str, Motion] = {}
    for motion in ran + [motion for motion in listed if motion.path not in named]:
        if (first := schedule.setdefault(motion.motion_id, motion)) != motion:
            raise RolloutError(
                f"{first.path} and {motion.path} are both {motion.motion_id}, so one rollout "
                "overwrites the other in an export; rename one and run it again"
            )
    return [schedule[motion_id] for motion_id in sorted(schedule)]
