import json
import os
import subprocess
import sys

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, ProtocolError, evaluate, load_protocol, run_study
from pytest_arthoi.report.tables import write_study
from tests.study.rollouts import FINAL, one, outputs_in, records_in, row, save_study, varied_rows

OPTIONS = {"baseline": "base", "seeds": "listed"}
DRAWER = {"kind": "prismatic"}
CRASH = {"termination": "crash", "valid_frames": 5}
BY_HAND = [
    row("ours", "d1", 0, 1.0, object="A"),
    row("ours", "d1", 1, 1.0, object="A"),
    row("ours", "d1", 2, 0.5, object="A"),
    row("ours", "d2", 0, 0.8, object="A"),
    row("ours", "s1", 0, 0.9, object="B", file=DRAWER),
    row("ours", "s1", 1, None, object="B"),
    row("ours", "d3", 0, 1.0, object="C", file=CRASH),
    row("base", "d1", 0, 0.5, object="A"),
    row("base", "d2", 0, 1.0, object="A"),
    row("base", "d3", 0, 0.6, object="C"),
]


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    folder = tmp_path_factory.mktemp("by_hand")
    write_study(save_study(folder, BY_HAND), FINAL, folder / "out", **OPTIONS)
    return folder


@pytest.fixture(scope="module")
def summary(by_hand):
    return json.loads((by_hand / "out" / "summary.json").read_text())


@pytest.mark.parametrize(
    ("method", "motion_type", "metric", "value", "cases", "rollouts"),
    [
        ("ours", "all", "success", (2 / 3 + 1 + 1 / 2 + 0) / 4, 4, 7),
        ("ours", "revolute", "success", (2 / 3 + 1 + 0) / 3, 3, 5),
        ("ours", "prismatic", "success", 1 / 2, 1, 2),
        ("base", "all", "success", 1 / 4, 4, 4),
        ("base", "prismatic", "success", 0, 1, 1),
        ("ours", "all", "progress.value", (2.5 / 3 + 0.8 + 0.45 + 0) / 4, 4, 7),
        ("base", "all", "progress.hold", (0.5 + 1 + 0 + 0.6) / 4, 4, 4),
        ("ours", "all", "completion.coverage", (1 + 1 + 1 / 2 + 5 / 60) / 4, 4, 7),
        ("ours", "revolute", "object_motion.endpoint_error", (0.5 / 3 + 0.2) / 2, 2, 4),
        ("ours", "prismatic", "object_motion.endpoint_error", 0.03, 1, 1),
        ("base", "prismatic", "object_motion.endpoint_error", None, 0, 0),
        # On the grid 0.4 to 0.9, a hold of 0.5, 0.6, 0.8 or 0.9 has the area 0.3, 0.5, 0.9 or 1.
        ("ours", "all", "sweep_auc", (2.3 / 3 + 0.9 + 1 / 2 + 0) / 4, 4, 7),
        ("base", "all", "sweep_auc", (0.3 + 1 + 0 + 0.5) / 4, 4, 4),
    ],
)
def test_estimates_by_hand(summary, method, motion_type, metric, value, cases, rollouts):
    found = one(summary["estimates"], method=method, motion_type=motion_type, metric=metric)
    assert (found["value"], found["cases"]) == (pytest.approx(value), cases)
    assert found["rollouts"] == rollouts


def test_interval_by_hand(summary):
    # Without A, B or C the rate 39/72 becomes 18/72, 40/72 or 52/72.
    rate, variance, t = 13 / 24, (21**2 + 1 + 13**2) / 72**2, 4.302652730
    found = one(summary["estimates"], method="ours", metric="success")
    assert found["low"] < rate < found["high"]
    for end in found["low"], found["high"]:
        size = rate * (1 - rate) / variance
        assert (rate - end) ** 2 == pytest.approx(t**2 * end * (1 - end) / size)
    drawer = one(summary["estimates"], method="ours", metric="success", motion_type="prismatic")
    assert (drawer["low"], drawer["high"], drawer["reason"][:10]) == (None, None, "one object")


