"""Choose and group the flat rows that a summary's lists hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, TypeAlias

from pytest_arthoi.study.summary import LISTS

Flat: TypeAlias = Mapping[str, Any]

_BY_SPLIT = [name for name in LISTS if name != "excluded"]


def where(rows: Iterable[Flat], **wanted: str) -> list[Flat]:
    """Return the rows that have these values."""
    return [row for row in rows if wanted.items() <= row.items()]


def picked(rows: Sequence[Flat], metrics: Iterable[str]) -> list[Flat]:
    """Return the rows of these metrics, in their order."""
    return [row for metric in metrics for row in rows if row["metric"] == metric]


def grouped(rows: Iterable[Flat], *keys: str) -> dict[Any, list[Flat]]:
    """Return the rows by their value of one key, or their values of several, in the rows' order."""
    groups: dict[Any, list[Flat]] = {}
    key_of = itemgetter(*keys)
    for row in rows:
        groups.setdefault(key_of(row), []).append(row)
    return groups


def by_split(summary: Flat) -> dict[str, Flat]:
    """Return, for each split, the summary without the other split's rows."""
    return {
        split: {**summary, **{name: where(summary[name], split=split) for name in _BY_SPLIT}}
        for split in grouped(summary["estimates"], "split")
    }


def failures_by_method(summary: Flat) -> dict[str, Counter[str]]:
    """Return how often each method fails for each reason, over all conditions."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in summary["failures"]:
        counts[row["method"]][row["reason"]] += row["count"]
    return counts
