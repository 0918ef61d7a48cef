"""A network together with what it reads, and the rewards that it gives to windows (H23)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pytest_arthoi.humanscore.devices import full_precision, needing_gpu_memory
from pytest_arthoi.humanscore.network import RewardNetwork
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES, Tokens

# A batch stays within the CPU's caches, and is large enough to keep a GPU busy.
_CPU_TOKENS_PER_THREAD = 256
_GPU_TOKENS = 1 << 15
_SHORTEST_SHARE = 7 / 8
"""A window shares a batch only with those of nearly its length, so little of a batch is padding."""


@dataclass(frozen=True)
class RewardModel:
    """What a checkpoint holds."""

    network: RewardNetwork
    feature_keys: tuple[str, ...]
    context_frames: int = WINDOW_FRAMES
    """The length of the windows that it was trained on, and so of those that it scores."""
    seen_motions: frozenset[str] = frozenset()
    """The motions that it was trained or validated on, where the checkpoint says."""

    @property
    def device(self) -> torch.device:
        return self.network.pos_encoding.pe.device

    def forward(self, windows: Sequence[Tokens]) -> Tensor:
        """Return the rewards of one batch: every r-th frame, padded on the right and masked."""
        rate = self.network.size.downsample_rate
        kept = [window[::rate] for window in windows]
        lengths = np.array([len(window) for window in kept])
        batch = torch.zeros(len(kept), int(lengths.max()), kept[0].shape[1], device=self.device)
        for row, window in zip(batch, kept, strict=True):
            row[: len(window)].copy_(torch.from_numpy(window))
        valid = np.arange(lengths.max()) < lengths[:, None]
        mask = None if valid.all() else torch.from_numpy(valid).to(self.device)
        rewards: Tensor = self.network(batch, mask)
        return rewards

    def rewards(self, windows: Sequence[Tokens]) -> NDArray[np.float64]:
        """Return the reward of each window, with dropout off."""
        self.network.eval()
        rewards = np.empty(len(windows))
        with torch.inference_mode(), full_precision(self.device), needing_gpu_memory():
            for batch in self._batches([len(window) for window in windows]):
                rewards[batch] = self.forward([windows[index] for index in batch]).cpu().numpy()
        return rewards

    def _batches(self, frames: Sequence[int]) -> Iterator[list[int]]:
        on_cpu = self.device.type == "cpu"
        tokens = _CPU_TOKENS_PER_THREAD * torch.get_num_threads() if on_cpu else _GPU_TOKENS
        budget = tokens * self.network.size.downsample_rate
        batch: list[int] = []
        for index in sorted(range(len(frames)), key=lambda index: -frames[index]):
            longest = frames[batch[0]] if batch else 0
            if frames[index] < _SHORTEST_SHARE * longest or (len(batch) + 1) * longest > budget:
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch
