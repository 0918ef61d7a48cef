"""Simulate scenarios on a second core, while the tests that come before them run.

The process only fills the cache of live rollouts, from the last scenario to the first. If it
fails or is late, each test simulates its own scenario as usual.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from pytest_arthoi.calling.process import CallFailed, kill, start
from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.scenarios.live import LiveRollouts

_WORTH_A_PROCESS = 20


def simulate_in_background(rollouts: LiveRollouts, names: Sequence[str]) -> Callable[[], None]:
    """Start on these shipped scenarios, if that saves time. Return the function that stops it."""
    folder = rollouts.folder
    absent = [name for name in names if folder and not (folder / f"{name}.npz").exists()]
    if folder is None or len(absent) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2:
        return lambda: None
    argv, quiet = [sys.executable, "-P", "-m", __name__, *absent[::-1]], subprocess.DEVNULL
    try:
        return partial(kill, start(argv, folder, quiet, quiet, quiet))
    except CallFailed:
        return lambda: None


if __name__ == "__main__":
    library, cache = Library(), LiveRollouts(Path.cwd())
    for name in sys.argv[1:]:
        cache.of(library.entries[name])
