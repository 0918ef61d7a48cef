"""Means over seeds, then over conditions, then over cases, for many figures at once."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.intervals import Intervals, Method, intervals
from pytest_arthoi.intervals.planning import units_needed
from pytest_arthoi.intervals.resampling import Totals
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.manifest import Row

SamplingUnit: TypeAlias = Literal["object", "case", "seed"]
T = TypeVar("T", str, tuple[str, str])


def numbered(names: Iterable[T]) -> tuple[list[T], NDArray[np.intp]]:
    """Return the distinct names in order, and the index of each name among them."""
    listed = list(names)
    number = {name: index for index, name in enumerate(sorted(set(listed)))}
    return list(number), np.array([number[name] for name in listed], dtype=np.intp)


class Cell(NamedTuple):
    """Some of a split's tasks, summed up. Each array has an entry per (method, column), flat."""

    totals: Totals
    """By sampling unit."""
    objects: NDArray[np.intp]
    cases: Floats
    rollouts: Floats
    """How many have the figure."""
    scheduled: Floats


class Tasks:
    """One split's means over seeds. A task is a (case, condition), and every method has each."""

    def __init__(
        self,
        rows: Sequence[Row],
        motion_types: Sequence[str | None],
        columns: Sequence[Column],
        values: Floats,
        unit: SamplingUnit = "object",
    ) -> None:
        self.columns, self.unit = columns, unit
        self.methods, method = numbered(row.method for row in rows)
        tasks, task = numbered((row.case, row.condition) for row in rows)
        count, cell = len(tasks) * len(self.methods), task * len(self.methods) + method
        totals = Totals.of(values, cell, count)
        self._means = _means(totals).reshape(len(tasks), -1)
        self._rollouts = totals.cases.reshape(len(tasks), -1)
        self._scheduled = np.bincount(cell, None, count).reshape(len(tasks), -1)

        def of_task(of_case: dict[str, Any]) -> NDArray[Any]:
            return np.array([of_case.get(case) or "" for case, _ in tasks], dtype=object)

        self.conditions = np.array([condition for _, condition in tasks], dtype=object)
        self.motion_types = of_task(dict(zip((r.case for r in rows), motion_types, strict=True)))
        self.categories = of_task({row.case: row.category for row in rows if row.category})
        self._cases = numbered(case for case, _ in tasks)[1]
        self._objects = numbered(of_task({row.case: row.object for row in rows}))[1]
        if unit == "seed":
            seeds, seed = numbered(seed_key(row.seed) for row in rows)
            self._by_row = values, task, method, seed + (seeds[0] != "")  # 0: it has no seed
        self.kinds = self._kinds()
        self._ceilings = np.tile([column.ceiling for column in columns], len(self.methods))

    def _kinds(self) -> NDArray[np.str_]:
        """A figure without a unit that stays in [0, 1] is a rate, unless it is known to be free."""
        bounded = [not c.unit and not c.metric.endswith("idle_ratio") for c in self.columns]
        signed = (self._means < 0).any(axis=0)
        rate = np.tile(bounded, len(self.methods)) & ~(self._means > 1).any(axis=0)
        return np.select([signed, rate], ["mean", "rate"], "error")

    def cell(self, chosen: NDArray[np.bool_]) -> Cell:
        """Average the chosen tasks within each case, and add them up by sampling unit."""
        _, first, case = np.unique(self._cases[chosen], return_index=True, return_inverse=True)
        names, objects = np.unique(self._objects[chosen][first], return_inverse=True)
        by_case = Totals.of(self._means[chosen], case, len(first))
        cases = _means(by_case)
        totals = by_object = Totals.of(cases, objects, len(names))
        if self.unit == "case":
            totals = Totals.of(cases, np.arange(len(first)), len(first))
        elif self.unit == "seed":
            totals = self._by_seed(chosen, by_case.cases[case])
        return Cell(
            totals,
            by_object.objects,
            by_object.cases.sum(axis=0),
            self._rollouts[chosen].sum(axis=0),
            np.repeat(self._scheduled[chosen].sum(axis=0), len(self.columns)),
        )

    @np.errstate(all="ignore")
    def _by_seed(self, chosen: NDArray[np.bool_], conditions: Floats) -> Totals:
        """Each rollout keeps the weight that it has in the mean over cases, so the mean stays.

        A case that a method lacks altogether has no seed, and is shared among that method's seeds.
        The weights are scaled to add up to the number of equal rollouts that they are worth.
        """
        values, task, method, seed = self._by_row
        methods, count, rows = len(self.methods), seed.max() + 1, chosen[task]
        of_task = np.zeros_like(self._rollouts)
        of_task[chosen] = 1 / (self._rollouts[chosen] * conditions)
        weights = of_task.reshape(len(chosen), methods, -1)[task[rows], method[rows]]
        weights[np.isnan(values[rows])] = np.nan
        group = seed[rows] * methods + method[rows]
        sums, cases, squares = (
            Totals.of(each, group, count * methods).sums.reshape(count, -1)
            for each in (weights * values[rows], weights, weights**2)
        )
        seeds = np.setdiff1d(seed[rows], [0])
        shares = np.where(cases[seeds].any(axis=0), cases[seeds], 1)
        shares = shares / shares.sum(axis=0)
        worth = np.nan_to_num(cases.sum(axis=0) / squares.sum(axis=0))
        return Totals(*(worth * (each[seeds] + shares * each[0]) for each in (sums, cases)))

    def of_method(self, name: str) -> NDArray[np.intp]:
        """Return, for each (method, column), the index of this method's entry for that column."""
        own = self.methods.index(name) * len(self.columns) + np.arange(len(self.columns))
        return np.tile(own, len(self.methods))

    def estimate(self, cell: Cell, method: Method, confidence: float) -> Intervals:
        """Return the means over cases."""
        found = intervals(cell.totals, self.kinds.tolist(), method=method, confidence=confidence)
        return self._on_scale(found)

    def compare(self, cell: Cell, baseline: str, method: Method, confidence: float) -> Intervals:
        """Return each mean less the baseline's, with both sides resampled by the same units."""
        other = self.of_method(baseline)
        rates = (self.kinds == "rate") & (self.kinds[other] == "rate")
        kinds = np.where(rates, "rate_difference", "mean").tolist()
        minus = cell.totals.take(other)
        found = intervals(cell.totals, kinds, minus=minus, method=method, confidence=confidence)
        return self._on_scale(found)

    def more_units(self, cell: Cell, baseline: str, margin: float, confidence: float) -> Floats:
        """Return `units_needed` less the units that there are, for `success`; else NaN."""
        more = np.full((2, len(self.kinds)), np.nan)
        own = np.flatnonzero([c.metric == "success" for c in self.columns] * len(self.methods))
        if len(own) and len(cell.totals.sums) > 1:
            ours, theirs = cell.totals.take(own), cell.totals.take(self.of_method(baseline)[own])
            units = np.minimum(ours.objects, theirs.objects)
            more[:, own] = units_needed(ours, theirs, margin, confidence) - units
        return more

    def _on_scale(self, found: Intervals) -> Intervals:
        low, high = np.clip((found.low, found.high), -self._ceilings, self._ceilings)
        return found._replace(
            low=low, high=high, reason=np.char.replace(found.reason, "object", self.unit)
        )


