"""HumanScore's speed at the published size, and what it learns from generated preferences.

Run: python -m benchmarks.humanscore
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks.humantracker_data import shuffled_labels, smoother_wins, write_preferences
from benchmarks.timing import best_seconds, show
from pytest_arthoi.humanscore.agreement import evaluate_agreement
from pytest_arthoi.humanscore.checkpoint import load_model
from pytest_arthoi.humanscore.devices import choose_device
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.scoring import score_trajectories
from pytest_arthoi.humanscore.tokens import feature_keys
from pytest_arthoi.humanscore.training import Training, train

SMALL = Architecture(d_model=32, nhead=2, num_layers=1, dim_feedforward=64, dropout=0.0)


def padded_scorer(network: RewardNetwork) -> Callable[[np.ndarray], float]:
    """The baseline: torch's own encoder with the same weights, on one padded window at a time."""
    size, pe = network.size, network.pos_encoding.pe
    layer = nn.TransformerEncoderLayer(
        *(size.d_model, size.nhead, size.dim_feedforward, size.dropout, "gelu"),
        batch_first=True,
        norm_first=True,
    )
    encoder = nn.TransformerEncoder(layer, size.num_layers, nn.LayerNorm(size.d_model), False)
    encoder.load_state_dict(network.transformer.state_dict())
    encoder.to(pe.device).eval()
    network.eval()

    @torch.no_grad()
    def humanscore(tokens: np.ndarray) -> float:
        total = 0.0
        for start in range(0, len(tokens), 250):
            window = torch.from_numpy(tokens[start : start + 250]).to(pe.device)
            kept = window[:: size.downsample_rate]
            x = network.feature_proj(
                nn.functional.pad(kept, (0, 0, 0, pe.shape[1] - 1 - len(kept)))
            )
            if size.pooling == "cls":
                x = torch.cat([network.cls_token[0], x])
            padding = torch.arange(len(x), device=pe.device) >= len(kept) + (size.pooling == "cls")
            x = encoder(x + pe[:, : len(x)], src_key_padding_mask=padding[None])[0]
            real = x[: len(kept)]
            pooled = real.mean(0) if size.pooling == "mean" else real.amax(0)
            reward = network.reward_head(x[0] if size.pooling == "cls" else pooled)
            total += len(window) * reward.sigmoid().item()
        return 100 * total / len(tokens)

    return humanscore


def speed(device: torch.device, label: str, lengths: list[int], target: float) -> None:
    model = RewardModel(RewardNetwork(539, Architecture()).to(device), feature_keys())
    random, baseline = np.random.default_rng(0), padded_scorer(model.network)
    trajectories = [random.standard_normal((frames, 539), np.float32) for frames in lengths]

    def ours() -> list[float]:
        return [score.humanscore for score in score_trajectories(model, enumerate(trajectories))]

    def theirs() -> list[float]:
        return [baseline(tokens) for tokens in trajectories]

    np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-3)
    slow, fast = best_seconds(theirs, ours, budget_s=6)
    show(f"{device.type}, {label}: times as fast as padded windows", slow / fast, at_least=target)


def learned_agreement(folder: Path, annotations: list[dict], clips: Path, epochs: int) -> dict:
    """Train a small model on generated preferences, and return its report on unseen motions."""
    write_preferences(folder, annotations)
    settings = Training(architecture=SMALL, epochs=epochs, learning_rate=2e-3, batch_size=16)
    train(folder, folder / "run", settings, clips=clips)
    return evaluate_agreement(load_model(folder / "run/best.pt"), folder, clips=clips)


def learning(folder: Path) -> None:
    annotations = smoother_wins(folder, motions=200, frames=50)
    print("Agreement on unseen motions with GENERATED preferences, in which the smoother clip wins")
    for name, own, target in (
        ("as generated", annotations, 0.9),
        ("shuffled", shuffled_labels(annotations), None),
    ):
        rate = learned_agreement(folder / name, own, folder, epochs=8)["overall"]
        label = f"  labels {name}: {rate['counted']} pairs, [{rate['low']:.3f}, {rate['high']:.3f}]"
        show(label, rate["preference_accuracy"], at_least=target)


if __name__ == "__main__":
    torch.manual_seed(0)
    cpu, best = torch.device("cpu"), choose_device()
    speed(cpu, "3 short motions", [507, 283, 163], 1.4)
    speed(cpu, "6 motions of 4 to 40 s", [210, 480, 790, 1130, 1540, 1980], 1.4)
    if best == cpu:
        print("No GPU here, so its figure is not measured.")
    else:
        speed(best, "200 motions of 4 to 40 s", list(range(200, 2000, 9)), 10)
    with tempfile.TemporaryDirectory() as scratch:
        learning(Path(scratch))
