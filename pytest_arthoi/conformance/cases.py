"""Worked cases: a small rollout, its own settings, and values that were worked out by hand."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pytest_arthoi.conformance.check import MANY_FAILURES, Check, CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.conformance.evaluators import Config

ABSENT: Any = object()
"""As a value in `edited`, it removes the key."""


def edited(config: Config, changes: Mapping[str, Any]) -> Config:
    """Return a protocol with other values at dotted paths under `metrics`.

    Only the sections on those paths are copied, so treat both protocols as read-only.
    """
    config = {**config, "metrics": dict(config["metrics"])}
    for path, value in changes.items():
        *parents, key = path.split(".")
        section = config["metrics"]
        for parent in parents:
            section[parent] = section[parent].copy()
            section = section[parent]
        if value is ABSENT:
            del section[key]
        else:
            section[key] = value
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
    variant: str = ""
    """Tells apart cases of one name, which `checks_of` makes one check."""
    control: tuple[Mapping[str, Any], Config] | None = None
    """The input without the case's twist. If that fails too, the case's clause is not blamed."""

    @property
    def test_name(self) -> str:
        """Its first clause and its name, as one word."""
        return "-".join([self.clauses.split()[0], *re.findall(r"\w+", self.name)])

    def check(self) -> Check:
        """Return the case as a check of its own."""
        return checks_of([self])[0]

    def run(self, trial: Trial) -> None:
        """Return, or raise `CheckFailed` or `CheckSkipped`."""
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
                agree(trial, self.rollout, self.config, self.expect, clauses, self.control)
        except CheckFailed as failure:
            if only_noted:
                trial.note(clauses[:1], "worked cases differ; run without the profile to see them")
                return
            given = (self.rollout, self.config)
            inputs = given if self.expect is None else trial.given(*given)
            remark = f"case: {self.name}" + f" ({self.variant})" * bool(self.variant)
            failed, clause = trial.failed_cases, failure.clauses[0]
            failed[clause] += 1
            if failed.total() > MANY_FAILURES and failed[clause] > 1:
                detail = f"{failure.detail}\n{remark}\nits input is saved when it is run alone"
                raise CheckFailed(failure.clauses, detail, trial.protocol) from None
            raise saved(trial, failure, self.test_name, inputs, remark) from None


def checks_of(cases: Iterable[Case]) -> list[Check]:
    """Return one check for each name. It runs that name's variants up to the first that fails."""
    by_name: dict[str, list[Case]] = {}
    for case in cases:
        by_name.setdefault(case.test_name, []).append(case)
    return [
        Check(
            name,
            tuple(variants[0].clauses.split()),
            partial(_run_all, variants),
            "case",
            built_in_only=all(case.built_in_only for case in variants),
        )
        for name, variants in by_name.items()
    ]


def _run_all(variants: list[Case], trial: Trial) -> None:
    skipped = []
    for case in variants:
        try:
            case.run(trial)
        except CheckSkipped as reason:
            skipped.append(reason)
    if len(skipped) == len(variants):
        raise skipped[0]
