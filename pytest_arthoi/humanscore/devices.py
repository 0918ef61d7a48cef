"""Choose the CPU or a GPU, and get the same scores from either."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pytest_arthoi.errors import ArthoiError

_ON_THE_CPU = "to use the CPU, give --device cpu, or set CUDA_VISIBLE_DEVICES=-1"
_NO_TF32 = ("fp32_precision", "ieee") if torch.__version__ >= "2.9" else ("allow_tf32", False)
"""A setting of CUDA's matrix products. From 2.9, torch may refuse to read the older one."""


def choose_device(name: str | None = None) -> torch.device:
    """Return the named device; without a name, a GPU if there is one, else the CPU."""
    if name is None:
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        name = next((gpu for gpu, available in gpus.items() if available), "cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (AssertionError, ImportError, RuntimeError) as cause:
        reason = str(cause).splitlines()[0][:100]
        raise ArthoiError(f"device {name!r} cannot be used ({reason}); {_ON_THE_CPU}") from None
    return probe.device


@contextmanager
def full_precision(device: torch.device) -> Iterator[None]:
    """Compute in float32, also in a program that has turned on autocast or TF32."""
    matmul, (setting, off) = torch.backends.cuda.matmul, _NO_TF32
    before = getattr(matmul, setting)
    setattr(matmul, setting, off)
    try:
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        setattr(matmul, setting, before)


@contextmanager
def needing_gpu_memory() -> Iterator[None]:
    """Turn a lack of GPU memory into one message."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise ArthoiError(f"the GPU has too little free memory; {_ON_THE_CPU}") from None
