"""Checks, layouts, the batched import and `arthoi inspect`: `python -m benchmarks.layout`."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engine import PROTOCOL, rollout
from benchmarks.timing import best_seconds, show
from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.checks import checked
from pytest_arthoi.rollout.importing.folder import Destination
from pytest_arthoi.rollout.importing.logs import Reading, import_logs
from pytest_arthoi.rollout.layout import load_layout
from pytest_arthoi.rollout.reader import read_rollout

NO_ENDINGS = {"termination": "absent", "valid_frames": "absent"}
STEPS, EPISODE_FRAMES = 500, 240


def disguised(arrays: dict[str, Any], *, converted: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the arrays under other keys, and their layout. `converted` adds mm, deg and xyzw."""
    foreign, entries = {}, {}
    for name, array in arrays.items():
        entry = entries[name] = {"key": f"x_{name}"}
        if converted and name.endswith("_pos"):
            entry["unit"], factor = ("deg", 180 / np.pi) if "joint" in name else ("mm", 1000)
            array = array * np.float32(factor)
        if converted and name.endswith("_quat"):
            entry["order"], array = "xyzw", np.roll(array, -1, axis=-1)
        foreign[entry["key"]] = array
    return foreign, {"arrays": entries | NO_ENDINGS}


def reading(folder: Path) -> None:
    ours, theirs = folder / "ours.npz", folder / "theirs.npz"
    for frames, dtype in (300, "f4"), (3_000, "f4"), (30_000, "f4"), (3_000, "f8"):
        arrays = rollout(frames, dtype=dtype)
        for save in (np.savez, np.savez_compressed):
            save(ours, **arrays)
            for converted in (False, True):
                foreign, content = disguised(arrays, converted=converted)
                save(theirs, **foreign)
                layout = load_layout(content)
                mapped, plain, mapped_record, plain_record = best_seconds(
                    partial(read_rollout, theirs, layout=layout),
                    partial(read_rollout, ours),
                    partial(evaluate, theirs, PROTOCOL, layout=layout),
                    partial(evaluate, ours, PROTOCOL),
                    budget_s=1,
                )
                label = f"{frames:,} × {dtype}, {save.__name__}, {'units' if converted else 'keys'}"
                show(f"{label}: layout / format, reading", mapped / plain, at_most=1.2)
                show(f"{label}: the same, to a record", mapped_record / plain_record, at_most=1.2)


def checking(folder: Path) -> None:
    arrays_read = load_protocol(PROTOCOL).arrays
    for frames in (300, 3_000, 30_000):
        whole = rollout(frames)
        half = {name: whole[name][: frames // 2] for name in whole if rows_of(name) == "S"}
        for label, arrays in ("", whole), (", falling", whole | half | {"termination": "fall"}):
            read = read_rollout(arrays, keep=arrays_read)
            checks, record = best_seconds(
                partial(checked, read), partial(evaluate, arrays, PROTOCOL)
            )
            show(f"{frames:,} frames{label}: all checks / a record", checks / record, at_most=0.1)


def batched_log(path: Path, environments: int) -> None:
    """Write 500 steps of 15 bodies, in which each environment runs two episodes and a part."""
    arrays = rollout(EPISODE_FRAMES, bodies=15)
    frames = np.arange(STEPS) % EPISODE_FRAMES
    log = {name: array[frames] for name, array in arrays.items() if rows_of(name) == "S"}
    log["done"] = frames == 0
    np.savez(path, **arrays | {n: a[None].repeat(environments, axis=0) for n, a in log.items()})


def importing(folder: Path) -> None:
    done = {"key": "done", "shows_next_episode": True}
    layout = load_layout({"arrays": NO_ENDINGS, "environments": {"axis": 0}, "done": done})
    log, per_environment = folder / "log.npz", []

    def run() -> None:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            import_logs([log], Destination(out, "m", "c", "o"), Reading(lambda _: layout))

    for environments in (256, 4096):
        batched_log(log, environments)
        start = time.process_time()
        run()
        seconds = time.process_time() - start
        per_environment.append(seconds / environments)
        size = log.stat().st_size
        label = f"import of {environments:,} × {STEPS} steps ({size / 2**20:.0f} MiB)"
        show(f"{label}: CPU seconds", seconds)
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        show(f"{label}: peak memory / file", peak / size, at_most=1.5)
    show("time per environment, 4,096 / 256", per_environment[1] / per_environment[0], at_most=1.5)


def inspecting(folder: Path) -> None:
    for frames in (600, 30_000):
        np.savez_compressed(path := folder / "inspected.npz", **rollout(frames))
        command = [sys.executable, "-m", "pytest_arthoi", "inspect", path]
        (seconds,) = best_seconds(partial(subprocess.check_output, command))
        target = 1 if frames == 600 else None
        show(f"arthoi inspect, {frames:,} frames: seconds", seconds, at_most=target)


def main() -> None:
    for part in (checking, reading, inspecting, importing):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
