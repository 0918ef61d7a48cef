"""The suite of `final_metrics_v1`."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from pytest_arthoi.conformance.cases import ABSENT, Case, Config, edited
from pytest_arthoi.conformance.contract import Profile, Suite
from pytest_arthoi.conformance.generate.rollouts import rollout
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.protocols.final import NAME, cases
from pytest_arthoi.protocols.final.cases import configuration
from pytest_arthoi.protocols.final.cases.common import BASE
from pytest_arthoi.protocols.final.cases.version2 import carried_over, every_gate_on
from pytest_arthoi.protocols.final.clauses import ADDED, OPEN_RULES, SENTENCES
from pytest_arthoi.protocols.final.keys import ADDED_GATES, NO_CONTACT_GATES, OPEN_LIMITS, limits_of
from pytest_arthoi.protocols.final.laws import laws_of
from pytest_arthoi.protocols.final.settings import varied
from pytest_arthoi.simulation.scenario import Scenario

OLD_AND_NEW = ("legacy_contact_actuation_v1", NAME)

_MODULES = (
    "completion", "phases", "frozen_phases", "active_joints", "progress", "hold", "object_motion",
    "angles", "poses", "contact", "shortcuts", "success", "outcome",
)  # fmt: skip
"""Upstream clauses come first, so that `-x` stops at a cause."""
_VERSION_1 = Path(__file__).with_name("version1.yaml")
_OUTCOMES = ("outcome", "full_horizon", "contact_qualified")
_NO_FALL_M = 1000.0
"""`fall_drop_m` cannot be `false`, so it is put out of reach."""


def _cases_in(*modules: str) -> Iterator[Case]:
    for module in modules:
        for name, function in vars(import_module(f"{cases.__name__}.{module}")).items():
            if name.endswith("cases"):
                yield from function()


@cache
def worked_cases(version: int = 1) -> list[Case]:
    """Return every case for a version of the file."""
    if version == 1:
        return [*_cases_in(*_MODULES), *configuration.cases(BASE)]
    added = _cases_in("handling", "endpoints", "assistance")
    shared = carried_over(_cases_in(*_MODULES))
    return [*shared, *added, *configuration.cases(every_gate_on())]


def _without_open_limits(config: Config) -> Config:
    """All that version 2 adds is †, so the evaluator gets a file of version 1."""
    if config["metrics"]["schema_version"] > 1:
        removed = [*ADDED_GATES, "handling", *config["metrics"].keys() & {"evidence"}]
        config = edited(config, {"schema_version": 1, **dict.fromkeys(removed, ABSENT)})
    stated = limits_of(config, "success")
    off = {path: False for path in OPEN_LIMITS if path in stated}
    return edited(config, {"completion.fall_drop_m": _NO_FALL_M, **off})


def _caught_by(scenario: Scenario) -> dict[str, Sequence[str]]:
    if not scenario.caught_by:
        return {}
    return {"success_b": scenario.caught_by, "success_a": scenario.caught_by_a}


def suite(protocol: Protocol) -> Suite:
    """Return the suite for this file of the protocol."""
    version = protocol.config["metrics"]["schema_version"]
    return Suite(
        cases=partial(worked_cases, version),
        core_cases=False,  # They are among its own.
        clauses=SENTENCES if version == 1 else SENTENCES | ADDED,
        field_clauses={
            "success": "F15",
            "failure_reason": "F15",
            "endpoints": "F16",
            "endpoints.head_start": "F18",
            "success.success_a": "F12",
            "success.success_b": "F13",
            **{f"success.{name}": "F14" for name in _OUTCOMES},
        },
        not_compared=[f"success.{name}.failure_reason" for name in _OUTCOMES],
        laws=laws_of(protocol),
        # No metric of version 2 needs an array that the core metrics do not read.
        rollout=lambda recipe, _: rollout(recipe, load_protocol(_VERSION_1)),
        settings=varied,
        profile=Profile(
            clauses=OPEN_RULES,
            feeds={
                "hold": _OUTCOMES,
                "active_drive": ["full_horizon"],
                "shortcuts": ["full_horizon"],
            },
            without_limits=_without_open_limits,
        ),
        without_contact=partial(edited, changes={"contact.enabled": False, **NO_CONTACT_GATES}),
        original=_VERSION_1 if version == 1 else None,
        caught_by=_caught_by,
        old_and_new=OLD_AND_NEW,
    )