def test_comparisons_failures_and_sweeps_by_hand(summary):
    found = one(summary["comparisons"], metric="success")
    assert (found["method"], found["baseline"], found["verdict"]) == (
        "ours",
        "base",
        "inconclusive",
    )
    assert found["value"] == pytest.approx(13 / 24 - 1 / 4)
    assert {(r["method"], r["reason"]): r["count"] for r in summary["failures"]} == {
        ("base", "missing"): 1,
        ("base", "object_joint"): 2,
        ("ours", "crash"): 1,
        ("ours", "missing"): 1,
        ("ours", "object_joint"): 1,
    }
    for metric, kind, threshold, value in [
        ("hold", "all", 0.9, (2 / 3 + 0 + 1 / 2 + 0) / 4),
        ("endpoint_error", "revolute", 0.2, (2 / 3 + 1 + 0) / 3),
        ("endpoint_error", "prismatic", 0.02, 0),
        ("displacement", "prismatic", 0.2, 1 / 2),
    ]:
        wanted = {"metric": metric, "motion_type": kind, "threshold": threshold}
        assert one(summary["sweeps"], method="ours", **wanted)["value"] == pytest.approx(value)


def test_radians_and_metres_never_meet(summary):
    rows = summary["estimates"] + summary["comparisons"]
    units = {(r["motion_type"], r["unit"]) for r in rows if r["metric"].endswith("position_mae")}
    assert units == {("revolute", "rad"), ("prismatic", "m")}
    assert {r["metric"] for r in summary["sweeps"] if r["motion_type"] == "all"} == {"hold"}


def test_records_hold_every_scheduled_rollout(by_hand):
    records = {(r["method"], r["case"], r["seed"]): r for r in records_in(by_hand / "out")}
    assert len(records) == 11
    assert evaluate(by_hand / "runs/3.npz", FINAL).items() <= records["ours", "d2", "0"].items()
    for absent in records["ours", "s1", "1"], records["base", "s1", ""]:
        assert (absent["success"], absent["failure_reason"]) == (False, "missing")
        assert (absent["motion_type"], absent["object"]) == ("prismatic", "B")
        assert absent["metrics"]["progress"] == {"value": 0, "hold": 0}
        assert absent["metrics"]["completion"]["coverage"] == 0


def test_python_gives_data_frames_and_writes_nothing(by_hand, summary):
    before = set(by_hand.rglob("*"))
    result = run_study(by_hand / "manifest.csv", FINAL, **OPTIONS)
    assert set(by_hand.rglob("*")) == before
    assert result.summary == summary
    rates = result.estimates.query("metric == 'success' and motion_type == 'all'")
    assert rates.set_index("method").value.to_dict() == pytest.approx(
        {"base": 1 / 4, "ours": 13 / 24}
    )
    assert result.rollouts.groupby("state").success.sum().to_dict() == {"missing": 0, "scored": 5}
    assert (result.failures["count"].sum(), len(result.ledger)) == (6, 0)
    assert result.comparisons.verdict.count() == 3
    assert set(result.sweeps.metric) == {"hold", "displacement", "endpoint_error"}


def test_row_order_changes_no_output(by_hand, tmp_path):
    header, *lines = (by_hand / "manifest.csv").read_text().splitlines()
    (by_hand / "reversed.csv").write_text("\n".join([header, *reversed(lines)]))
    write_study(by_hand / "reversed.csv", FINAL, tmp_path, **OPTIONS)
    assert outputs_in(tmp_path) == outputs_in(by_hand / "out")


def test_conditions_are_averaged_within_a_case_and_worst_knows_its_direction(tmp_path):
    rows = [
        row("m", "a", 0, 1.0, condition="x1"),
        row("m", "a", 1, 0.8, condition="x1"),
        row("m", "a", 0, 0.5, condition="x4", file={"off_m": 0.01}),
        row("m", "b", 0, 0.9, condition="x1", file={"off_m": 0.1}),
        row("base", "a", 0, 0.2, condition="x1"),
        row("base", "a", 0, 0.4, condition="x4"),
        row("base", "b", 0, 0.2, condition="x1"),
    ]
    summary = run_study(save_study(tmp_path, rows), FINAL, **OPTIONS).summary

    def figure(condition, metric="progress.hold", part="estimates"):
        return one(summary[part], method="m", condition=condition, metric=metric)

    assert [figure(c)["value"] for c in ("x1", "x4", "all", "worst")] == pytest.approx(
        [0.9, 0.5, (0.7 + 0.9) / 2, 0.5]
    )
    assert figure("worst")["low"] is None  # x4 has one object.
    error = figure("worst", "human.mpjpe_global_mm")
    assert (error["value"], error["worst_condition"]) == (pytest.approx(50), "x1")
    assert figure("worst", part="comparisons")["value"] == pytest.approx(0.5 - 0.2)


