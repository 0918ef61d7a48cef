"""The laws (P12) and the search for a disagreement with the built-in engine (P13)."""

from functools import partial

from pytest_arthoi.conformance.check import Check
from pytest_arthoi.conformance.clauses import FINAL, LEGACY
from pytest_arthoi.conformance.fields import CORE_METRICS
from pytest_arthoi.conformance.properties import OF_ANY_PROTOCOL, OF_CORE_METRICS, OF_FINAL
from pytest_arthoi.conformance.search import SEARCH, obeys, search
from pytest_arthoi.engine import Protocol, shipped_protocols


def checks(protocol: Protocol) -> list[Check]:
    """Return the laws that hold for this protocol. Other shipped ones have suites of their own."""
    if protocol.name in shipped_protocols().keys() - {FINAL, LEGACY}:
        return []
    laws = list(OF_ANY_PROTOCOL)
    if all(metric.name in CORE_METRICS for metric in protocol.metrics):
        laws += OF_CORE_METRICS
    if protocol.name == FINAL:
        laws += OF_FINAL
    found = [
        Check(law.test_name, ("P12", *law.clauses.split()), partial(obeys, law), "law")
        for law in laws
    ]
    return [*found, Check(SEARCH, ("P13",), search, "search")]
