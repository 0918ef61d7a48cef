"""Run the suite without pytest, for the tests of the suite and for its benchmarks."""

import copy
import math
import shlex
import sys
from functools import cache

from pytest_arthoi import load_protocol
from pytest_arthoi.calling.function import result_of
from pytest_arthoi.calling.worker_main import called
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.evaluators import Foreign
from pytest_arthoi.conformance.suites import checks_for

FINAL, LEGACY = "final_metrics_v1", "legacy_contact_actuation_v1"
LONG_LIVED_COMMAND = f"{shlex.quote(sys.executable)} -m tests.second_evaluator"
SECOND_COMMAND = f"{LONG_LIVED_COMMAND} {{rollout}} {{protocol}}"

NOT_OWED = {
    "unknown_keys_ignored": "of C1, a foreign evaluator owes only the refusal of the wrappers",
    "proxy_may_decide": "a foreign evaluator does not owe the refusal of C5",
    "absent_array_missed_when_cut_early": "a foreign evaluator does not owe the refusal of R2",
    "force_with_tolerance": "it differs only within 1e-9 N of the limit, where rounding decides",
}
"""Entries of the catalogue that the suite must not fail, as a right evaluator may do the same."""


def from_function(function):
    """Return the evaluator that calls a function in this process: a closure has no worker."""

    def call(path, config, *, limit_s):
        return result_of(called(function, [path, copy.deepcopy(config)]))

    call.close = lambda: None
    return Foreign(function.__name__, lambda: call, math.inf)


@cache
def checks_of(protocol):
    return checks_for(load_protocol(protocol))


def named(*words, protocol=FINAL):
    """Return the checks whose names hold one of these words."""
    found = [check for check in checks_of(protocol) if any(word in check.name for word in words)]
    assert found, words
    return found


def failures(checks, trial):
    """Yield each check that fails, with its failure."""
    for check in checks:
        try:
            check.run(trial)
        except CheckFailed as failure:
            yield check, failure
        except CheckSkipped:
            pass


def first_failure(fault, folder, *, seed=0, in_order=False):
    """Try a fault of the catalogue. Checks of its own clause go first, unless `in_order`."""
    evaluator = from_function(fault.build())
    trial = Trial(load_protocol(fault.protocol), evaluator, seed=seed, failures_dir=folder)
    checks = checks_of(fault.protocol)
    if not in_order:
        checks = sorted(checks, key=lambda check: check.clauses[0] not in fault.clauses)
    return next(failures(checks, trial), (None, None))
