"""H17's summaries, worked by hand."""

import pytest

from pytest_arthoi.protocols.humantracker.summaries import h17_summaries


def row(category, success, frames, humanscore=None, **tracking):
    metrics = {"completion": {"valid_frames": frames}, "tracking": tracking}
    columns = {"method": "one", "category": category, "humanscore": humanscore}
    return columns | {"success": success, "metrics": metrics}


def test_trajectories_are_pooled_and_only_valid_ones_enter_the_values():
    rows = [
        row("Ground", True, 300, 80, total_frames=300, joint_pos_mae=0.1, joint_jerk_mean=4),
        row("Daily", False, 100, 40, total_frames=100, joint_pos_mae=0.5, joint_jerk_mean=None),
        row("Daily", False, 7, 99, total_frames=100, joint_pos_mae=None, length_ratio=0.08),
        {"method": "one", "category": "Interaction", "success": False, "metrics": None},
    ]
    summaries = h17_summaries(rows)["one"]
    assert summaries["overall_summary"] == pytest.approx(
        {"total": 4, "valid": 2, "error_count": 2, "success_count": 1, "success_rate": 0.25}
        | {"MPJPE": 0.2, "score": 0.7, "joint_jerk_mean": 4}
    )
    daily, ground, interaction = summaries["category_summaries"]
    assert (daily["total"], daily["MPJPE"], "joint_jerk_mean" in daily) == (2, 0.5, False)
    assert (ground["category"], ground["success_rate"]) == ("Ground", 1)
    assert interaction == {"category": "Interaction", "total": 1, "valid": 0}


def test_sonic_weighs_by_executed_frames():
    rows = [
        row("Daily", True, 90, executed_frames=90, mpjpe=0.1, length_ratio=1),
        row("Daily", False, 100, executed_frames=10, mpjpe=0.6, length_ratio=0.1),
    ]
    overall = h17_summaries(rows)["one"]["overall_summary"]
    assert (overall["MPJPE"], overall["avg_traj_length"]) == pytest.approx((0.15, 0.55))
