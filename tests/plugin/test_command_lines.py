"""Plain command lines and configurations: each checks what it names, or fails."""

import json
import shutil

import pytest

from pytest_arthoi import evaluate
from tests.plugin.conftest import CHECKOUT, FINAL

WRONG = """
from pytest_arthoi import evaluate

def score(path, protocol):
    record = evaluate(path, protocol)
    record["metrics"]["progress"]["value"] = 0.125
    return record
"""
ONE_CASE = "F5-half-the-way"
LOOSER = {
    "success.success_b.human.max_error_m": 0.51,
    "success.success_a.human.max_mean_m": 0.21,
    "success.outcome.min_hold": 0.69,
}
GOLDENS = ("-k", "own_lab-door_open] or settings[ or orphans")


@pytest.mark.parametrize("paths", [[], ["."], ["tests"], ["tests/test_mine.py"]])
def test_an_option_runs_the_suite_beside_the_users_tests(pytester, run, paths):
    pytester.makeini("[pytest]\ntestpaths = tests")
    pytester.makepyfile(legacy=WRONG, **{"tests/test_mine": "def test_mine(): pass"})
    options = (f"--arthoi-protocol={FINAL}", "--arthoi-evaluator=legacy:score")
    result = run(*paths, *options, "-k", f"{ONE_CASE} or test_mine")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*progress.value: expected 0.5, got 0.125"])


INI = """[pytest]
arthoi_protocol = lab.yaml
arthoi_seed = 3
arthoi_sections = progress, human
"""
TOML = """[tool.pytest.ini_options]
arthoi_protocol = ["lab.yaml"]
arthoi_seed = 3
arthoi_sections = ["progress", "human"]
"""


@pytest.mark.parametrize(
    ("name", "text"), [("pytest.ini", INI), ("pyproject.toml", TOML)], ids=["ini", "toml"]
)
def test_a_bare_run_takes_every_setting_from_the_configuration(
    pytester, run, own_numbers, monkeypatch, name, text
):
    own_numbers(LOOSER)
    keys = {"evaluator": "legacy:score", "report": "clauses.json", "profile": "sources"}
    quote = '"' * name.endswith("toml")
    text += "".join(f"arthoi_{key} = {quote}{value}{quote}\n" for key, value in keys.items())
    (pytester.path / name).write_text(text)
    pytester.makepyfile(legacy=WRONG, **{"tests/test_mine": "def test_mine(): pass"})
    monkeypatch.chdir(pytester.path / "tests")  # Paths start at the configuration file.
    run("-k", f"{ONE_CASE} or test_mine").assert_outcomes(passed=1, failed=1)
    report = json.loads((pytester.path / "clauses.json").read_text())
    assert (report["sections"], report["profile"]) == (["human", "progress"], "sources")
    assert report["protocols"]["own_lab"]["clauses"]["F5"]["status"] == "fail"

    one_file = run("test_mine.py")
    one_file.assert_outcomes(passed=1)
    one_file.stdout.fnmatch_lines(["arthoi: the suite is left out*"])
    run("-k", ONE_CASE, "--arthoi-evaluator=pytest_arthoi:evaluate").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("arthoi_evaluator = json:loads", "*no default protocol*"),
        ("arthoi_gate = g.yaml\narthoi_evaluator = json:loads", "*no default protocol*"),
        ("arthoi_protocol = hdmi_v1\narthoi_legacy_evaluator = a:b", "*would not be run*"),
        ("arthoi_protocol = hdmi_v1\narthoi_examples = many", "*arthoi_examples*many*"),
        ("arthoi_protocol = hdmi_v1\narthoi_profile = source", "*'source'; valid: sources"),
    ],
)
def test_a_setting_that_would_check_nothing_is_a_usage_error(pytester, run, keys, message):
    pytester.makeini(f"[pytest]\n{keys}")
    result = run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_the_gate_file_has_a_key(pytester):
    pytester.makeini("[pytest]\narthoi_gate = absent.yaml")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*absent.yaml*"])


def test_a_committed_legacy_table_needs_its_evaluator(pytester, run):
    pytester.makeini(f"[pytest]\narthoi_protocol = {FINAL}")
    (pytester.mkdir("golden") / "own_legacy_against_final.json").write_text(
        '{"schema_version": 1, "scenarios": {}}'
    )
    result = run("-k", "orphans")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*nothing checks *own_legacy*. Set arthoi_legacy_evaluator*"])
    pytester.makepyfile(old="def score(path, protocol): return {'success': True}")
    result = run("-k", "orphans or against_final", "-o", "arthoi_legacy_evaluator=old:score")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*door_open: is not in the table"])


def test_a_scenarios_folder_needs_no_key(pytester, run):
    folder = pytester.mkdir("scenarios")
    shutil.copy(CHECKOUT / "scenarios/door/door_open.yaml", folder / "oven.yaml")
    (folder / "oven_of_another_tool.yaml").write_text("gravity: -9.81")
    result = run(".", f"--arthoi-protocol={FINAL}", "-k", "golden and oven")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*oven.npz is missing*"])


