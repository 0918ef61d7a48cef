"""A gate file, and all that it names. Each part is read when first needed."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_arthoi.engine import Protocol, load_protocol, shipped_protocols
from pytest_arthoi.errors import ArthoiError, ProtocolError
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.migration.lock.gate_file import GATE_FILE, GateFile, read_gate_file
from pytest_arthoi.migration.lock.sources import (
    files_under,
    imported_by,
    module_of,
    script_at,
    scripts_of,
)
from pytest_arthoi.protocols.final import file as final_form
from pytest_arthoi.rollout.layout import Layout, load_layout
from pytest_arthoi.storage.config import validate
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.folder_lock import alone_in
from pytest_arthoi.study.audit.sides import STORED
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.schedule import plan
from pytest_arthoi.study.sealed import Sealed
from pytest_arthoi.study.summary import settings_of

_LISTED = 10
_WAIT_S = 30


def listing(lines: Iterable[str], most: int | None = _LISTED) -> str:
    """Return indented lines to follow a heading, with nothing in them that steers a terminal."""
    every = list(lines)
    shown = every[:most]
    shown += [f"and {len(every) - len(shown):,} more"] * (len(every) > len(shown))
    return "".join(f"\n  {''.join(c if c.isprintable() else ' ' for c in x)}" for x in shown)


def from_here(path: Path) -> str:
    """Return a path as the user would type it in the working folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Project:
    """Paths in the gate file start from its own folder, so the whole can be moved."""

    def __init__(self, gate_file: StrPath, gate: GateFile | None = None) -> None:
        self.gate = gate or read_gate_file(Path(gate_file))
        self.file = Path(gate_file).resolve()
        self.folder, self.name = self.file.parent, from_here(self.file)
        self.lock_file = self.file.with_suffix(".lock")
        self.manifest = self.path(self.gate.manifest)

    def path(self, stated: str) -> Path:
        """Return the file that the gate file means."""
        return Path(os.path.normpath(self.folder / stated.replace("\\", "/")))

    def is_manifest(self, file: StrPath) -> bool:
        """Return whether a file is the gate's own manifest."""
        return Path(file).resolve() == self.manifest.resolve()

    def alone(self) -> AbstractContextManager[None]:
        """Keep other commands from writing the gate file or its lock meanwhile."""
        return alone_in(self.folder, wait_s=_WAIT_S, name=".arthoi-busy")

    def command(self, words: str) -> str:
        """Return a command on this gate, to be pasted."""
        option = "" if self.name == GATE_FILE else f" --gate {shlex.quote(self.name)}"
        return f"`arthoi {words}{option}`"

    def protocol_source(self, stated: str) -> str:
        """Return a shipped name as it is, and a file's path."""
        return stated if stated in shipped_protocols() else from_here(self.path(stated))

    @cached_property
    def protocol(self) -> Protocol:
        protocol = load_protocol(self.protocol_source(self.gate.protocol))
        if protocol.name != final_form.NAME:
            raise ProtocolError(
                f"{self.name}: protocol: found {protocol.name}; the gate is for {final_form.NAME}, "
                "or a copy of its file with your own numbers"
            )
        settings_of(protocol)
        return protocol

    @cached_property
    def form(self) -> final_form.FinalForm:
        """The protocol's validated values."""
        return validate(final_form.FinalFile, self.protocol.config, self.gate.protocol).metrics

    @cached_property
    def layout(self) -> Layout | None:
        return load_layout(self.path(self.gate.layout)) if self.gate.layout else None

    @property
    def checkpoint_rule(self) -> str:
        """The team's words, however they are wrapped."""
        return " ".join(self.gate.checkpoint_rule.split())

    @cached_property
    def rows(self) -> list[Row]:
        """The whole manifest."""
        return read_manifest(self.manifest)

    @cached_property
    def private(self) -> list[Row]:
        """The sealed rows, in an order that does not depend on the manifest's."""
        rows = (row for row in self.rows if row.split == "private" and not row.exclude)
        return sorted(rows, key=lambda row: row.key)

    @cached_property
    def visible(self) -> list[Row]:
        """The rows that a check may open, in an order that does not depend on the manifest's."""
        rows = [row for row in plan(self.rows).rows if row.rollout]
        if not rows:
            raise ArthoiError(f"{self.manifest}: has no visible row; the gate is passed on those")
        self._sealed.refuse_rows(rows)
        return rows

    @cached_property
    def _sealed(self) -> Sealed:
        return Sealed(self.rows)

    def files_of(self, rollouts: Iterable[Path]) -> Iterator[Path]:
        """Yield each rollout's file, and those that the layout reads with it."""
        for file in rollouts:
            yield file
            yield from self.layout.files_read(file) if self.layout else ()

    def replays(self, listed: Sequence[str]) -> list[Path]:
        """Return the files of some contact replays."""
        files = sorted(map(self.path, listed))
        self._sealed.refuse(files, f"contact_replays in {self.name}")
        return files

    @cached_property
    def sources(self) -> dict[str, Path]:
        """The production evaluator's files: those listed, and the Python that it imports."""
        stated, found = self.gate.evaluator, {}
        if stated.function:
            found = imported_by(module_of(stated.function, self.folder))
        elif stated.command:
            found = scripts_of(stated.command, self.folder)
        for listed in stated.sources:
            place, where = self.path(listed), f"{self.name}: evaluator.sources: {listed}"
            if self.file.is_relative_to(place):
                raise ArthoiError(f"{where} holds the gate file; list the evaluator's files alone")
            if not (files := files_under(listed, place)):
                raise ArthoiError(f"{where} is no file, and holds none; restore it or correct this")
            found |= files
            if place.suffix == ".py":
                found |= imported_by(script_at(listed.replace("\\", "/"), self.folder))
        self._sealed.refuse(found.values(), f"evaluator.sources in {self.name}")
        return found

    def stored_verdicts(self) -> Iterator[tuple[Row, Any]]:
        """Yield each visible row that has a stored verdict, if those are the audit's old side."""
        sealed = {row.path.parent for row in self.private}  # The audit refuses a shared folder.
        for row in self.visible if self.gate.audit.old == STORED else ():
            if (file := row.path.with_name(RECORD_FILE)).is_file() and file.parent not in sealed:
                try:
                    yield row, json.loads(file.read_bytes())
                except (OSError, ValueError, RecursionError) as error:
                    raise ArthoiError(
                        f"{from_here(file)}: is no stored verdict: {error}; restore it"
                    ) from None
