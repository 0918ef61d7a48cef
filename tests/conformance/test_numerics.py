"""Paths of the numerics that small worked cases miss. `benchmarks.mutation` runs these too."""

import sys

import numpy as np

from pytest_arthoi.metrics.utils import compare, geometry, reduce, rotations, runs, stacks


def flags(text):
    return np.array([[mark == "x" for mark in row] for row in text.split()]).squeeze()


def test_runs():
    assert [runs.final_run(flags(text)) for text in ("x.x.xx", "xxx", "xx.")] == [2, 3, 0]
    assert runs.run_lengths(flags("xx.x .xxx")).tolist() == [[1, 2, 0, 1], [0, 1, 2, 3]]


def test_a_share_counts_only_the_marked_flags():
    assert reduce.share(flags("xx.x"), among=flags(".xx.")) == 0.5


def test_a_long_mean_is_summed_in_float64():
    values = np.ones((5000, 2), dtype=np.float32)
    values[0, 0] = 2**25
    assert reduce.mean(values) == (2**25 + 9999) / 10_000


def test_a_single_entry_is_true_in_any_row():
    assert reduce.any_per_entry(flags(".x")[:, None]).tolist() == [True]


def test_blocks_hold_each_row_once():
    def cut(rows, points_per_row, points):
        return [list(range(rows)[each]) for each in reduce.blocks(rows, points_per_row, points)]

    assert cut(5, 3, 6) == cut(5, 1, 2) == [[0, 1], [2, 3], [4]]
    assert cut(2, 9, 6) == [[0], [1]]


def test_float32_values_are_compared_with_the_limit_itself():
    for limit in (0.0, 0.1, 0.3, 0.5, -0.1, -0.3, 1e-50, 1e39, -1e39):
        top = np.finfo(np.float32).max
        near = np.float32(np.clip(limit, -float(top), float(top)))
        values = np.array(
            [np.nextafter(near, -top), near, np.nextafter(near, top), np.inf, -np.inf]
        )
        values = values.astype(np.float32)
        exact = values.tolist()
        assert compare.at_most(values, limit, 0).tolist() == [each <= limit for each in exact]
        assert compare.at_least(values, limit, 0).tolist() == [each >= limit for each in exact]
        assert compare.at_most(values, limit).tolist() == [each <= limit + 1e-9 for each in exact]
        assert compare.above(values, limit).tolist() == [each > limit + 1e-9 for each in exact]
        assert compare.below(values[1], limit) == (exact[1] < limit - 1e-9)


def test_float32_points_are_measured_in_float64():
    a = np.random.default_rng(0).normal(size=(1500, 30, 3)).astype(np.float32)
    b = a[::-1] / 7
    offsets = a.astype(float) - b.astype(float)
    apart = np.linalg.norm(offsets, axis=-1)
    aligned = np.linalg.norm(offsets - offsets[:, [4]], axis=-1)
    cloud = geometry.cloud_distances(a, b, anchor=4)
    for actual, expected in (
        (geometry.lengths(a), np.linalg.norm(a.astype(float), axis=-1)),
        (geometry.distances(a, b), apart),
        (cloud.mean, apart.mean(axis=1)),
        (cloud.anchored_mean, aligned.mean(axis=1)),
        (cloud.anchor, apart[:, 4]),
        (cloud.totals, apart.sum(axis=0)),
    ):
        np.testing.assert_allclose(actual, expected, rtol=1e-12)


def test_angles_keep_the_leading_shape():
    unturned, half_turn = np.tile([1.0, 0, 0, 0], (2, 3, 1)), np.tile([0, 2.0, 0, 0], (2, 3, 1))
    assert rotations.geodesic_angles(unturned, half_turn).tolist() == [[np.pi] * 3] * 2


def test_a_cosine_that_rounds_above_one_is_no_angle():
    quaternions = np.random.default_rng(0).normal(size=(100, 4))
    assert (rotations.geodesic_angles(quaternions, 3 * quaternions) < 1e-7).all()


def test_a_long_stack_is_summed_in_float64():
    values = np.ones((2, 5000), dtype=np.float32)
    values[0, 0] = 2**25
    assert stacks.mean(values).tolist() == [(2**25 + 4999) / 5000, 1]


def test_runs_of_a_stack():
    stack = flags("x..xx ..x.. .....")
    assert runs.final_run(stack).tolist() == [2, 0, 0]
    assert runs.first_from(stack, np.array([1, 2, 0])).tolist() == [3, 2, 5]
    assert runs.first_from(stack[:, :0], 0) == 0
    assert runs.first_true(stack, offset=10).tolist() == [10, 12, None]
    assert [runs.first_true(row, offset=10) for row in stack] == [10, 12, None]


def test_an_overflow_in_a_stack_is_the_largest_number():
    assert stacks.finite(np.array([1, np.inf])).tolist() == [1, sys.float_info.max]
