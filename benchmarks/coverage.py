"""How often 95 % intervals cover the truth: `python -m benchmarks.coverage [STUDIES]`.

A simulated study draws its objects, each with 1 to 8 cases of 3 seeds, or with the numbers of cases
in `LOPSIDED`. Objects differ from one another, and so do the cases of one object. The truth is the
mean over all objects there could be.
"""

import sys

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from benchmarks.timing import show
from pytest_arthoi.intervals import intervals
from pytest_arthoi.intervals.resampling import Totals

MOST_CASES, SEEDS = 8, 3
LOPSIDED = ((20, 10, 5, 1, 1, 1, 1), (100, 1, 1, 1, 1, 1, 1), (30, 30, 30, *[1] * 17))


def _effects(rng, shape, of_object, of_case):
    """A normal effect for each (object, case, study)."""
    objects, _, studies = shape
    return rng.normal(0, of_object, (objects, 1, studies)) + rng.normal(0, of_case, shape)


def _passes(rng, effects, spread, rate):
    """Each case's share of passing seeds, under a probit model whose mean is `rate`."""
    return rng.binomial(SEEDS, ndtr(ndtri(rate) * np.hypot(1, spread) + effects)) / SEEDS


def _rate(rate):
    def draw(rng, shape):
        return "rate", rate, _passes(rng, _effects(rng, shape, 0.8, 0.6), 1, rate), None

    return draw


def _whole_objects(rng, shape):
    return "rate", 0.7, (_effects(rng, shape, 1, 0) < ndtri(0.7)).astype(float), None


def _whole_objects_and_odd_seeds(rng, shape):
    """A sixth of the objects always fail. The others pass 97 % of their seeds."""
    spared = _effects(rng, shape, 1, 0) > ndtri(1 / 6)
    return "rate", 0.97 * 5 / 6, spared * rng.binomial(SEEDS, 0.97, shape) / SEEDS, None


def _difference(rng, shape):
    """Two methods find the same objects hard, and each also has objects of its own that suit it."""
    shared, spread = _effects(rng, shape, 0.8, 0.6), np.hypot(1, 0.5)
    sides = [_passes(rng, shared + _effects(rng, shape, 0.4, 0.3), spread, p) for p in (0.65, 0.5)]
    return "rate_difference", 0.15, *sides


def _rare_difference(rng, shape):
    """Both methods pass 99 % of their seeds, but one of them fails a tenth of the objects."""
    spared = _effects(rng, shape, 1, 0) > ndtri(0.1)
    first, second = rng.binomial(SEEDS, 0.99, (2, *shape)) / SEEDS
    return "rate_difference", -0.099, first * spared, second


def _skewed(rng, shape):
    """Log-normal errors, with a mean of 1."""
    return "error", 1.0, np.exp(_effects(rng, shape, 0.6, 0.4) - (0.6**2 + 0.4**2) / 2), None


DESIGNS = {
    "rate near 0.5": _rate(0.5),
    "rate near 0.9": _rate(0.9),
    "objects pass or fail as a whole": _whole_objects,
    "the same, with odd seeds": _whole_objects_and_odd_seeds,
    "paired difference": _difference,
    "difference on few objects": _rare_difference,
    "skewed error": _skewed,
}


def measure(design, objects, method, studies, seed=0):
    """Return the coverage of the intervals given, the share given, and their median width
    over that of the cluster t interval. `objects` is their number, or each one's cases."""
    rng = np.random.default_rng(seed)
    if isinstance(objects, int):
        cases = np.minimum(rng.geometric(0.3, (objects, 1, studies)), MOST_CASES)
    else:
        cases = np.tile(np.reshape(objects, (-1, 1, 1)), studies)
    objects, most, _ = shape = len(cases), cases.max(), studies
    present = np.arange(most)[:, None] < cases
    kind, truth, *sides = DESIGNS[design](rng, shape)
    totals, minus = (
        None if side is None else Totals((side * present).sum(axis=1), cases[:, 0].astype(float))
        for side in sides
    )
    found = intervals(totals, [kind] * studies, minus=minus, method=method, seed=seed)
    given = found.reason == ""
    covered = (found.low <= truth) & (truth <= found.high)

    residuals = totals.residuals - (0 if minus is None else minus.residuals)
    variance = objects / (objects - 1) * (residuals**2).sum(axis=0) / totals.cases.sum(axis=0) ** 2
    plain = np.median(2 * stdtrit(objects - 1, 0.975) * np.sqrt(variance))
    if not given.any():
        return np.nan, 0.0, np.nan
    return covered[given].mean(), given.mean(), np.median((found.high - found.low)[given]) / plain


def main(studies=4000):
    for method in ("jackknife", "bootstrap"):
        for design in DESIGNS:
            for objects in (3, 7, 20):
                coverage, given, width = measure(design, objects, method, studies)
                label = f"{method}, {design}, {objects} objects"
                default = method == "jackknife" and objects > 3
                show(f"{label}: % covered", 100 * coverage, at_least=93 if default else None)
                if given < 1:
                    show("  % of studies with an interval", 100 * given)
                if design == "paired difference":
                    show("  median width / cluster t's", width, at_most=1.3 if default else None)
    for design in DESIGNS:
        for sizes in LOPSIDED:
            coverage = measure(design, sizes, "jackknife", studies)[0]
            label = f"jackknife, {design}, {len(sizes)} objects with {sizes[:4]}… cases"
            show(f"{label}: % covered", 100 * coverage, at_least=93)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
