"""Check each scored rollout against its row, and against the other rollouts of its case."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.hashes import digest
from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.references import Reference, compared_arrays
from pytest_arthoi.study.runner import Scores


def cross_check(scores: Scores) -> None:
    """Make invalid each rollout that disagrees with its row or its case, and type the rest.

    Without a word from the manifest, a case and condition has the longest of its references, and
    a case has the motion type of most of its rollouts. Raises `ArthoiError` if two references of
    a case and condition differ in more than their length: nothing tells which is right.
    """
    rows, types = scores.rows, scores.motion_types
    frames = scores.column("completion.scheduled_frames").tolist()

    for index in scores.scored():
        row = rows[index]
        if row.scheduled_frames not in (None, frames[index]):
            found = f"its reference has {frames[index]:.0f} frames"
            scores.reject(index, f"{found}, but scheduled_frames is {row.scheduled_frames}")
        elif row.motion_type and types[index] not in (None, row.motion_type):
            scores.reject(index, f"is {types[index]}, but motion_type is {row.motion_type}")

    type_of = _case_types(rows, types)
    tasks: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index in scores.scored():
        if types[index] in (None, type_of.get(rows[index].case)):
            tasks[rows[index].case, rows[index].condition].append(index)
        else:
            cause = f"is {types[index]}, unlike others of its case; a case has one type"
            scores.reject(index, cause)
    for indices in tasks.values():
        if len({scores.reference_hashes[index] for index in indices}) > 1:
            _one_reference(scores, indices, frames)
    types[:] = [type_of.get(row.case) for row in rows]


def _one_reference(scores: Scores, indices: Sequence[int], frames: Sequence[float]) -> None:
    rows, hashes = scores.rows, scores.reference_hashes
    timed = [index for index in indices if hashes[index][0]]
    longest = max(timed, key=lambda at: (bool(rows[at].scheduled_frames), frames[at]), default=0)
    groups: dict[str, dict[bytes, int]] = defaultdict(dict)
    for index in indices:
        if not hashes[index][0]:  # A task without a reference may draw a new goal for each seed.
            groups[seed_key(rows[index].seed)].setdefault(hashes[index], index)
        elif frames[index] == frames[longest]:
            groups[""].setdefault(hashes[index], index)
        else:
            right, own = (_read(scores, each).fps for each in (longest, index))
            if right != own:
                raise _clash(rows[longest], rows[index], f"fps is {right:g} and {own:g}")
            found = f"its reference has {frames[index]:.0f} frames, and others of its case and"
            cause = f"{found} condition {frames[longest]:.0f}; save the whole reference"
            scores.reject(index, cause)
    for group in groups.values():
        if len(group) > 1:
            _compare(scores, group)


def _compare(scores: Scores, row_of: Mapping[bytes, int]) -> None:
    """Read these references again, unless the cache knows that they agree.

    Each is compared with the first of every other set of arrays and names.
    """
    arrays = [name for name in compared_arrays() if name in scores.protocol.arrays]
    key = digest("one reference", *arrays, *sorted(row_of))
    if scores.cache.get(key, b""):
        return
    firsts: dict[str, tuple[Reference, int]] = {}
    for index in row_of.values():
        own = _read(scores, index)
        for other, at in firsts.values():
            if words := other.difference(own, arrays):
                raise _clash(scores.rows[at], scores.rows[index], words)
        firsts.setdefault(f"{own.up_axis}{own.names}{list(own.means)}", (own, index))
    scores.cache.put([(key, b"", b"agree")])


def _read(scores: Scores, index: int) -> Reference:
    file = scores.rows[index].file
    return Reference.of(read_rollout(file, keep=scores.protocol.arrays, layout=scores.layout))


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
