"""Run the audit for G4. The old side must be the team's own old evaluator."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from pytest_arthoi.calling import FunctionWorker
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.migration.evaluator import team_function
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.registry import LEGACY_PROTOCOL
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.study.audit import STORED, Audit, Function, run_audit


def audit_of(project: Project) -> Audit:
    """Compare the old verdicts with the protocol's, on every visible row."""
    stated, protocol = project.gate.audit, project.protocol
    borrowed: set[str | None] = set()
    old: Any = stated.old
    with ExitStack() as processes:
        if stated.old_is_function:
            old = _old_function(project, processes, borrowed)
        elif stated.old == STORED:
            # A method that is added after the switch has only ever had the new protocol's verdicts.
            first = project.history[0].state.manifest if project.history else None
            for row, record in project.stored_verdicts():
                name = _made_by_engine(record, project)
                if name == LEGACY_PROTOCOL or first is None or row.method in first:
                    borrowed.add(name)
        elif not stated.old.startswith("column:"):
            raise _wrong_old_side(
                project, f"It is {stated.old}, and no protocol can stand for your old evaluator."
            )
        audit = run_audit(
            project.manifest, old, protocol, layout=project.layout, seeds=project.gate.seeds
        )
    if names := sorted(filter(None, borrowed)):
        raise _wrong_old_side(
            project, f"Its verdicts were made by pytest-arthoi itself, under {names[0]}."
        )
    refusals = [f"{row.rollout}: {why}" for row, side, why in audit.invalid if side == "old"]
    if len(refusals) + audit.missing >= len(audit.rows):
        raise _wrong_old_side(project, f"It judges no visible rollout.{listing(refusals)}")
    return audit


def _wrong_old_side(project: Project, problem: str) -> NotMet:
    return NotMet(
        f"The audit's old side says nothing of your old evaluator. {problem}",
        f"name your own old code with {project.command('gate set --old module:function')}. Give "
        "`--old stored` if the evaluation.json beside each rollout is what that code published",
    )


def _old_function(project: Project, processes: ExitStack, borrowed: set[str | None]) -> Function:
    """Return the old side. It notes in `borrowed` each protocol of the engine that it uses."""
    stated, protocol = project.gate.audit, project.protocol
    given = load_protocol(project.protocol_source(stated.old_protocol))
    if stated.old == project.gate.evaluator.function and given.name == protocol.name:
        raise _wrong_old_side(project, "It is the new evaluator itself.")
    evaluator = processes.enter_context(closing(team_function(project, stated.old)))

    def call(path: str, config: dict[str, Any]) -> object:
        record = evaluator(path, config)
        if not borrowed:  # A wrapper that returns only `success` leaves no other sign.
            borrowed.update(
                _protocols_used(project, path, config) & {LEGACY_PROTOCOL, protocol.name}
            )
        borrowed.add(_made_by_engine(record, project))
        return record

    return Function(call, given, stated.old)


def _protocols_used(project: Project, path: str, config: dict[str, Any]) -> set[str]:
    probe = FunctionWorker("pytest_arthoi.migration.probe:protocols_used", project.folder)
    with closing(probe), tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
        copy = shutil.copyfile(path, f"{folder}/{ROLLOUT_FILE}")
        return set(probe(project.gate.audit.old, copy, config))


def _made_by_engine(record: Any, project: Project) -> str | None:
    """Return the protocol, if a record says that it is the reconstruction's or the new one's."""
    header = record.get("protocol") if isinstance(record, Mapping) else None
    if isinstance(header, Mapping) and "signature" in header:
        if header.get("status") == "reconstruction" or header.get("name") == LEGACY_PROTOCOL:
            return LEGACY_PROTOCOL
        if header.get("name") == project.protocol.name:
            return project.protocol.name
    return None


def audit_command(project: Project) -> str:
    """Return the command that writes the page on which the flips can be watched."""
    gate = project.gate
    words = ["arthoi", "audit", gate.manifest, "--old", gate.audit.old]
    if gate.audit.old_protocol != LEGACY_PROTOCOL:
        words += ["--old-protocol", gate.audit.old_protocol]
    new = project.stated_protocol
    return project.in_its_folder(*words, "--new", new, *project.data_options(), "--out", "audit")
