"""Check each scored rollout against its row, and against the other rollouts of its case."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.manifest import seed_key
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.references import Reference
from pytest_arthoi.study.runner import Scores


def cross_check(scores: Scores) -> None:
    """Make invalid each rollout that disagrees with its row or its case, and type the rest.

    Without a word from the manifest, a case and condition has the longest of its references, and
    a case has the motion type of most of its rollouts. Raises `ArthoiError` if two references of
    a case and condition differ in more than their length: nothing tells which is right.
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

    type_of = _case_types(rows, types)
    tasks: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index in scored():
        if types[index] in (None, type_of.get(rows[index].case)):
            tasks[rows[index].case, rows[index].condition].append(index)
        else:
            cause = f"is {types[index]}, unlike others of its case; a case has one type"
            scores.reject(index, cause)
    for indices in tasks.values():
        if len({scores.reference_hashes[index] for index in indices}) > 1:
            _one_reference(scores, indices)
    types[:] = [type_of.get(row.case) for row in rows]


def _one_reference(scores: Scores, indices: Sequence[int]) -> None:
    """Each rollout is compared with the first of every other set of arrays and names."""
    rows, hashes = scores.rows, scores.reference_hashes
    row_of = {hashes[index]: index for index in indices}
    load = lru_cache(maxsize=256)(lambda name: scores.reference(row_of[name]))
    _, length, longest = max(
        (bool(rows[index].scheduled_frames), load(hashes[index]).frames, index) for index in indices
    )
    firsts: dict[str, dict[str, tuple[Reference, int]]] = defaultdict(dict)
    for index in indices:
        own = load(hashes[index])
        if own.frames not in (0, length):
            if (fps := load(hashes[longest]).fps) != own.fps:
                raise _clash(rows[longest], rows[index], f"fps is {fps:g} and {own.fps:g}")
            found = f"its reference has {own.frames} frames, and others of its case and condition"
            scores.reject(index, f"{found} {length}; save the whole reference")
            continue
        # A task without a reference may draw a new goal for each seed.
        peers = firsts["" if own.frames else seed_key(rows[index].seed)]
        for other, at in peers.values():
            if other is not own and (words := other.difference(own, scores.protocol.arrays)):
                raise _clash(rows[at], rows[index], words)
        peers.setdefault(f"{own.up_axis}{own.names}{list(own.means)}", (own, index))


def _clash(first: Row, second: Row, difference: str) -> ArthoiError:
    condition = f" under {first.condition!r}" * (first.condition != DEFAULT_CONDITION)
    files = " and ".join(f"{r.rollout} ({r.method}, seed {r.seed})" for r in (first, second))
    return ArthoiError(
        f"the case {first.case!r}{condition} has two references, in {files}: {difference}. "
        "Results on different references cannot be compared; save the same one with each "
        "rollout, or give each reference a case of its own"
    )


def _case_types(rows: Sequence[Row], found: Sequence[str | None]) -> dict[str, str | None]:
    """The files' majority, or else the manifest's. A tie leaves the case without a type."""
    types: dict[str, str | None] = {}
    for named in ([row.motion_type for row in rows], found):
        votes = Counter(zip((row.case for row in rows), named, strict=True))
        for case in {case for case, kind in votes if kind}:
            lead = votes[case, "revolute"] - votes[case, "prismatic"]
            types[case] = "revolute" if lead > 0 else "prismatic" if lead else types.get(case)
    return types
