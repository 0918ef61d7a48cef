"""Mutation testing: do the worked cases notice every small change to the core engine?

    python -m benchmarks.mutation [MODULE ...]

The changes are mutmut's. Its own runner skips decorated functions, which most figures are, so
each mutant is swapped into a forked process here. No file is touched. Survivors that cannot
change a record are listed, with the reason, in equivalent_mutants.yaml.
"""

import gc
import json
import os
import signal
import sys
import warnings
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType

import libcst as cst
import yaml
from mutmut.mutation.mutators import mutation_operators

from pytest_arthoi import evaluate, evaluate_batch
from pytest_arthoi.conformance.differences import close
from pytest_arthoi.conformance.fields import as_field, reach
from pytest_arthoi.engine import load_protocol, loading
from pytest_arthoi.errors import ArthoiError, ProtocolError, RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.protocols.final import suite as final
from pytest_arthoi.protocols.humantracker import released_cases, sonic_cases
from pytest_arthoi.protocols.legacy import suite as legacy
from pytest_arthoi.protocols.papers import NAMES as PAPERS
from pytest_arthoi.protocols.papers import suite as papers
from pytest_arthoi.rollout.reader import read_rollout
from tests import test_batch
from tests.conformance import test_gate_entries, test_numerics

MODULES = (
    "completion", "joints", "phases", "progress", "object_motion", "human", "object_root",
    "contact", "shortcuts", "handling", "endpoints", "motor", "arrival", "inactive_joints",
    "final_verdicts", "success", "rules", "final_form", "utils.compare", "utils.series",
    "utils.runs", "utils.reduce", "utils.geometry", "utils.stacks", "utils.rotations",
)  # fmt: skip
ELSEWHERE = {
    "success": "engine.verdicts",
    "rules": "engine.rules",
    "final_form": "protocols.final.file",
    "final_verdicts": "protocols.final.verdicts",
}
ONLY = {"utils.rotations": ("geodesic_angles",)}
"""The other functions of these modules serve other protocols, or layouts."""
REFUSING = ("Contact._no_contact_on_targets", "Rule._check", "read", "_refuse_old_wrappers")
"""These only choose or word a refusal. Other tests cover them: worked cases compare no words."""
READ_WHILE_LOADING = ("needed_arrays", "_odd", "Rule.__init__", "final.file", "final.verdicts")
"""What runs when a protocol is loaded, which is otherwise done once beforehand."""
VERDICTS = {"F12", "F13", "F14", "F15"}
TESTS = [
    test
    for name, test in (vars(test_gate_entries) | vars(test_numerics)).items()
    if name.startswith("test_")
]


def imported(module):
    return import_module(f"pytest_arthoi.{ELSEWHERE.get(module, f'metrics.{module}')}")


def descendants(node):
    """Yield a node and all within it, but for docstrings, annotations and error messages."""
    is_docstring = isinstance(node, cst.Expr) and isinstance(node.value, cst.SimpleString)
    if not is_docstring and not isinstance(node, cst.Annotation | cst.Raise | cst.Assert):
        yield node
        for child in node.children:
            yield from descendants(child)


def functions(body, prefix=""):
    for node in body:
        if isinstance(node, cst.ClassDef):
            yield from functions(node.body.body, f"{node.name.value}.")
        elif isinstance(node, cst.FunctionDef):
            yield prefix + node.name.value, node


def mutants(module):
    """Yield each mutant's description, the live function and the code that replaces its own."""
    path = imported(module).__file__
    tree = cst.parse_module(Path(path).read_text(encoding="utf-8"))
    live = {
        each.__qualname__: each
        for each in gc.get_objects()
        if type(each) is FunctionType and each.__code__.co_filename == path
    }
    for name, function in functions(tree.body):
        if name in REFUSING or name not in ONLY.get(module, [name]):
            continue
        lines = tree.code_for_node(function).splitlines()
        for node in descendants(function.body):
            for kind, _, operator in mutation_operators:
                for changed in operator(node) if isinstance(node, kind) else ():
                    source = tree.code_for_node(function.deep_replace(node, changed))
                    new = " ".join(s.strip() for s in source.splitlines() if s not in lines)
                    constants = compile(source, path, "exec").co_consts
                    code = next(c for c in constants if isinstance(c, CodeType))
                    yield (
                        f"{name}: {new or 'removed ' + tree.code_for_node(node)}",
                        live[name],
                        code,
                    )