def test_the_worst_interval_allows_for_the_choice_of_condition(tmp_path):
    rng = np.random.default_rng(0)
    rows = [row("m", f"c{n}", 0, rng.uniform(0.5, 1), condition=c) for n in range(6) for c in "xyz"]
    estimates = run_study(save_study(tmp_path, rows), FINAL).summary["estimates"]
    *each, worst = (one(estimates, metric="progress.hold", condition=c) for c in [*"xyz", "worst"])
    assert worst["low"] == min(found["low"] for found in each)
    assert worst["high"] > min(found["high"] for found in each)


def test_repeating_seeds_does_not_narrow_an_interval(tmp_path):
    def interval(seeds):
        shares = enumerate([1, 0.5, 0.9, 1, 0.6, 1])
        rows = [row("m", f"c{n}", s, share, object=n // 2) for n, share in shares for s in seeds]
        summary = run_study(save_study(tmp_path / str(len(seeds)), rows), FINAL).summary
        return [one(summary["estimates"], metric="success")[end] for end in ("low", "high")]

    assert interval(range(4)) == interval(range(1))


def test_planned_seeds_exclusions_categories_and_costs(arthoi, tmp_path):
    rows = [
        row("m", "a", 0, category="door", gpu_hours=1, success="mine"),
        row("m", "a", 1, category="door", gpu_hours=3),
        row("m", "b", 7, category="lid", gpu_hours=10),
        row("m", "broken", 0, None, exclude="the mesh has a hole"),
    ]
    manifest, out = save_study(tmp_path, rows), tmp_path / "out"
    run = arthoi("study", manifest, "--protocol", FINAL, "--out", out, "--seeds", "0,1")
    assert run.status == 0
    assert "broken is excluded: the mesh has a hole" in run.out
    summary = json.loads((out / "summary.json").read_text())
    assert one(summary["estimates"], metric="success")["value"] == pytest.approx((1 + 1 / 3) / 2)
    assert one(summary["categories"], metric="success", category="lid")["scheduled"] == 3
    assert one(summary["efficiency"], metric="gpu_hours")["value"] == (2 + 10) / 2
    assert "| 6.00 [" in (out / "tables/efficiency.md").read_text()
    assert (records_in(out)[0]["manifest_success"], records_in(out)[0]["success"]) == ("mine", True)


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ("0-2", "name each seed"),
        ("[1,2]", "name each"),
        (2, "name each"),
        ("listed,1", "name each"),
    ],
)
def test_seeds_that_would_fail_every_case_by_a_slip_are_refused(tmp_path, seeds, message):
    manifest = save_study(tmp_path, [row("m", "a", "01"), row("m", "a", "02")])
    with pytest.raises(ArthoiError, match=message):
        run_study(manifest, FINAL, seeds=seeds)
    assert run_study(manifest, FINAL, seeds="01，03").summary["counts"]["missing"] == 1


def test_a_method_whose_only_case_is_excluded_still_owes_the_others(tmp_path):
    rows = [row("m", "a"), row("lost", "broken", exclude="no mesh")]
    estimates = run_study(save_study(tmp_path, rows), FINAL).summary["estimates"]
    assert one(estimates, method="lost", metric="success")["value"] == 0


def test_a_case_that_no_figure_by_type_holds_is_named(tmp_path):
    rows = [row("m", "a"), row("m", "b", 0, None), row("m", "c", 0, None, motion_type="revolute")]
    summary = run_study(save_study(tmp_path, rows), FINAL).summary
    assert one(summary["estimates"], metric="success", motion_type="revolute")["value"] == 1 / 2
    assert "in no figure by type: 1 case, such as b." in " ".join(summary["notes"])


