"""Intervals over cases and over seeds, and the units that settle a comparison.

`python -m benchmarks.sampling [STUDIES]`. Each simulated study is one column of the study's own
`Tasks`, so that all are served at once.
"""

import sys

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.timing import show
from pytest_arthoi.intervals import intervals
from pytest_arthoi.intervals.planning import units_needed
from pytest_arthoi.intervals.resampling import Totals
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.means import Tasks

MARGIN = 0.05
FIGURES = ("rate near 0.5", "rate near 0.9", "paired difference", "skewed error")
DESIGNS = {
    # The unit, each case's number of seeds, and the spread between cases and between seeds.
    "3 cases": ("case", [3] * 3, 0.8, 0),
    "7 cases": ("case", [3] * 7, 0.8, 0),
    "20 cases": ("case", [3] * 20, 0.8, 0),
    "1 case, 10 episodes": ("seed", [10], 0, 0),
    "1 case, 50 episodes": ("seed", [50], 0, 0),
    "5 cases, 20 episodes each": ("seed", [20] * 5, 0.8, 0),
    "3 cases with 50, 10 and 5 episodes": ("seed", [50, 10, 5], 0.8, 0),
    "10 cases, 3 trained policies": ("seed", [3] * 10, 0.8, 0.5),
    "10 cases, 10 trained policies": ("seed", [10] * 10, 0.8, 0.5),
}


def coverage(design, figure, studies):
    """Over cases, the truth is the mean of all such cases; over seeds, that of these cases."""
    unit, seeds, of_case, of_seed = DESIGNS[design]
    rng = np.random.default_rng(0)
    case, seed = np.array([(c, s) for c, count in enumerate(seeds) for s in range(count)]).T
    shared, sides, truths = rng.normal(0, of_case, (len(seeds), studies)), [], []
    for rate in {"rate near 0.9": (0.9,), "paired difference": (0.65, 0.5)}.get(figure, (0.5,)):
        ease = shared + rng.normal(0, of_case / 2, shared.shape)
        own = rng.normal(0, of_seed, (max(seeds), studies))[seed] + rng.normal(
            size=(len(case), studies)
        )
        noise, total = np.hypot(1, of_seed), np.sqrt(1 + of_seed**2 + 1.25 * of_case**2)
        if figure == "skewed error":
            sides.append(np.exp(0.6 * (ease[case] + own)))
            these, every = np.exp(0.6 * ease + 0.18 * noise**2), np.exp(0.18 * total**2)
        else:
            sides.append(ease[case] + own < ndtri(rate) * total)
            these, every = ndtr((ndtri(rate) * total - ease) / noise), rate
        truths.append(these.mean(axis=0) if unit == "seed" else every)
    pairs = list(zip(map(str, case), map(str, seed), strict=True))
    rows = [Row(method, *pair, "one", "") for method in "ab"[: len(sides)] for pair in pairs]
    columns = [Column("figure", "m" * (figure == "skewed error"))] * studies
    tasks = Tasks(rows, [None] * len(rows), columns, np.concatenate(sides).astype(float), unit)
    cell, how = tasks.cell(np.ones(len(seeds), dtype=bool)), ("jackknife", 0.95)
    found = tasks.compare(cell, "b", *how) if sides[1:] else tasks.estimate(cell, *how)
    truth = truths[0] - sum(truths[1:])
    return np.mean((found.low[:studies] <= truth) & (truth <= found.high[:studies]))


def _units(rng, gain, shape):
    """Two methods' rates over 3 seeds. They find the same units hard."""
    ease = rng.normal(0, 1, shape)
    rates = (ndtr(ndtri(p) * 1.5 + ease + rng.normal(0, 0.5, shape)) for p in (0.5 + gain, 0.5))
    return np.array([rng.binomial(3, rate) / 3 for rate in rates])


def _totals(sides, present):
    return [Totals(side * present, present * np.ones_like(side)) for side in sides]


def _compared(sides, count):
    """Return whether the first `count` units of each study settle it, and their half width."""
    totals, minus = _totals(sides, np.arange(sides.shape[1])[:, None] < count)
    found = intervals(totals, ["rate_difference"] * sides.shape[2], minus=minus)
    within = (found.low >= -MARGIN) & (found.high <= MARGIN)
    return (found.low > MARGIN) | (found.high < -MARGIN) | within, (found.high - found.low) / 2


def settling(gain, units, studies, most=8000):
    """Give each inconclusive study the further units that it asks for, up to `most` in all.

    Return the median number to narrow it, and the median half width with them. Then the median
    number to settle it, and the shares that are settled with them and with a tenth of them.
    """
    rng = np.random.default_rng(0)
    pilot = _units(rng, gain, (units, studies))
    pilot = pilot[..., ~_compared(pilot, units)[0]]
    narrow, settle = np.fmin(units_needed(*_totals(pilot, 1), MARGIN, 0.95), most)
    grown = np.concatenate([pilot, _units(rng, gain, (most - units, len(settle)))], axis=1)
    width = np.median(_compared(grown, narrow)[1])
    shares = [_compared(grown, units + (settle - units) / part)[0].mean() for part in (1, 10)]
    return np.median(narrow) - units, width, np.median(settle) - units, *shares


def main(studies=4000):
    for design in DESIGNS:
        for figure in FIGURES:
            covered = 100 * coverage(design, figure, studies)
            show(f"{design}, {figure}: % covered", covered, at_least=93)
    for gain in (0, 0.1, 0.2):
        for units in (7, 20):
            narrow, width, settle, settled, tenth = settling(gain, units, studies // 10)
            show(f"true difference {gain}, {units} units: more units to narrow", narrow)
            show("  half width with them, points", 100 * width)
            show("  more units to settle", settle)
            show("  % settled with them", 100 * settled, at_least=70)
            show("  % settled with a tenth of them", 100 * tenth)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
