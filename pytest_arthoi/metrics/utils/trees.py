"""Trees that are given as the index of each node's parent, with −1 for none."""

from collections.abc import Sequence

import numpy as np

from pytest_arthoi.metrics.utils import Flags


def subtrees(parents: Sequence[int]) -> Flags:
    """Return a square array that is true at [i, j] if node j is i or lies below it."""
    below = np.zeros((len(parents), len(parents)), dtype=bool)
    for node in range(len(parents)):
        above = node
        while above >= 0 and not below[above, node]:
            below[above, node] = True
            above = parents[above]
    return below
