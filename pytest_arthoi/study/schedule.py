"""Which rollouts a study expects, and which plans it refuses."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row

LISTED = "listed"
"""As `seeds`: take the manifest's rows as they stand."""


class Schedule(NamedTuple):
    rows: list[Row]
    """All that stays in the denominator, in an order that does not depend on the manifest's."""
    excluded: dict[str, str]
    """The reason for each excluded case."""
    sealed: int
    """How many private rows were left out."""
    shared_objects: list[str]
    """Objects that stand in both splits."""
    seeds: list[str] | str | None = None
    """The stated plan: the seeds, or `listed`."""


def plan(
    manifest: Sequence[Row], seeds: Iterable[object] = (), *, unsealed: bool = False
) -> Schedule:
    """Leave out excluded cases and sealed rows, and add a row for each rollout that has none.

    Each method needs every (case, condition) of the split: one rollout, or one for each of `seeds`,
    which is a list, text such as `0,1,2`, or `listed`.
    """
    reasons: dict[str, set[str]] = defaultdict(set)
    objects: dict[str, set[str]] = {"visible": set(), "private": set()}
    for row in manifest:
        if row.exclude:
            reasons[row.case].add(row.exclude)
        else:
            objects[row.split].add(row.object)
    included = [row for row in manifest if not row.exclude]
    rows = [row for row in included if unsealed or row.split == "visible"]
    sealed = len(included) - len(rows)
    methods = {row.method for row in manifest if unsealed or row.split == "visible"}
    names = _seed_names(seeds, manifest)
    rows += _owed(rows, methods, included, [] if names == [LISTED] else names)
    categories = {row.case: row.category for row in rows if row.category}
    if categories:  # A category belongs to the case, so an added row counts in its denominator.
        rows = [row._replace(category=categories.get(row.case)) for row in rows]
    # By length first, so that seed 10 follows seed 9.
    rows.sort(
        key=lambda r: (r.split == "private", r.method, r.case, r.condition, len(r.seed), r.seed)
    )
    excluded = {case: "; ".join(sorted(reasons[case])) for case in sorted(reasons)}
    shared = sorted(objects["visible"] & objects["private"])
    return Schedule(rows, excluded, sealed, shared, LISTED if names == [LISTED] else names or None)


def _seed_names(seeds: Iterable[object], manifest: Sequence[Row]) -> list[str]:
    """Spell the seeds as the manifest does. `0-4` or `[0` would be a seed without rows."""
    if not isinstance(seeds, Iterable):
        raise ArthoiError(f"seeds: found {seeds!r}; name each seed, as in [0, 1, 2]")
    names = re.findall(r"[^\s,，]+", seeds) if isinstance(seeds, str) else list(map(str, seeds))
    listed = {seed_key(seed): seed for seed in sorted({row.seed for row in manifest})}
    for name in names:
        slip = re.search(r"^\d+(-|\.\.+|[:;~–])\d|[][(){}]", name)
        if (slip and name not in listed) or (name.lower() == LISTED and len(names) > 1):
            raise ArthoiError(f"seeds: found {name!r}; name each seed, as in 0,1,2")
    if [name.lower() for name in names] == [LISTED]:
        return [LISTED]
    if names and listed.keys().isdisjoint(map(seed_key, names)):
        seen = ",".join(list(listed.values())[:10])
        raise ArthoiError(
            f"seeds: found {','.join(names)}, and the manifest has no row of such a seed; name "
            f"each seed as it does, as in {seen}"
        )
    return list({key: listed.get(key, key) for key in map(seed_key, names)}.values())


def _owed(
    rows: Sequence[Row], methods: set[str], included: Sequence[Row], seeds: list[str]
) -> list[Row]:
    tasks = {(row.split, row.case, row.condition): row.object for row in rows}
    listed = {(row.method, row.split, row.case, row.condition) for row in rows}
    keys = {(r.method, r.case, seed_key(r.seed), r.condition) for r in included if seeds}
    owed = []
    for method in methods:
        for (split, case, condition), name in tasks.items():
            absent = [s for s in seeds if (method, case, seed_key(s), condition) not in keys]
            if not absent and (method, split, case, condition) not in listed:
                absent = [""]
            owed += [Row(method, case, seed, name, "", condition, split) for seed in absent]
    return owed


def unequal_seeds(rows: Sequence[Row]) -> str | None:
    """Say where the numbers of seeds differ within a split, or return None if they do not.

    A method without any row for a case fails that case, whatever the number.
    """
    for split in ("visible", "private"):
        own = (row for row in rows if row.split == split and row.seed)
        counts = Counter((row.method, row.case, row.condition) for row in own)
        if len(set(counts.values())) > 1:
            ends = (end(counts, key=counts.__getitem__) for end in (min, max))
            return ", but ".join(f"{_named(*key)} has {counts[key]}" for key in ends)
    return None


def _named(method: str, case: str, condition: str) -> str:
    return f"{method} on {case}" + f" under {condition}" * (condition != DEFAULT_CONDITION)


def require_seed_plan(schedule: Schedule, manifest: StrPath) -> None:
    """Refuse unequal numbers of seeds without a stated plan: failed runs may have left no row."""
    if not schedule.seeds and (where := unequal_seeds(schedule.rows)):
        seen = sorted(
            {seed_key(r.seed) for r in schedule.rows if r.seed}, key=lambda s: (len(s), s)
        )
        example = ",".join(seen) if len(seen) <= 10 else "0,1,2"
        raise ArthoiError(
            f"{manifest}: the numbers of seeds differ: {where}. If runs that failed left no row, "
            f"the results would be too good. State the plan: `--seeds {example}` counts each "
            f"absent seed as failed, and `--seeds {LISTED}` takes the rows as they stand"
        )


def require_files(rows: Sequence[Row], manifest: StrPath) -> None:
    """Refuse a method of which no file is there: its paths are wrong, or its folder is absent."""
    first: dict[str, Row] = {}
    found: set[str] = set()
    for row in rows:
        if row.rollout and row.method not in found:
            first.setdefault(row.method, row)
            if os.path.exists(row.file):  # noqa: PTH110
                found.add(row.method)
    if row_of := next((row for method, row in first.items() if method not in found), None):
        raise ArthoiError(
            f"{manifest}: no file of the method {row_of.method!r} is found; the first would be "
            f"{row_of.path}. A rollout's path starts from the manifest's folder"
        )
