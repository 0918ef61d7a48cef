"""G4, first half: the team accepts each flipped, missing or invalid rollout, with a reason.

An acceptance holds a hash of each rollout's files, so it does not pass to another rollout, or to a
new run of the same row.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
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

_REFUSED_BY_OLD, _FEWER_GATES = "invalid_on_old_side", "skipped_gate"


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
    found: dict[tuple[str, ...], tuple[str, str]]
    found = {flip.row.key: (f"{flip.direction}:{flip.cause}", "") for flip in audit.flips}
    flips = Counter(cause for cause, _ in found.values())
    found |= {row.key: (_REFUSED_BY_OLD, why) for row, side, why in audit.invalid if side == "old"}
    found |= dict(_with_fewer_gates(scores))
    for index, state in enumerate(scores.states):
        if state != "scored":
            found[scores.rows[index].key] = state, scores.errors.get(index, "")
    named = {(each.cause, *row) for each in project.gate.accepted for row in each.rollouts.items()}
    whole = {cause for cause, n in version1.accepted_counts(project).items() if flips[cause] == n}
    findings = []
    for row in (row for row in scores.rows if row.key in found):
        cause, detail = found[row.key]
        files = hash_of_arrays(project.files_of([row.path] if row.rollout else []))
        accepted = cause in whole or (cause, row.label, files) in named
        findings.append(Finding(cause, row, files, detail, accepted))
    return findings


def _with_fewer_gates(scores: Scores) -> Iterator[tuple[tuple[str, ...], tuple[str, str]]]:
    """Yield each row that passes without a gate which other rollouts of its case must pass."""
    scored = scores.scored()
    by_all: dict[str, set[str]] = {}
    for index in scored:
        case, skipped = scores.rows[index].case, {*scores.heads[index].skipped_gates}
        by_all[case] = by_all.get(case, skipped) & skipped
    for index in scored:
        row = scores.rows[index]
        gates = sorted({*scores.heads[index].skipped_gates} - by_all[row.case])
        if gates and scores.failure_reasons[index] is None:
            yield row.key, (_FEWER_GATES, f"it lacks the arrays for {', '.join(gates)}")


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
        entries = [
            (x.cause, x.reason, {r: h for r, h in x.rollouts.items() if (x.cause, r, h) in current})
            for x in gate.accepted
        ]
        entries += [
            (cause, reason, {x.row.label: x.files for x in chosen if x.cause == cause})
            for cause in dict.fromkeys(causes)
        ]
        keys = "cause", "reason", "rollouts"
        values["accepted"] = [dict(zip(keys, each, strict=True)) for each in entries if each[2]]
    return chosen