def test_goldens_pin_a_teams_numbers_and_its_files_name(pytester, run, own_numbers):
    shutil.copy(CHECKOUT / f"protocols/{FINAL}.yaml", "lab.yaml")
    run("--arthoi-protocol=lab.yaml", *GOLDENS, "--snapshot-update").assert_outcomes(passed=3)
    result = run(f"--arthoi-protocol={own_numbers(LOOSER)}", *GOLDENS)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*success.outcome.min_hold: expected 0.7, got 0.69"])

    # Another file may be checked alone, but not if the configuration leaves the first one out.
    shutil.copy("lab.yaml", "trial.yaml")
    run("--arthoi-protocol=trial.yaml", *GOLDENS).assert_outcomes(passed=2)
    run("-o", "arthoi_protocol=trial.yaml", *GOLDENS).assert_outcomes(passed=1, failed=1)

    (pytester.path / "golden/settings/own_lab.json").unlink()
    result = run("--arthoi-protocol=lab.yaml", *GOLDENS)
    result.stdout.fnmatch_lines(["*settings?own_lab.json is missing*"])

    (pytester.path / "lab.yaml").unlink()
    result = run("--arthoi-protocol=trial.yaml", *GOLDENS)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*nothing checks *own_lab. *If you renamed the file*"])


def test_goldens_are_checked_from_any_folder_and_missed_if_moved(pytester, run, monkeypatch):
    monkeypatch.chdir(project := pytester.mkdir("project"))
    (project / "pytest.ini").write_text("[pytest]\narthoi_protocol = lab.yaml")
    text = (CHECKOUT / f"protocols/{FINAL}.yaml").read_text()
    (project / "lab.yaml").write_text(text)
    run(*GOLDENS, "--snapshot-update").assert_outcomes(passed=3)
    (project / "lab.yaml").write_text(text.replace("min_hold: 0.7", "min_hold: 0.69"))
    monkeypatch.chdir(pytester.path)
    run("project", *GOLDENS).stdout.fnmatch_lines(["*min_hold: expected 0.7, got 0.69"])
    (project / "golden").rename(project / "kept")
    run("project", *GOLDENS).stdout.fnmatch_lines(["*nothing checks *kept?own_lab, as*"])


def test_a_misspelt_key_is_an_error(pytester, run):
    pytester.makeini(f"[pytest]\narthoi_protocols = {FINAL}")
    result = run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*Unknown config option: arthoi_protocols*"])


def test_goldens_of_the_first_release_still_pass_and_still_show_drift(pytester, run):
    stored = CHECKOUT / "tests/stored/v1"
    shutil.copy(stored / "protocol_final.yaml", "lab.yaml")
    golden = pytester.mkdir("golden") / "own_lab/door_peak_then_fall_back.json"
    golden.parent.mkdir()
    shutil.copy(stored / "golden.json", golden)
    select = ("-k", "own_lab-door_peak_then_fall_back] or own_lab-door_open] or settings[")
    result = run("--arthoi-protocol=lab.yaml", *select)
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*your numbers were not checked*--snapshot-update once"])
    golden.write_text(golden.read_text().replace('"completed": true', '"completed": false'))
    run("--arthoi-protocol=lab.yaml", *select).assert_outcomes(passed=2, failed=1)


def test_a_legacy_table_of_a_version_1_file_keeps_that_versions_verdicts(pytester, run):
    shutil.copy(CHECKOUT / "tests/stored/v1/protocol_final.yaml", "lab.yaml")
    pytester.makepyfile(old="def score(path, protocol): return {'success': True}")
    # Version 2 fails this scenario, and version 1 does not.
    record = evaluate(CHECKOUT / "golden/rollouts/door_motor_assisted.npz", "lab.yaml")
    row = {"legacy": "pass", "legacy_progress": None, "final": "pass", "cause": None}
    row["final_progress"] = record["metrics"]["progress"]["value"]
    table = {"schema_version": 1, "scenarios": {"door_motor_assisted": row}}
    (pytester.mkdir("golden") / "own_legacy_against_final.json").write_text(json.dumps(table))
    options = ("--arthoi-legacy-evaluator=old:score", "-k", "against_final")
    run("--arthoi-protocol=lab.yaml", *options).assert_outcomes(passed=1)
    run(f"--arthoi-protocol={FINAL}", *options).assert_outcomes(failed=1)


def test_a_narrow_claim_earns_only_its_own_clauses(pytester, run):
    select = ("-k", "door_wrong_hand] and golden or F1-a-whole or F13-each or wrapping")
    narrowed = ("--arthoi-evaluator=pytest_arthoi:evaluate", "--arthoi-sections=completion")
    run(f"--arthoi-protocol={FINAL}", *narrowed, *select, "--arthoi-report=r.json")
    clauses = json.loads((pytester.path / "r.json").read_text())["protocols"][FINAL]["clauses"]
    assert {name for name, row in clauses.items() if row["status"] == "pass"} == {"F1", "P7", "P12"}


def test_a_golden_that_cannot_be_written_fails_its_test(pytester, run, own_numbers):
    pytester.makefile("", golden="A file is in the folder's place, which stops root too.")
    result = run(f"--arthoi-protocol={own_numbers(LOOSER)}", *GOLDENS, "--snapshot-update")
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["*door_open.json: cannot be written*"])
    assert "Traceback" not in result.stdout.str() + result.stderr.str()
