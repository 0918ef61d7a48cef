"""S1 and S2: which rollouts a study owes, and whether the files agree with the manifest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.runner import Scores


class Schedule(NamedTuple):
    rows: list[Row]
    """All that stays in the denominator, in an order that does not depend on the manifest's."""
    excluded: dict[str, str]
    """The reason for each excluded case."""
    sealed: int
    """How many private rows were left out."""
    shared_objects: list[str]
    """Objects that stand in both splits."""


def plan(
    manifest: Sequence[Row], seeds: Iterable[object] = (), *, unsealed: bool = False
) -> Schedule:
    """Leave out excluded cases and sealed rows, and add a row for each rollout that has none.

    A method owes every (case, condition) of the split: one rollout, or one for each of `seeds`,
    which is a list or text such as `0,1,2`.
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
    rows += _owed(rows, methods, {row.key for row in included}, _seed_names(seeds, manifest))
    categories = {row.case: row.category for row in rows if row.category}
    if categories:  # A category belongs to the case, so an added row counts in its denominator.
        rows = [row._replace(category=categories.get(row.case)) for row in rows]
    # By length first, so that seed 10 follows seed 9.
    rows.sort(
        key=lambda r: (r.split == "private", r.method, r.case, r.condition, len(r.seed), r.seed)
    )
    excluded = {case: "; ".join(sorted(reasons[case])) for case in sorted(reasons)}
    return Schedule(rows, excluded, sealed, sorted(objects["visible"] & objects["private"]))


def _seed_names(seeds: Iterable[object], manifest: Sequence[Row]) -> list[str]:
    """`0-4`, `[0` or `1` beside `01` would be a seed without rows, and fail in every case."""
    if not isinstance(seeds, Iterable):
        raise ArthoiError(f"seeds: found {seeds!r}; name each seed, as in [0, 1, 2]")
    names = re.findall(r"[^\s,，]+", seeds) if isinstance(seeds, str) else list(map(str, seeds))
    listed = {row.seed for row in manifest}
    by_number = {_unpadded(seed): seed for seed in sorted(listed)}
    for name in names:
        if name in listed:
            continue
        if re.search(r"^\d+(-|\.\.+|[:;~–])\d|[][(){}]", name):
            raise ArthoiError(f"seeds: found {name!r}; name each seed, as in 0,1,2")
        if other := by_number.get(_unpadded(name)):
            raise ArthoiError(f"seeds: found {name!r}, which the manifest writes as {other!r}")
    return list(dict.fromkeys(names))


def _unpadded(seed: str) -> str:
    return seed.removesuffix(".0").lstrip("0")


def _owed(
    rows: Sequence[Row], methods: set[str], keys: set[tuple[str, str, str, str]], seeds: list[str]
) -> list[Row]:
    tasks = {(row.split, row.case, row.condition): row.object for row in rows}
    listed = {(row.method, row.split, row.case, row.condition) for row in rows}
    owed = []
    for method in methods:
        for (split, case, condition), name in tasks.items():
            absent = [seed for seed in seeds if (method, case, seed, condition) not in keys]
            if not absent and (method, split, case, condition) not in listed:
                absent = [""]
            owed += [Row(method, case, seed, name, "", condition, split) for seed in absent]
    return owed


def cross_check(scores: Scores) -> None:
    """Make invalid each rollout that disagrees with its row or its case, and type the rest (S4).

    Without a word from the manifest, a case and condition has the longest of its references, and
    a case has the motion type of most of its rollouts.
    """
    rows, types = scores.rows, scores.motion_types
    frames = scores.column("completion.scheduled_frames").tolist()

    def scored() -> list[int]:
        return [index for index, state in enumerate(scores.states) if state == "scored"]

    for index in scored():
        row = rows[index]
        if row.scheduled_frames not in (None, frames[index]):
            found = f"its reference has {frames[index]:.0f} frames"
            scores.reject(index, f"{found}, but scheduled_frames is {row.scheduled_frames}")
        elif row.motion_type and types[index] not in (None, row.motion_type):
            scores.reject(index, f"is {types[index]}, but motion_type is {row.motion_type}")

    lengths: dict[tuple[str, str], tuple[bool, float]] = {}
    for index in scored():
        task, claim = rows[index].key[1::2], (bool(rows[index].scheduled_frames), frames[index])
        lengths[task] = max(lengths.get(task, claim), claim)
    for index in scored():
        if frames[index] != (length := lengths[rows[index].key[1::2]][1]):
            found = f"its reference has {frames[index]:.0f} frames, and others of its case"
            scores.reject(index, f"{found} and condition {length:.0f}; save the whole reference")

    type_of = _case_types(rows, types)
    for index, row in enumerate(rows):
        if types[index] not in (None, type_of.get(row.case)):
            scores.reject(
                index, f"is {types[index]}, unlike others of its case; a case has one type"
            )
        types[index] = type_of.get(row.case)


def _case_types(rows: Sequence[Row], found: Sequence[str | None]) -> dict[str, str | None]:
    """The files' majority, or else the manifest's. A tie leaves the case without a type."""
    types: dict[str, str | None] = {}
    for named in ([row.motion_type for row in rows], found):
        votes = Counter(zip((row.case for row in rows), named, strict=True))
        for case in {case for case, kind in votes if kind}:
            lead = votes[case, "revolute"] - votes[case, "prismatic"]
            types[case] = "revolute" if lead > 0 else "prismatic" if lead else types.get(case)
    return types
