"""The checks of a protocol: those of its folder, and the laws."""

from pytest_arthoi.conformance.check import Check
from pytest_arthoi.conformance.suites import generated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.folders import module_of

_STAGES = ("case", "law", "search")


def checks_for(protocol: Protocol) -> list[Check]:
    """Return every check of a protocol: worked cases, then laws, then searches."""
    suite = module_of(protocol.name, "suite")
    found = [*(suite.checks(protocol) if suite else ()), *generated.checks(protocol)]
    return sorted(found, key=lambda check: _STAGES.index(check.stage))
