"""`arthoi controls` on many cases: `python -m benchmarks.controls [CASES]`.

Each case has 300 frames and 52 bodies. The times are of the whole command, with its pages.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.study import write_rollout
from benchmarks.timing import show

VERSION_1 = Path(__file__).parents[1] / "tests" / "stored" / "v1" / "protocol_final.yaml"


def write_manifest(folder, cases):
    """The cases are hard links to one file. No case reuses the work of another."""
    write_rollout(file := folder / "case.npz", np.random.default_rng(0), 300, bodies=52)
    arrays = dict(np.load(file))
    walk = arrays["ref_body_pos"].cumsum(axis=0) / 100  # Smooth, so that a delay is no fall.
    arrays |= {"body_pos": walk + 0.01, "ref_body_pos": walk}
    base = np.zeros((300, 3), np.float32)
    arrays |= {"object_actuation": base[:, 0], "object_root_pos": base, "ref_object_root_pos": base}
    np.savez_compressed(file, **arrays)
    lines = ["method,case,seed,object,rollout"]
    for case in range(cases):
        os.link(file, folder / f"{case}.npz")
        lines.append(f"m,case{case},0,object{case},{case}.npz")
    (folder / "manifest.csv").write_text("\n".join(lines))


def seconds(folder, protocol, status, *options):
    command = [sys.executable, "-m", "pytest_arthoi", "controls", "manifest.csv", *options]
    start = time.perf_counter()
    run = subprocess.run([*command, "--protocol", protocol], cwd=folder, capture_output=True)
    assert run.returncode == status, run.stdout + run.stderr
    return time.perf_counter() - start


def main(cases=1000):
    with tempfile.TemporaryDirectory() as root:
        write_manifest(folder := Path(root), cases)
        for label, *arguments in (
            ("shipped protocol", "final_metrics_v1", 0),
            ("shipped protocol, one core", "final_metrics_v1", 0, "--jobs=1"),
            ("version 1, three wrong controls a case", VERSION_1, 1),
        ):
            took = seconds(folder, *arguments) * 1000 / cases
            show(f"seconds for 1,000 cases: {label}", took, at_most=30)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
