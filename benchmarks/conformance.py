"""How long a user waits for the suite, from an empty folder and with nothing cached.

python -m benchmarks.conformance [--with-command]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import show
from tests.conformance.trials import FINAL, LONG_LIVED_COMMAND, SECOND_COMMAND

CHECKOUT = Path(__file__).parents[1]
FAULTS = ("start_offset_removed", "environment_summed_over_links", "a_missing_ratio_may_be_off")
"""Mistakes whose cases come in the middle of the suite, late, and last."""


def seconds(*options, status=0):
    command = [sys.executable, "-m", "pytest", "-q", f"--arthoi-protocol={FINAL}", *options]
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert run.returncode == status, run.stdout[-3000:] + run.stderr
        return time.perf_counter() - start


def main():
    show("built-in engine, s", seconds())
    second = "--arthoi-evaluator=tests.second_evaluator:evaluate"
    show("a function that loops over frames, s", function := seconds(second), at_most=36)
    long_lived = seconds(f"--arthoi-evaluator-cmd={LONG_LIVED_COMMAND}")
    show(
        "the same as a long-lived command, times the function's", long_lived / function, at_most=1.3
    )
    for fault in FAULTS:
        waited = seconds("-x", f"--arthoi-evaluator=tests.catalogue:{fault}", status=1)
        show(f"first failure of {fault}, s", waited, at_most=10)
    if "--with-command" in sys.argv:
        show(
            "the same function as a command, s", seconds(f"--arthoi-evaluator-cmd={SECOND_COMMAND}")
        )


if __name__ == "__main__":
    main()
