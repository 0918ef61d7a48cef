import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import DESIGNS, LOPSIDED, measure
from pytest_arthoi import ArthoiError, cluster_interval
from pytest_arthoi.intervals import NO_SPREAD, ONE_OBJECT, UNBOUNDED, intervals
from pytest_arthoi.intervals.resampling import RESAMPLES, Totals, degrees_of_freedom
from pytest_arthoi.study.estimates import verdict

VALUES, OBJECTS = [-1.0, 3.0, 4.0, 10.0], ["a", "a", "b", "c"]
T2, T6 = 4.302652730, 2.446911851  # Student's 97.5 % points


def totals(values, objects):
    return Totals.of(np.array(values, float)[:, None], np.array(objects), max(objects) + 1)


def test_a_mean_takes_the_jackknife_over_objects():
    # The mean is 4; without a, b or c it is 7, 4 or 2. V = 9 + 0 + 4.
    assert cluster_interval(VALUES, OBJECTS) == pytest.approx((4 - T2 * 13**0.5, 4 + T2 * 13**0.5))


def test_an_error_reaches_further_up_and_never_below_zero():
    reach = T2 * 13**0.5
    assert cluster_interval(np.add(VALUES, 2), OBJECTS) == pytest.approx(
        (0, 6 + reach + reach**2 / 6)
    )


@pytest.mark.parametrize("method", ["jackknife", "bootstrap"])
def test_all_pass_and_all_fail_count_objects_not_cases(method):
    objects, unseen = np.repeat(np.arange(7), 5), T6**2 / (7 + T6**2)
    assert cluster_interval(np.ones(35), objects, method=method) == pytest.approx((1 - unseen, 1))
    assert cluster_interval(np.zeros(35), objects, method=method) == pytest.approx((0, unseen))
    tie = cluster_interval(np.zeros(35), objects, method=method, kind="rate_difference")
    assert tie == pytest.approx((-unseen, unseen))


def test_a_rate_never_counts_more_than_its_cases():
    low, high = cluster_interval([1, 0, 1, 0, 1, 0.01], [0, 0, 1, 1, 2, 2])
    for end in low, high:  # Wilson's ends solve (p − x)² = t² x (1 − x) / n.
        assert (3.01 / 6 - end) ** 2 == pytest.approx(T2**2 * end * (1 - end) / 6)


def test_one_odd_seed_among_ties_does_not_prove_equivalence():
    low, high = cluster_interval([0, 0, 0, 0, 0, 0, -0.01], range(7))
    assert high - low == pytest.approx(2 * (5 / 7) * T6**2 / (7 + T6**2))


@pytest.mark.parametrize("method", ["jackknife", "bootstrap"])
def test_odd_seeds_do_not_make_a_rate_surer_than_its_objects_allow(method):
    objects, passed = np.repeat(np.arange(7), 10), np.ones(70)
    passed[::10] -= np.arange(7) / 20  # The rate is 0.985.
    low = 0.985 * 0.05 ** (1 / 7)
    assert cluster_interval(passed, objects, method=method)[0] == pytest.approx(low)
    assert cluster_interval(1 - passed, objects, method=method)[1] == pytest.approx(1 - low)


@pytest.mark.parametrize("end", [0, 1])
def test_two_methods_near_one_end_are_no_more_equivalent_than_two_that_tie(end):
    odd = np.arange(7) / 200
    ours, theirs = (totals(abs(end - each), range(7)) for each in (odd, odd[::-1]))
    found = intervals(ours, ["rate_difference"], minus=theirs)
    assert found.high[0] == pytest.approx(T6**2 / (7 + T6**2))


def test_degrees_of_freedom_fall_only_where_a_few_objects_hold_the_cases():
    sizes = np.array([20.0, 10, 5, 1, 1, 1, 1])
    shifts = (np.eye(7) - sizes / 39) * (sizes / (39 - sizes))[:, None]  # from the objects' means
    weights = np.linalg.eigvalsh(shifts @ np.diag(1 / sizes) @ shifts.T)
    satterthwaite = weights.sum() ** 2 / (weights**2).sum()
    cases = np.array([sizes, [3] * 7, [1, 1, 2, 3, 4, 6, 8], [9, 1, 0, 0, 0, 0, 0]]).T
    assert degrees_of_freedom(cases) == pytest.approx([1 / (1 / satterthwaite - 0.2), 6, 6, 1])


