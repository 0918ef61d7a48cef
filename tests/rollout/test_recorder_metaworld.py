"""The wrapper in the real Meta-World, where that is installed, as in CI's lowest environment."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import evaluate, record_episodes, reference_from

metaworld = pytest.importorskip("metaworld")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_the_example_agrees_with_the_benchmarks_flag(tmp_path, monkeypatch, arthoi):
    monkeypatch.chdir(tmp_path)
    rates = runpy.run_path(Path(__file__).parents[2] / "examples/metaworld_drawer.py")["rates"]
    assert dict(zip(rates["method"], rates["value"], strict=True)) == {"expert": 1, "weak": 0}
    audit = "audit runs/manifest.csv --old column:env_success_at_end --new goal_outcome_v1 --out a"
    assert "0 of 10 verdicts change" in arthoi(*audit.split()).out


def test_the_physics_is_the_same_and_the_expert_passes_against_itself(tmp_path):
    from metaworld.policies import SawyerDoorOpenV3Policy

    benchmark = metaworld.MT1("door-open-v3", seed=0)
    plain = benchmark.train_classes["door-open-v3"]()
    plain.set_task(benchmark.train_tasks[0])
    names = {"case": "door", "human": "base", "object": "door", "parts": ["hand"]}

    def play(env, strength=1):
        seen = [env.reset()[0]]
        for _ in range(500):
            action = SawyerDoorOpenV3Policy().get_action(seen[-1].copy()).clip(-1, 1)
            seen.append(env.step(strength * action)[0])
        return seen

    first = record_episodes(plain, tmp_path / "first", method="expert", **names)
    assert np.array_equal(play(first), play(plain))
    reference = reference_from(first.files[0])
    env = record_episodes(plain, tmp_path, method="m", reference=reference, **names)
    play(env), play(env, 0)
    assert [evaluate(file, "final_metrics_v1")["success"] for file in env.files] == [True, False]
