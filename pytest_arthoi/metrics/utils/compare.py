"""Comparisons in which rounding never decides. Each works on a number or on an array."""

import math
from typing import Any

import numpy as np

TOLERANCE = 1e-9
"""A value this near a limit counts as equal to it."""
_NUMBER = (float, int)
_IN_FLOAT64 = "dd->?"
"""Without this, NumPy 1 would round a limit to the type of a float32 array."""


def at_most(value: Any, limit: float, tolerance: float = TOLERANCE) -> Any:
    """value ≤ limit."""
    if isinstance(value, _NUMBER):
        return value <= limit + tolerance
    return np.less_equal(value, limit + tolerance, signature=_IN_FLOAT64)


def at_least(value: Any, limit: float, tolerance: float = TOLERANCE) -> Any:
    """value ≥ limit."""
    if isinstance(value, _NUMBER):
        return value >= limit - tolerance
    return np.greater_equal(value, limit - tolerance, signature=_IN_FLOAT64)


def above(value: Any, limit: float) -> Any:
    """value > limit."""
    return at_least(value, math.nextafter(limit + TOLERANCE, math.inf), 0)


def below(value: Any, limit: float) -> Any:
    """value < limit."""
    return at_most(value, math.nextafter(limit - TOLERANCE, -math.inf), 0)