@np.errstate(invalid="ignore")
def _means(totals: Totals) -> Floats:
    return totals.sums / totals.cases


def worst(
    each: Sequence[Intervals], strict: Sequence[Intervals], sign: Floats
) -> tuple[Intervals, NDArray[np.intp]]:
    """Return the worst of K conditions' figures, and which it is. `sign` is 1 if higher is better.

    The worst of K noisy figures looks worse than the truth, so its own interval would mislead.
    The bad end is the worst of the bad ends. The good end is the worst of the good ends of
    `strict`, the intervals at 1 − α / K, which hold all at once.
    """
    value = sign * np.array([one.value for one in each])
    bad = np.array([np.where(sign > 0, one.low, -one.high) for one in each])
    good = np.array([np.where(sign > 0, one.high, -one.low) for one in strict])
    which = np.where(np.isnan(value), np.inf, value).argmin(axis=0)
    ends = sign * np.fmin.reduce([bad, good], axis=1)
    return _spanning(sign * np.fmin.reduce(value), ends, [*each, *strict]), which


def worst_difference(value: Floats, each: Sequence[Intervals]) -> Intervals:
    """A difference of two worst figures lies between the least and the largest per condition."""
    low = np.fmin.reduce([one.low for one in each])
    high = np.fmax.reduce([one.high for one in each])
    return _spanning(value, np.array([np.minimum(low, value), np.maximum(high, value)]), each)


def _spanning(value: Floats, ends: Floats, parts: Sequence[Intervals]) -> Intervals:
    """There is an interval only if each condition that has a figure has one."""
    reason = np.where(np.isnan(ends).any(axis=0), parts[0].reason, "")
    for part in parts:
        reason = np.where((part.reason != "") & ~np.isnan(part.value), part.reason, reason)
    low, high = np.where(reason == "", np.sort(ends, axis=0), np.nan)
    return Intervals(value, low, high, reason)
