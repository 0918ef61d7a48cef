"""The worked cases of `final_metrics_v1`, upstream clauses first, so that `-x` stops at a cause."""

from functools import cache
from importlib import import_module

from pytest_arthoi.conformance.cases import Case, checks_of
from pytest_arthoi.conformance.check import Check
from pytest_arthoi.conformance.clauses import FINAL
from pytest_arthoi.protocol import Protocol

_MODULES = (
    "completion", "phases", "frozen_phases", "active_joints", "progress", "hold", "object_motion",
    "angles", "poses", "contact", "shortcuts", "success", "outcome", "configuration",
)  # fmt: skip


@cache
def worked_cases() -> list[Case]:
    """Return every case."""
    return [case for name in _MODULES for case in import_module(f"{__name__}.{name}").cases()]


def checks(protocol: Protocol) -> list[Check]:
    """Return the cases as checks."""
    return checks_of(worked_cases()) if protocol.name == FINAL else []
