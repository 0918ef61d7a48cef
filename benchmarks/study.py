"""The cost of a study: `python -m benchmarks.study [LARGEST_ROWS]`.

Every figure is all in: manifest, scoring, cache, intervals, records, tables and report.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

from benchmarks.timing import best_seconds, show
from pytest_arthoi import run_study
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.study.estimates import Settings, summarise_split
from pytest_arthoi.study.means import Tasks

PROTOCOL = "final_metrics_v1"
METHODS, CONDITIONS, SEEDS, FILES = 4, 2, 5, 40


def write_rollout(path, rng, frames, bodies):
    """A door that opens, tracked more or less well, saved as backends save it."""
    door = np.clip(np.linspace(-0.5, 1.5, frames), 0, 1)[:, None]
    same = np.random.default_rng(1)  # A case has one reference.
    body = same.normal(0, 0.3, (frames, bodies, 3)).astype(np.float32)
    turn = same.normal(0, 1, (frames, bodies, 4)).astype(np.float32)
    touch = ((door > 0) & (door < 1))[:, :, None]
    np.savez_compressed(
        path, fps=30.0, joint_names=["hinge"], joint_types=["revolute"], joint_links=["door"],
        link_names=["door"], part_names=["hand"], body_names=[f"b{n}" for n in range(bodies)],
        ref_object_joint_pos=door, object_joint_pos=door * rng.uniform(0.5, 1),
        ref_body_pos=body, body_pos=body + rng.normal(0, 0.02, body.shape).astype(np.float32),
        ref_body_quat=turn, body_quat=turn + np.float32(0.01),
        ref_contact=touch, contact_force=touch * rng.uniform(0, 9, touch.shape),
    )  # fmt: skip


def write_manifest(folder, rows, frames, bodies):
    """Each row has a path of its own, so each is read and scored; hard links save the disk."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    for number in range(FILES):
        write_rollout(folder / f"source{number}.npz", rng, frames, bodies)
    lines = ["method,case,seed,condition,object,rollout"]
    for row, source in enumerate(rng.integers(FILES, size=rows)):
        rest, method = divmod(row, METHODS)
        rest, condition = divmod(rest, CONDITIONS)
        case, seed = divmod(rest, SEEDS)
        os.link(folder / f"source{source}.npz", folder / f"{row}.npz")
        lines.append(f"m{method},case{case},{seed},x{condition},object{case % 20},{row}.npz")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder / "manifest.csv"


def against_reading(root, label, rows, frames, bodies):
    manifest = write_manifest(root / label, rows, frames, bodies)
    runs = count()

    def fresh():
        out = root / f"out{next(runs)}"
        write_study(manifest, PROTOCOL, out, baseline="m0", jobs=1)
        shutil.rmtree(out)

    def load_all():
        for row in range(rows):
            dict(np.load(manifest.with_name(f"{row}.npz")))

    def rerun():
        write_study(manifest, PROTOCOL, root / f"kept_{label}", baseline="m0")

    load, one, again = best_seconds(load_all, fresh, rerun)
    name = f"{rows:,} rollouts of {frames} frames, {bodies} bodies"
    show(f"{name}: study / np.load", one / load, at_most=2.5)
    show(f"{name}: first run / rerun", one / again, at_least=10)
    return manifest


def with_workers(root, rows):
    """Each run is a command of its own, so it pays for starting its workers."""
    manifest = write_manifest(root / "workers", rows, 300, 30)
    one, two = (run_command(manifest, root / f"jobs{jobs}", jobs) for jobs in (1, 2))
    show(f"{rows:,} rollouts of 300 frames: one worker / two", one / two, at_least=1.7)


def run_command(manifest, out, jobs):
    command = [sys.executable, "-m", "pytest_arthoi", "study", manifest, "--protocol", PROTOCOL]
    options = ["--out", out, "--baseline", "m0", "--jobs", str(jobs)]
    start = time.perf_counter()
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def against_scipy(manifest):
    """SciPy gets the easier job: the percentile interval of 20 objects' means."""
    result = run_study(manifest, PROTOCOL, jobs=1)
    scores, figures = result.scores, result.figures
    values = np.stack(list(figures.values()), axis=1)
    means = np.random.default_rng(0).random(20)
    for method in ("jackknife", "bootstrap"):

        def ours(method=method):
            tasks = Tasks(scores.rows, scores.motion_types, list(figures), values)
            return summarise_split("visible", tasks, Settings(method), "m0")

        number = sum(map(len, ours().values()))
        mine, theirs = best_seconds(ours, lambda: bootstrap((means,), np.mean, method="percentile"))
        label = f"{number:,} {method} intervals: scipy.stats.bootstrap / ours"
        show(label, theirs * number / mine, at_least=5)


def at_scale(root, largest):
    seconds = []
    for rows in (largest // 10, largest):
        manifest = write_manifest(root / f"rows{rows}", rows, 60, 3)
        seconds.append(run_command(manifest, root / f"scale{rows}", 1))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    show(
        f"{largest:,} rows: peak memory, GB",
        peak / (1e9 if sys.platform == "darwin" else 1e6),
        at_most=1,
    )
    show(f"{largest:,} rows / a tenth of them: time", seconds[1] / seconds[0], at_most=12)


def main(largest=100_000):
    with tempfile.TemporaryDirectory() as folder:
        if largest:
            at_scale(Path(folder), largest)
        against_reading(Path(folder), "small", 1000, 60, 3)
        with_workers(Path(folder), 12_000)
        against_scipy(against_reading(Path(folder), "typical", 2000, 300, 30))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
