"""One split's estimates and comparisons, as the flat rows of `summary.json`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.intervals import Intervals, Method
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import above, below
from pytest_arthoi.study.extensions import Flat
from pytest_arthoi.study.manifest import DEFAULT_CONDITION
from pytest_arthoi.study.means import Cell, SamplingUnit, Tasks, worst, worst_difference


class Settings(NamedTuple):
    """The protocol's `metrics.aggregation`; the defaults serve a protocol that has none."""

    interval: Method = "jackknife"
    confidence: float = 0.95
    margin: float = 0.05
    sampling_unit: SamplingUnit = "object"


class _Found(NamedTuple):
    """What a condition or a category shows. Each array has an entry per (method, column)."""

    where: dict[str, str]
    estimates: Intervals
    counts: Floats
    """Objects, cases, rollouts, scheduled rollouts, sampling units and coverage."""
    comparisons: Intervals | None = None
    more_units: Floats | None = None
    worst_conditions: NDArray[Any] | None = None


def verdict(low: float | None, high: float | None, margin: float) -> str:
    """Place the whole interval of a difference of success rates against ± margin."""
    if low is None or high is None:
        return "inconclusive"
    if above(low, margin):
        return "superior"
    if below(high, -margin):
        return "inferior"
    return "inconclusive" if below(low, -margin) or above(high, margin) else "equivalent"


def summarise_split(
    split: str, tasks: Tasks, settings: Settings, baseline: str | None
) -> dict[str, list[Flat]]:
    """Return the rows of `estimates`, `comparisons`, `categories`, `sweeps` and the like."""
    lists: dict[str, list[Flat]] = defaultdict(list)
    estimator = _Estimator(split, tasks, settings, baseline)
    measured: dict[bytes, list[_Found]] = {}  # Often, all tasks have one type.
    for motion_type in ("all", *UNIT_OF):
        chosen = (tasks.motion_types == motion_type) | (motion_type == "all")
        if chosen.any() and chosen.tobytes() not in measured:
            measured[chosen.tobytes()] = [
                *estimator.by_condition(chosen),
                *estimator.by_category(chosen),
            ]
        for found in measured.get(chosen.tobytes(), ()):
            for name, row in estimator.rows(found, motion_type):
                lists[name].append(row)
    return lists


class _Estimator(NamedTuple):
    """Makes the rows of one split."""

    split: str
    tasks: Tasks
    settings: Settings
    baseline: str | None

    def measure(self, cell: Cell, **where: str) -> _Found:
        tasks, (method, confidence, margin, _) = self.tasks, self.settings
        estimates, width = tasks.estimate(cell, method, confidence), len(tasks.columns)
        coverage = [column.metric for column in tasks.columns].index("completion.coverage")
        counts = [
            *(cell.objects, cell.cases, cell.rollouts, cell.scheduled),
            cell.totals.objects,
            np.repeat(estimates.value[coverage::width], width),
        ]
        if not self.baseline or "category" in where:
            return _Found(where, estimates, np.array(counts))
        comparisons = tasks.compare(cell, self.baseline, method, confidence)
        more = tasks.more_units(cell, self.baseline, margin, confidence)
        return _Found(where, estimates, np.array(counts), comparisons, more)

    def by_category(self, chosen: NDArray[np.bool_]) -> Iterator[_Found]:
        categories = self.tasks.categories
        for name in sorted(set(categories[chosen]) - {""}):
            yield self.measure(self.tasks.cell(chosen & (categories == name)), category=name)

    def by_condition(self, chosen: NDArray[np.bool_]) -> Iterator[_Found]:
        tasks = self.tasks
        yield self.measure(tasks.cell(chosen), condition="all")
        if set(tasks.conditions) == {DEFAULT_CONDITION}:
            return
        names = sorted(set(tasks.conditions[chosen]))
        cells = {name: tasks.cell(chosen & (tasks.conditions == name)) for name in names}
        each = [self.measure(cell, condition=name) for name, cell in cells.items()]
        yield from each

        confidence = 1 - (1 - self.settings.confidence) / len(names)
        strict = [tasks.estimate(c, self.settings.interval, confidence) for c in cells.values()]
        signs = [-1.0 if column.better == "lower" else 1.0 for column in tasks.columns]
        sign = np.tile(signs, len(tasks.methods))
        estimates, which = worst([found.estimates for found in each], strict, sign)
        counts = np.array([found.counts for found in each])[which, :, np.arange(len(which))].T
        comparisons = more = None
        if self.baseline:
            value = estimates.value - estimates.value[tasks.of_method(self.baseline)]
            comparisons = worst_difference(value, [f.comparisons for f in each if f.comparisons])
            more = np.max([f.more_units for f in each if f.more_units is not None], axis=0)
        conditions = np.array(names, dtype=object)[which]
        yield _Found({"condition": "worst"}, estimates, counts, comparisons, more, conditions)

    def rows(self, found: _Found, motion_type: str) -> Iterator[tuple[str, Flat]]:
        """Yield the rows of each (method, column) that exists here, each after its list's name."""
        split, tasks, settings, baseline = self
        is_category, is_worst = "category" in found.where, found.worst_conditions is not None
        columns = [
            (column, found.where | column.described(motion_type))
            if column.serves(motion_type)
            and (column.better or not is_worst)
            and (column.part == "estimates" or not is_category)
            else None
            for column in tasks.columns
        ]
        estimates = found.estimates.as_json()
        comparisons = found.comparisons and found.comparisons.as_json()
        objects, cases, rollouts, scheduled, units = found.counts[:5].astype(int).tolist()
        coverage = found.counts[5].tolist()
        for at, (method, shown) in enumerate(product(tasks.methods, columns)):
            if shown is None:
                continue
            column, about = shown
            row = {"split": split, "method": method, **about, **estimates[at]}
            row |= {"objects": objects[at], "cases": cases[at], "rollouts": rollouts[at]}
            row |= {"scheduled": scheduled[at], "coverage": coverage[at], "units": units[at]}
            if found.worst_conditions is not None:
                row["worst_condition"] = found.worst_conditions[at]
            yield "categories" if is_category else column.part, row
            if comparisons and method != baseline and column.part == "estimates":
                row = {"split": split, "method": method, "baseline": baseline}
                row |= about | comparisons[at]
                if column.metric == "success" and found.more_units is not None:
                    row["verdict"] = verdict(row["low"], row["high"], settings.margin)
                    row |= _needs(row, found.more_units[:, at], settings.margin)
                yield "comparisons", row


def _needs(row: Flat, more_units: Floats, margin: float) -> Flat:
    """What an inconclusive comparison resolves, and the further units that it needs, rounded."""
    if row["verdict"] != "inconclusive" or row["low"] is None:
        return dict.fromkeys(("resolution", "more_units_to_margin", "more_units"))
    resolution = min(1.0, max(row["value"] - row["low"], row["high"] - row["value"]))
    narrow, settle = (None if np.isnan(n) else int(float(f"{n:.2g}")) for n in more_units)
    narrow = narrow if resolution > margin else 0
    if row["condition"] == "worst":  # It spans all conditions' intervals, which may never agree.
        settle = None
    return {"resolution": resolution, "more_units_to_margin": narrow, "more_units": settle}