def test_invalid_rows_fail_are_listed_and_stop_nothing(arthoi, tmp_path):
    rows = [
        row("m", "a", 0),
        row("m", "a", 1, file={"frames": 45}),
        row("m", "a", 2, scheduled_frames=61),
        row("m", "a", 3, motion_type="prismatic"),
        row("m", "a", 4, file=DRAWER),
        row("m", "a", 5, file={"contact_force": None}),
        row("m", "a", 6),
        row("m", "a", 7, None, rollout="runs"),
        row("m", "a", 8),
    ]
    manifest, out = save_study(tmp_path, rows), tmp_path / "out"
    os.truncate(tmp_path / "runs/6.npz", 500)
    for _ in "scored", "cached":
        run = arthoi("study", manifest, "--protocol", FINAL, "--out", out)
        assert run.status == 1
        causes = ["45 frames", "is 61", "but motion_type", "one type", "contact_force", "archive"]
        for cause, line in zip([*causes, "directory"], run.err.splitlines(), strict=True):
            assert cause in line
        assert [r["failure_reason"] for r in records_in(out)] == [None, *["invalid"] * 7, None]
        estimates = json.loads((out / "summary.json").read_text())["estimates"]
        for metric in "success", "progress.value", "progress.hold", "completion.coverage":
            assert one(estimates, metric=metric)["value"] == pytest.approx(2 / 9)


def test_a_method_without_any_file_stops_the_study(arthoi, tmp_path):
    rows = [row("m", "a"), row("m", "b"), row("lost", "a", 0, None), row("lost", "b", 0, None)]
    run = arthoi("study", save_study(tmp_path, rows), "--protocol", FINAL, "--out", tmp_path / "o")
    assert (run.status, (tmp_path / "o").exists()) == (2, False)
    assert f"'lost' is found; the first would be {tmp_path / 'runs/2.npz'}" in run.err


def test_runs_that_left_no_row_cannot_win(arthoi, tmp_path):
    """Both methods pass seed 0 of 4, but one lists only that."""
    rows = [row("base", f"c{n}", s, 0.1 if s else 1) for n in range(8) for s in range(4)]
    manifest = save_study(tmp_path, rows + [row("ours", f"c{n}", "0.0") for n in range(8)])
    run = arthoi("study", manifest, "--protocol", FINAL, "--out", tmp_path / "out")
    assert run.status == 2
    assert all(w in run.err for w in ("ours on c0 has 1", "--seeds 0,1,2,3", "--seeds listed"))
    for seeds, gain, scheduled in ("0,1,2,3", 0, 64), ([0.0, 1, 2, 3], 0, 64), ("listed", 0.75, 40):
        summary = run_study(manifest, FINAL, baseline="base", seeds=seeds).summary
        assert one(summary["comparisons"], metric="success")["value"] == gain
        assert summary["counts"]["scheduled"] == scheduled
    assert "The numbers of seeds differ, and are taken as listed" in summary["notes"][0]


@pytest.mark.parametrize("other", [{"case": "b"}, {"case": "a", "condition": "x4"}])
def test_one_methods_cases_and_conditions_need_equally_many_seeds(tmp_path, other):
    rows = [row("m", "a", 0), row("m", "a", 1), row("m", **other)]
    with pytest.raises(ArthoiError, match="numbers of seeds differ"):
        run_study(save_study(tmp_path, rows), FINAL)


def test_a_failed_rows_gate_is_known_without_its_record(by_hand):
    scores = run_study(by_hand / "manifest.csv", FINAL, **OPTIONS).scores
    found = {row.rollout: scores.deciding(at) for at, row in enumerate(scores.rows)}
    gates = evaluate(by_hand / "runs/2.npz", FINAL)["gates"]["success_b"]
    assert found["runs/2.npz"].items() < next(g for g in gates if g["passed"] is False).items()
    assert [found[f"runs/{n}.npz"] for n in (0, 5, 6)] == [None] * 3


def test_an_undecided_verdict_gets_no_rate_from_missing_rollouts(summary):
    assert not [row for row in summary["estimates"] if "full_horizon" in row["metric"]]


def test_a_diverging_rollout_leaves_strict_json(tmp_path):
    rows = [row("m", "a"), *(row("m", "b", seed, file={"off_m": 1e308}) for seed in range(2))]
    result = write_study(save_study(tmp_path, rows), FINAL, tmp_path / "out", seeds="listed")
    error = one(result.summary["estimates"], metric="human.mpjpe_global_mm")
    assert (error["value"] > 1e299, error["high"]) == (True, None)


def test_private_rows_are_never_touched(arthoi, tmp_path, monkeypatch):
    rows = [
        row("m", "a", object="o"),
        row("m", "b", object="o", split="private", rollout="sealed.npz"),
    ]
    manifest, touched = save_study(tmp_path, rows), []
    for name in "open", "stat", "access":
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda p, *a, f=real, **k: touched.append(p) or f(p, *a, **k))
    command = "study", manifest, "--protocol", FINAL, "--out", tmp_path / "out"
    run = arthoi(*command)
    assert "1 private row left out" in run.out
    assert "In both splits, and so not held out: o." in run.out
    assert arthoi(*command, "--unseal").status == 2
    names = {
        os.fsdecode(path).rpartition(os.sep)[2] for path in touched if not isinstance(path, int)
    }
    assert "0.npz" in names
    assert "sealed.npz" not in names


