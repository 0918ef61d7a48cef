"""How many units a comparison of two rates needs before it gets a verdict."""

from functools import cache

import numpy as np

from pytest_arthoi.intervals import share_tied, student
from pytest_arthoi.intervals.resampling import Totals, fewest, jackknife_variance
from pytest_arthoi.metrics.utils import Floats

POWER = 0.8
MOST_UNITS = 1_000_000


@cache
def _sizes(confidence: float) -> tuple[Floats, Floats]:
    """Return the numbers of units that are tried, 2 % apart, and Student's t for each."""
    sizes = np.unique(np.geomspace(2, MOST_UNITS, 660).round())[:, None]
    return sizes, student(sizes - 1, confidence)


@np.errstate(all="ignore")
def units_needed(totals: Totals, minus: Totals, margin: float, confidence: float) -> Floats:
    """Return two rows of numbers of units, with a column per figure. NaN is no answer.

    With the first, the interval's half width h is the margin. With the second, the comparison
    gets a verdict with the chance `POWER`.

    G units gave the difference d and the variance V. With N units of the same spread, h follows
    from V (G − 1) / (N − 1) as in `intervals`. The true difference is only known to lie around d,
    so the difference that N units will give is normal around d with the variance V (1 − G / N).
    It gets a verdict above margin + h, below −margin − h, or within ±(margin − h).

    Units that all tie do not show that the next will. They get the spread that they would have if
    half a unit in G + 1 differed by 1, which is Jeffreys' estimate of that share.
    """
    from scipy.special import ndtr

    sides = [totals, minus]
    units, degrees = fewest(sides)
    sizes, t_equal = _sizes(confidence)
    variance = jackknife_variance(sides)
    tied = np.where(variance < 1e-24, 1, 2 * share_tied(sides) - 1)
    variance = np.maximum(variance, tied / (2 * (units + 1) * (units - 1)))
    error = np.sqrt(variance * (units - 1) / (sizes - 1))
    drift = np.maximum(np.sqrt(variance * (1 - units / sizes)), 1e-15)
    t = np.interp((degrees + 1) * sizes / units, sizes[:, 0], t_equal[:, 0])
    reach = np.maximum(t * error, tied * t_equal**2 / (sizes + t_equal**2))

    def chance_below(limit: Floats) -> Floats:
        return np.asarray(ndtr((limit - (totals.mean - minus.mean)) / drift))

    within = np.maximum(0, chance_below(margin - reach) - chance_below(reach - margin))
    settled = 1 - chance_below(margin + reach) + chance_below(-margin - reach) + within
    enough = np.array([reach <= margin, settled >= POWER]) & (sizes > units) & (units > 1)
    needed = np.where(enough.any(axis=1), sizes[enough.argmax(axis=1), 0], np.nan)
    return np.asarray(needed)
