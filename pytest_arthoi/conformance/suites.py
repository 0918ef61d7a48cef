"""The checks of a protocol, from its suite. A suite that would leave a gap is refused."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from pytest_arthoi.conformance import core, laws
from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.check import Check, CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.contract import (
    clauses_of,
    core_case_modules,
    starting_point,
    suite_of,
)
from pytest_arthoi.conformance.evaluators import BUILT_IN
from pytest_arthoi.conformance.explore import NothingTried
from pytest_arthoi.conformance.fields import as_field, compared, overlap
from pytest_arthoi.conformance.laws import Law
from pytest_arthoi.conformance.realistic import agreement, state
from pytest_arthoi.conformance.search import SEARCH, counterexample, obeys, search
from pytest_arthoi.conformance.worked import EVERY_FIELD, agrees_on_every_field, checks_of
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.folders import module_of
from pytest_arthoi.errors import ProtocolError, unknown_name

_PROBES = 30


@lru_cache(maxsize=32)
def cases_for(protocol: Protocol) -> list[Case]:
    """Return the protocol's own worked cases, after those of the core metrics that it reports."""
    shared = (case for each in core_case_modules(protocol) for case in each.cases_for(protocol))
    return [*shared, *suite_of(protocol).cases()]


def laws_for(protocol: Protocol) -> list[Law]:
    """Return the general laws that the protocol is not exempt from, and its own."""
    suite = suite_of(protocol)
    by_name = {law.name: law for law in (*laws.general_laws(protocol), *suite.laws)}
    return [law for name, law in by_name.items() if name not in suite.exempt]


def checks_for(protocol: Protocol) -> list[Check]:
    """Return every check of a protocol: worked cases, then laws, then searches."""
    has_suite = module_of(protocol.name, "suite") is not None
    if has_suite and (gaps := list(dict.fromkeys(_gaps(starting_point(protocol))))):
        raise ProtocolError("\n  ".join([f"the suite of {protocol.name} has gaps:", *gaps]))
    cases = cases_for(protocol)
    checks = checks_of(cases)
    for law in laws_for(protocol):
        test = partial(_generated, partial(_law, law, has_suite))
        checks.append(Check(law.test_name, ("P12", *law.clauses.split()), test, "law"))
    if cases:
        checks.append(Check(EVERY_FIELD, ("P13",), partial(agrees_on_every_field, cases), "search"))
    checks += [*agreement.checks(protocol), *state.checks()]
    return [*checks, Check(SEARCH, ("P13",), partial(_generated, search), "search")]


def _gaps(protocol: Protocol) -> Iterator[str]:
    suite, cases = suite_of(protocol), cases_for(protocol)
    cited = {clause for case in cases for clause in case.clauses.split()}
    for clause in clauses_of(protocol):
        if clause not in cited:
            yield f"no worked case cites the clause {clause}"
        if clause not in {**suite.clauses, **protocol.clauses, **core.SENTENCES}:
            yield f"the clause {clause} has no sentence; add one under `clauses`"
    for name in dict.fromkeys(name for case in cases for name in case.expect or ()):
        if not any(overlap(as_field(name), field) for field in compared(protocol)):
            yield f"a worked case expects {name}, which is not a compared field of the record"
    general = [law.name for law in laws.general_laws(protocol)]
    if any(_cannot_read(law, protocol) for law in laws_for(protocol)):
        yield f"its file has keys of its own; give it the law {laws.LOOSENING!r}, or an exemption"
    for name in suite.exempt.keys() - general:
        yield f"exempt: {unknown_name('law', name, map(repr, general))}"


def _cannot_read(law: Law, protocol: Protocol) -> bool:
    return law.change is laws.loosened and "verdicts" not in protocol.config["metrics"]


def _generated(test: Callable[[Trial], None], trial: Trial) -> None:
    """A protocol with a suite has to give its laws something to work on."""
    try:
        test(trial)
    except NothingTried as reason:
        if module_of(trial.protocol.name, "suite") is None:
            raise
        detail = f"{reason}; give its Suite a `rollout` function"
        raise CheckFailed(["P12"], detail, trial.protocol) from None


def _law(law: Law, has_suite: bool, trial: Trial) -> None:
    """A lone file cannot state an exemption. There a law is skipped if the engine breaks it."""
    if _cannot_read(law, trial.protocol):
        raise CheckSkipped("the protocol's file has keys of its own, and no law loosens them")
    only_core = all(metric.name in core.METRICS for metric in trial.protocol.metrics)
    if not (has_suite or only_core or law.name in (laws.PADDING, laws.QUATERNIONS)):
        engine = replace(trial, evaluator=BUILT_IN, sections=None, examples=_PROBES)
        if (found := counterexample(law, engine)) and found[1].field:
            field = ".".join(found[1].field)
            raise CheckSkipped(f"the law does not hold for this protocol's {field}")
    obeys(law, trial)
