"""What a switch of evaluators does to each method's success rate, and to the methods' order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_arthoi.intervals import intervals
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.estimates import Settings
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.means import Tasks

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
    rates, ends = found.value.reshape(-1, 3), np.array([found.low, found.high])[:, 2::3].T
    ranks = 1 + above(rates[None, :, :2] - rates[:, None, :2], 0).sum(axis=1)  # Ties share a rank.
    methods = [
        {"method": method}
        | dict(zip(_RATES, rates[at].tolist(), strict=True))
        | {
            n: None if np.isnan(e) else float(e)
            for n, e in zip(("low", "high"), ends[at], strict=True)
        }
        | dict(zip(("old_rank", "new_rank"), ranks[at].tolist(), strict=True))
        for at, method in enumerate(tasks.methods)
    ]
    return {
        "changed": bool((ranks[:, 0] != ranks[:, 1]).any()),
        "confidence": settings.confidence,
        "methods": sorted(methods, key=lambda each: (each["new_rank"], each["method"])),
    }