@pytest.mark.parametrize(
    ("values", "objects", "method", "reason"),
    [
        ([2, 5], [0, 0], "jackknife", ONE_OBJECT),
        ([0.1 + 0.2, 0.3, 0.3], [0, 1, 2], "jackknife", NO_SPREAD),
        ([2, 5, 9], [0, 1, 2], "bootstrap", UNBOUNDED),
        ([2, 5, 1e300], [0, 1, 2], "jackknife", UNBOUNDED),
    ],
)
def test_no_interval_has_its_reason(values, objects, method, reason):
    found = intervals(totals(values, objects), ["error"], method=method)
    assert found.reason[0] == reason
    assert np.isnan([found.low, found.high]).all()
    assert cluster_interval(values, objects, method=method, kind="error") == (None, None)


@pytest.mark.parametrize("method", ["jackknife", "bootstrap"])
def test_a_difference_is_paired(method):
    rng = np.random.default_rng(0)
    objects = np.repeat(np.arange(9), rng.integers(1, 5, 9))
    hard, gain = rng.normal(0, 50, 9)[objects], rng.normal(2, 1, len(objects))
    sides = totals(hard + gain, objects), totals(hard, objects)
    found = intervals(sides[0], ["mean"], minus=sides[1], method=method)
    alone = cluster_interval(gain, objects, method=method, kind="mean")
    assert (found.low[0], found.high[0]) == pytest.approx(alone)


def test_the_bootstrap_equals_a_plain_loop_and_repeats():
    rng = np.random.default_rng(1)
    groups = [rng.normal(0, 3, size) for size in (1, 4, 2, 6, 3, 1, 2, 5)]
    values = np.concatenate(groups)
    objects = np.repeat(np.arange(8), [len(group) for group in groups])

    def mean_and_error(drawn):
        pooled = np.concatenate(drawn)
        mean = pooled.mean()
        return mean, np.sqrt(sum((group - mean).sum() ** 2 for group in drawn)) / len(pooled)

    mean, error = mean_and_error(groups)
    draws = np.random.default_rng(5).multinomial(8, [1 / 8] * 8, RESAMPLES)
    again = [mean_and_error([groups[g] for g in np.repeat(np.arange(8), w)]) for w in draws]
    reach = error * np.quantile([abs(m - mean) / e for m, e in again], 0.95, method="higher")
    found = cluster_interval(values, objects, 5, method="bootstrap")
    assert found == pytest.approx((mean - reach, mean + reach))
    assert found != cluster_interval(values, objects, 6, method="bootstrap")


def test_equal_objects_give_students_interval_without_the_shrinking_factor():
    values = [-3.0, 1.0, 2.0, 6.0, 9.0]
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    ours = cluster_interval(values, range(5), confidence=0.9)
    assert ours[1] - ours[0] == pytest.approx((high - low) * (5 / 4) ** 0.5)


@pytest.mark.parametrize("objects", [7, 20])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_default_covers_93_percent(design, objects):
    coverage, given, width = measure(design, objects, "jackknife", studies=6000)
    assert coverage >= 0.93
    assert given == 1
    assert design != "paired difference" or width <= 1.3


@pytest.mark.parametrize("sizes", [*LOPSIDED[:2], (8,) * 7])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_default_covers_93_percent_however_the_cases_are_spread(design, sizes):
    assert measure(design, sizes, "jackknife", studies=1500)[0] >= 0.93


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.06, 0.3, "superior"),
        (0.05, 0.3, "inconclusive"),
        (-0.3, -0.06, "inferior"),
        (-0.3, -0.05, "inconclusive"),
        (-0.05, 0.05, "equivalent"),
        (-0.06, 0.05, "inconclusive"),
        (None, None, "inconclusive"),
    ],
)
def test_verdicts_place_the_whole_interval(low, high, expected):
    assert verdict(low, high, 0.05) == expected


@pytest.mark.parametrize(
    ("values", "objects", "options", "message"),
    [
        ([1, 2], [0], {}, "equally long"),
        ([], [], {}, "not empty"),
        ([1, np.nan], [0, 1], {}, "NaN"),
        (["x"], [0], {}, "expected numbers"),
        ([1, 2], [0, 1], {"confidence": 95}, "0.95"),
        ([1, 2], [0, 1], {"method": "bca"}, "valid: jackknife, bootstrap"),
        ([1, 2], [0, 1], {"kind": "rate"}, "from 0 to 1"),
    ],
)
def test_bad_input_is_refused(values, objects, options, message):
    with pytest.raises(ArthoiError, match=message):
        cluster_interval(values, objects, **options)


def test_intervals_and_manifests_load_no_engine():
    code = (
        "import sys, pytest_arthoi.intervals, pytest_arthoi.study.manifest;"
        "print({'pandas', 'scipy', 'joblib', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
