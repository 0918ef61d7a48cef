import json

import pytest

from pytest_arthoi import run_study
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.study import scoring
from pytest_arthoi.study.ledger import ledger_row
from tests.study.rollouts import FINAL, one, records_in, row, save_study


def trial(method, case, seed, off_mm, frames=60, **columns):
    """It passes if it runs all 60 frames (2 s) with the body at most 200 mm off."""
    return row(method, case, seed, file={"off_m": off_mm / 1000, "valid_frames": frames}, **columns)


TRIALS = [
    trial("ours", "a", 0, 100, object="X"),
    trial("ours", "a", 1, 40, frames=30, object="X"),
    trial("ours", "a", 2, 160, object="X"),
    trial("ours", "b", 0, 400, object="X"),
    row("ours", "b", 1, None, object="X"),
    trial("ours", "c", 0, 10, object="Y"),
    trial("base", "a", 0, 50, object="X"),
    trial("base", "b", 0, 60, object="X"),
    trial("base", "c", 0, 300, object="Y"),
]
ERROR = {"figure": "human.mpjpe_global_mm", "better": "lower"}
RATE = {"figure": "success", "better": "higher"}
HONEST = {"success": (2 / 3 + 0 + 1) / 3, "human.mpjpe_global_mm": (100 + 400 + 10) / 3}


def protocol(figure):
    gate = {"name": "human", "signal": "human.error_m", "reduce": "largest", "at_most": 0.2}
    metrics = {
        "schema_version": 1,
        "protocol": "mine",
        "report": ["human", "survival.seconds"],
        "primary": "near",
        "verdicts": {"near": [gate]},
        "paper": {"duration": "survival.seconds", "figures": [{"name": "theirs"} | figure]},
    }
    return {"metrics": metrics}


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return save_study(tmp_path_factory.mktemp("ledger"), TRIALS)


@pytest.mark.parametrize(
    ("figure", "paper", "dropped"),
    [
        (RATE, 3 / 6, 0),
        (RATE | {"unit": "object"}, (2 / 5 + 1) / 2, 0),
        (RATE | {"unit": "task", "ratio_above": 0.6}, 2 / 3, 0),
        (RATE | {"unit": "task", "ratio_above": 0.7}, 1 / 3, 0),
        (RATE | {"keep": "any_trial"}, 2 / 3, 3),
        (RATE | {"min_seconds": 1}, 3 / 4, 2),
        (ERROR, 710 / 5, 0),
        (ERROR | {"unit": "frame"}, (670 * 60 + 40 * 30) / 270, 1),
        (ERROR | {"keep": "successes"}, 270 / 3, 3),
        (ERROR | {"keep": "common_successes"}, 260 / 2, 4),
        (ERROR | {"keep": "best_trial"}, (100 + 400 + 10) / 3, 3),
        (ERROR | {"keep": "any_trial"}, (40 + 400 + 10) / 3, 3),
    ],
)
def test_each_rule_by_hand(manifest, figure, paper, dropped):
    found = one(
        run_study(manifest, protocol(figure), seeds="listed").summary["ledger"], method="ours"
    )
    honest = HONEST[figure["figure"]]
    assert (found["paper"], found["value"], found["gap"]) == pytest.approx(
        (paper, honest, paper - honest)
    )
    assert (found["dropped"], found["scheduled"]) == (dropped, 6)


def test_a_missing_rollout_counts_as_the_protocol_says(manifest):
    summary = run_study(manifest, protocol(ERROR | {"if_missing": 1000}), seeds="listed").summary
    assert one(summary["ledger"], method="ours")["value"] == pytest.approx((100 + 700 + 10) / 3)


def test_the_worst_condition_and_the_deviation(tmp_path):
    offsets = {"x1": (10, 20), "x4": (100, 160)}
    rows = [trial("m", "a", s, mm, condition=c) for c in offsets for s, mm in enumerate(offsets[c])]
    figure = ERROR | {"conditions": "worst", "deviation": True}
    (found,) = run_study(save_study(tmp_path, rows), protocol(figure)).summary["ledger"]
    assert (found["paper"], found["paper_deviation"], found["value"]) == pytest.approx(
        (130, 30, 130)
    )


def test_no_verdict_gives_no_rate(manifest, tmp_path):
    config = {"metrics": {"schema_version": 1, "protocol": "bare", "report": ["human"]}}
    summary = write_study(manifest, config, tmp_path, seeds="listed").summary
    assert not [row for row in summary["estimates"] if row["metric"].startswith("success")]
    assert {record["success"] for record in records_in(tmp_path)} == {None}
    assert "Success" not in (tmp_path / "tables.md").read_text()


