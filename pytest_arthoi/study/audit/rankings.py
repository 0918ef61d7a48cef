"""A2 under `--rankings`: what the switch does to each method's success rate, and to their order."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pytest_arthoi.engine.header import Aggregation
from pytest_arthoi.intervals import cluster_interval
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.study.manifest import Row


def case_rates(rows: Sequence[Row], passed: Sequence[bool]) -> dict[str, dict[str, float]]:
    """Return each method's rate per case: over seeds, then over the case's conditions (S3)."""
    seeds: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for row, success in zip(rows, passed, strict=True):
        seeds[row.method, row.case][row.condition].append(success)
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    for (method, case), conditions in seeds.items():
        rates[method][case] = fmean(map(fmean, conditions.values()))
    return rates


def rankings(
    rows: Sequence[Row], old: Sequence[bool], new: Sequence[bool], aggregation: Aggregation | None
) -> dict[str, Any]:
    """Return each method's two rates and ranks, and its paired change with an interval (S5)."""
    objects = {row.case: row.object for row in rows}
    before, after = case_rates(rows, old), case_rates(rows, new)
    methods: list[dict[str, Any]] = []
    for method, cases in before.items():
        changes = [after[method][case] - rate for case, rate in cases.items()]
        low, high = cluster_interval(
            changes,
            [objects[case] for case in cases],
            kind="rate_difference",
            confidence=aggregation.confidence if aggregation else 0.95,
            method=aggregation.interval if aggregation else "jackknife",
        )
        rates = {"old": fmean(cases.values()), "new": fmean(after[method].values())}
        methods.append(
            {"method": method, **rates, "change": fmean(changes), "low": low, "high": high}
        )
    for each in methods:
        for side in ("old", "new"):  # Equal rates share a rank.
            each[f"{side}_rank"] = 1 + sum(bool(above(o[side], each[side])) for o in methods)
    return {
        "changed": any(each["old_rank"] != each["new_rank"] for each in methods),
        "confidence": aggregation.confidence if aggregation else 0.95,
        "methods": sorted(methods, key=lambda each: (each["new_rank"], each["method"])),
    }
