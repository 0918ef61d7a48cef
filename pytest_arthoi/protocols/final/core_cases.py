"""The worked cases of the core metrics, for any protocol in gate form that reports them.

A case is given the other protocol's file, with the case's numbers in it. It keeps those of its
expected values that the file's metrics and verdicts still compute in the same way.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_arthoi.conformance.cases import Case, Config
from pytest_arthoi.conformance.fields import as_field, compared, overlap
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.quantities import dependencies, quantity_named
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.metrics.contact import Contact, ContactSettings
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.protocols.final import NAME
from pytest_arthoi.protocols.final.clauses import ADDED
from pytest_arthoi.protocols.final.clauses import SENTENCES as _OF_VERSION_1
from pytest_arthoi.protocols.final.suite import worked_cases

SENTENCES = _OF_VERSION_1 | ADDED

_FORMULAS = {"window_value", "phase_weight", "riding_links", "near_meets_near"}
"""Settings that choose a formula. An evaluator has to know only those that its file chooses."""
_OF_THE_FILE = ("C1", "C2", "C4", "C5")
"""Clauses about the keys of the final protocol's file."""


def cases_for(protocol: Protocol) -> Iterator[Case]:
    """Yield the cases that hold for this protocol."""
    if "report" not in protocol.config["metrics"]:
        return
    added = (
        load_protocol(NAME).metrics.keys() - load_protocol(worked_cases(1)[0].config).metrics.keys()
    )
    for case in worked_cases(2 if added & protocol.metrics.keys() else 1):
        if not case.clauses.startswith(_OF_THE_FILE):
            try:
                if adapted := _adapted(case, protocol):
                    yield adapted
            except ArthoiError:
                continue  # The protocol needs more than this small rollout has.


def _shape(gate: Gate) -> tuple[object, ...]:
    marks = gate.frames and gate.frames.comparison
    return gate.name, gate.signal, gate.reduce, gate.comparison, marks, gate.if_null


def _shared_verdicts(source: Protocol, protocol: Protocol) -> list[str]:
    """Return the verdicts in which the protocol has each gate that the case has on."""
    return [
        name
        for name, gates in source.verdicts.items()
        if (own := protocol.verdicts.get(name))
        and set(map(_shape, gates or ())) <= set(map(_shape, own))
    ]


def _translated(source: Protocol, protocol: Protocol) -> Config:
    config = protocol.config
    metrics, numbers = config["metrics"], {m.name: c.settings for m, c in source.metrics.items()}
    for name, section in metrics.get("settings", {}).items():
        stated = numbers[name].model_dump() if name in numbers else {}
        section.update({key: stated[key] for key in section.keys() & stated.keys() - _FORMULAS})
    for name in _shared_verdicts(source, protocol):
        gates = source.verdicts[name]
        stated_gates = [gate.model_dump(exclude_defaults=True) for gate in gates or ()]
        metrics["verdicts"][name] = None if gates is None else stated_gates
        if name == source.primary:
            metrics["primary"] = name
    return config


def _computes_alike(metric: type[Metric], case: Case, source: Protocol, target: Protocol) -> bool:
    def in_effect(protocol: Protocol, used: type[Metric]) -> dict[str, Any] | None:
        if used not in protocol.metrics:
            return None
        settings = protocol.metrics[used].settings
        stated = settings.model_dump(exclude=_FORMULAS)
        if isinstance(settings, ContactSettings):
            stated["rides"] = settings.riding_links and "link_parents" in case.rollout
            stated["accepts_near"] = settings.accepts_near
        return stated

    needed = dependencies(metric, optional=True)
    return all(in_effect(source, used) == in_effect(target, used) for used in needed)


def _holds(name: str, case: Case, source: Protocol, target: Protocol, shared: list[str]) -> bool:
    field = as_field(name)
    if not any(overlap(field, each) for each in compared(target)):
        return False
    if len(field) == 1 or field[1] == "success":
        verdict = field[2] if len(field) > 1 else source.primary
        read = [quantity_named(gate.signal)[0] for gate in source.verdicts[str(verdict)] or ()]
        return verdict in shared and all(_computes_alike(m, case, source, target) for m in read)
    (metric,) = (each for each in source.report if each.section == field[1])
    if metric not in target.report:
        return False
    if metric.name == "progress" and field[-1] in ("value", "idle_baseline"):
        return source.metrics[metric].settings == target.metrics[metric].settings
    return metric.name == "completion" or _computes_alike(metric, case, source, target)


def _adapted(case: Case, protocol: Protocol) -> Case | None:
    source = load_protocol(case.config)
    target = load_protocol(config := _translated(source, protocol))
    if not target.required.keys() <= case.rollout.keys():
        return None
    if case.expect is None:
        metric = Contact if "contact" in case.sections else Phases
        is_used = any(metric in dependencies(each, optional=False) for each in target.report)
        if not (is_used and _computes_alike(metric, case, source, target)):
            return None
        return replace(case, config=config, control=None)
    ends = (evaluate(case.rollout, each)["metrics"]["completion"] for each in (source, target))
    if next(ends) != next(ends):  # The file has no limit for a fall, and the case has a fall.
        return None
    shared = _shared_verdicts(source, protocol)
    expect = {k: v for k, v in case.expect.items() if _holds(k, case, source, target, shared)}
    control = case.control and (
        case.control[0],
        _translated(load_protocol(case.control[1]), protocol),
    )
    return replace(case, config=config, expect=expect, control=control) if expect else None
