"""Each of a paper's figures twice: as that paper aggregates it, and by intention to treat."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from math import isclose, isnan
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from pytest_arthoi.engine.paper import Paper, PaperFigure
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import above, at_least
from pytest_arthoi.study.columns import metric_of
from pytest_arthoi.study.extensions import Flat
from pytest_arthoi.study.manifest import Row

_KEEPS = {
    "successes": "successes only",
    "common_successes": "cases that all methods pass",
    "best_trial": "best trial",
    "any_trial": "best value of any trial",
}


class _Trial(NamedTuple):
    row: Row
    motion_type: str | None
    value: float
    passed: bool
    seconds: float
    tie_break: float
    frames: float

    @property
    def task(self) -> tuple[str, str]:
        return self.row.case, self.row.condition


def paper_ledger(
    paper: Paper,
    rows: Sequence[Row],
    motion_types: Sequence[str | None],
    values: Mapping[str, Floats],
    estimates: Sequence[Flat],
) -> Iterator[Flat]:
    """Yield the ledger's rows for one split. `values` holds each figure by intention to treat."""

    def column(path: str | None, default: float) -> list[float]:
        found = values[path].tolist() if path and path in values else [default] * len(rows)
        return [default if isnan(value) else value for value in found]

    passed, seconds = [value == 1 for value in column("success", 0)], column(paper.duration, 0)
    errors = zip([0.0] * len(rows), *(column(path, 0) for path in paper.tie_break), strict=True)
    tie_break = list(map(sum, errors))
    has_worst = any(row["condition"] == "worst" for row in estimates)
    for figure in paper.figures:
        metric = metric_of(figure.figure)
        condition = "worst" if figure.conditions == "worst" and has_worst else "all"
        honest = [
            row for row in estimates if (row["metric"], row["condition"]) == (metric, condition)
        ]
        honest = [row for row in honest if row["motion_type"] == "all"] or honest
        weights = [frames - figure.differences for frames in column(figure.frames, 0)]
        parts = column(metric, float("nan")), passed, seconds, tie_break, weights
        trials = list(map(_Trial, rows, motion_types, *parts))
        kept = _by(_kept(figure, trials), lambda trial: trial.row.method)
        scheduled = _by(trials, lambda trial: trial.row.method)
        for row in honest:
            mine, owed = (
                [t for t in each[row["method"]] if row["motion_type"] in ("all", t.motion_type)]
                for each in (kept, scheduled)
            )
            value, deviation = _aggregate(figure, [t for t in mine if not isnan(t.value)])
            entry = ledger_row(figure.name, _rule(figure), value, len(owed), len(mine), row)
            yield entry | {"better": figure.better, "paper_deviation": deviation}


def ledger_row(
    name: str, rule: str, value: float | None, scheduled: int, kept: int, honest: Flat
) -> Flat:
    """Set a figure by the paper's rule beside `honest`, its estimate by intention to treat."""
    same = ("split", "method", "motion_type", "metric", "unit", "value", "low", "high", "reason")
    gap = None
    if value is not None and honest["value"] is not None:
        gap = 0.0 if isclose(value, honest["value"], rel_tol=1e-12) else value - honest["value"]
    return {
        "figure": name,
        **{key: honest[key] for key in (*same, "rollouts", "coverage")},
        "rule": rule,
        "paper": value,
        "gap": gap,
        "scheduled": scheduled,
        "dropped": scheduled - kept,
    }


def _by(trials: Iterable[_Trial], key: Callable[[_Trial], Hashable]) -> dict[Any, list[_Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def _kept(figure: PaperFigure, trials: list[_Trial]) -> list[_Trial]:
    methods = len({trial.row.method for trial in trials})
    if figure.min_seconds:
        trials = [trial for trial in trials if at_least(trial.seconds, figure.min_seconds)]
    if figure.keep in ("successes", "common_successes"):
        trials = [trial for trial in trials if trial.passed]
    if figure.keep == "common_successes":
        tasks = _by(trials, lambda trial: trial.task).values()
        trials = [t for task in tasks if len({t.row.method for t in task}) == methods for t in task]
    if figure.keep in ("best_trial", "any_trial"):
        sign = 1 if figure.better == "higher" else -1

        def merit(trial: _Trial) -> tuple[float, ...]:
            if figure.keep == "best_trial":
                return trial.seconds, trial.passed, -trial.tie_break
            return (0, 0) if isnan(trial.value) else (1, sign * trial.value)

        tasks = _by(trials, lambda trial: (trial.row.method, trial.task)).values()
        trials = [max(task, key=merit) for task in tasks]  # Of equals, `max` takes the first seed.
    return [trial for trial in trials if not figure.weighs_frames or trial.frames > 0]


def _aggregate(figure: PaperFigure, trials: list[_Trial]) -> tuple[float | None, float | None]:
    """Return the paper's figure, and the deviation over its units if it gives one."""
    conditions = [_units(figure, each) for each in _by(trials, lambda t: t.row.condition).values()]
    if not conditions:
        return None, None
    if figure.conditions == "worst":
        worst = min if figure.better == "higher" else max
        conditions = [worst(conditions, key=lambda units: fmean(*units))]
    deviation = fmean(pstdev(units) for units, _ in conditions) if figure.deviation else None
    return fmean(fmean(*units) for units in conditions), deviation


def _units(figure: PaperFigure, trials: list[_Trial]) -> tuple[list[float], list[float] | None]:
    """Return the values that are averaged, and their weights."""

    def weighted(group: list[_Trial]) -> tuple[list[float], list[float] | None]:
        weights = [trial.frames for trial in group] if figure.weighs_frames else None
        return [trial.value for trial in group], weights

    if figure.unit in ("trial", "frame"):
        return weighted(trials)
    groups = _by(trials, lambda trial: trial.task if figure.unit == "task" else trial.row.object)
    means = [fmean(*weighted(group)) for group in groups.values()]
    if figure.ratio_above is not None:
        means = [float(above(mean, figure.ratio_above)) for mean in means]
    return means, None


def _rule(figure: PaperFigure) -> str:
    steps = [
        figure.min_seconds and f"{figure.min_seconds:g} s or longer",
        _KEEPS.get(figure.keep),
        figure.weighs_frames and figure.unit != "frame" and "frames pooled",
        f"per {figure.unit}",
        figure.ratio_above is not None and f"ratio above {figure.ratio_above:g}",
        figure.conditions == "worst" and "worst condition",
    ]
    return ", ".join(step for step in steps if isinstance(step, str))
