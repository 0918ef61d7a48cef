"""Sampling units, and what an inconclusive comparison needs."""

import json

import numpy as np
import pytest

from benchmarks.sampling import DESIGNS, FIGURES, coverage, settling
from pytest_arthoi import ArthoiError, cluster_interval, load_protocol, run_study
from pytest_arthoi.report.summary.one_protocol import study_tables
from tests.study.rollouts import FINAL, one, row, save_study

PASSES = np.array([[1, 1, 0, 1, 1, 0], [0, 1, 0, 1, 0, 0], [1, 1, 1, 1, 0, 0]])
"""Three cases on one object, and six seeds."""


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    rows = [
        row(method, f"c{case}", seed, 1 if passed and (method == "a" or case) else 0.1, object="o")
        for method in "ab"
        for (case, seed), passed in np.ndenumerate(PASSES)
    ]
    return save_study(tmp_path_factory.mktemp("units"), rows)


def ends(row):
    return pytest.approx((row["low"], row["high"]))


def test_the_object_is_the_default_and_a_single_one_points_to_the_others(manifest):
    summary = run_study(manifest, FINAL).summary
    assert one(summary["estimates"], method="a", metric="success")["low"] is None
    assert "use --sampling-unit case or --sampling-unit seed" in " ".join(summary["notes"])
    with pytest.raises(ArthoiError, match="valid: object, case, seed"):
        run_study(manifest, FINAL, sampling_unit="episode")


@pytest.mark.parametrize(("unit", "axis"), [("case", 1), ("seed", 0)])
def test_a_difference_has_the_interval_of_its_units_means(arthoi, manifest, tmp_path, unit, axis):
    options = "--out", tmp_path, "--baseline", "b", "--sampling-unit", unit
    run = arthoi("study", manifest, "--protocol", FINAL, *options)
    summary = json.loads((tmp_path / "summary.json").read_text())
    gains = (PASSES * [[1], [0], [0]]).mean(axis=axis)
    found = one(summary["comparisons"], metric="progress.hold")
    assert found["value"] == pytest.approx(0.9 * 4 / 18)
    assert ends(found) == cluster_interval(0.9 * gains, range(len(gains)), kind="rate_difference")
    rate = one(summary["estimates"], method="a", metric="success")
    assert (rate["value"], rate["objects"], rate["cases"]) == (pytest.approx(10 / 18), 1, 3)
    assert rate["units"] == len(gains)
    assert all(f"Sampling unit: {unit}." in table.caption for table in study_tables(summary))
    assert "a against b is inconclusive: the difference in success is known to ±" in run.out
    assert f"more {unit}s would give a verdict" in run.out


def test_the_unit_changes_no_mean_however_unequal_the_rows(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        row(method, case, seed, rng.choice([None, *rng.uniform(0.3, 1, 5)]), condition=condition)
        for method, case, condition in ["aax", "aay", "abx", "acx", "bax", "bay", "bbx"]
        for seed in range(rng.integers(2, 6))
    ]
    manifest = save_study(tmp_path, rows)
    first, *others = (
        run_study(manifest, FINAL, baseline="a", seeds="listed", sampling_unit=unit)
        for unit in ("object", "case", "seed")
    )
    for other in others:
        np.testing.assert_allclose(other.estimates.value, first.estimates.value, atol=1e-12)
        np.testing.assert_allclose(other.comparisons.value, first.comparisons.value, atol=1e-12)
    assert one(others[1].summary["estimates"], method="b", metric="success")["units"] <= 5


def test_a_protocol_may_state_the_unit_and_its_signature_covers_it(manifest):
    config = load_protocol(FINAL).config
    config["metrics"]["aggregation"]["sampling_unit"] = "object"
    assert load_protocol(config).signature == load_protocol(FINAL).signature
    config["metrics"]["aggregation"]["sampling_unit"] = "seed"
    assert load_protocol(config).signature != load_protocol(FINAL).signature
    stated, chosen = run_study(manifest, config), run_study(manifest, FINAL, sampling_unit="seed")
    assert stated.summary["estimates"] == chosen.summary["estimates"]


@pytest.mark.parametrize("margin", [5, 1])
def test_a_margin_in_points_is_refused(margin):
    config = load_protocol(FINAL).config
    config["metrics"]["aggregation"]["margin"] = margin
    with pytest.raises(ArthoiError, match=r"margin: .* write 5 points as 0\.05"):
        load_protocol(config)


def test_two_methods_that_always_tie_need_as_many_objects_as_the_formula_says(tmp_path):
    """The spread is taken as √(0.5 / 8), and t √(0.5 / 8 / (N − 1)) is 0.05 at N = 100."""
    manifest = save_study(tmp_path, [row(m, f"c{n}") for m in "ab" for n in range(7)])
    found = one(run_study(manifest, FINAL, baseline="a").summary["comparisons"], metric="success")
    assert found["resolution"] == pytest.approx(0.46, abs=0.005)
    assert 93 <= found["more_units_to_margin"] <= 95 < found["more_units"]


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_over_cases_and_seeds_cover_the_truth(design):
    assert min(coverage(design, figure, 1000) for figure in FIGURES) >= 0.93


@pytest.mark.parametrize("gain", [0, 0.2])
def test_the_units_that_a_study_asks_for_narrow_it_and_settle_it(gain):
    _, width, _, settled, with_a_tenth = settling(gain, 20, 150, most=5000)
    assert width == pytest.approx(0.05, abs=0.005)
    assert with_a_tenth < 0.8 < settled
