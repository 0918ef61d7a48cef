"""How long `arthoi gate` takes on the example backend, with a team's own evaluator added.

python -m benchmarks.gate
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import show

CHECKOUT = Path(__file__).parents[1]
REPLAY = "runs/{}/locker_open/damping_x1_seed0/common_rollout.npz"


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(CHECKOUT / "examples/backend", Path(temporary, "backend"))

        def seconds(*words):
            start, command = time.perf_counter(), [Path(sys.executable).with_name("arthoi"), *words]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert run.returncode == 0, run.stdout + run.stderr
            return time.perf_counter() - start

        (folder / "own.py").write_text("from pytest_arthoi import evaluate\n")
        backend = folder / "backend.py"
        backend.write_text(backend.read_text().replace("PROTOCOL = None", 'PROTOCOL = "gate.lock"'))
        seconds("simulate", "--study", "runs", "--small")
        seconds(
            "gate", "init", "runs/manifest.csv", "--protocol=lab.yaml", "--old=legacy:score",
            "--backend=backend:publish", "--aggregator=tables:aggregate",
            "--evaluator=own:evaluate", "--checkpoint-rule=The last.",
            "--replays", *map(REPLAY.format, ("precise", "no_contact")),
        )  # fmt: skip
        seconds("gate", "accept", "pass_fail:object_joint", "--reason=It lags.")
        seconds("gate", "approve", "--by=Your Name")
        show("the first lock, which runs the suite, s", seconds("lock"))
        shutil.rmtree(folder / ".arthoi-cache")
        show("the gate in a fresh checkout, with nothing changed, s", seconds("gate"), at_most=20)


if __name__ == "__main__":
    main()
