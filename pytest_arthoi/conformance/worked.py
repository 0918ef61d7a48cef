"""Put worked cases to an evaluator."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.check import MANY_FAILURES, Check, CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.diagnosis import agree, saved
from pytest_arthoi.conformance.generate.examples import Example, rounding_could_decide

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
    clauses = case.clauses.split()
    try:
        if case.expect is None:
            trial.expect_refusal(case.rollout, case.config, clauses[0])
        else:
            agree(trial, case.rollout, case.config, case.expect, clauses, case.control)
    except CheckFailed as failure:
        if only_noted:
            trial.note(clauses[:1], "worked cases differ; run without the profile to see them")
            return
        given = (case.rollout, case.config)
        inputs = given if case.expect is None else trial.given(*given)
        remark = f"case: {case.name}" + f" ({case.variant})" * bool(case.variant)
        failed, clause = trial.failed_cases, failure.clauses[0]
        failed[clause] += 1
        if failed.total() > MANY_FAILURES and failed[clause] > 1:
            detail = f"{failure.detail}\n{remark}\nits input is saved when it is run alone"
            raise CheckFailed(failure.clauses, detail, trial.protocol) from None
        raise saved(trial, failure, case.test_name, inputs, remark) from None


def agrees_on_every_field(cases: Iterable[Case], trial: Trial) -> None:
    """A case asks for a few fields, and this for the rest. The answers are already at hand."""
    for case in cases:
        if case.expect and not (case.built_in_only or case.needs_extra):
            try:
                agree(trial, case.rollout, case.config)
            except CheckFailed as failure:
                given = trial.given(case.rollout, case.config)
                if not rounding_could_decide(Example(dict(case.rollout), given[1])):
                    raise saved(trial, failure, EVERY_FIELD, given, f"case: {case.name}") from None
