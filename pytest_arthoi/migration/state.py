"""What a lock records of a project, and how two such records differ."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pytest_arthoi import __version__
from pytest_arthoi.engine.lock_file import State, hash_of, hash_of_engine
from pytest_arthoi.migration.gate_file import LockedCode
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.team_files import hash_of_file, hash_of_rollouts
from pytest_arthoi.storage.dotted import flattened
from pytest_arthoi.study.manifest import Row

VISIBLE_ROLLOUTS, _OLD_SIDE, _COUNTED = AUDITED = (
    "the visible rollouts",
    "the audit's old side",
    "the accepted flips",
)


def state_of(project: Project) -> State:
    """Return the state as it is now. No private row's file is opened."""
    rows, protocol, gate = project.rows, project.protocol, project.gate
    cases = {(r.case, r.condition, r.object, r.split, bool(r.exclude)) for r in rows}
    visible = {row.case for row in rows if row.split == "visible"}
    aggregator = gate.aggregator.label
    return State(
        protocol=protocol.signature,
        settings=flattened(protocol.meaning),
        config=protocol.config,
        checkpoint_rule=project.checkpoint_rule,
        layout=project.layout.signature if project.layout else None,
        seeds=project.seeds if isinstance(project.seeds, list) else [],
        cases=hash_of(sorted(cases)),
        private_cases=sorted({row.case for row in project.private} - visible),
        manifest=_by_method((row, _cells(row)) for row in rows),
        stored_verdicts=_by_method(project.stored_verdicts()),
        evaluator=gate.evaluator.label or "built-in",
        sources=source_hashes(project, gate.evaluator),
        aggregator=aggregator and hash_of([aggregator, source_hashes(project, gate.aggregator)]),
        engine=hash_of_engine(protocol),
        engine_version=__version__,
    )


def source_hashes(project: Project, code: LockedCode) -> dict[str, str]:
    """Return the hash of each file that a team's code is made from."""
    return {name: hash_of_file(file) for name, file in sorted(project.sources_of(code).items())}


def additions(locked: State, now: State) -> list[str]:
    """Name what is new, and leaves all that is locked as it was. An amendment records these."""
    new = [f"the method {name}" for name in sorted(now.manifest.keys() - locked.manifest.keys())]
    return new + ["an aggregator"] * bool(now.aggregator and not locked.aggregator)


def changes(locked: State, now: State) -> Iterator[str]:
    """Name each difference from the locked state, other than additions and the engine."""
    if now.protocol != locked.protocol:
        signatures = f"its signature was {locked.protocol}, and is {now.protocol}"
        for change in changed_values(locked.settings, now.settings) or [signatures]:
            yield f"the protocol: {change}"
    for name in ("checkpoint_rule", "layout", "evaluator", *["seeds"] * bool(locked.config)):
        yield from changed_values(*({name: getattr(each, name)} for each in (locked, now)))
    if now.cases != locked.cases:
        yield "the manifest: its cases, conditions, objects, splits or exclusions"
    for case in sorted(set(now.private_cases) ^ set(locked.private_cases)):
        since = "now" if case in now.private_cases else "no longer"
        yield f"the manifest: {case} is {since} private"
    for method in locked.manifest:
        if now.manifest.get(method) != locked.manifest[method]:
            yield f"the manifest: the rows of {method}"
        if now.stored_verdicts.get(method) != locked.stored_verdicts.get(method):
            yield f"the stored verdicts of {method}"
    for name in _differing(locked.sources, now.sources):
        yield f"the evaluator's source: {name}"
    if locked.aggregator not in (None, now.aggregator):
        yield "the aggregator, or its source"


def changed_values(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Say of each value that differs what it was, and what it is."""
    return [
        f"{key} was {shown(before.get(key))}, and is {shown(after.get(key))}"
        for key in _differing(before, after)
    ]


def shown(value: Any) -> str:
    """Return a setting's value for a message."""
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def _cells(row: Row) -> dict[str, Any]:
    """Return what a row says, without its empty columns and its place in the file."""
    cells = row._asdict() | {"extra": {key: text for key, text in row.extra.items() if text}}
    return {k: v for k, v in cells.items() if v is not None and k not in ("line", "folder")}


def _by_method(values: Iterable[tuple[Row, Any]]) -> dict[str, str]:
    hashes = defaultdict(list)
    for row, value in values:
        hashes[row.method].append(hash_of([row.key, value]))
    return {method: hash_of(sorted(hashes[method])) for method in sorted(hashes)}


def evidence_of(project: Project) -> dict[str, str]:
    """Return hashes of the other things that G3 to G6 read.

    A study does not run those conditions. While these hashes match, it knows that they are met.
    """
    audit, replays = project.gate.audit, project.gate.contact_replays
    old: list[Any] = [audit.old, audit.old_protocol]
    if audit.old_is_function:
        hashes = source_hashes(project, LockedCode(function=audit.old))
        if (given := project.path(audit.old_protocol)).is_file():
            hashes[audit.old_protocol] = hash_of_file(given)
        old.append(hashes)
    both = (project.replays(listed) for listed in (replays.positive, replays.negative))
    counted = [(a.flip, a.cause, a.count, a.reason.split()) for a in audit.accepted]
    named = [(a.cause, a.reason.split(), sorted(a.rollouts.items())) for a in project.gate.accepted]
    return {
        VISIBLE_ROLLOUTS: hash_of_rollouts(project.files_of(r.path for r in project.visible)),
        "the contact replays": hash_of([hash_of_rollouts(project.files_of(x)) for x in both]),
        _OLD_SIDE: hash_of(old),
        _COUNTED: hash_of(sorted(counted)),
        "the accepted rollouts": hash_of(sorted(named)),
    }
