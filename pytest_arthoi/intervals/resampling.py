"""The spread of a mean over cases when whole objects are left out or drawn again.

`sides` is one side, or two whose difference is wanted. All figures are served at once.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Floats

RESAMPLES = 1999
_MADE_UP_FOR = 1.2
_WEIGHTS_AT_ONCE = 1 << 21


class Totals(NamedTuple):
    """Per object (row) and figure (column): the sum and the number of its cases."""

    sums: Floats
    cases: Floats

    @classmethod
    def of(cls, values: Floats, groups: NDArray[Any], count: int) -> Self:
        """Add up the rows of `values` by their group's index. NaN is a value that is absent."""
        present, width = ~np.isnan(values), values.shape[1]
        cell = (groups[:, None] * width + np.arange(width))[present]
        sums = np.bincount(cell, values[present], count * width).astype(np.float64)
        cases = np.bincount(cell, None, count * width).astype(np.float64)
        return cls(sums.reshape(count, width), cases.reshape(count, width))

    @property
    def mean(self) -> Floats:
        """Each figure's mean over all cases."""
        return np.asarray(self.sums.sum(axis=0) / self.cases.sum(axis=0))

    @property
    def objects(self) -> NDArray[np.intp]:
        """How many objects have each figure."""
        return np.asarray(np.count_nonzero(self.cases, axis=0))

    @property
    def residuals(self) -> Floats:
        """What each object's sum has above its share of the mean."""
        return self.sums - self.mean * self.cases

    def take(self, figures: NDArray[np.intp]) -> Self:
        """Return these columns."""
        return type(self)(self.sums[:, figures], self.cases[:, figures])


def fewest(sides: Sequence[Totals]) -> tuple[NDArray[np.intp], Floats]:
    """Return each figure's objects and degrees of freedom, on the side that has fewer."""
    degrees = [degrees_of_freedom(side.cases) for side in sides]
    return np.min([side.objects for side in sides], axis=0), np.min(degrees, axis=0)


def jackknife_variance(sides: Sequence[Totals]) -> Floats:
    """V = Σ (figure without object g − figure)².

    The textbook's factor (G − 1) / G is left out, which keeps V from running low on few objects.
    """
    shifts = [side.residuals / (side.cases.sum(axis=0) - side.cases) for side in sides]
    return np.asarray(((shifts[0] - sum(shifts[1:])) ** 2).sum(axis=0))


def degrees_of_freedom(cases: Floats) -> Floats:
    """ν, with 1 / ν = max(1 / (G − 1), 1 / K − 1.2 / (G − 1)): V rests on the largest objects.

    K is Bell and McCaffrey's Satterthwaite figure for V, and G − 1 on equal objects. With w an
    object's share of the cases and c = w / (1 − w), K = (Σ c)² / (Σ c² + (Σ c²)² − Σ c⁴).
    K itself would allow for large objects twice, since they also raise V above the true variance.
    The 1.2 is set by simulation: see `benchmarks/coverage.py`.
    """
    odds = cases / (cases.sum(axis=0) - cases)
    first, second, fourth = (each.sum(axis=0) for each in (odds, odds**2, (odds**2) ** 2))
    effective = np.maximum(first**2 / (second + (second**2 - fourth)), 1)
    equal = np.count_nonzero(cases, axis=0) - 1
    return np.asarray(equal / np.fmax(1, equal / effective - _MADE_UP_FOR))


def bootstrap_reach(sides: Sequence[Totals], confidence: float, seed: int) -> Floats:
    """Return the half width of the symmetric cluster bootstrap-t: s · quantile(|θ* − θ| / s*).

    Both sides get the same draws. A draw without spread has an infinite ratio.
    """
    count = len(sides[0].sums)
    generator = np.random.default_rng(seed)
    step = max(1, _WEIGHTS_AT_ONCE // count)
    ratios = []
    for start in range(0, RESAMPLES, step):
        weights = generator.multinomial(count, [1 / count] * count, min(step, RESAMPLES - start))
        shift, error = _redrawn(sides, weights.astype(np.float64))
        ratios.append(np.where(error > 0, np.abs(shift) / error, np.inf))
    ratio = np.quantile(np.concatenate(ratios), confidence, axis=0, method="higher")
    return np.asarray(ratio * _redrawn(sides, np.ones((1, count)))[1][0])


def _redrawn(sides: Sequence[Totals], weights: Floats) -> tuple[Floats, Floats]:
    """Return θ* − θ and s* for each row of `weights`, the number of times each object is drawn.

    s*² = Σ w u², where an object's influence u is a sum of terms (per draw) × (per object).
    Expanding the square leaves matrix products, with no array of draws × objects × figures.
    """
    shift: Any = 0.0
    terms = []
    for sign, side in zip((1, -1), sides, strict=False):
        residuals, cases = side.residuals, weights @ side.cases
        moved = weights @ residuals / cases
        shift = shift + sign * moved
        terms += [(sign / cases, residuals), (-sign * moved / cases, side.cases)]
    variance: Any = 0.0
    squares: Any = 0.0
    for first, second in combinations_with_replacement(terms, 2):
        product = first[0] * second[0] * (weights @ (first[1] * second[1]))
        variance = variance + (product if first is second else 2 * product)
        squares = squares + (product if first is second else 0)
    return shift, np.sqrt(np.where(variance > 1e-12 * squares, variance, 0))
