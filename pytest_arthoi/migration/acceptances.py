"""G4, first half: the team accepts each flipped, missing or invalid rollout, with a reason.

An acceptance holds a hash of each rollout's files, so it does not pass to another rollout, or to a
new run of the same row.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.migration import version1
from pytest_arthoi.migration.editing import editing
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.old_side import audit_command, audit_of
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.team_files import hash_of_arrays
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.words import counted


class Finding(NamedTuple):
    """A visible row that a person must look at."""

    cause: str
    """`missing`, `invalid`, or a flip such as `pass_fail:contact`: old, new, and why one fails."""
    row: Row
    files: str
    """A hash of the row's files."""
    detail: str
    accepted: bool


def findings_of(project: Project) -> list[Finding]:
    """Return each row that flips, or that one side of the audit cannot judge in full."""
    audit, scores = audit_of(project), project.scores
    flips = {flip.row.key: f"{flip.direction}:{flip.cause}" for flip in audit.flips}
    refused = {row.key: why for row, side, why in audit.invalid if side == "old"}
    lacking = _lacking_gates(scores)
    named = {(each.cause, *row) for each in project.gate.accepted for row in each.rollouts.items()}
    whole = dict(version1.accepted_counts(project).items() & Counter(flips.values()).items())
    findings = []
    for index, row in enumerate(scores.rows):
        cause: str
        if scores.states[index] != "scored":
            cause, detail = scores.states[index], scores.errors.get(index, "")
        elif gates := lacking.get(index):
            cause, detail = "skipped_gate", f"it lacks the arrays for {', '.join(sorted(gates))}"
        elif row.key in refused:
            cause, detail = "invalid_on_old_side", refused[row.key]
        elif row.key in flips:
            cause, detail = flips[row.key], ""
        else:
            continue
        files = hash_of_arrays(project.files_of([row.path] if row.rollout else []))
        accepted = cause in whole or (cause, row.label, files) in named
        findings.append(Finding(cause, row, files, detail, accepted))
    return findings


def _lacking_gates(scores: Scores) -> dict[int, set[str]]:
    """Return the gates that each passing row skips, but other rollouts of its case must pass."""
    skipped = {index: set(scores.heads[index].skipped_gates) for index in scores.scored()}
    by_all: dict[str, set[str]] = {}
    for index, gates in skipped.items():
        case = scores.rows[index].case
        by_all[case] = by_all.get(case, gates) & gates
    return {
        index: gates - by_all[scores.rows[index].case]
        for index, gates in skipped.items()
        if scores.failure_reasons[index] is None
    }


def check(project: Project) -> str:
    """Say what the audit found, or raise `NotMet` if any of it is not accepted."""
    findings = findings_of(project)
    if waiting := [each for each in findings if not each.accepted]:
        words = f'gate accept {shlex.quote(waiting[0].cause)} --reason "Why this is right."'
        raise NotMet(
            f"Nobody has accepted {counted(len(waiting), 'rollout')} that flipped, or could not "
            f"be judged in full:{described(waiting, 5)}",
            f"watch them with {audit_command(project)}. Correct what is wrong. Accept the rest "
            f"by cause, as in {project.command(words)}",
        )
    flips = sum(":" in each.cause for each in findings)
    line = f"{counted(flips, 'flip')} in {counted(len(project.scores.rows), 'row')}"
    if unjudged := len(findings) - flips:
        line += f", and {unjudged:,} not judged in full"
    return (
        f"the audit against {project.gate.audit.old} has {line}{', all accepted' * bool(findings)}"
    )


def described(findings: Sequence[Finding], most: int | None = None) -> str:
    """Return lines that list some findings by cause, with at most `most` rows of each."""
    by_cause = defaultdict(list)
    for each in findings:
        detail = f": {each.detail}" * bool(each.detail)
        by_cause[each.cause].append(f"{each.row.rollout or each.row.label}{detail}")
    lines = []
    for cause, rows in by_cause.items():
        lines += [f"{cause} ({len(rows):,})", *listing(rows, most).splitlines()[1:]]
    return listing(lines, None)


def accept(project: Project, causes: Sequence[str], reason: str, only: str = "*") -> list[Finding]:
    """Accept the waiting rollouts of these causes whose paths match `only`, and return them."""
    if not reason.strip():
        raise ArthoiError('say why these results are right, with --reason "…"')
    findings = findings_of(project)
    waiting = [each for each in findings if not each.accepted]
    names = dict.fromkeys(each.cause for each in waiting)
    if unknown := [cause for cause in causes if cause not in names]:
        raise ArthoiError(unknown_name("cause that waits for acceptance", unknown[0], names))
    chosen = [
        each
        for each in waiting
        if each.cause in causes and fnmatchcase(each.row.rollout or each.row.label, only)
    ]
    if not chosen:
        raise ArthoiError(f"--only: {only!r} matches none of these:{described(waiting, 5)}")
    current = {(each.cause, each.row.label, each.files) for each in findings}
    with editing(project.file) as (gate, values):
        entries = []
        for old in gate.accepted:
            rollouts = {r: h for r, h in old.rollouts.items() if (old.cause, r, h) in current}
            entries.append({"cause": old.cause, "reason": old.reason, "rollouts": rollouts})
        for cause in dict.fromkeys(causes):
            rollouts = {each.row.label: each.files for each in chosen if each.cause == cause}
            entries.append({"cause": cause, "reason": reason, "rollouts": rollouts})
        values["accepted"] = [each for each in entries if each["rollouts"]]
    return chosen
