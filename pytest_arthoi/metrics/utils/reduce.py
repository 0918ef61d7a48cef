"""Reductions to plain floats, in float64. Over no values each gives None, never NaN or 0."""

from collections.abc import Iterable

import numpy as np

from pytest_arthoi.metrics.utils import Flags, Floats


def mean(values: Floats) -> float | None:
    """Return the mean of all values."""
    if not values.size:
        return None
    return float(np.add.reduce(values, axis=None, dtype=np.float64)) / values.size


def largest(values: Floats) -> float | None:
    """Return the largest value."""
    return float(values.max()) if values.size else None


def smallest(values: Floats) -> float | None:
    """Return the smallest value."""
    return float(values.min()) if values.size else None


def share(flags: Flags, among: Flags | None = None) -> float | None:
    """Return the share of true flags, over all of them or over those that `among` marks."""
    total = flags.size if among is None else int(np.count_nonzero(among))
    return (
        int(np.count_nonzero(flags if among is None else flags & among)) / total if total else None
    )


def any_per_row(flags: Flags) -> Flags:
    """Return whether each row holds a true flag. `any` is far slower when rows are short."""
    result = np.zeros(len(flags), dtype=bool)
    if flags.size:
        result[flags.ravel().nonzero()[0] // (flags.size // len(flags))] = True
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
