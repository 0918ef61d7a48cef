"""Find the files that a team's code is made from, without running it."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import PACKAGE


class Module(NamedTuple):
    file: Path
    root: Path
    """The folder from which its imports are resolved."""
    stated_root: Path = Path()
    """That folder as the gate file has it, so that two scripts' `utils.py` get two names."""


def script_at(stated: str, folder: Path) -> Module:
    """Return a Python file that is named by its path."""
    file = (folder / stated).resolve()
    return Module(file, file.parent, Path(stated).parent)


def module_of(function: str, folder: Path) -> Module:
    """Return the file of `module:function` or `file.py:function`: in `folder`, or installed."""
    name = function.rpartition(":")[0]
    if name.endswith(".py"):
        if (script := script_at(name, folder)).file.is_file():
            return script
    elif all(part.isidentifier() for part in name.split(".")):
        for root in _roots(name.partition(".")[0], folder):
            for file in _files_of(root, name.split(".")):
                if root.joinpath(*name.split(".")) in (file.with_suffix(""), file.parent):
                    return Module(file, root)
    raise ArthoiError(
        f"{function!r}: its Python file is neither in {folder} nor installed; "
        "write module:function, or path/to/file.py:function"
    )


def _roots(package: str, folder: Path) -> Iterator[Path]:
    yield folder
    if package != "__main__" and (spec := find_spec(package)):
        places = spec.submodule_search_locations or filter(None, [spec.origin])
        yield from (Path(place).parent for place in places)


def _files_of(root: Path, parts: list[str]) -> Iterator[Path]:
    """Yield the files that importing a dotted name runs."""
    for part in parts:
        root /= part
        files = (root / "__init__.py", root.with_name(f"{part}.py"))
        yield from [file for file in files if file.is_file()][:1]


def imported_by(module: Module) -> dict[str, Path]:
    """Return a module and all that it imports from its own root, however indirectly, by name.

    Among installed packages, only the module's own counts. The engine has a hash of its own.
    """
    root = module.root
    *packages, _ = parts = module.file.relative_to(root).with_suffix("").parts
    installed = root.name in ("site-packages", "dist-packages")
    found: dict[str, Path] = {}
    waiting = [module.file, *_files_of(root, packages)]
    while waiting:
        file = waiting.pop()
        name = file.relative_to(root)
        if name.as_posix() in found or file.is_relative_to(PACKAGE):
            continue
        found[name.as_posix()] = file
        for dotted in _imports(file, list(name.parts[:-1])):
            if not installed or dotted[:1] == [parts[0]]:
                waiting += _files_of(root, dotted)
    return {(module.stated_root / name).as_posix(): file for name, file in found.items()}


def _imports(file: Path, package: list[str]) -> Iterator[list[str]]:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return  # Its own hash still counts, and G4 says why it cannot be imported.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            start = start + (node.module.split(".") if node.module else [])
            yield from ([*start, alias.name] for alias in node.names)


def words_of(command: str) -> list[str]:
    """Split a command line as a shell does."""
    try:
        return shlex.split(command)
    except ValueError as error:
        raise ArthoiError(f"the command {command!r}: {error}") from None


def scripts_of(command: str, folder: Path) -> dict[str, Path]:
    """Return the text files and the `-m` module that a command line names, with their imports."""
    found: dict[str, Path] = {}
    for before, word in pairwise(["", *words_of(command)]):
        name = word.rpartition("=")[2]
        if before == "-m":
            for module in (word, f"{word}.__main__"):
                with suppress(ArthoiError):  # It is no package, or belongs to another Python.
                    found |= imported_by(module_of(f"{module}:", folder))
        elif _is_script(file := folder / name):
            if file.suffix == ".py":
                found |= imported_by(script_at(name, folder))
            else:
                found[Path(name).as_posix()] = file
    return found


def _is_script(file: Path) -> bool:
    """Return whether it is text, and no virtual environment's: the others differ by machine."""
    try:
        if not file.is_file() or (file.parent.parent / "pyvenv.cfg").exists():
            return False
        with file.open("rb") as stream:
            return b"\0" not in stream.read(1024)
    except OSError:
        return False


def files_under(listed: str, place: Path) -> dict[str, Path]:
    """Return a listed file, or a listed folder's files but for caches and hidden ones."""
    found = {Path(listed).as_posix(): place} if place.is_file() else {}
    for file in place.rglob("*"):
        inner = file.relative_to(place)
        if file.is_file() and not any(p[0] == "." or p == "__pycache__" for p in inner.parts):
            found[Path(listed, inner).as_posix()] = file
    return found
