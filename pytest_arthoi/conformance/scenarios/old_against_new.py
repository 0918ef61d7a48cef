"""The legacy-against-final tables, as tests."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.contract import original_of, suite_of
from pytest_arthoi.conformance.evaluators import BUILT_IN, Evaluator
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.conformance.scenarios.legacy_table import describe_change, table_row
from pytest_arthoi.conformance.scenarios.library import Entry, Library
from pytest_arthoi.conformance.scenarios.steps import Bench, Run, Step
from pytest_arthoi.conformance.scenarios.thresholds import is_shipped
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.record import AnyRecord

OWN_LEGACY, OWN_SCENARIOS = (
    "own_legacy_against_final.json",
    "legacy_against_final_own_scenarios.json",
)


def tables(run: Run, library: Library) -> dict[Path, list[Entry]]:
    """Return the tables that a run checks, each with its scenarios."""
    if run.comparing is None:
        return {}
    shipped = [entry for entry in library.entries.values() if entry.is_shipped]
    own = [entry for entry in library.entries.values() if not entry.is_shipped]
    found = {library.shipped_golden / "legacy_against_final.json": shipped}
    if not run.legacy.built_in:
        found = {library.own_golden / OWN_LEGACY: shipped + own}
    if own and (run.legacy.built_in or (library.own_golden / OWN_SCENARIOS).exists()):
        found[library.own_golden / OWN_SCENARIOS] = own
    return found


def table_steps(run: Run, library: Library) -> Iterator[Step]:
    """Yield a test for each table."""
    for path, entries in tables(run, library).items():
        assert run.comparing, "there is no table without it"
        yield Step(path.stem, "golden", run.comparing, ("P8",), partial(_table, path, entries))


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
            rows[entry.name] = table_row(*_both_records(entry, bench, legacy, *pair))
    disagreements = sum(row["cause"] is not None for row in rows.values())
    line = f"{disagreements} of {len(rows)} scenarios disagree: {path}"
    bench.remarks.append(("legacy against final", line))
    if found := bench.against_golden(path, {"scenarios": rows}):
        lines = [f"The table has left {path}", *(describe_change(each, rows) for each in found)]
        if path.name in (OWN_LEGACY, OWN_SCENARIOS):
            lines.append("If that is right, as after an upgrade, pass --snapshot-update.")
        raise CheckFailed(["P8"], "\n".join(lines), bench.trial.protocol)


def _both_records(
    entry: Entry, bench: Bench, legacy: Evaluator, old: Protocol, new: Protocol
) -> tuple[AnyRecord | None, AnyRecord | None]:
    frozen, records = bench.frozen(entry), {}
    for protocol in (old, new):
        judged = judge(entry.scenario, frozen, protocol, protocol.name)
        if bench.updating and judged.broken and (is_shipped(protocol) or not entry.is_shipped):
            problem = f"not updated, as {entry.name} breaks an expectation of {protocol.name}"
            raise CheckFailed(["P9"], problem, protocol)
        records[protocol] = judged.record
    if legacy.built_in:
        return records[old], records[new]
    try:
        record = legacy(frozen, old.config)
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
