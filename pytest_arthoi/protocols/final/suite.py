"""The suite of `final_metrics_v1`."""

import copy
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from pytest_arthoi.conformance.cases import Case, Config, edited
from pytest_arthoi.conformance.contract import Profile, Suite
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.final import NAME
from pytest_arthoi.protocols.final.clauses import OPEN_RULES, SENTENCES
from pytest_arthoi.protocols.final.laws import laws_of
from pytest_arthoi.protocols.final.settings import A, B, varied
from pytest_arthoi.simulation.scenario import Scenario

OLD_AND_NEW = ("legacy_contact_actuation_v1", NAME)

_MODULES = (
    "completion", "phases", "frozen_phases", "active_joints", "progress", "hold", "object_motion",
    "angles", "poses", "contact", "shortcuts", "success", "outcome", "configuration",
)  # fmt: skip
"""Upstream clauses come first, so that `-x` stops at a cause."""
_OUTCOMES = ("outcome", "full_horizon", "contact_qualified")
_NO_FALL_M = 1000.0
"""`fall_drop_m` cannot be `false`, so it is put out of reach."""
_OPEN_LIMITS = (
    ("success_a", "object_joint", "max_idle_ratio"),
    ("success_b", "object_joint", "max_idle_ratio"),
    ("success_b", "contact", "max_missing_ratio"),
)


@cache
def worked_cases() -> list[Case]:
    """Return every case."""
    modules = (import_module(f"{__package__}.cases.{name}") for name in _MODULES)
    return [case for module in modules for case in module.cases()]


def _without_open_limits(config: Config) -> Config:
    config = copy.deepcopy(config)
    metrics = config["metrics"]
    metrics["completion"]["fall_drop_m"] = _NO_FALL_M
    for verdict, gate, limit in _OPEN_LIMITS:
        if section := metrics["success"][verdict][gate]:
            section[limit] = False
    return config


def _without_contact(config: Config) -> Config:
    return edited(config, {"contact.enabled": False, f"{A}.contact": False, f"{B}.contact": False})


def _caught_by(scenario: Scenario) -> dict[str, Sequence[str]]:
    if not scenario.caught_by:
        return {}
    return {"success_b": scenario.caught_by, "success_a": scenario.caught_by_a}


def suite(protocol: Protocol) -> Suite:
    """Return the suite for this file of the protocol."""
    return Suite(
        cases=worked_cases,
        core_cases=False,  # They are among its own.
        clauses=SENTENCES,
        field_clauses={
            "success": "F15",
            "failure_reason": "F15",
            "success.success_a": "F12",
            "success.success_b": "F13",
            **{f"success.{name}": "F14" for name in _OUTCOMES},
        },
        not_compared=[f"success.{name}.failure_reason" for name in _OUTCOMES],
        laws=laws_of(protocol),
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
        without_contact=_without_contact,
        caught_by=_caught_by,
        old_and_new=OLD_AND_NEW,
    )
