"""Train a reward model on preferences (H26 to H28). A stopped run can be resumed."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.checkpoint import load_model, read_checkpoint, save_model
from pytest_arthoi.humanscore.clips import ClipStore, read_clips
from pytest_arthoi.humanscore.devices import choose_device, needing_gpu_memory
from pytest_arthoi.humanscore.loss import bradley_terry_loss
from pytest_arthoi.humanscore.mirror import mirror
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.preferences import Pair
from pytest_arthoi.humanscore.split import Split, read_split
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES, Tokens, feature_dim, feature_keys
from pytest_arthoi.storage.config import Model
from pytest_arthoi.storage.files import StrPath, json_text
from pytest_arthoi.storage.folder_lock import alone_in
from pytest_arthoi.storage.publishing import check_replaceable, json_kind, publish_file

_VALIDATION_BATCH = 64
_REPORT_FILE = "training.json"
_REPORT = json_kind("a report of training", lambda x: x.keys() >= {"settings", "best", "epochs"})


class Training(Model):
    """How to train. Defaults: as published."""

    architecture: Architecture = Field(default_factory=Architecture)
    contact: bool = True
    next_reference: bool = False
    context_frames: int = Field(default=WINDOW_FRAMES, ge=1, le=WINDOW_FRAMES)
    epochs: int = Field(default=20, ge=1)
    batch_size: int = Field(default=8, ge=1)
    learning_rate: float = Field(default=1e-4, gt=0)
    weight_decay: float = Field(default=1e-5, ge=0)
    warmup_ratio: float = Field(default=0.1, ge=0, le=1)
    max_grad_norm: float = Field(default=1.0, gt=0)
    tie_weight: float = Field(default=1.0, ge=0)
    temperature: float = Field(default=1.0, gt=0)
    seed: int = Field(default=42, ge=0, lt=1 << 32)


def rate_factor(step: int, steps: int, warmup_ratio: float) -> float:
    """Return the share of the learning rate at a step: a linear rise, then half a cosine."""
    warmup = round(steps * warmup_ratio)
    if step < warmup:
        return step / warmup
    return (1 + math.cos(math.pi * (step - warmup) / max(steps - warmup, 1))) / 2


def best_epoch(history: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return the epoch with the best validation accuracy; of equals, that with the lower loss."""
    return max(history, key=lambda row: (row["validation_accuracy"], -row["validation_loss"]))


