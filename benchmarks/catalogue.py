"""How many faulty evaluators the suite catches, and whether the right one passes (P15).

python -m benchmarks.catalogue faulty [--seeds 3] [--in-order]
python -m benchmarks.catalogue function [--seeds 10]
python -m benchmarks.catalogue command [--seeds 10]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.evaluators import load_command, load_function
from tests.catalogue import FAULTS
from tests.conformance import trials


def faulty(seed, folder, in_order):
    fates = Counter()
    for fault in FAULTS:
        if fault.name in trials.NOT_OWED:
            continue
        check, failure = trials.first_failure(fault, folder, seed=seed, in_order=in_order)
        if failure and set(failure.clauses) & set(fault.clauses):
            fates[f"caught by a {check.stage}"] += 1
        else:
            fates["wrong"] += 1
            print(f"  {fault.name} {fault.clauses}: {failure or 'passed'}", flush=True)
    print(f"seed {seed}: {dict(fates)}", flush=True)
    return fates["wrong"]


def right(seed, folder, evaluator):
    """The worked cases do not depend on the seed, and the evaluator's records are remembered."""
    checks = [c for c in trials.checks_of(trials.FINAL) if seed == 0 or c.stage != "case"]
    trial = Trial(load_protocol(trials.FINAL), evaluator, seed=seed, failures_dir=folder)
    failed = [f"{check.name}: {failure}" for check, failure in trials.failures(checks, trial)]
    print(*failed, f"seed {seed}: {len(failed)} of {len(checks)} checks fail", sep="\n", flush=True)
    return len(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["faulty", "function", "command"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--in-order", action="store_true", help="as `pytest -x` would run them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "faulty":
            run, argument = faulty, options.in_order
        elif options.what == "function":
            run, argument = right, load_function("tests.second_evaluator:evaluate")
        else:
            run, argument = right, load_command(trials.LONG_LIVED_COMMAND)
        return min(1, sum(run(seed, Path(folder), argument) for seed in range(options.seeds)))


if __name__ == "__main__":
    sys.exit(main())
