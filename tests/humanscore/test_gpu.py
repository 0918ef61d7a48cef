"""HumanScore on CUDA against the CPU, and CUDA tensors as a rollout's arrays."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks.humanscore import SMALL
from benchmarks.humantracker_data import smoother_wins, write_preferences
from pytest_arthoi import RolloutError, evaluate, evaluate_batch
from pytest_arthoi.humanscore.checkpoint import load_model, save_model
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.scoring import score_trajectories
from pytest_arthoi.humanscore.tokens import feature_keys
from pytest_arthoi.humanscore.training import Training, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

BRIEF = Training(architecture=SMALL, epochs=2, batch_size=16, learning_rate=1e-3)


@pytest.fixture(scope="module")
def preferences(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preferences")
    write_preferences(folder, smoother_wins(folder, motions=20, frames=12))
    return folder


def scores(checkpoint, device):
    random = np.random.default_rng(0)
    clips = [random.standard_normal((frames, 539), np.float32) for frames in (1, 240, 251, 470)]
    model = load_model(checkpoint, device=device)
    return [score.humanscore for score in score_trajectories(model, enumerate(clips))]


def command(*arguments, first="", **environment):
    """Run `arthoi` in a new process, after the Python code `first`."""
    script = f"{first}\nfrom pytest_arthoi.cli import main; main()"
    words = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("pooling", ["mean", "max", "cls"])
def test_scores_equal_the_cpus_even_with_tf32_and_autocast(pooling, tmp_path, request):
    torch.manual_seed(0)
    network = RewardNetwork(539, Architecture(pooling=pooling))
    save_model(RewardModel(network, feature_keys()), path := tmp_path / "model.pt")
    assert load_model(path).device.type == "cuda"
    expected = pytest.approx(scores(path, "cpu"), abs=1e-4)
    assert scores(path, "cuda") == expected
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    torch.set_float32_matmul_precision("high")
    with torch.autocast("cuda"):
        assert scores(path, "cuda") == expected
    assert torch.get_float32_matmul_precision() == "high"


def test_training_without_dropout_equals_the_cpus(preferences, tmp_path):
    cpu, gpu = (train(preferences, tmp_path / d, BRIEF, device=d) for d in ("cpu", "cuda"))
    assert gpu["epochs"] == [pytest.approx(epoch, abs=1e-4) for epoch in cpu["epochs"]]


def test_a_run_on_the_gpu_goes_on_where_there_is_none(preferences, tmp_path):
    def stop_in_the_second_epoch(step, total):
        if step == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(preferences, tmp_path, BRIEF, device="cuda", progress=stop_in_the_second_epoch)
    size = ("--d-model", 32, "--nhead", 2, "--num-layers", 1, "--dim-feedforward", 64)
    rest = ("--dropout", 0, "--epochs", 2, "--batch-size", 16, "--learning-rate", 1e-3)
    words = ("humanscore", "train", preferences, "--out", tmp_path, *size, *rest)
    assert command(*words, CUDA_VISIBLE_DEVICES="-1").returncode == 0
    whole = train(preferences, tmp_path / "whole", BRIEF, device="cpu")["epochs"]
    resumed = json.loads((tmp_path / "training.json").read_text())["epochs"]
    assert resumed == [pytest.approx(epoch, abs=1e-4) for epoch in whole]


def test_too_little_gpu_memory_gets_one_message(preferences, tmp_path):
    share = (8 << 20) / torch.cuda.get_device_properties(0).total_memory  # The weights are 13 MB.
    first = f"import torch; torch.cuda.set_per_process_memory_fraction({share})"
    done = command("humanscore", "train", preferences, "--out", tmp_path, first=first)
    assert done.returncode == 2
    assert done.stderr.startswith("arthoi: the GPU has too little free memory")


@pytest.mark.parametrize("score", [evaluate, evaluate_batch])
def test_a_cuda_tensor_is_refused_with_advice_that_works(score):
    arrays = {"fps": 50, "joint_names": ["drawer"], "joint_types": ["prismatic"]}
    arrays["object_joint_goal"] = [0.2]
    drawn = torch.linspace(0, 0.25, 50, device="cuda")[:, None]
    drawn = drawn[None] if score is evaluate_batch else drawn
    with pytest.raises(RolloutError, match=r"object_joint_pos .*`\.float\(\)\.cpu\(\)`"):
        score(arrays | {"object_joint_pos": drawn}, "goal_outcome_v1")
    result = score(arrays | {"object_joint_pos": drawn.float().cpu()}, "goal_outcome_v1")
    assert (result[0] if score is evaluate_batch else result)["success"]
