"""What a switch of evaluators does to each method's success rate, and to the methods' order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_arthoi.intervals import intervals
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.estimates import Settings
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.means import Tasks
from pytest_arthoi.study.rankings import ranks_of

_RATES = ("old", "new", "change")


def rankings(
    rows: Sequence[Row], old: Sequence[bool], new: Sequence[bool], settings: Settings
) -> dict[str, Any]:
    """Return each method's two rates and ranks, and its paired change with an interval."""
    before, after = np.array([old, new], dtype=float)
    values = np.stack([before, after, after - before], axis=1)
    tasks = Tasks(rows, [None] * len(rows), [Column(name) for name in _RATES], values)
    totals = tasks.cell(np.ones(len(tasks.conditions), dtype=bool)).totals
    kinds = ["rate_difference"] * len(totals.mean)
    found = intervals(totals, kinds, confidence=settings.confidence, method=settings.interval)
    olds, news = found.value[0::3].tolist(), found.value[1::3].tolist()
    old_ranks, new_ranks = ranks_of(olds), ranks_of(news)
    methods = [
        {
            "method": tasks.methods[at],
            "old": olds[at],
            "new": news[at],
            "change": change["value"],
            "low": change["low"],
            "high": change["high"],
            "old_rank": old_ranks[at],
            "new_rank": new_ranks[at],
        }
        for at, change in enumerate(found.as_json()[2::3])
    ]
    return {
        "changed": old_ranks != new_ranks,
        "confidence": settings.confidence,
        "methods": sorted(methods, key=lambda each: (each["new_rank"], each["method"])),
    }