def test_all_protocols_rank_the_methods_and_read_each_file_once(
    arthoi, manifest, tmp_path, monkeypatch
):
    reads, real = [], scoring.read_rollout
    monkeypatch.setattr(
        scoring, "read_rollout", lambda p, *a, **k: reads.append(p) or real(p, *a, **k)
    )
    run = arthoi("study", manifest, "--protocol", "all", "--seeds", "listed", "--out", tmp_path)
    assert (run.status, len(reads), len(set(reads))) == (0, 8, 8)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (
        "ht_keypoint_pose" in one(summary["not_applicable"], protocol="humantracker_v1")["reason"]
    )
    assert "Not applicable: humantracker_v1" in run.out
    ranks = {(r["protocol"], r["method"]): (r["rank"], r["value"]) for r in summary["rankings"]}
    assert ranks[FINAL, "base"] == ranks["dragmesh2_v1", "base"] == (1, 1)
    assert ranks[FINAL, "ours"] == (2, pytest.approx((2 / 3 + 1 / 2 + 1) / 3))
    assert len(records_in(tmp_path / FINAL)) == 9
    assert (tmp_path / "tables/rankings.tex").exists()


def test_a_method_is_not_ranked_last_for_what_it_does_not_save(tmp_path):
    proxy = {"part_force": [[5.0]] * 60}
    rows = [row("saves", "a", s, file=proxy) for s in range(2)] + [row("lacks", "a")]
    legacy = "legacy_contact_actuation_v1"
    result = run_study(save_study(tmp_path, rows), "all", seeds="listed")
    assert "refuses 1 of 3" in one(result.summary["not_applicable"], protocol=legacy)["reason"]
    assert list(result.rankings.query("protocol == @FINAL")["rank"]) == [1, 1]
    result = run_study(save_study(tmp_path, [*rows, row("lacks", "a", 1, file=proxy)]), "all")
    assert result.studies[legacy].summary["counts"]["invalid"] == 1


def test_a_method_that_hardly_ran_does_not_win_by_its_small_error(tmp_path):
    def hand(method, seed, off_m, share=1.0, **changes):
        poses = dict.fromkeys(("object_root_pos", "ref_object_root_pos"), [[0.0, 1, 0]] * 60)
        file = poses | {"off_m": off_m, "body_is_hand": [True]} | changes
        return row(method, "a", seed, share, file=file)

    rows = [hand(name, s, off) for name, off in (("good", 0.02), ("poor", 0.05)) for s in (0, 1)]
    rows += [hand("absent", 0, 0.001), hand("absent", 1, 0.001, None)]
    rows += [hand("crashes", s, 0.001, valid_frames=3, termination="crash") for s in (0, 1)]
    summary = write_study(save_study(tmp_path, rows), "all", tmp_path / "out").summary
    found = [r for r in summary["rankings"] if r["protocol"] == "openhoi_diagnostics_v1"]
    ranks = {"good": 1, "poor": 2, "absent": None, "crashes": None}
    assert {r["method"]: r["rank"] for r in found} == ranks
    assert one(found, method="crashes")["paper_rank"] == 1
    assert "– (1.00)" in (tmp_path / "out/tables/rankings.md").read_text(encoding="utf-8")


def test_successes_only_and_best_trial_flatter_the_g1_controller_that_falls(shared_data):
    studies = run_study(shared_data / "g1_door/manifest.csv", "all").studies
    for name, figure in ("omnigrasp_v1", "ttr"), ("intermimic_v1", "duration"):
        found = one(studies[name].summary["ledger"], method="unsteady", figure=figure)
        assert (found["gap"] > 0, found["dropped"], found["scheduled"]) == (True, 6, 12)
    theirs = studies["sonic_v1"].summary["humantracker"]["visible"]["unsteady"]["overall_summary"]
    found = one(studies["sonic_v1"].summary["ledger"], method="unsteady", figure="MPJPE")
    assert (found["paper"], found["metric"]) == (theirs["MPJPE"], "tracking.mpjpe")


def test_humanscore_is_a_cached_column(manifest, tmp_path, monkeypatch):
    column = pytest.importorskip("pytest_arthoi.humanscore.column")
    calls, checkpoint = [], tmp_path / "model.pt"
    monkeypatch.setattr(
        column, "humanscore_of", lambda _: lambda p: calls.append(p) or 10 * int(p.stem)
    )
    for weights, expected in ("first", 8), ("first", 8), ("second", 16):
        checkpoint.write_text(weights)
        summary = write_study(
            manifest, FINAL, tmp_path, humanscore=checkpoint, baseline="ours", seeds="listed"
        ).summary
        assert len(calls) == expected
    found = one(summary["estimates"], method="ours", metric="humanscore")
    assert (found["value"], found["rollouts"]) == (pytest.approx((10 + 30 + 50) / 3), 5)
    assert found["high"] == 100
    gain = one(summary["comparisons"], metric="humanscore")
    assert -100 <= gain["low"] < gain["high"] <= 100
    assert [record["humanscore"] for record in records_in(tmp_path)][-3:] == [30, None, 50]


def test_rounding_is_no_gap():
    keys = ("split", "method", "motion_type", "metric", "unit", "low", "high", "reason")
    honest = dict.fromkeys((*keys, "rollouts", "coverage")) | {"value": 0.3}
    gaps = [ledger_row("", "", paper, 2, 2, honest)["gap"] for paper in (0.1 + 0.2, 0.3001)]
    assert gaps == [0, pytest.approx(0.0001)]
