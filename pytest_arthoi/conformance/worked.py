"""Put worked cases to an evaluator."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.check import MANY_FAILURES, Check, CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.diagnosis import compare_with_engine, diagnose, mismatch
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.saving import saved
from pytest_arthoi.errors import RolloutError

EVERY_FIELD = "P13-every-field-of-the-worked-cases"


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
            _run(case, trial)
        except CheckSkipped as reason:
            skipped.append(reason)
    if len(skipped) == len(variants):
        raise skipped[0]


def _run(case: Case, trial: Trial) -> None:
    """Return, or raise `CheckFailed` or `CheckSkipped`."""
    if case.built_in_only and not trial.evaluator.built_in:
        raise CheckSkipped("only the built-in engine must pass this")
    if case.needs_extra:
        raise CheckSkipped(f"this case needs pip install 'pytest-arthoi[{case.needs_extra}]'")
    if fields := [f"metrics.{s}" for s in case.sections.split()] or case.expect:
        trial.require(*fields)
    only_noted = bool(trial.profile) and case.open_rule
    if only_noted:
        trial = replace(trial, profile=None)
    clause, example = case.clauses.split()[0], Example(dict(case.rollout), case.config)
    try:
        if case.expect is None:
            trial.expect_refusal(*example, clause)
        else:
            compare_with_engine(trial, *example, case.expect)
    except CheckFailed as failure:
        if only_noted:
            trial.note([clause], "worked cases differ; run without the profile to see them")
            return
        if case.expect is None:
            trial = replace(trial, profile=None)  # The profile did not change this input.
        else:
            diagnose(trial, failure, example, case)
        remark = f"case: {case.name}" + f" ({case.variant})" * bool(case.variant)
        failed, blamed = trial.failed_cases, failure.clauses[0]
        failed[blamed] += 1
        if failed.total() > MANY_FAILURES and failed[blamed] > 1:
            failure.add(remark, "its input is saved when it is run alone")
            raise
        raise saved(trial, failure, case.test_name, example, remark) from None


def agrees_on_every_field(cases: Iterable[Case], trial: Trial) -> None:
    """A case asks for a few fields, and this for the rest. The answers are already at hand."""
    for case in cases:
        if case.expect and not (case.built_in_only or case.needs_extra):
            example = Example(dict(case.rollout), case.config)
            with suppress(RolloutError):  # The case needs a † rule that the profile takes out.
                if failure := mismatch(trial, example):
                    diagnose(trial, failure, example)
                    raise saved(trial, failure, EVERY_FIELD, example, f"case: {case.name}")