def agrees(expected, actual):
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(agrees, expected, actual))
    if isinstance(expected, dict):
        return all(agrees(value, actual[key]) for key, value in expected.items())
    return close(expected, actual)


def passes(case, rollout, protocol):
    """Hold the engine to the values worked by hand, as the suite does, but without its files."""
    try:
        protocol = protocol or load_protocol(case.config)
        record = build_record(measure(rollout, protocol), protocol)
    except ArthoiError:
        return case.expect is None
    reached = {field: reach(record, as_field(field)) for field in case.expect}
    return all(
        path == as_field(field) and agrees(case.expect[field], value)
        for field, (path, value) in reached.items()
    )


def stacks_agree(batches):
    """The worked cases are single rollouts, and reach no code that is only for a stack."""
    return all(
        json.dumps(list(evaluate_batch(arrays, protocol))) == records
        for arrays, protocol, records in batches
    )


def survives(function, code, prepared, batches):
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, 20)
            warnings.simplefilter("ignore")
            function.__code__ = code
            for each in function.__globals__.values():
                if hasattr(each, "cache_clear"):
                    each.cache_clear()
            names = function.__module__, function.__qualname__
            if any(name.endswith(READ_WHILE_LOADING) for name in names):
                loading._from_json.cache_clear()
                prepared = [(case, rollout, None) for case, rollout, _ in prepared]
            else:
                prepared = [entry for entry in prepared if entry[2]]
            for test in TESTS:
                test()
            status = int(not (all(passes(*entry) for entry in prepared) and stacks_agree(batches)))
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1] == 0


def prepare(cases):
    for case in cases:
        protocol = None
        with suppress(ProtocolError):
            protocol = load_protocol(case.config)
        with suppress(RolloutError):  # The reader's own refusals reach no metric.
            yield case, read_rollout(case.rollout), protocol


def prepare_batches():
    """Yield a batch of each scenario of the batches' tests, with the records of its rollouts."""
    for name in test_batch.SCENARIOS:
        rollouts = test_batch.varied(test_batch.scenario(name) | {"skip_checks": ["all"]}, 8)
        for protocol in final.OLD_AND_NEW:
            records = json.dumps([evaluate(each, protocol) for each in rollouts])
            yield test_batch.batch_of(rollouts), protocol, records


def worked_cases():
    """Other protocols come last: they reach the reducers that the final one does not use."""
    yield from final.worked_cases(2)
    yield from final.worked_cases(1)
    yield from legacy.own_cases()
    yield from released_cases.cases(load_protocol("humantracker_v1").config)
    yield from sonic_cases.cases(load_protocol("sonic_v1").config)
    for name in PAPERS:
        yield from (case for case in papers.cases(name) if "mesh_points" not in case.rollout)


def main():
    equivalent = yaml.safe_load(Path(__file__).with_name("equivalent_mutants.yaml").read_bytes())
    explained = {mutant for listed in equivalent.values() for mutant in listed}
    prepared, batches = list(prepare(worked_cases())), list(prepare_batches())
    unchanged = imported("final_form").FinalForm.as_gates
    assert survives(unchanged, unchanged.__code__, prepared, batches), (
        "the engine fails without a mutant"
    )
    total, unneeded = Counter(), set(explained)
    for module in sys.argv[1:] or MODULES:
        own = vars(imported(module)).values()
        defined = (each for each in own if getattr(each, "name", None) == module)
        clauses = {clause for metric in defined for clause in metric.clauses} or VERDICTS
        prepared.sort(key=lambda entry: entry[0].clauses.split()[0] not in clauses)
        count = Counter()
        for description, function, code in list(mutants(module)):
            fate = "killed"
            if survives(function, code, prepared, batches):
                fate = "equivalent" if description in explained else "survived"
                unneeded.discard(description)
            if fate == "survived":
                print(f"  survived: {description}", flush=True)
            count[fate] += 1
        print(f"{module}: {dict(count)}", flush=True)
        total += count
    for description in () if sys.argv[1:] else sorted(unneeded):
        print(f"  listed as equivalent, but no survivor: {description}")
    print(f"{total.total()} mutants: {dict(total)}")
    return int(total["survived"] > 0)


if __name__ == "__main__":
    sys.exit(main())
