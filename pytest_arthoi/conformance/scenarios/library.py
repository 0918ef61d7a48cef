"""The scenarios of a run, shipped and the user's own, and where each one's goldens live."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.simulation.scenario import Scenario, load_scenario, shipped_scenarios
from pytest_arthoi.storage.config import read_bytes
from pytest_arthoi.storage.files import INSTALLED, shipped

SUFFIXES = (".yaml", ".yml")
FROZEN_FOLDER = "rollouts"
_KEY_OF_A_SCENARIO = re.compile(rb'\b(premises|caught_by)"? *:')


@dataclass(frozen=True)
class Entry:
    """One scenario file. It is read when first needed."""

    path: Path
    is_shipped: bool
    golden: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def frozen(self) -> Path:
        """The file of its frozen rollout."""
        return self.golden / FROZEN_FOLDER / f"{self.name}.npz"

    @cached_property
    def scenario(self) -> Scenario:
        return load_scenario(self.path)

    def speaks_of(self, protocol: str) -> bool:
        """Return whether the scenario says what this protocol must do."""
        return protocol in self.scenario.expect or protocol in self.scenario.refused


class Library:
    """All scenarios by name. Names are file stems, as goldens are filed under them."""

    def __init__(self, own_scenarios: Iterable[Path] = (), own_golden: Path = Path("golden")):
        self.own_golden = own_golden.resolve()
        self.shipped_golden = shipped("golden").resolve()
        self.entries = {
            name: Entry(path.resolve(), True, self.shipped_golden)
            for name, path in shipped_scenarios().items()
        }
        self.places = [shipped("scenarios").resolve()]
        """The folders and files that the scenarios come from."""
        for place in own_scenarios:
            self.places.append(place.resolve())
            if not place.exists():
                raise ArthoiError(f"arthoi_scenarios: {place} does not exist")
            for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
                if path.suffix.lower() in SUFFIXES:
                    self.add(path)

    def add(self, path: Path) -> Entry:
        """Return the entry of a file, making it one of the user's own if it is new."""
        new = Entry(path.resolve(), False, self.own_golden)
        entry = self.entries.setdefault(new.name, new)
        if entry.path != new.path:
            raise ArthoiError(
                f"{path}: the scenario name {new.name!r} is taken by {entry.path}; rename the file"
            )
        return entry

    def add_those_in(self, folder: Path) -> None:
        """Add the scenarios of a folder that nobody has named, and that may hold other files."""
        self.places.append(folder.resolve())
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() in SUFFIXES and _KEY_OF_A_SCENARIO.search(
                read_bytes(path, ArthoiError)
            ):
                self.add(path)

    def find(self, path: Path) -> Entry | None:
        """Return the entry of a file, if it is a known scenario."""
        entry = self.entries.get(path.stem)
        return entry if entry is not None and entry.path == path.resolve() else None

    def named(self, name: str) -> Entry:
        """Return the entry for a scenario's name, or for the path of its file."""
        if name in self.entries:
            return self.entries[name]
        if Path(name).is_file():
            return self.add(Path(name))
        raise ArthoiError(unknown_name("scenario", name, self.entries))

    def may_write(self, path: Path) -> bool:
        """Shipped goldens are written only from their own checkout, never in an install."""
        if not path.is_relative_to(self.shipped_golden):
            return True
        return not INSTALLED and self.own_golden == self.shipped_golden
