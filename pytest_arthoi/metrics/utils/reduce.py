"""Reductions to plain floats, in float64. Over no values each gives None, never NaN or 0."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from pytest_arthoi.metrics.utils import Flags, Floats

ONES = np.ones(4096)
"""A product with these sums a short array at a third of the fixed cost of `sum`."""


def mean(values: Floats) -> float | None:
    """Return the mean of all values."""
    if not values.size:
        return None
    if values.size <= len(ONES):
        return float(values.ravel().dot(ONES[: values.size])) / values.size
    return float(np.add.reduce(values, None, np.float64)) / values.size


def largest(values: Floats) -> float | None:
    """Return the largest value. `argmax` has a fraction of the fixed cost of `max`."""
    return float(values.item(values.argmax())) if values.size else None


def smallest(values: Floats) -> float | None:
    """Return the smallest value."""
    return float(values.item(values.argmin())) if values.size else None


def extent(values: Floats) -> tuple[float, float]:
    """Return the smallest and the largest of one or more values."""
    return values.item(values.argmin()), values.item(values.argmax())


def share(flags: Flags, among: Flags | None = None) -> float | None:
    """Return the share of true flags, over all of them or over those that `among` marks."""
    total = flags.size if among is None else int(np.count_nonzero(among))
    return (
        int(np.count_nonzero(flags if among is None else flags & among)) / total if total else None
    )


@lru_cache(maxsize=64)
def _all_of(columns: int) -> Flags:
    return np.ones(columns, dtype=bool)


def any_per_row(flags: Flags, among: Flags | None = None, *, axes: int = 0) -> Flags:
    """Return whether each row holds a true flag, anywhere or where `among` marks a row's entries.

    A row is the last `axes` axes, or all but the first. A product of flags is their `any`, which
    itself is far slower when rows are short.
    """
    split = -axes or 1
    columns = _all_of(math.prod(flags.shape[split:])) if among is None else among.ravel()
    result: Flags = flags.reshape(*flags.shape[:split], len(columns)) @ columns
    return result


def any_per_entry(flags: Flags) -> Flags:
    """Return whether each entry is true in any row: `any(axis=0)`, but quick for short rows."""
    result = np.zeros(flags.shape[1:], dtype=bool)
    result.put(flags.ravel().nonzero()[0] % max(1, result.size), True)
    return result


def mean_of_known(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that are not None."""
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def scaled(value: float | None, factor: float) -> float | None:
    """Return the value in another unit."""
    return None if value is None else value * factor


def blocks(rows: int, points_per_row: int, points: int = 8192) -> list[slice]:
    """Cut the rows into blocks of about so many points, which stay in the processor's cache."""
    step = max(1, points // max(1, points_per_row))
    return [slice(start, start + step) for start in range(0, rows, step)]
