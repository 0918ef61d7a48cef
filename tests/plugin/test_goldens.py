"""Goldens: their life, and the drift that they show."""

import json

import numpy as np
import pytest

OVEN = ("-k", "oven or orphans")
BLESS = ("--snapshot-update", "--arthoi-freeze")


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.suffix != ".pyc"}


def test_the_life_of_a_users_scenario(pytester, suite, own_scenario):
    kept = pytester.path / "kept"
    frozen, golden = kept / "rollouts/oven.npz", kept / "final_metrics_v1/oven.json"
    suite(*OVEN, "--snapshot-update").stdout.fnmatch_lines(["*oven.npz is missing*--arthoi-freeze"])
    suite(*OVEN, "--arthoi-freeze").stdout.fnmatch_lines(
        ["*oven.json is missing*--snapshot-update"]
    )
    suite(*OVEN, "--snapshot-update").assert_outcomes(passed=3)
    assert json.loads(golden.read_text())["metrics"]["progress"]["hold"] == pytest.approx(
        0.75, 0.02
    )

    # Neither a broken expectation nor a false premise can be blessed.
    before, text = contents(kept), own_scenario.read_text()
    for old, new, clause in [("equals: 0.75", "equals: 0.9", "F5"), ("45, w", "30, w", "P5")]:
        replace_in(own_scenario, "1.72: ", "1.74: ")
        replace_in(own_scenario, old, new)
        result = suite(*OVEN, *BLESS)
        result.assert_outcomes(passed=1, failed=2)
        result.stdout.fnmatch_lines([f"{clause}: *"])
        assert contents(kept) == before
        own_scenario.write_text(text)

    # A changed simulation is physics drift, and the golden of the frozen rollout still holds.
    replace_in(own_scenario, "0.8: 0, 1.72", "0.9: 0, 1.72")
    result = suite(*OVEN)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*Physics drift*", "*object_joint_pos: expected a gap ≤ 0.01*"])

    golden.write_text("<<<<<<< HEAD")
    suite(*OVEN).stdout.fnmatch_lines(["*oven.json is damaged*"])
    frozen.write_bytes(frozen.read_bytes()[:2000])
    suite(*OVEN).stdout.fnmatch_lines(["*oven.npz is damaged*"])

    own_scenario.unlink()
    (golden.parent / "notes.txt").write_text("a stray file")
    before = contents(kept)
    result = suite(*OVEN, *BLESS)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*orphaned golden: *oven.json", "*orphaned golden: *oven.npz"])
    assert contents(kept) == before


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("door_open", ("", ""), "*the scenario name 'door_open' is taken*"),
        ("oven", ("final_metrics_v1:", "final_metric_v1:"), "*did you mean final_metrics_v1?"),
        ("oven", ("scene:", "stage:"), "*oven.yaml: scene: is missing*"),
    ],
)
def test_a_bad_scenario_stops_the_run(suite, own_scenario, name, edit, message):
    replace_in(own_scenario, *edit)
    own_scenario.rename(own_scenario.with_stem(name))
    result = suite("--co")
    assert result.ret != 0
    pytest.LineMatcher(result.outlines + result.errlines).fnmatch_lines([message])


def test_a_scenario_file_can_be_named_as_a_path(pytester, suite, own_scenario):
    result = suite("mine/oven.yaml", "-v", *BLESS)
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["mine/oven.yaml::physics?oven? PASSED*"])


def test_an_update_writes_nothing_into_an_install(pytester, suite, installed):
    golden = installed / "data/golden"
    path = golden / "final_metrics_v1/door_open.json"
    record = json.loads(path.read_text())
    record["metrics"]["human"]["root_translation_mm"] = 500.0
    path.write_text(json.dumps(record))
    arrays = dict(np.load(golden / "rollouts/drawer_open.npz"))
    np.savez(golden / "rollouts/drawer_open.npz", **arrays | {"link_pos": arrays["link_pos"] + 1})
    pytester.makeini(f"[pytest]\narthoi_golden = {golden}")
    before = contents(installed)
    result = suite("-k", "door_open] or drawer_open]", *BLESS)
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["F9: *", "*Evaluator drift*", "*expected 500 mm, got * mm"])
    assert contents(installed) == before


def test_a_users_own_snapshots_are_left_alone(pytester, suite, own_scenario):
    test = own_scenario.with_name("test_mine.py")
    test.write_text("def test_mine(snapshot): assert snapshot == 1")
    pytester.runpytest_subprocess("--snapshot-update").assert_outcomes(passed=1)
    before = contents(own_scenario.parent)
    assert suite("-k", "physics[oven]", *BLESS).ret == 0
    assert suite("mine", "-k", "oven or test_mine", *BLESS).ret == 0
    assert contents(own_scenario.parent) == before


@pytest.mark.parametrize(
    ("module", "old", "new", "clause"),
    [
        ("metrics/progress.py", '== "median"', '!= "never"', "F5"),
        ("metrics/progress.py", '== "frames"', '== "never"', "F5"),
        ("metrics/completion.py", "= rollout.valid_frames,", "= rollout.simulated_frames,", "F1"),
        (
            "metrics/contact.py",
            "force_n.take(self.targets, axis=-1)",
            "force_n.max(2)[..., None].repeat(len(self.targets), 2)",
            "F10",
        ),
    ],
    ids=["median", "equal weights", "padding", "any link"],
)
def test_the_scenarios_alone_catch_a_changed_formula(suite, installed, module, old, new, clause):
    replace_in(installed / module, old, new)
    result = suite("-k", "golden[", "--snapshot-update")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines([f"  {clause} fails: *"])


def test_a_teams_own_legacy_code_gets_a_table_in_their_folder(pytester, suite):
    source = """
        from pytest_arthoi import evaluate

        def score(path, protocol):
            progress = evaluate(path, protocol)["metrics"]["progress"]["value"]
            return {{"success": progress > {}, "failure_reason": "too little"}}
        """
    pytester.makepyfile(old=source.format(0.5), stricter=source.format(0.9))
    table = ("-k", "against_final")
    suite(*table, "--arthoi-legacy-evaluator=old:score", "--snapshot-update").assert_outcomes(
        passed=1
    )
    rows = json.loads((pytester.path / "golden/own_legacy_against_final.json").read_text())
    hand = rows["scenarios"]["door_wrong_hand"]
    assert (hand["legacy"], hand["final"]) == ("pass", "fail")
    assert hand["cause"] == "final fails on contact (F21, handling.coverage)"
    result = suite(*table, "--arthoi-legacy-evaluator=stricter:score")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        ["*door_peak_then_fall_back: new disagreement: legacy fails on too*"]
    )
    result.stdout.fnmatch_lines(["*: vanished disagreement: final fails on*"])
