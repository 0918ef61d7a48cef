"""Which clauses a passed test earns the evaluator: only those that it was examined on."""

from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.fields import clauses_of_field, compared
from pytest_arthoi.conformance.scenarios.steps import Bench, Step


def earned(step: Step, bench: Bench) -> list[str]:
    """Return those of a test's clauses that count as passed when it passes."""
    trial, protocol = bench.trial, step.subject.protocol
    of_the_suite = [clause for clause in step.clauses if clause[0] == "P" and clause[1:].isdigit()]
    if bench.engine_only and not trial.evaluator.built_in:
        return of_the_suite
    not_required = suite_of(protocol).profile.clauses if trial.profile else ()
    clauses = [clause for clause in step.clauses if clause not in not_required]
    if trial.sections is None:
        return clauses
    claimed: set[str] = set(of_the_suite)
    others: set[str] = set()
    for field in compared(protocol):
        (claimed if trial.claims(field) else others).update(clauses_of_field(field, protocol))
    for gate in (gate for gates in protocol.verdicts.values() for gate in gates or ()):
        (claimed if trial.claims("success") else others).add(gate.clause or "")
    # A worked case runs only if it asks for a claimed field. So it can earn a clause with no field.
    return [c for c in clauses if c in claimed or (step.stage == "case" and c not in others)]
