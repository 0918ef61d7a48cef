"""H17's summaries, worked by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from pytest_arthoi.protocols.humantracker.summaries import summaries
from pytest_arthoi.study.extensions import Split


def summaries_of(categories, scored, tracking, **others):
    """One method's summaries. Each figure has a value for each rollout, or None."""
    rows = [SimpleNamespace(method="one", category=category) for category in categories]
    figures = others | {f"tracking.{name}": column for name, column in tracking.items()}
    values = {name: np.array(column, float) for name, column in figures.items()}
    return summaries(Split("visible", rows, scored, values, []))["one"]


def test_trajectories_are_pooled_and_only_valid_ones_enter_the_values():
    found = summaries_of(
        ["Ground", "Daily", "Daily", "Interaction"],
        [True, True, True, False],
        {
            "total_frames": [300, 100, 100, None],
            "joint_pos_mae": [0.1, 0.5, None, None],
            "joint_jerk_mean": [4, None, None, None],
            "length_ratio": [None, None, 0.08, 0],
        },
        success=[1, 0, 0, 0],
        humanscore=[80, 40, 99, None],
        **{"completion.valid_frames": [300, 100, 7, None]},
    )
    assert found["overall_summary"] == pytest.approx(
        {"total": 4, "valid": 2, "error_count": 2, "success_count": 1, "success_rate": 0.25}
        | {"MPJPE": 0.2, "score": 0.7, "joint_jerk_mean": 4}
    )
    daily, ground, interaction = found["category_summaries"]
    assert (daily["total"], daily["MPJPE"], "joint_jerk_mean" in daily) == (2, 0.5, False)
    assert (ground["category"], ground["success_rate"]) == ("Ground", 1)
    assert interaction == {"category": "Interaction", "total": 1, "valid": 0}


def test_sonic_weighs_by_executed_frames():
    tracking = {"executed_frames": [90, 10], "mpjpe": [0.1, 0.6], "length_ratio": [1, 0.1]}
    overall = summaries_of(["Daily"] * 2, [True] * 2, tracking, success=[1, 0])["overall_summary"]
    assert (overall["MPJPE"], overall["avg_traj_length"]) == pytest.approx((0.15, 0.55))
