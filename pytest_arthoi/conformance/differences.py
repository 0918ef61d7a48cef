"""Compare two records on their compared fields, within a tolerance."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.fields import (
    Field,
    clauses_of_field,
    core_fields,
    reach,
    section_of,
    unit_of_field,
)
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import AnyRecord

ABSOLUTE, RELATIVE, DEGREES = 1e-6, 1e-5, 0.05

MISSING: Any = type("Missing", (), {"__repr__": lambda _: "nothing: the field is missing"})()


class Difference(NamedTuple):
    field: Field
    expected: Any
    actual: Any
    unit: str = ""
    clauses: tuple[str, ...] = ()

    def explained(self, record: AnyRecord, protocol: Protocol) -> "Difference":
        """Return it with the unit and the clauses that its field has in a record."""
        unit = unit_of_field(self.field, record, protocol)
        return self._replace(unit=unit, clauses=clauses_of_field(self.field, protocol))

    def __str__(self) -> str:
        expected, actual = (shown(value, self.unit) for value in (self.expected, self.actual))
        return f"{'.'.join(self.field)}: expected {expected}, got {actual}"


def shown(value: Any, unit: str = "") -> str:
    """Return a value as a failure words it."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, Real):
        return "NaN" if value != value else f"{float(value):.9g} {unit}".rstrip()
    return ", ".join(_spans(value)) or f"{value!r:.200}"


def _spans(value: Any) -> list[str]:
    """Return each of a list of phases as `door [1, 5]`."""
    rows = value if isinstance(value, list) else []
    return [
        f"{row.get('joint')} [{row.get('start')}, {row.get('end')}]"
        for row in rows
        if isinstance(row, Mapping) and "start" in row
    ]


def close(expected: Any, actual: Any, unit: str = "", slack: float = 1) -> bool:
    """Return whether two values of a field agree. Lists agree if they are equally long."""
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected)
    if expected is None or isinstance(expected, str | bool):
        return isinstance(actual, str | int | float | None) and actual == expected
    if not isinstance(expected, int | float) or not isinstance(actual, int | float):
        return False
    allowed = DEGREES if unit == "deg" else ABSOLUTE + RELATIVE * abs(expected)
    return abs(actual - expected) <= slack * allowed


def differences(
    expected: AnyRecord, actual: AnyRecord, protocol: Protocol, slack: float = 1
) -> list[Difference]:
    """Return the core fields of `expected` that `actual` gets wrong, the most upstream first."""
    found: dict[Field, Difference] = {}
    for field, wanted in core_fields(expected, protocol).items():
        reached, value = reach(actual, field)
        if reached != field:
            if reached and isinstance(value, list):
                continue  # The list's own length tells of it.
            if isinstance(value, Mapping):
                reached, value = field[: max(2, len(reached) + 1)], MISSING
            field, wanted = reach(expected, reached)
        elif close(wanted, value, "", slack):
            continue
        difference = Difference(field, wanted, value).explained(expected, protocol)
        if not close(wanted, value, difference.unit, slack):
            found[field] = difference
    if not found:
        return []
    of_phases = _cause_of_wrong_phases(list(found), expected, actual, protocol)
    blamed = (d._replace(clauses=of_phases) if d.clauses == ("F4",) else d for d in found.values())
    return sorted(blamed, key=_rank)


def _cause_of_wrong_phases(
    wrong: list[Field], expected: AnyRecord, actual: AnyRecord, protocol: Protocol
) -> tuple[str, ...]:
    """Phases of other joints are a fault of F3 or F4. The right ones, misordered, are of F5."""
    if any(field[-1] == "active" for field in wrong):
        return "F3", "F4"
    listed = (reach(record, ("metrics", "progress", "phases"))[1] for record in (expected, actual))
    wanted, got = (sorted(_spans(phases)) for phases in listed)
    return clauses_of_field("progress.value", protocol) if wanted == got else ("F4",)


def _rank(difference: Difference) -> int:
    order, field = core.UPSTREAM_FIRST, difference.field
    if section_of(field) == "success":
        return len(order) + (2 if len(field) == 1 else 1)
    for clause in (difference.clauses[-1], *core.clauses_of_figure(field[1:])):
        if clause in order:
            return order.index(clause)
    return len(order)
