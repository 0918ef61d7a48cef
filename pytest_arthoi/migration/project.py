"""A gate file, and all that it names. Each part is read when first needed."""

import json
import os
import shlex
import weakref
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.lock_file import Entry, hash_of_engine, read_history
from pytest_arthoi.errors import ArthoiError, ProtocolError
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.migration import sources
from pytest_arthoi.migration.gate_file import GateFile, LockedCode, read_gate_file
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.rollout.layout import Layout, load_layout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.audit import STORED
from pytest_arthoi.study.cache import Cache
from pytest_arthoi.study.cross_checks import cross_check
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.runner import Scores, score_rows
from pytest_arthoi.study.schedule import Schedule, plan
from pytest_arthoi.study.sealed import GATE_FILE, Sealed
from pytest_arthoi.study.summary import settings_of
from pytest_arthoi.words import printable

_LISTED = 10


def listing(lines: Iterable[str], most: int | None = _LISTED) -> str:
    """Return indented lines to follow a heading, with nothing in them that steers a terminal."""
    every = list(lines)
    shown = every[:most]
    shown += [f"and {len(every) - len(shown):,} more"] * (len(every) > len(shown))
    return "".join(f"\n  {printable(line)}" for line in shown)


def from_here(path: Path) -> str:
    """Return a path as the user would type it in the working folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Project:
    """A team's gate. Its paths start from the gate file's folder, so the whole can be moved."""

    def __init__(self, gate_file: StrPath, gate: GateFile | None = None) -> None:
        self.gate = gate or read_gate_file(Path(gate_file))
        self.file = Path(gate_file).resolve()
        self.folder, self.name = self.file.parent, from_here(self.file)
        self.lock_file = self.file.with_suffix(".lock")
        self.lock_name = from_here(self.lock_file)
        self.manifest = self.path(self.gate.manifest)

    def path(self, stated: str) -> Path:
        """Return the file that the gate file means."""
        return Path(os.path.normpath(self.folder / stated.replace("\\", "/")))

    def command(self, words: str) -> str:
        """Return a command on this gate, to be pasted."""
        option = "" if self.name == GATE_FILE else f" --gate {shlex.quote(self.name)}"
        return f"`arthoi {words}{option}`"

    def in_its_folder(self, *words: str) -> str:
        """Return a command that has the gate file's own paths and modules in it, to be pasted."""
        going = "" if self.folder == Path.cwd() else f"cd {shlex.quote(from_here(self.folder))} && "
        return f"`{going}{shlex.join(words)}`"

    def data_options(self) -> list[str]:
        """Return the gate's layout and seeds as options of `arthoi study` and `arthoi audit`."""
        seeds = ",".join(self.seeds) if isinstance(self.seeds, list) else self.seeds
        options = {"--layout": self.gate.layout, "--seeds": seeds}
        return [word for name, value in options.items() if value for word in (name, value)]

    def protocol_source(self, stated: str) -> str:
        """Return a shipped name as it is, and a file's path."""
        return stated if stated in PROTOCOLS else from_here(self.path(stated))

    @cached_property
    def history(self) -> list[Entry]:
        """The entries of the lock. There are none before the first `arthoi lock`."""
        return read_history(self.lock_name)

    @cached_property
    def named_protocol(self) -> Protocol:
        """What the key `protocol` means in the installed release."""
        return load_protocol(self.protocol_source(self.gate.protocol))

    @cached_property
    def protocol(self) -> Protocol:
        """The gate's protocol. New defaults in a new release do not change one that is locked."""
        protocol = self.named_protocol
        if self.gate.protocol in PROTOCOLS and self.history:
            locked = self.history[-1].state
            same_name = locked.settings["protocol"] == protocol.name
            if same_name and locked.engine != hash_of_engine(protocol):
                protocol = load_protocol(self.lock_file)
        if protocol.primary is None:
            raise ProtocolError(
                f"{self.name}: protocol: {protocol.name} has no primary verdict, so there is no "
                "success to approve; choose another protocol"
            )
        settings_of(protocol)
        return load_protocol(protocol.config)

    @property
    def stated_protocol(self) -> str:
        """What a command in the gate's folder is given for the gate's protocol."""
        same = self.named_protocol.signature == self.protocol.signature
        return self.gate.protocol if same else self.lock_file.name

    @cached_property
    def layout(self) -> Layout | None:
        return load_layout(self.path(self.gate.layout)) if self.gate.layout else None

    @property
    def checkpoint_rule(self) -> str:
        """The team's words, however they are wrapped."""
        return " ".join(self.gate.checkpoint_rule.split())

    @cached_property
    def seeds(self) -> list[str] | str | None:
        """The stated plan: the seeds, or `listed`."""
        stated = self.schedule().seeds if self.gate.seeds else None
        return sorted(stated) if isinstance(stated, list) else stated

    @cached_property
    def rows(self) -> list[Row]:
        """The whole manifest."""
        return read_manifest(self.manifest)

    @cached_property
    def private(self) -> list[Row]:
        """The sealed rows, in an order that does not depend on the manifest's."""
        rows = (row for row in self.rows if row.split == "private" and not row.exclude)
        return sorted(rows, key=lambda row: row.key)

    def schedule(self, *, unsealed: bool = False) -> Schedule:
        """Return the rows that a study counts, with those that the manifest should list."""
        return plan(self.rows, self.gate.seeds, unsealed=unsealed)

    @cached_property
    def visible(self) -> list[Row]:
        """The rows that a condition may open. Their order does not depend on the manifest's."""
        rows = [row for row in self.schedule().rows if row.rollout]
        if not rows:
            raise ArthoiError(f"{self.manifest}: has no visible row; the gate is passed on those")
        self.sealed.refuse_rows(rows)
        return rows

    @cached_property
    def sealed(self) -> Sealed:
        return Sealed(self.rows)

    @cached_property
    def scores(self) -> Scores:
        """What the protocol says of each scheduled visible row."""
        return self.score_split("visible", {row.method for row in self.visible})

    def score_split(self, split: str, methods: Container[str], seen: Container[str] = ()) -> Scores:
        """Score the rows of some methods as a study does.

        Of the private rollouts, it opens only those in `seen`. The others count as missing.
        """
        unsealed, cache = split == "private", Cache(None)
        rows = [
            row._replace(rollout="") if unsealed and row.rollout not in seen else row
            for row in self.schedule(unsealed=unsealed).rows
            if row.split == split and row.method in methods
        ]
        (scores,) = score_rows(rows, [self.protocol], cache, layout=self.layout, unsealed=unsealed)
        weakref.finalize(scores, cache.close)
        cross_check(scores)
        return scores

    def files_of(self, rollouts: Iterable[Path]) -> Iterator[Path]:
        """Yield each rollout's file, and those that the layout reads with it."""
        for file in rollouts:
            yield file
            yield from self.layout.files_read(file) if self.layout else ()

    def replays(self, listed: Sequence[str]) -> list[Path]:
        """Return the files of some contact replays."""
        files = sorted(map(self.path, listed))
        self.sealed.refuse(files, f"contact_replays in {self.name}")
        return files

    def sources_of(self, code: LockedCode) -> dict[str, Path]:
        """Return the files of a team's code: those listed, and the Python that it imports."""
        found = {}
        if code.function:
            found = sources.imported_by(sources.module_of(code.function, self.folder))
        elif code.command:
            found = sources.scripts_of(code.command, self.folder)
        for listed in code.sources:
            place, where = self.path(listed), f"{self.name}: sources: {listed}"
            if self.file.is_relative_to(place):
                raise ArthoiError(f"{where} holds the gate file; list only the files of the code")
            if not (files := sources.files_under(listed, place)):
                raise ArthoiError(f"{where} is absent or empty; restore it or correct the path")
            found |= files
            if place.suffix == ".py":
                script = sources.script_at(listed.replace("\\", "/"), self.folder)
                found |= sources.imported_by(script)
        self.sealed.refuse(found.values(), f"sources in {self.name}")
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
                        f"{from_here(file)}: is not a stored verdict: {error}; restore it"
                    ) from None
