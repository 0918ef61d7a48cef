"""Comparisons in which rounding never decides. Each works on a number or on an array."""

from typing import Any

import numpy as np

TOLERANCE = 1e-9
"""A value this near a limit counts as equal to it."""


def at_most(value: Any, limit: float) -> Any:
    """value ≤ limit. The limit is made float64, or NumPy would round it to a float32 value."""
    return value <= np.float64(limit + TOLERANCE)


def at_least(value: Any, limit: float) -> Any:
    """value ≥ limit."""
    return value >= np.float64(limit - TOLERANCE)


def above(value: Any, limit: float) -> Any:
    """value > limit."""
    return value > np.float64(limit + TOLERANCE)


def below(value: Any, limit: float) -> Any:
    """value < limit."""
    return value < np.float64(limit - TOLERANCE)
