"""Comparisons in which rounding never decides. Each works on a number or on an array."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

TOLERANCE = 1e-9
"""A value this near a limit counts as equal to it."""
_FLOAT32 = np.dtype(np.float32)


@lru_cache(maxsize=256)
def _float32_at_most(limit: float) -> np.float32:
    """Return the largest float32 ≤ limit. NumPy would round the limit to the nearest one.

    Float32 values compare with it as they do with the limit in float64, and need no conversion.
    """
    with np.errstate(over="ignore"):
        nearest = np.float32(limit)
        return nearest if float(nearest) <= limit else np.nextafter(nearest, np.float32(-np.inf))


def at_most(value: Any, limit: float, tolerance: float = TOLERANCE) -> Any:
    """value ≤ limit."""
    if type(value) is not float and getattr(value, "dtype", None) == _FLOAT32:
        return value <= _float32_at_most(limit + tolerance)
    return value <= limit + tolerance


def at_least(value: Any, limit: float, tolerance: float = TOLERANCE) -> Any:
    """value ≥ limit."""
    if type(value) is not float and getattr(value, "dtype", None) == _FLOAT32:
        return value >= -_float32_at_most(tolerance - limit)
    return value >= limit - tolerance


def above(value: Any, limit: float) -> Any:
    """value > limit."""
    return at_least(value, math.nextafter(limit + TOLERANCE, math.inf), 0)


def below(value: Any, limit: float) -> Any:
    """value < limit."""
    return at_most(value, math.nextafter(limit - TOLERANCE, -math.inf), 0)
