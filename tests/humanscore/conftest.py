import pytest
import torch

from pytest_arthoi.humanscore.checkpoint import save_model
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.tokens import feature_keys


@pytest.fixture
def untrained():
    """Make a tiny model with random weights."""

    def make(**settings):
        torch.manual_seed(0)
        size = Architecture(d_model=16, nhead=2, num_layers=2, dim_feedforward=24, **settings)
        return RewardModel(RewardNetwork(539, size), feature_keys())

    return make


@pytest.fixture
def checkpoint(untrained, tmp_path):
    save_model(untrained(), tmp_path / "model.pt")
    return tmp_path / "model.pt"
