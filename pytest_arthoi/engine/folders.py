"""A protocol's folder: a package that the registry names for each of its protocols.

| In the folder | Holds |
|---|---|
| `<name>.yaml` | the protocol's file. Those of this package are in `protocols/`, beside it |
| `file.py` | optional: `read(config, source)`, for a file that has a spelling of its own |
| `suite.py` | optional: its clauses, worked cases and laws. It loads only when the suite runs |
| `study.py` | optional: `EXTENSION`, with its figures' headings and its own tables |
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.files import shipped


def file_of(name: str) -> Path:
    """Return the YAML file of a registered protocol."""
    if name in PROTOCOLS.built_in:
        return shipped("protocols") / f"{name}.yaml"
    if not hasattr(folder := PROTOCOLS.load(name), "__path__"):
        raise ProtocolError(
            f"the entry point of the protocol {name!r} is {PROTOCOLS.place(name)}; it must name "
            f"the package that holds {name}.yaml"
        )
    return Path(folder.__path__[0], f"{name}.yaml")


@cache
def module_of(name: str, module: str) -> ModuleType | None:
    """Return a module of a protocol's folder, or None if it has no folder or no such module."""
    if name not in PROTOCOLS:
        return None
    dotted = f"{PROTOCOLS.load(name).__name__}.{module}"
    return import_module(dotted) if find_spec(dotted) else None
