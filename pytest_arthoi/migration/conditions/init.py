"""`arthoi gate init`: write an unsigned gate file that explains itself."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from string import Template

from pytest_arthoi.engine import shipped_protocols
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.lock.editing import one_line
from pytest_arthoi.migration.lock.gate_file import GATE_FILE, GateFile
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.state import State
from pytest_arthoi.protocols.final import file as final_form
from pytest_arthoi.storage.config import parse_yaml, validate
from pytest_arthoi.storage.files import StrPath, write_text
from pytest_arthoi.study.audit.sides import STORED

TEMPLATE = Path(__file__).with_name("template.yaml")


def init_gate(
    manifest: StrPath,
    gate_file: StrPath = GATE_FILE,
    *,
    protocol: str = final_form.NAME,
    layout: StrPath | None = None,
    old: str = STORED,
    function: str | None = None,
    command: str | None = None,
    sources: Sequence[StrPath] = (),
) -> Project:
    """Write the file, having read all that it names. An existing one is never replaced."""
    target = Path(gate_file)
    if target.suffix.lower() not in (".yaml", ".yml") or not target.name.isprintable():
        raise ArthoiError(f"{target}: expected the name of a .yaml file")
    _refuse_existing(target)

    def relative(path: StrPath) -> str:
        return Path(os.path.relpath(path, target.resolve().parent)).as_posix()

    def relative_function(spec: str) -> str:
        module, _, name = spec.rpartition(":")
        return f"{relative(module)}:{name}" if module.endswith(".py") else spec

    values = {
        "manifest": relative(manifest),
        "protocol": protocol if protocol in shipped_protocols() else relative(protocol),
        "layout": layout and relative(layout),
        "function": function and relative_function(function),
        "command": command,
        "sources": list(map(relative, sources)),
        "old": relative_function(old),
    }
    template = Template(TEMPLATE.read_text("utf-8"))
    filled = {key: "" if value is None else one_line(value) for key, value in values.items()}
    text = re.sub(r"(?m) $", "", template.substitute(filled, gate=shlex.quote(target.name)))
    project = Project(target, validate(GateFile, parse_yaml(text.encode(), target), target))
    State.of(project)
    with project.alone():
        _refuse_existing(target)
        write_text(target, text)
    return project


def _refuse_existing(target: Path) -> None:
    if target.exists():
        raise ArthoiError(f"{target}: exists, and may hold signatures; edit it instead")
