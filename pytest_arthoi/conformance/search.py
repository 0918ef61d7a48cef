"""Put generated examples to an evaluator: against a law (P12), or against the engine (P13)."""

import re
from collections.abc import Mapping
from typing import Any

from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.diagnosis import diagnose, is_excused, mismatch
from pytest_arthoi.conformance.differences import Difference, differences
from pytest_arthoi.conformance.explore import Depth, explore
from pytest_arthoi.conformance.fields import (
    as_field,
    reach,
)
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.laws import Law
from pytest_arthoi.conformance.saving import saved
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import RolloutError

SEARCH = "P13-agreement-with-the-built-in-engine"

_PER_LAW = Depth(8, 15, 3)
_REFUSAL_OWED_BY = {
    "F3": ("progress", "object_motion"),
    "F4": ("progress", "object_motion"),
    "F10": ("contact",),
}


def example_of(protocol: Protocol, recipe: Recipe) -> Example:
    """Return a recipe's rollout, and the protocol with the settings that its suite draws."""
    suite = suite_of(protocol)
    arrays = suite.rollout(recipe, protocol)
    return Example(arrays, suite.settings(recipe, Example(arrays, protocol.config)))


def _twists(recipe: Recipe) -> str:
    active = sorted(name for name in recipe.twists if recipe.twist(name))
    return f"shrunk to a generated rollout with: {', '.join(active) or 'nothing special'}"


def search(trial: Trial) -> None:
    """Fail on a generated example that the evaluator and the engine treat differently."""

    def test(recipe: Recipe) -> CheckFailed | None:
        drawn = example_of(trial.protocol, recipe)
        try:
            return mismatch(trial, drawn)
        except RolloutError as error:
            if failure := _missing_refusal(trial, drawn, error):
                return failure
            raise

    count = suite_of(trial.protocol).searched
    if found := explore(trial, SEARCH, test, Depth(0, count, count // 3)):
        recipe, failure = found
        diagnose(trial, failure, drawn := example_of(trial.protocol, recipe))
        raise saved(trial, failure, SEARCH, drawn, _twists(recipe))


def _missing_refusal(trial: Trial, drawn: Example, error: RolloutError) -> CheckFailed | None:
    """Under the profile, whether a reference has a phase at all is the evaluator's own affair."""
    cited = re.search(r"\((F\d+)\)", str(error))
    if cited and not trial.profile and any(map(trial.claims, _REFUSAL_OWED_BY.get(cited[1], ()))):
        try:
            trial.expect_refusal(*drawn, cited[1])
        except CheckFailed as failure:
            failure.add(f"the engine says: {error}")
            return failure
    return None


def _pair(law: Law, trial: Trial, recipe: Recipe) -> tuple[Example, Example]:
    return law.change(example_of(trial.protocol, recipe), recipe.stream(law.name))


def counterexample(law: Law, trial: Trial) -> tuple[Recipe, CheckFailed] | None:
    """Return a small example for which the evaluator's own records break a law."""

    def test(recipe: Recipe) -> CheckFailed | None:
        before, after = pair = _pair(law, trial, recipe)
        try:
            first, second = trial.record(*before), trial.record(*after)
            if law.relation is None:
                template = first if trial.evaluator.built_in else trial.reference(*before)
                core = _like(_phases_sorted(template), _phases_sorted(first))
                trial.judge(differences(core, _phases_sorted(second), trial.protocol, slack=2))
            else:
                trial.judge(_broken(law, trial, first, second))
        except CheckFailed as failure:
            return None if any(is_excused(trial, failure, each) for each in pair) else failure
        return None

    return explore(trial, law.name, test, _PER_LAW)


def obeys(law: Law, trial: Trial) -> None:
    """Fail if the evaluator breaks a law, and save both inputs."""
    own = law.clauses.split()
    if trial.profile and own and suite_of(trial.protocol).profile.clauses.issuperset(own):
        raise CheckSkipped("this law rests on a † rule")
    if law.fields:
        trial.require(*law.fields)
    if found := counterexample(law, trial):
        recipe, failure = found
        if failure.field is not None:
            failure.blame(*(() if {"F1", "F2"} & set(own) else failure.clauses), *own, "P12")
        failure.add(_twists(recipe))
        before, after = _pair(law, trial, recipe)
        remark = f"law: {law.name}. Expected is the evaluator's own value before the change:"
        saved(trial, failure, f"{law.test_name}/before", before, remark)
        saved(trial, failure, f"{law.test_name}/after", after, "and after it:")
        if trial.evaluator.built_in:
            failure.add(f"If that is meant, add {law.name!r} to `exempt` in the protocol's Suite.")
        raise failure


def _broken(law: Law, trial: Trial, first: AnyRecord, second: AnyRecord) -> list[Difference]:
    broken = []
    for field in map(as_field, law.fields):
        (end, before), (other_end, after) = reach(first, field), reach(second, field)
        if end == other_end == field and law.relation and not law.relation(before, after):
            expected = True if before == after else before  # The replay has no "before".
            broken.append(Difference(field, expected, after).explained(first, trial.protocol))
    return broken


def _like(template: Any, value: Any) -> Any:
    """Return `value` without the keys that `template` lacks: an evaluator's own additions."""
    if isinstance(template, Mapping) and isinstance(value, Mapping):
        return {key: _like(template[key], value[key]) for key in template if key in value}
    if isinstance(template, list) and isinstance(value, list) and template:
        return [_like(template[0], entry) for entry in value]
    return value


def _phases_sorted(record: AnyRecord) -> AnyRecord:
    """Reordering the joints reorders the phases."""
    field = ("metrics", "progress", "phases")
    end, phases = reach(record, field)
    if end == field and isinstance(phases, list):
        phases.sort(key=lambda phase: str(reach(phase, ("joint",))[1]))
    return record
