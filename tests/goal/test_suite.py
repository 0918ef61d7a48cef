"""The worked cases of `goal_outcome_v1` pin its limits, and its manual page is true."""

import re
from dataclasses import replace
from pathlib import Path

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.protocols.goal.cases import cases
from tests.papers.test_suites import fails, scaled, thresholds

PROTOCOL = load_protocol("goal_outcome_v1")
PAGE = (Path(__file__).parents[2] / "docs/goal-outcome.md").read_text(encoding="utf-8")


def test_the_cases_pass_and_fail_with_any_limit_moved_by_a_tenth(tmp_path):
    def failing(config):
        trial = Trial(load_protocol(config), failures_dir=tmp_path)
        return any(fails(replace(case, config=config), trial) for case in worked)

    worked, config = cases(), PROTOCOL.config
    assert not failing(config)
    paths = list(thresholds({key: config["metrics"][key] for key in ("settings", "verdicts")}))
    assert len(paths) == 5
    moves = [(path, factor) for path in paths for factor in (0.9, 1.1)]
    assert [move for move in moves if not failing(scaled(config, *move))] == []


def test_the_manual_lists_each_clause_and_its_example_runs():
    assert re.findall(r"^\| (GO\d) ", PAGE, re.MULTILINE) == list(PROTOCOL.clauses)
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert names["record"]["metrics"]["goal"]["progress"] == 1
