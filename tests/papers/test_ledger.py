"""The shipped `paper` sections do in a study what the papers say, also on real rollouts."""

import numpy as np
import pytest
from pytest import approx

from pytest_arthoi import RolloutError, run_study
from pytest_arthoi.metric import evaluate_many
from pytest_arthoi.protocols.papers import NAMES
from pytest_arthoi.protocols.papers.replay import REPLAY

FAILED = REPLAY.moved("object_root_pos", 1, np.s_[20:]).moved("link_pos", 1, np.s_[20:])


def ledger(folder, protocol, **cases):
    lines = ["method,case,seed,object,rollout"]
    for case, rollouts in cases.items():
        for seed, rollout in enumerate(rollouts):
            np.savez(folder / f"{case}{seed}.npz", **rollout)
            lines.append(f"ours,{case},{seed},box,{case}{seed}.npz")
    (folder / "manifest.csv").write_text("\n".join(lines))
    rows = run_study(folder / "manifest.csv", protocol, jobs=1, seeds="listed").summary["ledger"]
    return {row["figure"]: (row["paper"], row["value"], row["dropped"]) for row in rows}


def test_chord_counts_a_task_above_seven_tenths(tmp_path):
    found = ledger(tmp_path, "chord_v1", a=[REPLAY] * 7 + [FAILED] * 3, b=[REPLAY] * 3 + [FAILED])
    assert found["task_success"] == approx((0.5, 0.725, 0))


def test_repho_drops_a_stretch_under_two_seconds(tmp_path):
    at_25_hz = [REPLAY.having(fps=25.0, valid_frames=frames) for frames in (49, 50)]
    assert ledger(tmp_path, "repho_v1", a=at_25_hz)["sr_f"] == approx((0.5, 0.495, 1))


def test_intermimic_keeps_the_best_trial(tmp_path):
    found = ledger(tmp_path, "intermimic_v1", a=[FAILED, REPLAY, FAILED, FAILED])
    assert found["success_rate"] == approx((1, 0.25, 3))
    assert found["duration"] == approx((1.98, (1.98 + 3 * 0.4) / 4, 3))


def test_intermimic_takes_the_smallest_errors_of_equally_long_trials(tmp_path):
    trials = [
        REPLAY.moved("body_pos", human).moved("link_pos", points)
        for human, points in ((0.01, 0.1), (0.03, 0.04), (0.1, 0.01))
    ]
    assert ledger(tmp_path, "intermimic_v1", a=trials)["human_error"][0] == approx(30)


def test_dragmesh2_pools_the_steps_of_an_object(tmp_path):
    """One episode is 26 saturated steps. The other never succeeds, and has 100 calm ones."""
    quick, slow = (REPLAY.having(action=np.full((100, 1), size)) for size in (1.0, 0.0))
    found = ledger(tmp_path, "dragmesh2_v1", a=[quick, slow.opening(0)])
    assert found["clip099"] == approx((26 / 126, 0.5, 0))


def test_omnigrasp_keeps_the_successes(tmp_path):
    assert ledger(tmp_path, "omnigrasp_v1", a=[FAILED, REPLAY])["ttr"] == approx((1, 0.6, 1))


@pytest.mark.parametrize("method", ["stiff", "soft", "unsteady"])
def test_every_protocol_but_one_applies_to_real_rollouts(shared_data, method):
    path = shared_data / "g1_door" / method / "push_door/damping_x1_seed0/common_rollout.npz"
    results = dict(zip(NAMES, evaluate_many(path, list(NAMES)), strict=True))
    refused = {name: str(r) for name, r in results.items() if isinstance(r, RolloutError)}
    assert list(refused) == ["vlm_rmd_v1"]
    assert "substep_frames" in refused["vlm_rmd_v1"]
