"""Live rollouts, cached by everything that decides them."""

import hashlib
import inspect
import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.conformance.scenarios.library import Entry
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.archive import load_arrays
from pytest_arthoi.storage.files import whole_file
from pytest_arthoi.storage.hashes import digest, hash_of_source, source_files


@dataclass(frozen=True)
class Live:
    arrays: dict[str, NDArray[Any]]
    premises: list[dict[str, Any]]
    simulated: bool
    """False if it came from the cache of an earlier run."""

    def save(self, path: Path, **more: Any) -> Path:
        """Write the rollout to a file, and return its path."""
        with whole_file(path) as stream:
            np.savez_compressed(stream, **{**self.arrays, **more})
        return path


@cache
def _simulator() -> bytes:
    """A digest of the code that turns a scenario into a rollout, found without importing it."""
    source = hash_of_source(source_files(only=("simulation", "rollout")))
    return digest(version("mujoco"), np.__version__, source)


class LiveRollouts:
    """Simulates a scenario at most once for as long as `folder` lasts; with none, once per call."""

    def __init__(self, folder: Path | None) -> None:
        self.folder, self._start_ns = folder, time.time_ns()

    def of(self, entry: Entry) -> Live:
        """Return the scenario's rollout and premises, from the cache if that is sound."""
        if self.folder is None:
            return _simulate(entry)
        content = entry.scenario.model_dump_json(exclude={"description", "expect", "refused"})
        content += inspect.getsource(sys.modules[type(entry.scenario.scene).__module__])
        key = hashlib.sha256(_simulator() + content.encode()).hexdigest()
        path = self.folder / f"{entry.name}.npz"
        with suppress(ArthoiError, KeyError):  # An absent or damaged entry is simulated again.
            arrays = load_arrays(path)
            if arrays.pop("cache_key").item() == key:
                premises = json.loads(arrays.pop("premises").item())
                return Live(arrays, premises, simulated=path.stat().st_mtime_ns > self._start_ns)
        live = _simulate(entry)
        with suppress(ArthoiError):  # A cache that cannot be written costs only time.
            live.save(path, cache_key=key, premises=json.dumps(live.premises))
        return live


def _simulate(entry: Entry) -> Live:
    from pytest_arthoi.simulation.run import simulate  # A cached run never imports MuJoCo.

    simulation = simulate(entry.scenario)
    return Live(simulation.arrays, list(map(asdict, simulation.premises)), simulated=True)
