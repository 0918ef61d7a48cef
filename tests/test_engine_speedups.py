"""The engine's quick routes, each against the plain NumPy expression that it stands for."""

import gc
import weakref

import numpy as np
import pytest

from pytest_arthoi.metrics.utils.geometry import cloud_distances
from pytest_arthoi.metrics.utils.reduce import any_per_entry, any_per_row, mean
from pytest_arthoi.metrics.utils.rotations import matrices
from tests.rollout.samples import door, refusal, score


@pytest.mark.parametrize(("rows", "points"), [(0, 5), (1, 3), (158, 52), (3001, 52), (3, 40_000)])
def test_cloud_distances_do_not_depend_on_the_blocks(rows, points):
    a, b = (100 + np.random.default_rng(0).normal(size=(2, rows, points, 3))).astype(np.float32)
    found = cloud_distances(a, b, anchor=2)
    a, b = a.astype(float), b.astype(float)
    apart = np.linalg.norm(a - b, axis=2)
    anchored = np.linalg.norm((a - a[:, 2:3]) - (b - b[:, 2:3]), axis=2)
    expected = apart.mean(axis=1), anchored.mean(axis=1), apart[:, 2], apart.sum(axis=0)
    for ours, plain in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, plain, rtol=1e-12)


@pytest.mark.parametrize("shape", [(0, 2, 3), (40, 0, 3), (40, 1, 1), (40, 5, 60)])
def test_flags_reduce_as_any_does(shape):
    random = np.random.default_rng(0)
    flags, among = random.random(shape) < 0.02, random.random(shape[1:]) < 0.3
    assert any_per_row(flags).tolist() == flags.any(axis=(1, 2)).tolist()
    assert any_per_row(flags, among).tolist() == (flags & among).any(axis=(1, 2)).tolist()
    assert any_per_entry(flags).tolist() == flags.any(axis=0).tolist()


@pytest.mark.parametrize("size", [2, 4096, 4097])
def test_a_mean_of_float32_values_is_taken_in_float64(size):
    values = np.ones(size, dtype=np.float32)
    values[0] = 2.0**30
    assert mean(values) == (2**30 + size - 1) / size


def test_each_quaternion_of_a_table_keeps_its_place():
    quaternions = np.tile([1.0, 0, 0, 0], (3, 2, 1))
    quaternions[2, 0] = 1, 0, 0, 1  # a quarter turn about z
    expected = np.tile(np.eye(3), (3, 2, 1, 1))
    expected[2, 0] = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    np.testing.assert_allclose(matrices(quaternions), expected, atol=1e-15)


def test_far_from_the_origin_only_the_distance_from_the_root_counts():
    arrays = door()
    bodies = np.zeros_like(arrays["ref_body_pos"]) + np.array([100, -40, 0])
    bodies[50, 1, :2] += 7  # 9.9 m from the root
    assert score(arrays | {"body_pos": bodies, "ref_body_pos": bodies})["success"]
    bodies[50, 1, 2] += 2  # 10.1 m
    assert "10.1 from the root" in refusal(arrays | {"body_pos": bodies, "ref_body_pos": bodies})


def test_a_scored_rollout_is_freed_without_a_garbage_collection():
    arrays = door()
    arrays["body_pos"] = arrays["body_pos"].copy()
    alive = weakref.ref(arrays["body_pos"])
    gc.disable()
    try:
        score(arrays)
        del arrays
        assert alive() is None
    finally:
        gc.enable()
