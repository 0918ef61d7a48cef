"""The manifest's rows: one for each tracker and motion, in whatever order they are imported."""

from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from pytest_arthoi.rollout.importing.listed_rows import COLUMNS, Row, file_name

Run: TypeAlias = tuple[str, str]
"""A method and a seed."""

_run_of = itemgetter("method", "seed")
_file_of = itemgetter("method", "seed", "case")
_order = itemgetter("method", "case", "seed", "rollout")


class Plan(NamedTuple):
    rows: list[Row]
    """The whole manifest."""
    files: list[str]
    """The rollouts of the runs that are being imported."""
    owed: list[Row]
    """New rows for a motion that only another import knows. They keep it in its category."""
    replaced: list[str]
    """The methods that had rows under this seed."""


def rollout_file(method: str, seed: str, motion_id: str) -> str:
    return f"rollouts/{file_name(method)}/{seed}/{file_name(motion_id)}.npz"


def _rows(runs: set[Run], categories: Mapping[str, str]) -> list[Row]:
    """Intervals resample motions, so each is an object."""
    values = (
        (method, motion, seed, motion, category, rollout_file(method, seed, motion))
        for method, seed in sorted(runs)
        for motion, category in categories.items()
    )
    return [dict(zip(COLUMNS, each, strict=True)) for each in values]


def plan_rows(earlier: list[Row], runs: set[Run], categories: Mapping[str, str]) -> Plan:
    """Put in `runs`, given each motion's category. Added columns keep their values."""
    kept = [row for row in earlier if _run_of(row) not in runs]
    before = {_order(row): row for row in earlier if _run_of(row) in runs}
    trackers = [row for row in kept if row["rollout"] == rollout_file(*_file_of(row))]
    known = {row["case"]: row["category"] for row in trackers}
    own = _rows(runs, known | dict(categories))
    new = {motion: category for motion, category in categories.items() if motion not in known}
    added = _rows(set(map(_run_of, trackers)), new)
    return Plan(
        rows=sorted(kept + added + [before.get(_order(r), {}) | r for r in own], key=_order),
        files=[row["rollout"] for row in own],
        owed=added + [row for row in own if row["case"] not in categories],
        replaced=sorted({row["method"] for row in before.values()}),
    )
