"""G4, second half: the audit, run now, has only flips that the team has accepted."""

import shlex
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any

from pytest_arthoi.engine import load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import measure
from pytest_arthoi.migration.conditions.production import team_function
from pytest_arthoi.migration.lock.editing import one_line
from pytest_arthoi.migration.lock.file import read_history
from pytest_arthoi.migration.lock.gate_file import RECONSTRUCTION, GateFailed
from pytest_arthoi.migration.lock.project import Project, from_here, listing
from pytest_arthoi.study.audit import STORED, Audit, Function, run_audit
from pytest_arthoi.study.notes import counted

_OWN_OLD_SIDE = (
    "set `audit.old` to your own legacy code, as module:function, or to `stored` if the "
    "evaluation.json beside each rollout is what that code published"
)


def check(project: Project) -> str:
    audit = _audit(project)
    accepted = {(str(each.flip), each.cause): each for each in project.gate.audit.accepted}
    entries, faults = [], []
    for (flip, cause), count in audit.causes.items():
        entry = accepted.pop((flip, cause), None)
        if entry is None or entry.count != count:
            faults.append(f"{flip}, {cause}: found {count}, accepted {entry.count if entry else 0}")
        elif not entry.reason.strip():
            faults.append(f"{flip}, {cause}: accepted without a reason")
        reason = entry.reason.strip() if entry else ""
        entries.append({"flip": flip, "cause": cause, "count": count, "reason": reason})
    faults += [f"{a.flip}, {a.cause}: found 0, accepted {a.count}" for a in accepted.values()]
    if faults:
        lines = [f"- {one_line(entry)}" for entry in entries]
        raise GateFailed(
            f"The audit's flips (old, then new) are not those that {project.name} accepts:"
            f"{listing(faults, None)}",
            f"watch them with `{_audit_command(project)}`. If the new verdicts are right, make "
            "`audit.accepted` this list, and give each entry its reason:"
            f"{listing(lines or ['[]'], None)}",
        )
    return (
        f"the audit against {project.gate.audit.old} has {counted(len(audit.flips), 'flip')} in "
        f"{counted(len(audit.rows), 'row')}, all accepted"
    )


def _audit(project: Project) -> Audit:
    stated, visible, protocol = project.gate.audit, project.visible, project.protocol
    layout = project.layout
    borrowed: set[str | None] = set()
    old: Any = STORED
    if stated.old_is_function:
        given = load_protocol(project.protocol_source(stated.old_protocol))
        if stated.old == project.gate.evaluator.function and given.name == protocol.name:
            raise GateFailed("The audit's old side is the new evaluator itself.", _OWN_OLD_SIDE)
        evaluator = team_function(project, stated.old)
        scored_under: set[str] = set()

        def call(path: str, config: dict[str, Any]) -> object:
            # Watching slows a call, so it ends with the first one that gives a record.
            with nullcontext() if borrowed else _watching_engine(scored_under.add):
                record = evaluator(path, config)
            borrowed.update(scored_under & {RECONSTRUCTION, protocol.name})
            borrowed.add(_made_by_engine(record, project))
            return record

        old = Function(call, given, stated.old)
    elif stated.old == STORED:
        # A method that is added after the switch has only ever had the new protocol's verdicts.
        history = read_history(project.lock_file)
        first = history[0].state.manifest if history else {row.method for row in visible}
        for row, record in project.stored_verdicts():
            if (name := _made_by_engine(record, project)) == RECONSTRUCTION or row.method in first:
                borrowed.add(name)
    else:
        raise GateFailed(
            f"The audit's old side is {stated.old!r}. No protocol can stand for your old "
            "evaluator here, not even the reconstruction.",
            _OWN_OLD_SIDE,
        )
    try:
        audit = run_audit(project.manifest, old, protocol, layout=layout)
    except ArthoiError as error:
        raise GateFailed(f"The audit cannot run: {error}", _OWN_OLD_SIDE) from None
    if names := sorted(filter(None, borrowed)):
        raise GateFailed(
            f"The old side's verdicts were made by pytest-arthoi itself, under {names[0]}, so "
            "the audit says nothing of your old evaluator.",
            _OWN_OLD_SIDE,
        )
    for side in ("old", "new"):
        refusals = [f"{row.rollout}: {why}" for row, by, why in audit.invalid if by == side]
        if len(refusals) + audit.missing >= len(audit.rows):
            raise GateFailed(
                f"The audit's {side} side judges no visible rollout.{listing(refusals)}",
                f"check the manifest's `rollout` paths, and run `{_audit_command(project)}`",
            )
    return audit


@contextmanager
def _watching_engine(note: Callable[[str], None]) -> Iterator[None]:
    """Note each protocol that the engine is run under, in the thread of a team's function.

    A wrapper that returns only `success` leaves no other sign of where its verdict came from.
    """

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code is measure.__code__:
            note(frame.f_locals["protocol"].name)

    before = threading.getprofile()
    threading.setprofile(watch)
    try:
        yield
    finally:
        threading.setprofile(before)


def _made_by_engine(record: Any, project: Project) -> str | None:
    """Return the protocol, if a record says that it is the reconstruction's or the new one's."""
    header = record.get("protocol") if isinstance(record, Mapping) else None
    if isinstance(header, Mapping) and "signature" in header:
        if header.get("status") == "reconstruction" or header.get("name") == RECONSTRUCTION:
            return RECONSTRUCTION
        if header.get("name") == project.protocol.name:
            return project.protocol.name
    return None


def _audit_command(project: Project) -> str:
    gate = project.gate
    words = ["arthoi", "audit", from_here(project.manifest), "--old", gate.audit.old]
    if gate.audit.old_protocol != RECONSTRUCTION:
        words += ["--old-protocol", project.protocol_source(gate.audit.old_protocol)]
    words += ["--new", project.protocol_source(gate.protocol), "--out", "audit"]
    if gate.layout:
        words += ["--layout", from_here(project.path(gate.layout))]
    return shlex.join(words)
