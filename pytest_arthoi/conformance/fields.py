"""The compared fields of a record: which there are, their clauses and their units.

A field is a path of keys. As text it is dotted, and its leading `metrics.` may be left out.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import AnyRecord

Field: TypeAlias = tuple[str, ...]

_TOP = ("success",), ("failure_reason",)


def as_field(field: str | Field) -> Field:
    """Return the full path of a field."""
    path = tuple(field.split(".")) if isinstance(field, str) else field
    return path if path in _TOP or path[0] == "metrics" else ("metrics", *path)


def section_of(field: str | Field) -> str:
    """Return the name by which `--arthoi-sections` claims a field."""
    path = as_field(field)
    return "success" if path in _TOP else path[:2][-1]


def sections_of(protocol: Protocol) -> list[str]:
    """Return the sections that an evaluator can claim."""
    return [*(metric.section for metric in protocol.report), "success"]


@lru_cache(maxsize=64)
def compared(protocol: Protocol) -> tuple[Field, ...]:
    """Return every figure and verdict of the record, but for those that its suite leaves out."""
    roots = list(map(as_field, protocol.figures))
    for name in protocol.verdicts:
        roots += [("metrics", "success", name, key) for key in ("passed", "failure_reason")]
    left_out = set(map(as_field, suite_of(protocol).not_compared))
    return tuple(root for root in (*roots, *_TOP) if root not in left_out)


def core_fields(record: AnyRecord, protocol: Protocol) -> dict[Field, Any]:
    """Return the compared fields that an expected record holds, with their values."""
    found: dict[Field, Any] = {}
    for root in compared(protocol):
        path, value = reach(record, root)
        if path == root or value is None:
            found.update(_leaves(path, value))
    return found


def overlap(field: Field, other: Field) -> bool:
    """Return whether two fields are the same, or one holds the other."""
    return field[: len(other)] == other[: len(field)]


def reach(record: Any, field: Field) -> tuple[Field, Any]:
    """Follow a path as far as the record goes, and return the part followed and its value."""
    value = record
    for depth, key in enumerate(field):
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return field[:depth], value
    return field, value


def _leaves(path: Field, value: Any) -> Iterator[tuple[Field, Any]]:
    """A list is a field too, for its length."""
    if not isinstance(value, dict):
        yield path, value
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*path, str(key)), entry)


def clauses_of_field(field: str | Field, protocol: Protocol) -> tuple[str, ...]:
    """Return the clauses that may govern a field: one, wherever that is known."""
    path, section = as_field(field), section_of(field)
    of_core = core.clauses_of_figure(path[1:]) if len(path) > 1 else ()
    stated = {as_field(name): clause for name, clause in suite_of(protocol).field_clauses.items()}
    above = [each for each in stated if path[: len(each)] == each]
    if above and of_core != ("F4",):  # Where a phase lies is not a matter of its value's clause.
        return (stated[max(above, key=len)],)
    if section == "success":
        gates = protocol.verdicts.get("".join(path[2:3]) or protocol.primary or "") or ()
        return tuple(dict.fromkeys(gate.clause for gate in gates if gate.clause)) or ("P11",)
    metric = next((metric for metric in protocol.report if metric.section == section), None)
    return ("P11",) if metric is None else of_core or metric.clauses or ("P11",)


def unit_of_field(field: str | Field, record: AnyRecord, protocol: Protocol) -> str:
    """Return a field's unit, or "". The record tells whether its joints move in rad or m."""
    path = as_field(field)
    if (figure := protocol.figures.get(".".join(path[1:3]))) is None:
        return ""
    unit = figure.unit
    joint_unit = reach(record, ("metrics", "object_motion", "position_unit"))[1]
    if path[2] == "per_joint" and len(path) == 5 and path[4] not in ("active", "unit"):
        unit = "joint/s" if path[4] == "velocity_mae" else "joint"
        joint_unit = reach(record, (*path[:4], "unit"))[1]
    return unit.replace("joint", joint_unit if isinstance(joint_unit, str) else "rad or m")