@dataclass
class _Run:
    """Sample 2i is pair i as it is, and sample 2i + 1 is its mirror image."""

    settings: Training
    model: RewardModel
    pairs: Sequence[Pair]
    training_pairs: int
    store: ClipStore
    optimizer: torch.optim.AdamW = field(init=False)

    def __post_init__(self) -> None:
        parameters = self.model.network.parameters()
        self.optimizer = torch.optim.AdamW(parameters, weight_decay=self.settings.weight_decay)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(2 * self.training_pairs / self.settings.batch_size)

    def _windows(self, samples: Sequence[int]) -> list[Tokens]:
        """Return every clip a, then every clip b."""
        clips = [(self.store.get(n // 2, side), n % 2) for side in (0, 1) for n in samples]
        return [mirror(clip, self.model.feature_keys) if flip else clip for clip, flip in clips]

    def _is_preference(self, samples: Sequence[int]) -> Tensor:
        return torch.tensor([self.pairs[n // 2].choice == "preference" for n in samples])

    def _loss(self, a: Tensor, b: Tensor, samples: Sequence[int]) -> Tensor:
        return bradley_terry_loss(
            a,
            b,
            self._is_preference(samples).to(a.device),
            tie_weight=self.settings.tie_weight,
            temperature=self.settings.temperature,
        )

    def train_epoch(self, epoch: int, progress: Callable[[int, int], None]) -> float:
        # Each epoch has its own random numbers, so a resumed run equals an uninterrupted one.
        torch.manual_seed(int(np.random.default_rng([self.settings.seed, epoch]).integers(1 << 32)))
        network, steps = self.model.network.train(), self.settings.epochs * self.steps_per_epoch
        batches = torch.split(torch.randperm(2 * self.training_pairs), self.settings.batch_size)
        total = 0.0
        for step, batch in enumerate(batches, epoch * self.steps_per_epoch):
            factor = rate_factor(step, steps, self.settings.warmup_ratio)
            self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * factor
            samples = batch.tolist()
            a, b = self.model.forward(self._windows(samples)).chunk(2)
            loss = self._loss(a, b, samples)
            self.optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), self.settings.max_grad_norm)
            self.optimizer.step()
            total += loss.item() * len(samples)
            if not math.isfinite(total):
                raise ArthoiError(f"training diverged at step {step}; lower the learning rate")
            progress(step + 1, steps)
        return total / (2 * self.training_pairs)

    def validate(self) -> dict[str, float]:
        samples = range(2 * self.training_pairs, 2 * len(self.pairs))
        parts = [samples[n:][:_VALIDATION_BATCH] for n in range(0, len(samples), _VALIDATION_BATCH)]
        rewards = [self.model.rewards(self._windows(part)).reshape(2, -1) for part in parts]
        a, b = torch.from_numpy(np.hstack(rewards))
        return {
            "validation_accuracy": (a > b)[self._is_preference(samples)].double().mean().item(),
            "validation_loss": self._loss(a, b, samples).item(),
        }


def _earlier_state(out: Path, identity: dict[str, Any]) -> dict[str, Any] | None:
    """Return what this same run last saved. Another run's checkpoints are never overwritten."""
    last = out / "last.pt"
    if not last.exists():
        if (out / "best.pt").exists():
            raise ArthoiError(f"{out}: already holds a best.pt; train into another folder")
        return None
    state = read_checkpoint(last)
    earlier = state.get("run", {}) if isinstance(state, dict) else {}
    if changed := [key for key in identity if earlier.get(key) != identity[key]]:
        raise ArthoiError(
            f"{last}: belongs to a run that differs in {', '.join(changed)}; "
            "repeat that run's options to resume it, or train into another folder"
        )
    if state["metrics"] and not (out / "best.pt").exists():
        raise ArthoiError(f"{out}: has no best.pt; restore it, or train into another folder")
    return dict(state)


def train(
    preferences: StrPath,
    out: StrPath,
    settings: Training | None = None,
    *,
    clips: StrPath | None = None,
    device: str | None = None,
    progress: Callable[[int, int], None] = lambda step, steps: None,
) -> dict[str, Any]:
    """Write `best.pt`, `last.pt` and `training.json` to `out`, and return the last one's content.

    `clips` is the folder under which the compared rollouts are looked for (default: `preferences`).
    """
    settings, out, split = settings or Training(), Path(out), read_split(preferences)
    for side, own in (("training", split.train), ("validation", split.validation)):
        if not any(pair.choice == "preference" for pair in own):
            raise ArthoiError(
                f"{preferences}: has too few motions to leave a preference for {side}"
            )
    with alone_in(out, wait_s=0), needing_gpu_memory():
        check_replaceable(out / _REPORT_FILE, _REPORT)
        return _train(split, out, settings, Path(clips or preferences), device, progress)


def _train(
    split: Split,
    out: Path,
    settings: Training,
    clips: Path,
    device: str | None,
    progress: Callable[[int, int], None],
) -> dict[str, Any]:
    pairs = split.train + split.validation
    digest = hashlib.sha256("".join(pair.model_dump_json() for pair in pairs).encode())
    identity = settings.model_dump() | {"preferences": digest.hexdigest()}
    earlier = _earlier_state(out, identity)
    history: list[dict[str, Any]] = earlier["metrics"] if earlier else []
    keys = feature_keys(contact=settings.contact, next_reference=settings.next_reference)

    with ClipStore(keys) as store, torch.random.fork_rng(devices=[]):
        if earlier:
            model = load_model(out / "last.pt", device=device)
        else:
            torch.manual_seed(settings.seed)
            network = RewardNetwork(feature_dim(keys), settings.architecture)
            motions = frozenset(pair.motion_id for pair in pairs)
            model = RewardModel(
                network.to(choose_device(device)), keys, settings.context_frames, motions
            )
        run = _Run(settings, model, pairs, len(split.train), store)
        if earlier:
            run.optimizer.load_state_dict(earlier["optimizer"])
        for clip in read_clips(pairs, clips, keys, settings.context_frames):
            store.put(*clip)

        def save_last() -> None:
            state = {"optimizer": run.optimizer.state_dict(), "metrics": history, "run": identity}
            save_model(model, out / "last.pt", **state)

        save_last()  # claims the folder, and shows at once if it cannot be written
        for epoch in range(len(history), settings.epochs):
            loss = run.train_epoch(epoch, progress)
            history.append({"epoch": epoch + 1, "training_loss": loss, **run.validate()})
            if best_epoch(history) is history[-1]:
                save_model(model, out / "best.pt", metrics=history[-1])
            save_last()

    report = {
        "schema_version": 1,
        "settings": settings.model_dump(),
        "pairs": {side: len(own) for side, own in vars(split).items()},
        "best": best_epoch(history),
        "epochs": history,
    }
    publish_file(out / _REPORT_FILE, json_text(report), _REPORT)
    return report
