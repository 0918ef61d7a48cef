"""The legacy-against-final tables: both verdicts for every scenario, and why they disagree."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.contract import original_of, suite_of
from pytest_arthoi.conformance.differences import Difference, shown
from pytest_arthoi.conformance.evaluators import BUILT_IN, Evaluator
from pytest_arthoi.conformance.fields import reach
from pytest_arthoi.conformance.scenarios.library import Entry
from pytest_arthoi.conformance.scenarios.steps import Bench, Run, Step, comparing
from pytest_arthoi.conformance.scenarios.thresholds import is_shipped
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.record import AnyRecord

OWN_LEGACY = "own_legacy_against_final.json"
OWN_SCENARIOS = "legacy_against_final_own_scenarios.json"
_PROGRESS = ("metrics", "progress", "value")


def tables(run: Run) -> dict[Path, list[Entry]]:
    """Return the tables that a run checks, each with its scenarios."""
    if comparing(run.subjects) is None:
        return {}
    library = run.library
    shipped = [entry for entry in library.entries.values() if entry.is_shipped]
    own = [entry for entry in library.entries.values() if not entry.is_shipped]
    found = {library.shipped_golden / "legacy_against_final.json": shipped}
    if not run.legacy.built_in:
        found = {library.own_golden / OWN_LEGACY: shipped + own}
    if own and (run.legacy.built_in or (library.own_golden / OWN_SCENARIOS).exists()):
        found[library.own_golden / OWN_SCENARIOS] = own
    return found


def table_steps(run: Run) -> Iterator[Step]:
    """Yield a test for each table."""
    if subject := comparing(run.subjects):
        for path, entries in tables(run).items():
            yield Step(path.stem, "golden", subject, ("P8",), partial(_table, path, entries))


def _table(path: Path, entries: list[Entry], bench: Bench) -> None:
    rows, names = {}, suite_of(bench.trial.protocol).old_and_new
    assert names, "`table_steps` chose such a protocol"
    legacy = bench.run.legacy if path.name == OWN_LEGACY else BUILT_IN
    pair, own = [load_protocol(name) for name in names], original_of(bench.trial.protocol)
    if own and path.name in (OWN_LEGACY, OWN_SCENARIOS) and not is_shipped(own):
        # The user's table is of the version that they copied, and may lack later scenarios.
        pair = [own if each.name == own.name else each for each in pair]
        if path.is_file() and not bench.updating:
            listed = path.read_bytes()
            entries = [e for e in entries if not e.is_shipped or f'"{e.name}"'.encode() in listed]
    for entry in entries:
        if any(map(entry.speaks_of, names)):
            rows[entry.name] = _row(*_both_records(entry, bench, legacy, *pair))
    disagreements = sum(row["cause"] is not None for row in rows.values())
    line = f"{disagreements} of {len(rows)} scenarios disagree: {path}"
    bench.remarks.append(("legacy against final", line))
    if found := bench.against_golden(path, {"scenarios": rows}):
        lines = [f"The table has left {path}", *(_in_words(each, rows) for each in found)]
        if path.name in (OWN_LEGACY, OWN_SCENARIOS):
            lines.append("If that is right, as after an upgrade, pass --snapshot-update.")
        raise CheckFailed(["P8"], "\n".join(lines), bench.trial.protocol)


def _both_records(
    entry: Entry, bench: Bench, legacy: Evaluator, old: Protocol, new: Protocol
) -> tuple[AnyRecord | None, AnyRecord | None]:
    records = {}
    for protocol in (old, new):
        judged = bench.judged(entry, protocol)
        if bench.updating and judged.broken and (is_shipped(protocol) or not entry.is_shipped):
            problem = f"not updated, as {entry.name} breaks an expectation of {protocol.name}"
            raise CheckFailed(["P9"], problem, protocol)
        records[protocol] = judged.record
    if legacy.built_in:
        return records[old], records[new]
    try:
        record = legacy(bench.frozen(entry), old.config)
        if record.get("success") not in (True, False):
            raise CallFailed("returned no `success` of true or false")
    except CallFailed as error:
        # Old code may well raise on a NaN or a cut-off run, but not on a sound rollout.
        unsound = records[old] is None or entry.scenario.caught_by == ["completion"]
        if isinstance(error, Refused) and unsound:
            return None, records[new]
        problem = f"on {entry.name}, the legacy evaluator {legacy.label} failed: {error}"
        raise CheckFailed(["P8"], problem, bench.trial.protocol) from error
    return record, records[new]


def _row(legacy: AnyRecord | None, final: AnyRecord | None) -> dict[str, Any]:
    """Return one scenario's row. A side without a record refused the rollout."""
    row: dict[str, Any] = {}
    for side, record in ("legacy", legacy), ("final", final):
        row[side] = "refused" if record is None else "pass" if record["success"] else "fail"
        reached, progress = reach(record, _PROGRESS)
        known = reached == _PROGRESS and isinstance(progress, int | float) and progress == progress
        row[f"{side}_progress"] = float(progress) if known else None
    row["cause"] = None
    if row["legacy"] != row["final"]:
        row["cause"] = " and ".join(
            _cause(side, record)
            for side, record in (("legacy", legacy), ("final", final))
            if row[side] != "pass"
        )
    return row


def _cause(side: str, record: AnyRecord | None) -> str:
    if record is None:
        return f"{side} refuses it"
    cause = f"{side} fails on {record.get('failure_reason') or 'an unstated reason'}"
    if "gates" not in record or "protocol" not in record:  # A team's own code says no more.
        return cause
    gates = record["gates"][record["protocol"]["primary"]]
    failed = (g for g in gates if g["passed"] is False and g["name"] == record["failure_reason"])
    return next((f"{cause} ({gate['clause']}, {gate['signal']})" for gate in failed), cause)


def _in_words(change: Difference, rows: Mapping[str, Any]) -> str:
    """Return one difference from the golden table in words."""
    _, name, *column = change.field
    if not column:
        return f"{name}: {'is not in the table' if name in rows else 'has no scenario any more'}"
    if column != ["cause"]:
        return f"{name}: {column[0]}: expected {shown(change.expected)}, got {shown(change.actual)}"
    if change.expected is None:
        return f"{name}: new disagreement: {change.actual}"
    if change.actual is None:
        return f"{name}: vanished disagreement: {change.expected}"
    return f"{name}: changed disagreement: was “{change.expected}”, is “{change.actual}”"
