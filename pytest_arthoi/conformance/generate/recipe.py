"""What Hypothesis draws: a seed, and which twists a plain rollout and protocol are given.

Each twist takes its numbers from a stream of its own, so shrinking can drop one twist and leave
the others as they were. Only booleans are drawn. For anything else Hypothesis mixes in constants
from the modules that happen to be imported and caches them on disk, and a run would neither
repeat nor leave the folder clean.
"""

import zlib
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

T = TypeVar("T")

TWISTS = {
    # The reference.
    "second joint": 1, "third joint": 0.7, "prismatic": 0.8, "more moves": 1, "wiggles": 0.8,
    "offset": 1, "wrapped": 0.6, "marks": 0.5, "frozen phases": 0.4, "fps": 1,
    # The performance.
    "lag": 0.7, "gain": 0.7, "noise": 1, "joint bursts": 1, "human error": 1, "human bursts": 1,
    "turned": 1, "dragged": 1, "root": 1, "y-up": 0.6, "required gaps": 1, "more pairs": 1,
    "lost grip": 1, "strays": 1, "drive": 0.5,
    # The ending, and the file.
    "short": 0.25, "declared": 0.12, "non-finite": 0.2, "fall": 0.25, "more arrays": 0.4,
    "fewer arrays": 0.6, "float32": 1,
    # The protocol.
    "segmentation": 1, "windows": 1, "contact settings": 1, "limits": 1, "aimed": 1,
    "switches": 0.8,
}  # fmt: skip
"""Hypothesis picks each twist half of the time. This share of those picks takes effect."""

_SEED_BITS = 24


class Recipe(NamedTuple):
    seed: int
    twists: frozenset[str]

    def stream(self, name: str) -> Generator:
        """Return the random numbers of one part of the example."""
        return np.random.default_rng(self.seed << 32 | zlib.crc32(name.encode()))

    def twist(self, name: str) -> Generator | None:
        """Return the random numbers of a twist, or None if the example goes without it."""
        share = TWISTS[name]
        if name in self.twists and (rng := self.stream(name)).random() < share:
            return rng
        return None


def _bits(count: int) -> st.SearchStrategy[tuple[bool, ...]]:
    return st.tuples(*[st.booleans()] * count)


def twist_sets() -> st.SearchStrategy[frozenset[str]]:
    """Return sets of twists, which shrink towards no twist at all."""
    return _bits(len(TWISTS)).map(lambda bits: frozenset(compress(TWISTS, bits)))


def recipes() -> st.SearchStrategy[Recipe]:
    """Return recipes, each with a seed of its own."""
    seeds = _bits(_SEED_BITS).map(lambda bits: sum(bit << i for i, bit in enumerate(bits)))
    return st.builds(Recipe, twists=twist_sets(), seed=seeds)


def pick(rng: Generator, options: Sequence[T]) -> T:
    """Return one of the options as it is, where `rng.choice` would return a NumPy value."""
    return options[int(rng.integers(len(options)))]


def stretches(rng: Generator, frames: int, longest: int = 6) -> np.typing.NDArray[np.bool_]:
    """Return flags with one to three runs, which often touch an end."""
    flags = np.zeros(frames, dtype=bool)
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(-2, frames)
        flags[max(0, start) : max(0, start + rng.integers(1, longest + 1))] = True
    return flags
