"""Worked cases: a small rollout, its own settings, and values that were worked out by hand."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_arthoi.conformance.check import Check, CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.conformance.evaluators import Config

ABSENT: Any = object()
"""As a value in `edited`, it removes the key."""


def edited(config: Config, changes: Mapping[str, Any]) -> Config:
    """Return a protocol with other values at dotted paths under `metrics`."""
    config = copy.deepcopy(config)
    for path, value in changes.items():
        *parents, key = path.split(".")
        section = config["metrics"]
        for parent in parents:
            section = section[parent]
        if value is ABSENT:
            del section[key]
        else:
            section[key] = copy.deepcopy(value)
    return config


@dataclass(frozen=True)
class Case:
    """One rollout under one protocol, and what the record must say."""

    clauses: str
    """Separated by spaces. The first is the one that the case is about."""
    name: str
    """What the case shows, in a few words. It becomes the test's name."""
    rollout: Mapping[str, Any]
    config: Config
    """The whole protocol, so that no case depends on a user's own thresholds (P3)."""
    expect: Mapping[str, Any] | None
    """Values by field, as in `{"progress.value": 0.5}`; None if the input must be refused."""
    sections: str = ""
    """A refusal is owed by an evaluator that claims one of these; by every one if empty."""
    open_rule: bool = False
    """It turns on a † rule, so the profile `sources` reports it without failing."""
    built_in_only: bool = False

    def check(self) -> Check:
        """Return the case as a check."""
        clauses = tuple(self.clauses.split())
        words = "".join(c if c.isalnum() or c == "_" else " " for c in self.name).split()
        return Check("-".join([clauses[0], *words]), clauses, self._run, "case")

    def _run(self, trial: Trial) -> None:
        if self.built_in_only and not trial.evaluator.built_in:
            raise CheckSkipped("only the built-in engine owes this")
        if fields := [f"metrics.{s}" for s in self.sections.split()] or self.expect:
            trial.require(*fields)
        only_noted = bool(trial.profile) and self.open_rule
        if only_noted:
            trial = replace(trial, profile=None)
        clauses = self.clauses.split()
        try:
            if self.expect is None:
                trial.expect_refusal(self.rollout, self.config, clauses[0])
            else:
                agree(trial, self.rollout, self.config, self.expect, about=clauses)
        except CheckFailed as failure:
            if only_noted:
                return trial.note(clauses[:1], f"differs on the case: {self.name}")
            given = (self.rollout, self.config)
            given = given if self.expect is None else trial.given(*given)
            raise saved(trial, failure, self.check().name, given, f"case: {self.name}") from None
