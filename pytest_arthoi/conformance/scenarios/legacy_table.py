"""Both verdicts and both progress values for every scenario, and why they disagree."""

from collections.abc import Mapping
from typing import Any

from pytest_arthoi.conformance.differences import shown
from pytest_arthoi.conformance.fields import reach
from pytest_arthoi.conformance.scenarios.snapshots import Change
from pytest_arthoi.engine.record import AnyRecord

_PROGRESS = ("metrics", "progress", "value")


def table_row(legacy: AnyRecord | None, final: AnyRecord | None) -> dict[str, Any]:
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


def describe_change(change: Change, rows: Mapping[str, Any]) -> str:
    """Return one difference from the golden table in words."""
    _, name, *column = change.field
    if not column:
        return f"{name}: {'is not in the table' if name in rows else 'has no scenario any more'}"
    if column != ["cause"]:
        return f"{name}: {column[0]}: expected {shown(change.golden)}, got {shown(change.now)}"
    if change.golden is None:
        return f"{name}: new disagreement: {change.now}"
    if change.now is None:
        return f"{name}: vanished disagreement: {change.golden}"
    return f"{name}: changed disagreement: was “{change.golden}”, is “{change.now}”"