def test_unsealed_splits_are_never_pooled(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "pytest_arthoi.study.pipeline.status_of", lambda *given: calls.append(given) or "final"
    )
    manifest = save_study(tmp_path, [row("m", "a"), row("m", "b", 0, 0.1, split="private")])
    summary = write_study(manifest, FINAL, tmp_path / "out", unseal=True).summary
    assert [(request.manifest, request.unseal) for request, _ in calls] == [(manifest, True)]
    for split, rate in ("visible", 1), ("private", 0):
        assert one(summary["estimates"], split=split, metric="success")["value"] == rate
    assert "(final); private split" in (tmp_path / "out/tables/private_main.md").read_text()
    assert {r["protocol"]["status"] for r in records_in(tmp_path / "out")} == {"final"}
    other_unit = run_study(manifest, FINAL, unseal=True, sampling_unit="seed")
    assert other_unit.summary["protocol"]["status"] == "provisional"


def test_the_protocol_sets_the_statistics(tmp_path):
    manifest, config = save_study(tmp_path, varied_rows(20)), load_protocol(FINAL).config

    def width(**settings):
        config["metrics"]["aggregation"] |= settings
        estimates = run_study(manifest, config).summary["estimates"]
        found = one(estimates, method="a", metric="progress.hold")
        return found["high"] - found["low"]

    assert width() > width(confidence=0.8) > width(interval="bootstrap")
    del config["metrics"]["aggregation"]
    with pytest.raises(ProtocolError, match="aggregation: is missing"):
        run_study(manifest, config)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "c"}, "valid: a, b"),
        ({"jobs": 0}, "1 or more"),
        ({"gate": "no.yaml"}, "not a file"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(ArthoiError, match=message):
        run_study(save_study(tmp_path, varied_rows(2)), FINAL, **options)


def test_a_small_study_loads_no_workers_and_no_pandas(by_hand, tmp_path):
    code = (
        "import sys; from pytest_arthoi.report.tables import write_study;"
        "write_study(*sys.argv[1:], seeds='listed');"
        "print({'pandas', 'joblib', 'distributed', 'scipy.stats', 'mujoco'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, by_hand / "manifest.csv", FINAL, tmp_path]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_real_g1_rollouts_give_tables_and_no_interval(arthoi, shared_data, tmp_path):
    run = arthoi(
        "study", shared_data / "g1_door/manifest.csv", "--protocol", FINAL, "--out", tmp_path
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (run.status, summary["counts"]["scored"]) == (0, 36)
    assert {(r["low"], r["high"], r["reason"][:10]) for r in summary["estimates"]} == {
        (None, None, "one object")
    }
    assert "one object" in (tmp_path / "tables/main.tex").read_text()
    assert {r["method"] for r in summary["failures"] if r["reason"] == "fall"} == {"unsteady"}
    assert {(r["success"], r["outcome"]) for r in summary["disagreements"]} == {(False, True)}


@pytest.mark.parametrize("seeds", ["3", "s0,s1,s2"])
def test_a_plan_that_names_no_seed_of_the_manifest_is_refused(tmp_path, seeds):
    manifest = save_study(tmp_path, [row("m", "a", seed) for seed in range(3)])
    with pytest.raises(ArthoiError, match=r"has no row of such a seed.*as in 0,1,2"):
        run_study(manifest, FINAL, seeds=seeds)


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [("aggregation", "confidence", 0.05), ("episode", "done_share", 50)],
)
def test_a_level_or_a_share_in_another_form_is_refused(section, key, value):
    config = load_protocol("dragmesh2_v1").config
    (config["metrics"] | config["metrics"]["settings"])[section][key] = value
    with pytest.raises(ArthoiError, match=f"{section}.*{key}: found {value}"):
        load_protocol(config)


def test_a_misspelt_keyword_is_refused(by_hand):
    with pytest.raises(TypeError, match=r"unknown keyword 'baselin'; valid: .*baseline"):
        run_study(by_hand / "manifest.csv", FINAL, baselin="a")
