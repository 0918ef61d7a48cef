"""Write and change `gate.yaml`. The user's comments and order of keys are kept."""

import io
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.gate_file import GATE_VERSION, GateFile, read_gate_file
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.state import evidence_of, state_of
from pytest_arthoi.storage.config import parse_yaml, validate
from pytest_arthoi.storage.files import write_text
from pytest_arthoi.storage.folder_lock import alone_in

_TEMPLATE = Path(__file__).with_name("template.yaml")
_WAIT_S = 30


def alone(file: Path) -> AbstractContextManager[None]:
    """Keep other commands from writing a gate file or its lock meanwhile."""
    return alone_in(file.resolve().parent, wait_s=_WAIT_S, name=".arthoi-busy")


def create(file: Path, values: Mapping[str, Any]) -> Project:
    """Write a new gate with these values, by dotted key. It first reads all that they name."""
    if file.suffix.lower() not in (".yaml", ".yml") or not file.name.isprintable():
        raise ArthoiError(f"{file}: expected the name of a .yaml file")
    with alone(file):
        if file.exists():
            raise ArthoiError(f"{file}: exists already; change it with `arthoi gate set`")
        return _write_usable(file, _with_values(_TEMPLATE, values))


def change(file: Path, values: Mapping[str, Any]) -> Project:
    """Set values by dotted key. It first reads all that the gate then names."""
    with alone(file):
        read_gate_file(file)
        return _write_usable(file, _with_values(file, values))


@contextmanager
def editing(file: Path) -> Iterator[tuple[GateFile, dict[str, Any]]]:
    """Yield the gate as it is now, and a dictionary to fill with new values by dotted key."""
    with alone(file):
        values: dict[str, Any] = {}
        gate = read_gate_file(file)
        _with_values(file, values)  # A file that cannot be edited stops the caller before it acts.
        yield gate, values
        if values:
            _checked(file, text := _with_values(file, values))
            write_text(file, text)


def _write_usable(file: Path, text: str) -> Project:
    state_of(project := Project(file, _checked(file, text)))
    evidence_of(project)
    write_text(file, text)
    return project


def _checked(file: Path, text: str) -> GateFile:
    return validate(GateFile, parse_yaml(text.encode(), file), file)


def _with_values(file: Path, values: Mapping[str, Any]) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        content = yaml.load(file.read_text("utf-8-sig"))
    except (YAMLError, UnicodeError) as error:
        raise ArthoiError(f"{file}: cannot be edited: {error}; save it as UTF-8 YAML") from None
    for path, value in {"schema_version": GATE_VERSION, **values}.items():
        section, _, key = path.rpartition(".")
        if section and not content.get(section):
            content[section] = {}
        place = content[section] if section else content
        place[key] = _merged(place.get(key), value)
    yaml.dump(content, stream)
    return stream.getvalue()


def _merged(old: Any, new: Any) -> Any:
    """Return `new`, made of the parts of `old` where it can be, as those hold the comments."""
    if isinstance(new, dict):
        merged: Any = old if isinstance(old, dict) else {}
        for key in merged.keys() - new.keys():
            del merged[key]
        merged.update({key: _merged(merged.get(key), each) for key, each in new.items()})
        return merged
    if isinstance(new, list):
        items = old if isinstance(old, list) else []
        spare = [each for each in items if each not in new]
        kept = [
            items[items.index(x)] if x in items else _merged(spare.pop(0) if spare else None, x)
            for x in new
        ]
        merged = CommentedSeq(kept)
        if not any(isinstance(each, dict) for each in new):
            merged.fa.set_flow_style()
        return merged
    if isinstance(new, str) and new != old:
        return DoubleQuotedScalarString(new)  # YAML readers disagree on words such as `no`.
    return old if isinstance(new, str) else new
