"""One split's estimates and comparisons, as the flat rows of `summary.json`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.intervals import Intervals, Method
from pytest_arthoi.intervals.resampling import Floats
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils.compare import above, below
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.extensions import Flat as Flat
from pytest_arthoi.study.manifest import DEFAULT_CONDITION
from pytest_arthoi.study.means import Cell, SamplingUnit, Tasks, worst, worst_difference


class Settings(NamedTuple):
    """The protocol's `metrics.aggregation`; the defaults serve a protocol that has none."""

    interval: Method = "jackknife"
    confidence: float = 0.95
    margin: float = 0.05
    sampling_unit: SamplingUnit = "object"


class _Found(NamedTuple):
    condition: str
    estimates: Intervals
    counts: Floats
    """Objects, cases, rollouts, scheduled rollouts, sampling units and coverage."""
    comparisons: Intervals | None
    more_units: Floats | None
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
    for motion_type in ("all", *UNIT_OF):
        of_type = (tasks.motion_types == motion_type) | (motion_type == "all")
        if not of_type.any():
            continue
        for found in _by_condition(tasks, of_type, settings, baseline):
            where = {"condition": found.condition, "motion_type": motion_type}
            for column, row in _estimates(split, tasks, found, where):
                lists[column.part].append(row)
            lists["comparisons"] += _comparisons(split, tasks, found, where, baseline, settings)
        for category in sorted(set(tasks.categories[of_type]) - {""}):
            cell = tasks.cell(of_type & (tasks.categories == category))
            found = _measure("all", tasks, cell, settings, None)
            where = {"category": category, "motion_type": motion_type}
            rows = _estimates(split, tasks, found, where)
            lists["categories"] += [row for column, row in rows if column.part == "estimates"]
    return lists


def _measure(
    condition: str, tasks: Tasks, cell: Cell, settings: Settings, baseline: str | None
) -> _Found:
    how = settings.interval, settings.confidence
    estimates = tasks.estimate(cell, *how)
    width = len(tasks.columns)
    coverage = [column.metric for column in tasks.columns].index("completion.coverage")
    counts = [
        *(cell.objects, cell.cases, cell.rollouts, cell.scheduled),
        np.count_nonzero(cell.totals.cases, axis=0),
        np.repeat(estimates.value[coverage::width], width),
    ]
    comparisons = tasks.compare(cell, baseline, *how) if baseline else None
    more = tasks.more_units(cell, baseline, settings.margin, how[1]) if baseline else None
    return _Found(condition, estimates, np.array(counts), comparisons, more)


def _by_condition(
    tasks: Tasks, chosen: NDArray[np.bool_], settings: Settings, baseline: str | None
) -> Iterator[_Found]:
    yield _measure("all", tasks, tasks.cell(chosen), settings, baseline)
    if set(tasks.conditions) == {DEFAULT_CONDITION}:
        return
    names = sorted(set(tasks.conditions[chosen]))
    strict_confidence = 1 - (1 - settings.confidence) / len(names)
    each, strict = [], []
    for name in names:
        cell = tasks.cell(chosen & (tasks.conditions == name))
        each.append(_measure(name, tasks, cell, settings, baseline))
        strict.append(tasks.estimate(cell, settings.interval, strict_confidence))
    yield from each

    sign = np.tile(
        [-1.0 if c.better == "lower" else 1.0 for c in tasks.columns], len(tasks.methods)
    )
    estimates, which = worst([found.estimates for found in each], strict, sign)
    counts = np.array([found.counts for found in each])[which, :, np.arange(len(which))].T
    comparisons = more = None
    if baseline:
        value = estimates.value - estimates.value[tasks.of_method(baseline)]
        comparisons = worst_difference(value, [f.comparisons for f in each if f.comparisons])
        more = np.max([f.more_units for f in each if f.more_units is not None], axis=0)
    yield _Found(
        "worst", estimates, counts, comparisons, more, np.array(names, dtype=object)[which]
    )


def _entries(
    tasks: Tasks, found: Intervals, where: Flat
) -> Iterator[tuple[int, str, Column, Flat]]:
    """Yield each (method, column) that exists here, with its figure."""
    value, low, high = np.where(np.isnan(found[:3]), None, found[:3]).tolist()  # type: ignore[call-overload]
    reasons, motion_type = found.reason.tolist(), where["motion_type"]
    joint_unit = UNIT_OF.get(motion_type, "")
    for offset, method in enumerate(tasks.methods):
        for at, column in enumerate(tasks.columns, offset * len(tasks.columns)):
            if column.serves(motion_type) and (column.better or where.get("condition") != "worst"):
                figure = {
                    "metric": column.metric,
                    **({} if column.threshold is None else {"threshold": column.threshold}),
                    "unit": column.unit.replace("joint", joint_unit),
                    "value": value[at],
                    "low": low[at],
                    "high": high[at],
                    "reason": reasons[at] or None,
                }
                yield at, method, column, figure


def _estimates(
    split: str, tasks: Tasks, found: _Found, where: Flat
) -> Iterator[tuple[Column, Flat]]:
    objects, cases, rollouts, scheduled, units = found.counts[:5].astype(int).tolist()
    coverage = found.counts[5].tolist()
    for at, method, column, figure in _entries(tasks, found.estimates, where):
        row = {"split": split, "method": method, **where, **figure}
        row |= {"objects": objects[at], "cases": cases[at], "rollouts": rollouts[at]}
        row |= {"scheduled": scheduled[at], "coverage": coverage[at], "units": units[at]}
        if found.worst_conditions is not None:
            row["worst_condition"] = found.worst_conditions[at]
        yield column, row


def _comparisons(
    split: str, tasks: Tasks, found: _Found, where: Flat, baseline: str | None, settings: Settings
) -> Iterator[Flat]:
    if found.comparisons is None or found.more_units is None:
        return
    for at, method, column, figure in _entries(tasks, found.comparisons, where):
        if method != baseline and column.part == "estimates":
            row = {"split": split, "method": method, "baseline": baseline, **where, **figure}
            if column.metric == "success":
                row["verdict"] = verdict(row["low"], row["high"], settings.margin)
                row |= _needs(row, found.more_units[:, at], settings.margin)
            yield row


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
