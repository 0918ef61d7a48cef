"""What starting `arthoi` and the idle plugin cost: `python -m benchmarks.startup`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np

from benchmarks.engine import PROTOCOL, rollout
from benchmarks.timing import best_seconds, show

SCRIPTS = Path(sys.executable).parent
PLUGINS = ("arthoi", "hypothesispytest", "syrupy")
"""Ours, and those that come with its dependencies."""


def process(folder: Path, *command: object, **variables: str) -> Callable[[], object]:
    """Return a function that runs the command to its end, with bytecode cached as users have it."""
    environment = os.environ | variables
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    arguments = list(map(str, command))
    return lambda: subprocess.run(
        arguments, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
    )


def commands(folder: Path) -> None:
    np.savez(folder / "common_rollout.npz", **rollout(300))
    score = SCRIPTS / "arthoi", "score", "common_rollout.npz", "--protocol"
    numpy, helping, scoring, every = best_seconds(
        process(folder, sys.executable, "-c", "import numpy"),
        process(folder, SCRIPTS / "arthoi", "--help"),
        process(folder, *score, PROTOCOL),
        process(folder, *score, "all"),
        budget_s=10,
    )
    for command, seconds, target in (
        ("--help", helping, 2.5),
        ("score", scoring, 5),
        ("score --protocol all", every, None),
    ):
        label = f"arthoi {command} ({seconds * 1e3:.0f} ms) / import numpy"
        show(label, seconds / numpy, at_most=target)


def idle_plugins(folder: Path) -> None:
    """A stranger's project of one test, with none of the plugins and then with each alone."""
    (folder / "test_stranger.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    installed = [point.name for point in entry_points(group="pytest11")]

    def pytest_with(plugin: str | None) -> Callable[[], object]:
        blocked = [f"-pno:{name}" for name in installed if name != plugin]
        return process(folder, SCRIPTS / "pytest", "-q", *blocked)

    bare, *each = best_seconds(*map(pytest_with, (None, *PLUGINS)), budget_s=20)
    for plugin, seconds in zip(PLUGINS, each, strict=True):
        label = f"ms that the idle plugin {plugin} adds to {bare * 1e3:.0f} ms of pytest"
        show(label, (seconds - bare) * 1e3, at_most=20 if plugin == "arthoi" else None)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
        idle_plugins(Path(folder))


if __name__ == "__main__":
    main()
