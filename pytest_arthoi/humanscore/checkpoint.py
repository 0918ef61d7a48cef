"""Read and write checkpoints in HumanTracker's layout (H21), without ever running their code."""

import io
import pickle
import re
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Literal, Self

import torch
from pydantic import ConfigDict, Field, model_validator

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.humanscore.devices import choose_device, needing_gpu_memory
from pytest_arthoi.humanscore.model import RewardModel
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES, feature_dim
from pytest_arthoi.rollout.humantracker.blocks import BLOCKS
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.files import StrPath, whole_file

VERSION = 1
"""The version of the `arthoi` section, which holds what HumanTracker's layout lacks."""

_PADDING = {"padding": "right_zero", "use_padding_mask": True}
# Paths in `args` load as pure paths, which touch no file. Python 3.13 keeps them in `_local`.
_PATHS: list[Any] = [
    (pure, f"{module}.{name}")
    for module in ("pathlib", "pathlib._local")
    for pure, name in ((PurePosixPath, "PosixPath"), (PureWindowsPath, "WindowsPath"))
]


class _Section(Model):
    model_config = ConfigDict(extra="ignore", strict=False)


class _Dataset(_Section):
    feature_keys: tuple[str, ...] = Field(min_length=1)
    feature_dim: int
    seq_len: Literal[250]

    @model_validator(mode="after")
    def _features_fit(self) -> Self:
        for key in self.feature_keys:
            if key not in BLOCKS:
                raise ValueError(f"feature_keys: {unknown_name('block', key, BLOCKS)}")
        if self.feature_keys != tuple(key for key in BLOCKS if key in self.feature_keys):
            raise ValueError(f"feature_keys must not repeat, and follow {', '.join(BLOCKS)}")
        if self.feature_dim != (width := feature_dim(self.feature_keys)):
            raise ValueError(f"feature_dim is {self.feature_dim}, but feature_keys make {width}")
        return self


class _Ours(_Section):
    version: int = VERSION
    context_frames: int = Field(default=WINDOW_FRAMES, ge=1, le=WINDOW_FRAMES)
    seen_motions: frozenset[str] = frozenset()

    @model_validator(mode="after")
    def _not_newer(self) -> Self:
        if self.version > VERSION:
            raise ValueError(
                f"version {self.version} is newer than {VERSION}; update pytest-arthoi"
            )
        return self


class _Checkpoint(_Section):
    model: dict[str, Any]
    args: dict[str, Any]
    dataset: _Dataset
    arthoi: _Ours = _Ours()


def read_checkpoint(path: StrPath) -> Any:
    """Return a checkpoint's content, if that is tensors and plain data alone."""
    if not Path(path).is_file():
        raise ArthoiError(f"{path}: no such checkpoint file")
    try:
        with torch.serialization.safe_globals(_PATHS), warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as cause:  # A damaged archive can raise nearly any kind of error.
        wanted = re.search(r"GLOBAL (\S+)", str(cause))
        if isinstance(cause, pickle.UnpicklingError) and wanted:
            raise ArthoiError(
                f"{path}: is refused, as it needs unsafe loading (it would call {wanted[1]}); "
                "a checkpoint may hold only tensors, numbers, text and paths"
            ) from None
        raise ArthoiError(
            f"{path}: cannot be loaded safely: it is damaged, or was not written by torch.save"
        ) from None


def _architecture(args: Mapping[str, Any], path: StrPath) -> Architecture:
    """No setting has a default here: the weights do not show a wrong `nhead` or `pooling`."""
    if missing := [key for key in Architecture.model_fields if key not in args]:
        raise ArthoiError(f"{path}: args lacks {', '.join(missing)}")
    if args.get("use_padding_mask") and args.get("padding") != _PADDING["padding"]:
        raise ArthoiError(f"{path}: args.padding: found {args.get('padding')!r}, not 'right_zero'")
    settings = {key: args[key] for key in Architecture.model_fields}
    return validate(Architecture, settings, f"{path}: args")


def _network(width: int, size: Architecture, weights: dict[str, Any], path: StrPath) -> Any:
    with torch.device("meta"):  # shapes only, so that wrong sizes in `args` take no memory
        network = RewardNetwork(width, size)
    expected = network.state_dict()
    for name in sorted(expected.keys() | weights.keys()):
        tensor = weights.get(name)
        found = tuple(tensor.shape) if isinstance(tensor, torch.Tensor) else "no tensor"
        needed = tuple(expected[name].shape) if name in expected else "no such entry"
        if found != needed:
            raise ArthoiError(
                f"{path}: model.{name}: found {found}, but args and feature_keys need {needed}"
            )
        if not weights[name].isfinite().all():
            raise ArthoiError(f"{path}: model.{name} is not finite; its training diverged")
    network.load_state_dict({name: value.float() for name, value in weights.items()}, assign=True)
    return network.eval()


def load_model(path: StrPath, *, device: str | None = None) -> RewardModel:
    """Return the HumanScore model of a checkpoint file.

    Args:
        path: A checkpoint in HumanTracker's layout.
        device: Such as `cpu` or `cuda:0`. By default a GPU, if there is one.
    """
    content = validate(_Checkpoint, read_checkpoint(path), path)
    size = _architecture(content.args, path)
    network = _network(content.dataset.feature_dim, size, content.model, path)
    with needing_gpu_memory():
        network.to(choose_device(device))
    return RewardModel(
        network,
        content.dataset.feature_keys,
        content.arthoi.context_frames,
        content.arthoi.seen_motions,
    )


def save_model(model: RewardModel, path: StrPath, **sections: Any) -> None:
    """Write a checkpoint, whole or not at all. `sections` are further top-level keys."""
    content = {
        "model": {name: value.cpu() for name, value in model.network.state_dict().items()},
        "args": model.network.size.model_dump() | _PADDING,
        "dataset": {
            "feature_keys": model.feature_keys,
            "feature_dim": feature_dim(model.feature_keys),
            "seq_len": WINDOW_FRAMES,
            **_PADDING,
        },
        "arthoi": {
            "version": VERSION,
            "context_frames": model.context_frames,
            "seen_motions": sorted(model.seen_motions),
        },
    }
    encoded = io.BytesIO()  # On a full disk, torch's own writer hides the cause.
    torch.save(content | sections, encoded)
    with whole_file(path) as stream:
        stream.write(encoded.getbuffer())
