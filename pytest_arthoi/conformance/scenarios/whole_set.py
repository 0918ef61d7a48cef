"""Tests of the set of goldens as a whole: settings, orphans (P9) and the legacy table (P8)."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import shown
from pytest_arthoi.conformance.scenarios.bench import Bench, Step, Subject
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.conformance.scenarios.legacy_table import describe_change, table_row
from pytest_arthoi.conformance.scenarios.library import FROZEN_FOLDER, Entry, Library
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.metric import Record


def steps_of(subject: Subject) -> Iterator[Step]:
    """Yield the tests of one protocol's goldens."""
    if subject.own is None:
        yield Step(f"settings[{subject.label}]", "golden", subject, ("P7",), _settings)
    yield Step(f"orphans[{subject.label}]", "golden", subject, ("P9",), partial(_orphans, subject))


def table_steps(
    subjects: Sequence[Subject], library: Library, *, own_legacy: bool
) -> Iterator[Step]:
    """Yield the legacy-against-final tables: the shipped one, and any in the user's folder."""
    subject = next((s for s in subjects if suite_of(s.protocol).old_and_new), None)
    if subject is None:
        return
    shipped = [entry for entry in library.entries.values() if entry.is_shipped]
    own = [entry for entry in library.entries.values() if not entry.is_shipped]
    tables = {library.shipped_golden / "legacy_against_final.json": shipped}
    if own:
        tables[library.own_golden / "legacy_against_final_own_scenarios.json"] = own
    if own_legacy:
        tables = {library.own_golden / "own_legacy_against_final.json": shipped + own}
    for path, entries in tables.items():
        yield Step(path.stem, "golden", subject, ("P8",), partial(_table, path, entries))


def _settings(bench: Bench) -> None:
    """In people's papers a shipped name stands for its numbers, so they are golden too."""
    protocol = bench.trial.protocol
    path = bench.library.shipped_golden / "settings" / f"{protocol.name}.json"
    settings = {k: v for k, v in protocol.config["metrics"].items() if k != "clauses"}
    if found := bench.against_golden(path, {"signature": protocol.signature, "metrics": settings}):
        lines = [
            f"{'.'.join(c.field)}: expected {shown(c.golden)}, got {shown(c.now)}" for c in found
        ]
        heading = f"Evaluator drift: the shipped protocol has left {path}"
        raise CheckFailed(["P7"], "\n".join([heading, *lines]), protocol)


def _orphans(subject: Subject, bench: Bench) -> None:
    library, name = bench.library, subject.protocol.name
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
    if orphans := sorted(found - owned):
        lines = [f"orphaned golden: {path}" for path in orphans]
        advice = "No scenario has such a golden. Restore the scenario, or delete the file yourself."
        raise CheckFailed(["P9"], "\n".join([*lines, advice]), subject.protocol)


def _table(path: Path, entries: list[Entry], bench: Bench) -> None:
    rows, names = {}, suite_of(bench.trial.protocol).old_and_new
    assert names, "`table_steps` chose such a protocol"
    for entry in entries:
        if any(map(entry.speaks_of, names)):
            rows[entry.name] = table_row(*_both_records(entry, bench, *names))
    disagreements = sum(row["cause"] is not None for row in rows.values())
    line = f"{disagreements} of {len(rows)} scenarios disagree: {path}"
    bench.remarks.append(("legacy against final", line))
    if found := bench.against_golden(path, {"scenarios": rows}):
        lines = [f"The table has left {path}", *(describe_change(each, rows) for each in found)]
        raise CheckFailed(["P8"], "\n".join(lines), bench.trial.protocol)


def _both_records(
    entry: Entry, bench: Bench, old: str, new: str
) -> tuple[Record | None, Record | None]:
    frozen, records = bench.frozen(entry), {}
    for protocol in map(load_protocol, (old, new)):
        judged = judge(entry.scenario, frozen, protocol, protocol.name)
        if bench.updating and judged.broken:
            problem = f"not updated, as {entry.name} breaks an expectation of {protocol.name}"
            raise CheckFailed(["P9"], problem, protocol)
        records[protocol.name] = judged.record
    if bench.legacy.built_in:
        return records[old], records[new]
    try:
        record = bench.legacy(frozen, load_protocol(old).config)
        if record.get("success") not in (True, False):
            raise CallFailed("returned no `success` of true or false")
    except CallFailed as error:
        # Old code may well raise on a NaN or a cut-off run, but not on a sound rollout.
        unsound = records[old] is None or entry.scenario.caught_by == ["completion"]
        if isinstance(error, Refused) and unsound:
            return None, records[new]
        problem = f"on {entry.name}, the legacy evaluator {bench.legacy.label} failed: {error}"
        raise CheckFailed(["P8"], problem, bench.trial.protocol) from error
    return record, records[new]
