"""Find metrics, protocols, importers and scenes by name, in this package and in any other.

Another package adds one through an entry point, as in

    [project.entry-points."arthoi.metrics"]
    peak = "lab.peak:Peak"

Reading the entry points takes longer than scoring a rollout. So they are read only for a name
that is not built in, or for the list of all names, and they cannot replace a built-in name.
When they are read, a warning names each one that tries to.
"""

import pkgutil
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from os import PathLike
from typing import Any, TypedDict

from pytest_arthoi.errors import ArthoiError, unknown_name

_HUMANTRACKER = "pytest_arthoi.protocols.humantracker"
"""This folder also has metrics and commands of its own."""


@cache
def _entry_points() -> Any:
    import logging
    from importlib.metadata import entry_points

    found = entry_points()
    for registry in PROTOCOLS, IMPORTERS, SCENES:  # A protocol refuses such a metric itself.
        for entry in found.select(group=registry.group):
            if entry.name in registry.built_in:
                logging.getLogger(__package__).warning(
                    f"arthoi: the {registry.kind} {entry.name!r} at {entry.value} is not used, "
                    "because a built-in one has this name; rename it"
                )
    return found


class Registry:
    """Names, each with the place of its code: `module` or `module:attribute`."""

    def __init__(self, kind: str, built_in: Callable[[], Mapping[str, str]]) -> None:
        self.kind, self._find_built_in = kind, built_in
        self.group = f"arthoi.{kind}s"

    @cached_property
    def built_in(self) -> Mapping[str, str]:
        """The places of the names that this package brings."""
        return self._find_built_in()

    @cached_property
    def _installed(self) -> Mapping[str, set[str]]:
        places: dict[str, set[str]] = {}
        for entry in _entry_points().select(group=self.group):
            places.setdefault(entry.name, set()).add(entry.value.replace(" ", ""))
        return places

    def __contains__(self, name: object) -> bool:
        return name in self.built_in or name in self._installed

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.built_in, *sorted(self._installed)]))

    def place(self, name: str) -> str:
        """Return where a name's code is, without importing it."""
        if name in self.built_in:
            return self.built_in[name]
        if name not in self._installed:
            raise ArthoiError(unknown_name(self.kind, name, self))
        self.refuse_second(name)
        return min(self._installed[name])

    def refuse_second(self, name: str) -> None:
        """Raise if two packages define the name. This reads the entry points."""
        places = sorted({self.built_in.get(name, ""), *self._installed.get(name, ())} - {""})
        if len(places) > 1:
            raise ArthoiError(
                f"two packages define the {self.kind} {name!r}: {places[0]} and {places[1]}; "
                "rename or uninstall one of them"
            )

    def load(self, name: str) -> Any:
        """Import and return the module or the object that a name stands for."""
        place = self.place(name)
        try:
            return pkgutil.resolve_name(place)
        except Exception as error:
            if name in self.built_in:
                raise
            raise ArthoiError(
                f"the {self.kind} {name!r} cannot be loaded from {place}: {error!r}"
            ) from error


def _modules_in(package: str, *, folders: bool = False) -> dict[str, str]:
    found = pkgutil.iter_modules(import_module(package).__path__)
    return {each.name: f"{package}.{each.name}" for each in found if each.ispkg == folders}


def _protocol_folders() -> dict[str, str]:
    folders = _modules_in("pytest_arthoi.protocols", folders=True).values()
    return _by_name({name: each for each in folders for name in import_module(each).NAMES})


def _metrics() -> dict[str, str]:
    return _by_name(_modules_in("pytest_arthoi.metrics") | _modules_in(f"{_HUMANTRACKER}.metrics"))


def _importers() -> dict[str, str]:
    own = {"humantracker": f"{_HUMANTRACKER}.commands.import_"}
    return _by_name(_modules_in("pytest_arthoi.cli.importers") | own)


def _by_name(places: Mapping[str, str]) -> dict[str, str]:
    return dict(sorted(places.items()))


def commands() -> list[str]:
    """Return the modules that add commands to `arthoi`, each through its `register(app)`."""
    own = {"humanscore": f"{_HUMANTRACKER}.commands.humanscore"}
    return list(_by_name(_modules_in("pytest_arthoi.cli.commands") | own).values())


class ModelFiles(TypedDict, total=False):
    """The options of a study that each add a model's column. A folder's `study.py` defines it."""

    humanscore: str | PathLike[str] | None
    """Add the column of this name, from this checkpoint."""


METRICS = Registry("metric", _metrics)
"""A subclass of `Metric`, or a module that defines exactly one."""

PROTOCOLS = Registry("protocol", _protocol_folders)
"""The protocol's folder, which is a package. `engine.folders` says what it holds."""

DEFAULT_PROTOCOL = "final_metrics_v1"
"""The protocol that is meant where a command or a function names none."""
LEGACY_PROTOCOL = "legacy_contact_actuation_v1"
"""The reconstruction of the old evaluator. An old function is called with it by default."""

IMPORTERS = Registry("importer", _importers)
"""A source of `arthoi import`."""

_CABINET = "pytest_arthoi.simulation.cabinet:Cabinet"
SCENES = Registry(
    "scene",
    lambda: {
        "door": _CABINET,
        "drawer": _CABINET,
        "bottle": "pytest_arthoi.simulation.bottle:Bottle",
    },
)
"""A subclass of `simulation.stage.Scene`, named by a scenario's `scene.kind`."""

GATE = "pytest_arthoi.migration.unsealing:is_final"
"""What a study asks whether it is `final`, and may score private rows. It loads only for a lock."""
