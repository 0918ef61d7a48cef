"""Tests of a protocol's goldens as a set: its numbers are pinned, and none is left unchecked."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.scenarios.legacy_table import OWN_LEGACY, OWN_SCENARIOS, tables
from pytest_arthoi.conformance.scenarios.library import FROZEN_FOLDER, SUFFIXES, Library
from pytest_arthoi.conformance.scenarios.steps import Bench, Step, Subject, comparing
from pytest_arthoi.registry import PROTOCOLS

PINNED = "settings_pinned"
"""A key in each record of a user's protocol. Release 0.1.0 wrote neither it nor the settings."""


def own_name(file: str | Path) -> str:
    """Return the name under which a protocol file's goldens are kept, without `own_`."""
    return re.sub(r"[^\w.-]", "_", Path(file).stem)


def _is_built_in(subject: Subject) -> bool:
    """The protocol of another package is pinned among the user's goldens, as a file is."""
    return subject.own is None and subject.protocol.name in PROTOCOLS.built_in


def settings_golden(subject: Subject, library: Library) -> Path:
    """Return the file that pins a protocol's numbers."""
    golden = library.shipped_golden if _is_built_in(subject) else library.own_golden
    return golden / "settings" / f"{subject.label}.json"


def has_goldens(subject: Subject, library: Library) -> bool:
    """Return whether goldens were ever written for a user's protocol file."""
    return (library.own_golden / subject.label).exists() or settings_golden(
        subject, library
    ).exists()


def is_pinned(record: Path) -> bool:
    """Return whether a golden record was written together with its protocol's settings."""
    return record.is_file() and f'"{PINNED}"'.encode() in record.read_bytes()


def predates_pins(subject: Subject, library: Library) -> bool:
    """Return whether all goldens of a user's protocol were written by release 0.1.0."""
    records = list((library.own_golden / subject.label).glob("*.json"))
    pinned = settings_golden(subject, library).exists() or any(map(is_pinned, records))
    return bool(records) and not pinned


def steps_of(subject: Subject) -> Iterator[Step]:
    """Yield the tests of one protocol's goldens."""
    for name, clause, run in ("settings", "P7", _settings), ("orphans", "P9", _orphans):
        yield Step(f"{name}[{subject.label}]", "golden", subject, (clause,), partial(run, subject))


def _settings(subject: Subject, bench: Bench) -> None:
    """A looser limit may change no scenario's record, so the numbers are golden too."""
    protocol, library = subject.protocol, bench.run.library
    path = settings_golden(subject, library)
    if not _is_built_in(subject) and not bench.updating:
        if not has_goldens(subject, library):
            patterns = (f"{depth}/{subject.label}/*.json" for depth in ("*", "*/*"))
            if moved := next((x for each in patterns for x in bench.run.project.glob(each)), None):
                problem = (
                    f"nothing checks {moved.parent}, as the goldens are read from "
                    f"{library.own_golden}. Move them there, or set arthoi_golden to their folder."
                )
                raise CheckFailed(["P9"], problem, protocol)
            advice = f"{subject.label} has no goldens yet; write them with --snapshot-update"
            bench.remarks.append(("drift was not checked", advice))
            return
        if predates_pins(subject, library):
            advice = f"the goldens of {subject.label} do not hold them; run --snapshot-update once"
            bench.remarks.append(("your numbers were not checked", advice))
            return
    settings = {k: v for k, v in protocol.config["metrics"].items() if k != "clauses"}
    if found := bench.against_golden(path, {"signature": protocol.signature, "metrics": settings}):
        lines = [f"The protocol's numbers have left {path}", *map(str, found)]
        if not _is_built_in(subject):
            lines.append("If you changed them on purpose, pass --snapshot-update.")
        raise CheckFailed(["P7"], "\n".join(lines), protocol)


def _orphans(subject: Subject, bench: Bench) -> None:
    library, name = bench.run.library, subject.protocol.name
    entries = library.entries.values()
    owned = {entry.frozen for entry in entries}
    owned |= {e.golden / name / f"{e.name}.json" for e in entries if e.speaks_of(name)}
    owned |= {library.own_golden / subject.label / f"{e.name}.json" for e in entries if subject.own}
    found = {
        path
        for golden in (library.shipped_golden, library.own_golden)
        for pattern in (f"{FROZEN_FOLDER}/*.npz", f"{name}/*.json", f"{subject.label}/*.json")
        for path in golden.glob(pattern)
    }
    lines = [f"orphaned golden: {path}" for path in sorted(found - owned)]
    if lines:
        lines.append("No scenario has such a golden. Restore the scenario, or delete the file.")
    if lines := [*lines, *_of_other_protocols(bench), *_unchecked_tables(bench)]:
        raise CheckFailed(["P9"], "\n".join(lines), subject.protocol)


def _of_other_protocols(bench: Bench) -> Iterator[str]:
    """A protocol that is named on the command line may leave the others to other runs."""
    run, golden = bench.run, bench.run.library.own_golden
    kept = {path.name: path for path in golden.glob("own_*") if any(path.glob("*.json"))}
    kept = {path.stem: path for path in golden.glob("settings/own_*.json")} | kept
    if run.is_complete and golden != bench.run.library.shipped_golden:
        kept |= {name: golden / name for name in PROTOCOLS if any((golden / name).glob("*.json"))}
    selected = {name for each in run.subjects for name in (each.label, each.protocol.name)}
    for label in sorted(kept.keys() - selected):
        if run.is_complete or not _has_file(label.removeprefix("own_"), run.project):
            yield (
                f"nothing checks {kept[label]}. Add its protocol to arthoi_protocol in the pytest "
                "configuration. If you renamed the file, rename its goldens too, or delete them."
            )
        else:
            bench.remarks.append(("goldens of protocols that this run left out", label))


def _has_file(name: str, project: Path) -> bool:
    for _, folders, files in os.walk(project):
        if any(file.lower().endswith(SUFFIXES) and own_name(file) == name for file in files):
            return True
        folders[:] = [each for each in folders if not each.startswith((".", "arthoi-failures"))]
    return False


def _unchecked_tables(bench: Bench) -> Iterator[str]:
    run = bench.run
    if comparing(run.subjects) is None and not run.is_complete:
        return
    checked = tables(run)
    for name, advice in (
        (OWN_LEGACY, "Set arthoi_legacy_evaluator in the pytest configuration"),
        (OWN_SCENARIOS, "Restore your scenarios"),
    ):
        if (path := bench.run.library.own_golden / name).exists() and path not in checked:
            advice = (
                advice if comparing(run.subjects) else "Add the final protocol to arthoi_protocol"
            )
            yield f"nothing checks {path}. {advice}, or delete the file."
