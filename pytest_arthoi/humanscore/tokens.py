"""What the network sees of a rollout: one token per frame, cut into windows (H20, H23)."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.rollout.humantracker.blocks import BLOCKS

Tokens: TypeAlias = NDArray[np.float32]
"""(frames, features)"""

WINDOW_FRAMES = 250
MEASURED_CONTACT = ("foot_contact", "foot_force")
NEXT_REFERENCE = tuple(key for key in BLOCKS if key.startswith("next_ref2acu"))


def feature_keys(*, contact: bool = True, next_reference: bool = False) -> tuple[str, ...]:
    """Return the blocks of a token. The defaults give the published 21."""
    left_out = (() if contact else MEASURED_CONTACT) + (() if next_reference else NEXT_REFERENCE)
    return tuple(key for key in BLOCKS if key not in left_out)


def feature_dim(keys: Sequence[str]) -> int:
    """Return the width of a token made of these blocks."""
    return sum(BLOCKS[key] for key in keys)


def join(blocks: Mapping[str, NDArray[np.floating]], keys: Sequence[str]) -> Tokens:
    """Return the blocks side by side, as they are: nothing is normalised."""
    with np.errstate(over="ignore"):  # what float32 cannot hold is a non-finite token
        return np.concatenate([blocks[key] for key in keys], axis=1, dtype=np.float32)


def windows(tokens: Tokens, frames: int = WINDOW_FRAMES) -> list[Tokens]:
    """Cut consecutive windows from frame 0, and keep the last however short it is."""
    return [tokens[start : start + frames] for start in range(0, len(tokens), frames)]
