"""How the plugin runs, reports and selects."""

import json
import shlex
import time

import pytest

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.check import MANY_FAILURES
from pytest_arthoi.conformance.scenarios import background
from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.scenarios.live import LiveRollouts


def test_without_an_option_the_plugin_is_inert(pytester):
    pytester.makefile(".yaml", scenario="scene: {kind: door}")
    pytester.makepyfile(
        """
        import sys

        def test_nothing_is_loaded():
            assert not {"numpy", "mujoco", "pydantic", "yaml"} & sys.modules.keys()
            ours = {name for name in sys.modules if name.startswith("pytest_arthoi")}
            assert ours == {"pytest_arthoi", "pytest_arthoi.plugin"}
        """
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*arthoi:*")
    assert not list(pytester.path.glob("**/arthoi*"))


def test_pytest_rewrites_the_users_assertions_and_not_the_suites_modules(pytester):
    pytester.makepyfile(
        """
        import sys
        from importlib.machinery import SourceFileLoader

        def test_mine():
            assert type(sys.modules["pytest_arthoi.metric"].__loader__) is SourceFileLoader
            assert len("abc") == 4
        """
    )
    result = pytester.runpytest_subprocess("--arthoi-protocol=devi_v1", "-k", "test_mine")
    result.stdout.fnmatch_lines(["E*assert 3 == 4"])


def test_a_second_run_simulates_nothing(pytester, suite):
    pytester.makepyfile("def test_of_the_user(): assert False")
    first = suite("-k", "door_open] or user", "--arthoi-only")
    first.assert_outcomes(passed=2)
    first.stdout.re_match_lines(
        [
            r"arthoi: final_metrics_v1 [0-9a-f]{12} \(provisional\)",
            r"arthoi: evaluator built-in, MuJoCo \d",
            "live rollouts: 1 simulated, 0 from the cache",
        ]
    )
    suite("-k", "door_open]").stdout.fnmatch_lines(["live rollouts: 0 simulated, 1 from the cache"])
    (pytester.path / ".pytest_cache/d/arthoi/door_open.npz").write_bytes(b"damaged")
    again = suite("-k", "door_open]")
    again.assert_outcomes(passed=2)
    again.stdout.fnmatch_lines(["live rollouts: 1 simulated*"])


def test_scenarios_are_simulated_ahead_into_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(background, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    this_run = LiveRollouts(tmp_path)
    stop, deadline = (
        background.simulate_in_background(this_run, ["door_open"]),
        time.monotonic() + 60,
    )
    while not (tmp_path / "door_open.npz").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    stop()
    monkeypatch.delattr("pytest_arthoi.conformance.scenarios.live._simulate")
    entry = Library().entries["door_open"]
    assert (this_run.of(entry).simulated, LiveRollouts(tmp_path).of(entry).simulated) == (
        True,
        False,
    )


def test_paths_are_collected_as_usual_and_get_the_fixtures(pytester, suite):
    pytester.makefile(".yaml", settings="not: a scenario")
    pytester.makepyfile(
        """
        from pytest_arthoi import evaluate

        def test_hover(arthoi_protocol, arthoi_rollout):
            assert evaluate(arthoi_rollout("door_hover"), arthoi_protocol)["success"] is False
        """
    )
    result = suite(".", "-v", "-k", "test_hover", "--arthoi-protocol=legacy_contact_actuation_v1")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*test_hover?final_metrics_v1? PASSED*"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--arthoi-protocol=final"], "*unknown protocol 'final'; valid: *final_metrics_v1*"),
        (["--arthoi-evaluator=a:b"], "*no default protocol*"),
        (["--arthoi-protocol=all", "--arthoi-evaluator=absent:score"], "*absent*"),
        (["--arthoi-protocol=all", "--arthoi-sections=contacts"], "*'contacts'; valid: *contact*"),
        (["--arthoi-protocol=all", "--arthoi-report=test_mine.py"], "*is already there*"),
    ],
)
def test_usage_errors_take_one_line(pytester, run, arguments, message):
    pytester.makepyfile(test_mine="x = 1")
    result = run(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert len([line for line in result.errlines if line]) == 1
    result.stderr.fnmatch_lines([message])


def test_a_wrong_evaluator_is_told_the_clause_and_how_to_repeat_it(pytester, run, suite):
    pytester.makepyfile(
        mine="""
        from pytest_arthoi import evaluate

        def score(path, protocol):
            record = evaluate(path, protocol)
            record["metrics"]["object_motion"]["endpoint_error"] += 1
            return record
        """
    )
    select = ("--arthoi-evaluator=mine:score", "-k", "door_open]")
    result = suite(*select, "-n2", "--arthoi-report=clauses.json", "--junitxml=junit.xml")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(
        ["F8: Joint errors*", "*object_motion.endpoint_error: expected * rad, got 1.* rad"]
    )
    report = json.loads((pytester.path / "clauses.json").read_text())
    clauses = report["protocols"]["final_metrics_v1"]["clauses"]
    assert [name for name, row in clauses.items() if row["status"] == "fail"] == ["F8"]
    assert (clauses["P5"]["status"], clauses["C1"]["status"]) == ("pass", "not run")
    assert "endpoint_error" in (pytester.path / "junit.xml").read_text()

    command = next(line for line in result.outlines if line.startswith("reproduce: pytest "))
    run(*shlex.split(command)[2:]).assert_outcomes(failed=1)
    suite(select[0], "--lf").assert_outcomes(failed=1)

    narrowed = suite(*select, "--arthoi-sections=progress,contact")
    narrowed.assert_outcomes(passed=2)
    narrowed.stdout.fnmatch_lines(["*narrowed to these sections: contact, progress"])


def test_a_printed_id_runs_its_test(pytester, suite):
    pytester.makepyfile(test_mine="def test_mine(): pass")
    ids = [
        "final_metrics_v1::case[F5-half-the-way]",
        "scenarios/door/door_open.yaml::golden[final_metrics_v1-door_open]",
    ]
    suite(*ids, "test_mine.py").assert_outcomes(passed=3)
    unknown = suite("final_metrics_v1::case[F5-all-the-way]")
    unknown.assert_outcomes(errors=1)
    unknown.stdout.fnmatch_lines(["*not found: final_metrics_v1::case?F5-all-the-way?*"])


def test_a_check_of_other_evaluators_is_left_out_and_not_skipped(suite):
    suite("-k", "search or C4").assert_outcomes(passed=1)


def test_an_evaluator_that_is_wrong_everywhere_leaves_a_short_report(pytester, suite):
    pytester.makepyfile(mine="def score(path, protocol): raise KeyError('qpos')")
    select = ("-k", "case[F1- or case[F7- or C4", "--arthoi-timeout=inf")
    result = suite("--arthoi-evaluator=mine:score", *select)
    outcomes = result.parseoutcomes()
    assert outcomes["failed"] > 40
    assert "skipped" not in outcomes
    assert result.stdout.str().count("reproduce: ") == result.stdout.str().count("saved: ") == 2
    result.stdout.fnmatch_lines([f"and {outcomes['failed'] - 2} more failures of the same*"])
    assert len(list(pytester.path.glob("arthoi-failures/*/*"))) == MANY_FAILURES + 1


def test_a_protocol_outside_the_project_never_hides_its_scenarios(pytester, own_scenario, tmp_path):
    elsewhere = tmp_path / "final.yaml"
    elsewhere.write_text(json.dumps(load_protocol("final_metrics_v1").config))
    (tmp_path / "pytest.ini").touch()
    result = pytester.runpytest_subprocess("--arthoi-protocol", elsewhere, "--co", "-k", "oven")
    assert "physics[oven]" in result.stdout.str() or "join each path" in result.stderr.str()
