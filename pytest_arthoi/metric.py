"""The one entry to the engine: load protocol and rollout, run the metrics, build the record."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.engine.measurements import Measurements, Shared
from pytest_arthoi.engine.record import RECORD_VERSION, ProtocolHeader
from pytest_arthoi.engine.record import Record as Record
from pytest_arthoi.engine.verdicts import Verdict, decide, skipped_gates
from pytest_arthoi.errors import MetricError, RolloutError, unknown_name
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout
from pytest_arthoi.rollout.sources import named
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource

_UNDECIDED = Verdict(None, None, [])


def evaluate(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    diagnostics: bool = False,
) -> Record:
    """Score one rollout.

    Args:
        rollout: The path of a rollout's file, or a mapping of arrays, lists and scalars.
        protocol: A protocol's name, the path of its file, that file's content, or a `Protocol`.
        layout: Maps other keys, units or axes: the path of a layout file, or its content.
        urdf: The object's URDF or MJCF file. It supplies or checks the joints' types and links.
        diagnostics: Whether to add the diagnostics to the record.

    Returns:
        The record, in plain JSON types. A rollout that failed gets a record too.

    Raises:
        RolloutError: The rollout cannot be scored.
        ProtocolError: The protocol cannot be used.
    """
    loaded = load_protocol(protocol, diagnostics=diagnostics)
    (result,) = evaluate_many(rollout, [loaded], layout=layout, urdf=urdf)
    if isinstance(result, RolloutError):
        raise result
    return result


def evaluate_many(
    rollout: RolloutSource,
    protocols: Sequence[ProtocolSource],
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
) -> list[Record | RolloutError]:
    """Score one rollout under several protocols, reading it once and sharing their metrics.

    An invalid file raises. A protocol that refuses a valid file has its error in its place.
    """
    loaded = [load_protocol(protocol) for protocol in protocols]
    arrays = read_rollout(rollout, keep=read_by(*loaded), layout=layout, urdf=urdf)
    results = records_of(arrays, loaded)
    return [named(rollout, each) if isinstance(each, RolloutError) else each for each in results]


def records_of(
    rollout: Rollout,
    protocols: Sequence[Protocol],
    then: Callable[[Sequence[Record | RolloutError], Shared], None] | None = None,
) -> list[Record | RolloutError]:
    """Return each protocol's record of a rollout that was read, or that protocol's refusal.

    `then` is called with them while the metrics are still in memory.
    """
    shared: Shared = {}
    results: list[Record | RolloutError] = []
    for protocol in protocols:
        try:
            results.append(build_record(measure(rollout, protocol, shared), protocol))
        except RolloutError as error:
            results.append(error.with_traceback(None))
    if then:
        then(results, shared)
    shared.clear()  # The metrics point back at it: this frees the arrays now, not at a collection.
    return results


@lru_cache(maxsize=16)
def read_by(*protocols: Protocol) -> frozenset[str]:
    """Return the names of the arrays that any of these protocols may read."""
    names = frozenset[str]().union(*(protocol.arrays for protocol in protocols))
    if unknown := names - ARRAYS.keys():
        raise MetricError(f"a metric reads an {unknown_name('array', min(unknown), ARRAYS)}")
    return names


def measure(rollout: Rollout, protocol: Protocol, shared: Shared | None = None) -> Measurements:
    """Return the lazy atomic results behind a record, with the signals that plots need."""
    if not rollout.present.issuperset(protocol.required):
        missing = [name for name in protocol.required if name not in rollout]
        needs = "; ".join(f"{name}, for {protocol.required[name]}" for name in missing)
        raise RolloutError(
            f"{protocol.name} needs arrays that are missing: {needs}. Save them, or map other key "
            "names with a layout (`arthoi inspect` drafts one)"
        )
    return Measurements(rollout, protocol.metrics, {} if shared is None else shared)


def header_of(protocol: Protocol) -> ProtocolHeader:
    """Return what a record says of its protocol."""
    header: ProtocolHeader = {
        "name": protocol.name,
        "status": protocol.status,
        "signature": protocol.signature,
        "primary": protocol.primary,
    }
    if protocol.evidence:
        header["evidence"] = protocol.evidence
    return header


@np.errstate(all="ignore")  # A diverging rollout may overflow; `finite` caps its figures.
def build_record(measurements: Measurements, protocol: Protocol) -> Record:
    """Return the protocol's figures and verdicts."""
    metrics: dict[str, Any] = {}
    for metric, figures in protocol.report.items():
        result = measurements.get(metric)
        metrics[metric.section] = result and {name: getattr(result, name) for name in figures}
    verdicts, success, applied = {}, {}, {}
    for name, rules in protocol.rules.items():
        verdict = verdicts[name] = _UNDECIDED if rules is None else decide(rules, measurements)
        success[name] = {"passed": verdict.passed, "failure_reason": verdict.failure_reason}
        applied[name] = verdict.gates.copy()
    metrics["success"] = success
    primary = _UNDECIDED if protocol.primary is None else verdicts[protocol.primary]
    return {
        "schema_version": RECORD_VERSION,
        "protocol": header_of(protocol),
        "success": primary.passed,
        "failure_reason": primary.failure_reason,
        "skipped_gates": skipped_gates(
            protocol.rules.get(protocol.primary or "") or (), measurements
        ),
        "metrics": metrics,
        "gates": applied,
    }
