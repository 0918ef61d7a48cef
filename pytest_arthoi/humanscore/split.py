"""Split preferences by source motion, so that no motion is on two sides (H29)."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.preferences import Pair, read_preferences
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES
from pytest_arthoi.storage.files import StrPath

TEST_SHARE = 0.2
VALIDATION_SHARE = 0.1
SEED = 42
"""Breaks ties. It is not the seed of training, so that runs with other seeds share a test side."""


@dataclass(frozen=True)
class Split:
    """The usable pairs of each side: `bad_traj` ones are left out."""

    train: list[Pair]
    validation: list[Pair]
    test: list[Pair]


def read_split(folder: StrPath) -> Split:
    """Split a folder of preferences, by its `train.json` and `test.json` where it has them."""
    pairs = read_preferences(folder)
    test = _stored_test_motions(Path(folder), pairs)
    if test is None:
        test = hold_out(pairs, TEST_SHARE)
    usable = [pair for pair in pairs if pair.choice != "bad_traj"]
    rest = [pair for pair in usable if pair.motion_id not in test]
    validation = hold_out(rest, VALIDATION_SHARE)
    return Split(
        train=[pair for pair in rest if pair.motion_id not in validation],
        validation=[pair for pair in rest if pair.motion_id in validation],
        test=[pair for pair in usable if pair.motion_id in test],
    )


def _stored_ids(path: Path) -> set[str]:
    try:
        content = json.loads(path.read_bytes())
        if content["split"] == path.stem and isinstance(content["record_ids"], list):
            return set(map(str, content["record_ids"]))
    except OSError as cause:
        raise ArthoiError(f"{path}: {cause.strerror}; a stored split needs both files") from None
    except (KeyError, RecursionError, TypeError, ValueError):
        pass
    raise ArthoiError(f'{path}: expected JSON like {{"split": "{path.stem}", "record_ids": [...]}}')


def _stored_test_motions(folder: Path, pairs: Sequence[Pair]) -> set[str] | None:
    paths = folder / "train.json", folder / "test.json"
    if not any(path.exists() for path in paths):
        return None
    train, test = map(_stored_ids, paths)
    motion = {pair.record_id: pair.motion_id for pair in pairs}
    test_motions = {motion[record] for record in test & motion.keys()}
    faults = {
        "record {!r} is in no Parquet file": (train | test) - motion.keys(),
        "record {!r} is on neither side": motion.keys() - train - test,
        "motion {!r} is on both sides": test_motions & {motion.get(record) for record in train},
    }
    for fault, names in faults.items():
        if names:
            raise ArthoiError(f"{paths[0]} and test.json: {fault.format(min(names))}")
    return test_motions


def hold_out(pairs: Sequence[Pair], share: float, seed: int = SEED) -> set[str]:
    """Return whole motions that hold round(share × records) records, balanced in each category.

    Where whole motions cannot add up to a category's quota, it takes the nearest size that they
    can make, and the next category makes up the difference.
    """
    categories: dict[str, dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        categories[pair.category][pair.motion_id].append(pair)
    quotas = _largest_remainder(Counter(pair.category for pair in pairs), share)
    chosen: set[str] = set()
    owed = 0
    for offset, (category, motions) in enumerate(sorted(categories.items())):
        wanted = quotas[category] + owed
        sums = _reachable(Counter(map(len, motions.values())))
        sizes = [size for size in range(sums.bit_length()) if sums >> size & 1]
        size = min(sizes, key=lambda size: abs(size - wanted))
        chosen |= _pick(dict(sorted(motions.items())), size, random.Random(seed + offset))
        owed = wanted - size
    return chosen


def _largest_remainder(records: Counter[str], share: float) -> dict[str, int]:
    quotas = {category: int(count * share) for category, count in records.items()}
    by_remainder = sorted(
        records, key=lambda category: (-(records[category] * share % 1), category)
    )
    for category in by_remainder[: round(records.total() * share) - sum(quotas.values())]:
        quotas[category] += 1
    return quotas


def _reachable(sizes: Counter[int]) -> int:
    """Return an integer whose bit n is set if some of the motions have n records together."""
    sums = 1
    for size in sizes.elements():
        sums |= sums << size
    return sums


def _strata(records: Sequence[Pair]) -> Counter[Hashable]:
    """Count one motion's records by everything that the split balances."""
    return Counter(
        stratum
        for pair in records
        for stratum in (
            "size",
            "category",
            ("choice", pair.tracker_pair_key, pair.choice),
            ("annotator", pair.meta.annotator_id),
            ("full", pair.frames == WINDOW_FRAMES),
            ("records per motion", len(records)),
        )
    )


def _pick(motions: Mapping[str, Sequence[Pair]], size: int, ties: random.Random) -> set[str]:
    """Add, one at a time, the motion that most lowers Σ (held − target)² / target over strata."""
    strata = [_strata(records) for records in motions.values()]
    columns = list(dict.fromkeys(stratum for counts in strata for stratum in counts))
    counts = np.array([[own[stratum] for stratum in columns] for own in strata])
    sizes = np.array([len(records) for records in motions.values()])
    target = counts.sum(axis=0) * size / sizes.sum()
    rank = np.array([ties.random() for _ in motions])
    free = np.ones(len(motions), bool)
    while lacking := size - int(sizes[~free].sum()):
        left = Counter(sizes[free].tolist())
        # Only a motion after which the others can still make up the exact size.
        fits = [
            n for n in left if n <= lacking and _reachable(left - Counter([n])) >> lacking - n & 1
        ]
        change = counts * (counts + 2 * (counts[~free].sum(axis=0) - target)) @ (1 / target)
        change[~(free & np.isin(sizes, fits))] = np.inf
        free[np.lexsort((rank, change.round(9)))[0]] = False
    return {name for name, is_free in zip(motions, free, strict=True) if not is_free}
