"""An audit of two protocols against a study of one: `python -m benchmarks.audit [ROWS]`.

Both start cold, run in one process, and write all their files. Each flip costs a page, so the
ratio depends on how many verdicts change.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.study import write_rollout
from benchmarks.timing import best_seconds, show
from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.report.tables import write_study

OLD, NEW = "legacy_contact_actuation_v1", "final_metrics_v1"


def write_manifest(folder, rows, frames, flipping):
    """Rows are hard links to two files: one passes both protocols, one the legacy one alone."""
    folder.mkdir()
    for name, held in (("stays", 1), ("flips", 0)):
        write_rollout(file := folder / f"{name}.npz", np.random.default_rng(0), frames, bodies=28)
        arrays = dict(np.load(file)) | {"fps": frames / 10}
        force = 5.0 * arrays["ref_contact"]
        arrays |= {"object_joint_pos": arrays["ref_object_joint_pos"], "part_force": force[..., 0]}
        np.savez_compressed(file, **arrays | {"contact_force": held * force})
    lines = ["method,case,seed,object,rollout"]
    for row in range(rows):
        source = "flips" if row % 100 < 100 * flipping else "stays"
        os.link(folder / f"{source}.npz", folder / f"{row}.npz")
        case, method = divmod(row, 4)
        lines.append(f"m{method},case{case},0,object{case % 20},{row}.npz")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder / "manifest.csv"


def compare(folder, rows, frames, flipping):
    manifest, out = write_manifest(folder, rows, frames, flipping), folder / "out"

    def audit():
        assert len(write_audit(manifest, OLD, NEW, out, jobs=1).flips) == round(rows * flipping)
        shutil.rmtree(out)

    def study():
        write_study(manifest, NEW, out, jobs=1)
        shutil.rmtree(out)

    audit_s, study_s = best_seconds(audit, study)
    label = f"audit / study, {rows} rollouts of {frames} frames, {flipping:.0%} flip"
    show(label, audit_s / study_s, at_most=1.5)


def main(rows=400):
    with tempfile.TemporaryDirectory() as root:
        for number, size in enumerate([(300, 0), (300, 0.25), (300, 1), (3000, 0.25)]):
            compare(Path(root, str(number)), rows if size[0] < 1000 else 100, *size)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
