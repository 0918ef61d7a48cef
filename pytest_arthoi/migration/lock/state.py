"""G7: what a lock records, and how two such records differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from pytest_arthoi import __version__
from pytest_arthoi.migration.lock.editing import one_line
from pytest_arthoi.migration.lock.hashes import (
    hash_of,
    hash_of_engine,
    hash_of_file,
    hash_of_rollouts,
)
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.sources import imported_by, module_of
from pytest_arthoi.storage.config import Model
from pytest_arthoi.study.manifest import Row


def flattened(value: Any, path: str = "") -> dict[str, Any]:
    """Return nested settings by their dotted paths."""
    if not isinstance(value, dict):
        return {path: list(value) if isinstance(value, tuple) else value}
    inner = (flattened(each, f"{path}.{key}" if path else key) for key, each in value.items())
    return {key: each for part in inner for key, each in part.items()}


class State(Model):
    """All that must not change once private rows have been seen."""

    protocol: str
    settings: dict[str, Any]
    """The protocol's values, so that a change can be named and undone."""
    checkpoint_rule: str
    layout: str | None
    cases: str
    """Which cases and conditions there are, with their objects, splits and exclusions."""
    private_cases: list[str]
    """Those that have no visible row."""
    manifest: dict[str, str]
    """By method, as are `stored_verdicts`."""
    stored_verdicts: dict[str, str]
    evaluator: str
    sources: dict[str, str]
    engine: str
    engine_version: str

    @classmethod
    def of(cls, project: Project) -> Self:
        """Return the state as it is now. No private row's file is opened."""
        rows = project.rows
        cases = {(r.case, r.condition, r.object, r.split, bool(r.exclude)) for r in rows}
        visible = {row.case for row in rows if row.split == "visible"}
        return cls(
            protocol=project.protocol.signature,
            settings=flattened(project.form.model_dump(exclude={"status"}, exclude_defaults=True)),
            checkpoint_rule=project.checkpoint_rule,
            layout=project.layout.signature if project.layout else None,
            cases=hash_of(sorted(cases)),
            private_cases=sorted({row.case for row in project.private} - visible),
            manifest=_by_method((row, _cells(row)) for row in rows),
            stored_verdicts=_by_method(project.stored_verdicts()),
            evaluator=project.gate.evaluator.label,
            sources={name: hash_of_file(file) for name, file in sorted(project.sources.items())},
            engine=hash_of_engine(),
            engine_version=__version__,
        )

    def new_methods(self, locked: "State") -> list[str]:
        """Return the methods that an amendment would add."""
        return sorted(self.manifest.keys() - locked.manifest.keys())

    def changes(self, locked: "State") -> Iterator[str]:
        """Name each difference from the locked state, other than a new method's rows."""
        if self.protocol != locked.protocol:
            keys = _differing(locked.settings, self.settings)
            for key in keys:
                was, now = (one_line(state.settings.get(key)) for state in (locked, self))
                yield f"the protocol: {key} was {was}, and is {now}"
            if not keys:
                yield f"the protocol: its signature was {locked.protocol}, and is {self.protocol}"
        if self.checkpoint_rule != locked.checkpoint_rule:
            yield f"the checkpoint rule: it was {locked.checkpoint_rule!r}"
        if self.layout != locked.layout:
            yield f"the layout: it was {locked.layout or 'none'}, and is {self.layout or 'none'}"
        if self.cases != locked.cases:
            yield "the manifest: its cases, conditions, objects, splits or exclusions"
        for case in sorted(set(self.private_cases) ^ set(locked.private_cases)):
            since = "now" if case in self.private_cases else "no longer"
            yield f"the manifest: {case} is {since} private"
        for method in locked.manifest:
            if self.manifest.get(method) != locked.manifest[method]:
                yield f"the manifest: the rows of {method}"
            if self.stored_verdicts.get(method) != locked.stored_verdicts.get(method):
                yield f"the stored verdicts of {method}"
        if self.evaluator != locked.evaluator:
            yield f"the evaluator: it was {locked.evaluator}, and is {self.evaluator}"
        for name in _differing(locked.sources, self.sources):
            yield f"the evaluator's source: {name}"
        if self.engine != locked.engine:
            was, now = (f"{state.engine_version} ({state.engine})" for state in (locked, self))
            yield f"the engine's source: pytest-arthoi was {was}, and is {now}; pin the version"


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def _cells(row: Row) -> dict[str, Any]:
    """An empty column, and a row's place in the file, mean nothing."""
    cells = row._asdict() | {"extra": {key: text for key, text in row.extra.items() if text}}
    return {k: v for k, v in cells.items() if v is not None and k not in ("line", "folder")}


def _by_method(values: Iterable[tuple[Row, Any]]) -> dict[str, str]:
    hashes = defaultdict(list)
    for row, value in values:
        hashes[row.method].append(hash_of([row.key, value]))
    return {method: hash_of(sorted(hashes[method])) for method in sorted(hashes)}


def evidence_of(project: Project) -> dict[str, str]:
    """Return hashes of the rest that G3 to G6 read. A study cannot run those checks, so it knows
    by these that they still pass. They may change at any time, if `arthoi lock` then runs again."""
    audit, replays = project.gate.audit, project.gate.contact_replays
    old: list[Any] = [audit.old, audit.old_protocol]
    if audit.old_is_function:
        files = imported_by(module_of(audit.old, project.folder))
        if (given := project.path(audit.old_protocol)).is_file():
            files[audit.old_protocol] = given
        old.append({name: hash_of_file(file) for name, file in files.items()})
    both = (project.replays(listed) for listed in (replays.positive, replays.negative))
    accepted = [(a.flip, a.cause, a.count, a.reason.split()) for a in audit.accepted]
    return {
        "the visible rollouts": hash_of_rollouts(project.files_of(r.path for r in project.visible)),
        "the contact replays": hash_of([hash_of_rollouts(project.files_of(x)) for x in both]),
        "the audit's old side": hash_of(old),
        "the accepted flips": hash_of(sorted(accepted)),
    }
