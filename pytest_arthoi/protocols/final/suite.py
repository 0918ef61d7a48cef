"""The worked cases of `final_metrics_v1`, upstream clauses first, so that `-x` stops at a cause."""

from functools import cache
from importlib import import_module

from pytest_arthoi.conformance.cases import Case, checks_of
from pytest_arthoi.conformance.check import Check, CheckFailed, Trial
from pytest_arthoi.conformance.clauses import FINAL
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.engine import Protocol

_EVERY_FIELD = "P13-every-field-of-the-worked-cases"
_MODULES = (
    "completion", "phases", "frozen_phases", "active_joints", "progress", "hold", "object_motion",
    "angles", "poses", "contact", "shortcuts", "success", "outcome", "configuration",
)  # fmt: skip


@cache
def worked_cases() -> list[Case]:
    """Return every case."""
    modules = (import_module(f"{__package__}.cases.{name}") for name in _MODULES)
    return [case for module in modules for case in module.cases()]


def _agrees_on_every_field(trial: Trial) -> None:
    """An evaluator's answers are remembered, so after the cases this costs it no call."""
    for case in worked_cases():
        if case.expect and not case.built_in_only:
            try:
                agree(trial, case.rollout, case.config)
            except CheckFailed as failure:
                given = trial.given(case.rollout, case.config)
                raise saved(trial, failure, _EVERY_FIELD, given, f"case: {case.name}") from None


def checks(protocol: Protocol) -> list[Check]:
    """Return the cases as checks. Each asks for a few fields, and one more check for the rest."""
    if protocol.name != FINAL:
        return []
    rest = Check(_EVERY_FIELD, ("P13",), _agrees_on_every_field, "search")
    return [*checks_of(worked_cases()), rest]
