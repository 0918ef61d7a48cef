"""The suites of the published protocols pass, and catch every moved threshold."""

import copy
import json
from contextlib import nullcontext
from dataclasses import replace

import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.contract import clauses_of
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.conformance.worked import checks_of
from pytest_arthoi.protocols.papers import NAMES
from pytest_arthoi.protocols.papers.replay import REPLAY
from pytest_arthoi.protocols.papers.suite import cases

EACH = pytest.mark.parametrize("name", NAMES)


def thresholds(node, path=()):
    """The path of every number below a node of a protocol's file."""
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from thresholds(child, (*path, key))
    elif isinstance(node, int | float) and not isinstance(node, bool):
        yield path


def scaled(config, path, factor):
    config = copy.deepcopy(config)
    parent = config["metrics"]
    for key in path[:-1]:
        parent = parent[key]
    if str(path[-1]).startswith("spare_"):
        parent[path[-1]] += 1 if factor > 1 else -1
    else:
        parent[path[-1]] *= factor
    return config


def fails(case, trial):
    try:
        checks_of([case])[0].run(trial)
    except CheckFailed:
        return True
    return False


@EACH
def test_the_engine_passes(name, tmp_path):
    protocol = load_protocol(name)
    found = checks_for(protocol)
    for check in found:
        with pytest.raises(CheckSkipped) if check.stage == "search" else nullcontext():
            check.run(Trial(protocol, failures_dir=tmp_path))
    assert len({check.name for check in found}) == len(found)
    assert set(clauses_of(protocol)) <= {clause for check in found for clause in check.clauses}
    assert protocol.status == "published"
    assert protocol.aggregation
    assert protocol.paper


@EACH
def test_moving_any_threshold_by_a_tenth_fails_a_worked_case(name, tmp_path):
    """The numbers under `paper` are not the evaluator's; test_ledger.py moves those."""
    shipped, worked = load_protocol(name), cases(name)
    numbers = {key: shipped.config["metrics"].get(key) for key in ("settings", "verdicts")}
    paths, survivors = list(thresholds(numbers)), []
    assert paths or name == "openhoi_diagnostics_v1"
    for path in paths:
        for factor in (0.9, 1.1):
            moved = scaled(shipped.config, path, factor)
            trial = Trial(load_protocol(moved), failures_dir=tmp_path)
            if not any(fails(replace(case, config=moved), trial) for case in worked):
                survivors.append((path, factor))
    assert not survivors


@EACH
def test_diagnostics_change_no_signature_verdict_or_figure(name):
    plain, full = load_protocol(name), load_protocol(name, diagnostics=True)
    assert full.signature == plain.signature
    for rollout in (
        REPLAY,
        REPLAY.pressing(0).moved("body_pos", 0.3),
        REPLAY.having(valid_frames=0),
    ):
        before, after = evaluate(rollout, plain), evaluate(rollout, full)
        json.dumps(after, allow_nan=False)
        assert after["gates"] == before["gates"]
        assert "stage" in after["metrics"]
        for section, figures in before["metrics"].items():
            assert figures is None or figures.items() <= after["metrics"][section].items()


@pytest.mark.parametrize(("factor", "passes"), [(1, True), (1.1, False)])
def test_a_foreign_evaluator_is_examined(pytester, factor, passes):
    pytester.makepyfile(
        theirs=f"""
        from pytest_arthoi import evaluate

        def score(path, protocol):
            protocol["metrics"]["verdicts"]["tracked"][0]["at_most"] *= {factor}
            return evaluate(path, protocol)
        """
    )
    options = ["--arthoi-protocol", "chord_v1", "--arthoi-evaluator", "theirs:score"]
    result = pytester.runpytest_subprocess(
        *options, "-k", "case or law or search", "--arthoi-examples", "2"
    )
    assert result.ret == (0 if passes else 1)
    assert ("position-over-its-limit" in result.stdout.str()) != passes
