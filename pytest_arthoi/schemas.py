"""JSON Schemas of the stored formats, generated from the models that read and write them."""

import inspect
from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_
from typing import Any, Literal, TypeAlias, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model

from pytest_arthoi.engine.folders import module_of
from pytest_arthoi.engine.gate_form import GateFile
from pytest_arthoi.engine.quantities import all_metrics
from pytest_arthoi.engine.record import RECORD_VERSION, GateResult, ProtocolHeader, Record
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.metric_base import Metric, Quantity
from pytest_arthoi.registry import METRICS, PROTOCOLS
from pytest_arthoi.rollout.axes import ENDINGS
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.simulation.scenario import Scenario

Schema: TypeAlias = dict[str, Any]

_CLOSED = ConfigDict(extra="forbid")


def _type_of(metric: type[Metric], figure: Quantity[Any]) -> Any:
    """Another package may annotate with NumPy's types, which the record holds as plain values."""
    if metric.name in METRICS.built_in:
        return figure.returns
    plain = {"number": float, "flag": bool, "text": str}
    return plain.get(figure.holds, Any) if figure.annotated else Any


def _closed(name: str, fields: dict[str, Any]) -> type[BaseModel]:
    model: type[BaseModel] = create_model(name, __config__=_CLOSED, **fields)
    return model


def _quantities(*kinds: str) -> Iterable[str]:
    for name, metric in all_metrics().items():
        yield from (f"{name}.{q.name}" for q in metric.quantities.values() if q.kind in kinds)


def _protocol() -> Schema:
    """Every form. The names that the general form may use are those of the metrics' catalogue."""
    sections = {name: (metric.Settings, None) for name, metric in all_metrics().items()}
    own = (form for name in PROTOCOLS for form in getattr(module_of(name, "file"), "FORMS", ()))
    either: Any = reduce(or_, (*own, GateFile, _closed("Settings", sections)))
    schema = TypeAdapter(either).json_schema()
    settings = schema["anyOf"].pop()
    general = schema["$defs"]["GateForm"]["properties"]
    general["settings"] = settings
    for listing in ("report", "diagnostics"):
        general[listing]["items"] = {"enum": [*all_metrics(), *_quantities("figure")]}
    signal = {"enum": list(_quantities("figure", "signal"))}
    schema["$defs"]["Gate"]["properties"]["signal"] = signal
    return schema


def _layout() -> Schema:
    schema = Layout.model_json_schema()
    arrays = schema["properties"]["arrays"]
    schema["$defs"]["Array"] = arrays["additionalProperties"]
    arrays["properties"] = {
        name: {"$ref": "#/$defs/Array", "description": f"({', '.join(map(str, sizes))}) {about}"}
        for name, (_, sizes, about) in ARRAYS.items()
    }
    arrays |= {"additionalProperties": False, "required": list(ENDINGS)}
    return schema | {"required": ["arrays"]}


def _figures(metric: type[Metric]) -> dict[str, Any]:
    """A protocol may report some figures only, and a figure is null without its arrays."""
    return {
        q.name: (
            _type_of(metric, q) | None,
            Field(
                None,
                description=" ".join(filter(None, (inspect.getdoc(q), q.unit and f"[{q.unit}]"))),
            ),
        )
        for q in metric.quantities.values()
        if q.kind == "figure"
    }


def _fields(typed: Any) -> dict[str, Any]:
    hints = get_type_hints(typed).items()
    return {key: (kind, ... if key in typed.__required_keys__ else None) for key, kind in hints}


def _record() -> Schema:
    figures: dict[str, dict[str, Any]] = {}
    for metric in all_metrics().values():
        figures.setdefault(metric.section, {}).update(_figures(metric))
    sections = {name: (_closed(name, own) | None, None) for name, own in figures.items() if own}
    verdict = _closed(
        "Verdict", {"passed": (bool | None, ...), "failure_reason": (str | None, ...)}
    )
    gate = _closed("GateResult", _fields(GateResult))
    exact = {
        "schema_version": (Literal[RECORD_VERSION], ...),
        "protocol": (_closed("Protocol", _fields(ProtocolHeader)), ...),
        "skipped_gates": (list[str], []),  # A record of release 0.1 does not have it.
        "metrics": (_closed("Metrics", sections | {"success": (dict[str, verdict], ...)}), ...),  # type: ignore[valid-type]
        "gates": (dict[str, list[gate]], ...),  # type: ignore[valid-type]
    }
    record = _closed("Record", _fields(Record) | exact)
    schema: Schema = record.model_json_schema()
    return schema


_SCHEMAS: dict[str, Callable[[], Schema]] = {
    "protocol": _protocol,
    "layout": _layout,
    "scenario": Scenario.model_json_schema,
    "record": _record,
}


def json_schema(name: str) -> Schema:
    """Return the JSON Schema of `protocol` (in every form), `layout`, `scenario` or `record`."""
    if name not in _SCHEMAS:
        raise ArthoiError(unknown_name("schema", name, _SCHEMAS))
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | _SCHEMAS[name]() | {"title": f"pytest-arthoi {name}"}
