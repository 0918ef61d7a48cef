"""Choose names by shell patterns such as `*hand*`, whatever their letter case."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

import numpy as np

from pytest_arthoi.metrics.utils import Flags


def matching(names: Sequence[str], patterns: Sequence[str]) -> Flags:
    """Return whether each name fits any of the patterns."""
    return np.array(_matches(tuple(names), tuple(patterns)), dtype=bool)


@lru_cache(maxsize=64)
def _matches(names: tuple[str, ...], patterns: tuple[str, ...]) -> tuple[bool, ...]:
    return tuple(any(fnmatchcase(name.lower(), p.lower()) for p in patterns) for name in names)
