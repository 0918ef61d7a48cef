"""The preference files (H25), their split (H29) and the count of agreement (H30)."""

import json
from collections import Counter

import numpy as np
import pyarrow.parquet
import pytest

from benchmarks.humantracker_data import CATEGORIES, annotation, write_preferences
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.agreement import agreement
from pytest_arthoi.humanscore.preferences import Pair, read_preferences
from pytest_arthoi.humanscore.split import hold_out, read_split


def records(motions, rows=range(250), preferred=1):
    clips = [("a", "a.npz"), ("b", "b.npz")]
    return [annotation(n, motion, clips, rows, preferred) for n, motion in enumerate(motions)]


def pairs(motions):
    return [Pair.model_validate(record) for record in records(motions)]


def test_files_are_read_in_order_and_the_preferred_clip_comes_first(tmp_path):
    annotations = records([f"Daily/{n}" for n in range(5)])
    annotations[1]["preference"] = {"choice_type": "similar", "preferred_candidate_idx": None}
    for record in annotations[1:3]:
        record["candidates"].reverse()
    write_preferences(tmp_path, annotations, per_file=2)
    assert [pair.clips[0].tracker for pair in read_preferences(tmp_path)] == list("babbb")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(record_id="record0"), "record_id 'record0' was used before"),
        (lambda r: r.update(pair_id="pair0"), "pair_id 'pair0' was used before"),
        (lambda r: r.update(category="Ground"), "is in both Daily and Ground"),
        (lambda r: r.pop("motion_id"), "motion_id: is missing"),
        (lambda r: r["preference"].update(choice_type="similar"), "else null"),
        (lambda r: r["candidates"][0].update(end_frame=9), "found 9 and 250 frames"),
        (lambda r: r["candidates"][0].update(candidate_idx=1), "0 for one and 1 for the other"),
    ],
)
def test_a_bad_record_is_named(tmp_path, change, message):
    annotations = records(["Daily/walk"] * 2)
    change(annotations[1])
    write_preferences(tmp_path, annotations)
    with pytest.raises(ArthoiError, match=rf"000001\.parquet: record 1: .*{message}"):
        read_preferences(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"invalid": True}, "invalid is True, but annotation_json implies False"),
        ({"choice_type": "similar"}, "choice_type is 'similar'"),
        ({"record_idx": 3}, "expected record_idx 0"),
        ({"annotation_json": "{"}, "is not JSON"),
    ],
)
def test_columns_must_agree_with_the_annotation(tmp_path, change, message):
    write_preferences(tmp_path, records(["Daily/walk"]))
    (path,) = tmp_path.iterdir()
    (row,) = pyarrow.parquet.read_table(path).to_pylist()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | change]), path)
    with pytest.raises(ArthoiError, match=message):
        read_preferences(tmp_path)


def test_absent_and_damaged_files(tmp_path):
    with pytest.raises(ArthoiError, match="holds no hf_records_idx"):
        read_preferences(tmp_path)
    (tmp_path / "hf_records_idx_000000-000009.parquet").write_text("PAR1")
    with pytest.raises(ArthoiError, match=r"09\.parquet: is not a readable Parquet file"):
        read_preferences(tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_the_test_side_is_exact_and_shared_among_categories(seed):
    sizes = np.random.default_rng(seed).integers(1, 6, 120)
    own = pairs([f"{CATEGORIES[n % 4]}/{n}" for n, size in enumerate(sizes) for _ in range(size)])
    chosen = hold_out(own, 0.2)
    test = Counter(pair.category for pair in own if pair.motion_id in chosen)
    assert test.total() == round(0.2 * len(own))
    for category, count in Counter(pair.category for pair in own).items():
        assert abs(test[category] - 0.2 * count) < 1
    assert hold_out(own[::-1], 0.2) == chosen


def test_the_split_is_balanced():
    own = [
        Pair.model_validate(record | {"meta": {"annotator_id": "rare" if n < 10 else "common"}})
        for n, record in enumerate(records([f"Daily/{n}" for n in range(100)]))
    ]
    chosen = hold_out(own, 0.2)
    test = Counter(pair.meta.annotator_id for pair in own if pair.motion_id in chosen)
    assert test == {"rare": 2, "common": 18}


def test_a_greedy_dead_end_is_avoided():
    own = pairs([f"Daily/{n}" for n, size in enumerate([5, 5, 5, 5, 4, 3, 3]) for _ in range(size)])
    assert hold_out(own, 0.2) == {"Daily_5", "Daily_6"}


def test_no_motion_is_on_two_sides_and_bad_trajectories_are_on_none(tmp_path):
    annotations = records([f"Daily/{n // 2}" for n in range(100)])
    annotations[0]["preference"] = {"choice_type": "bad_traj", "preferred_candidate_idx": None}
    write_preferences(tmp_path, annotations)
    sides = vars(read_split(tmp_path)).values()
    assert sum(map(len, sides)) == 99
    assert sum(len({pair.motion_id for pair in side}) for side in sides) == 50


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ([0, 1], [2, 3], None),
        ([0], [1, 2, 3], "motion 'Daily_0' is on both sides"),
        ([0, 1], [2], "record 'record3' is on neither side"),
        ([0, 1], [2, 3, 4], "record 'record4' is in no Parquet file"),
        ([0, 1], None, "a stored split needs both files"),
    ],
)
def test_a_stored_split_is_used_if_it_is_sound(tmp_path, train, test, message):
    write_preferences(tmp_path, records([f"Daily/{n // 2}" for n in range(4)]))
    for side, numbers in (("train", train), ("test", test)):
        if numbers:
            content = {"split": side, "record_ids": [f"record{n}" for n in numbers]}
            (tmp_path / f"{side}.json").write_text(json.dumps(content))
    if message is None:
        assert [pair.record_id for pair in read_split(tmp_path).test] == ["record2", "record3"]
    else:
        with pytest.raises(ArthoiError, match=message):
            read_split(tmp_path)


def test_categories_weigh_the_same_and_intervals_count_motions():
    motions = [f"Daily/{n}" for n in range(8)] + ["Ground/0", "Ground/1"]
    correct = np.array([True] * 8 + [True, False])
    report = agreement(pairs(motions), correct)
    assert report["overall"]["preference_accuracy"] == 0.9
    assert report["category_mean"]["preference_accuracy"] == 0.75
    assert 0 < report["category_mean"]["low"] < 0.75 < report["category_mean"]["high"] < 1
    assert report["by_category"]["Ground"]["correct"] == 1
    assert report["by_tracker_pair"]["a|b"]["counted"] == 10
    repeated = agreement(pairs(motions * 20), np.tile(correct, 20))
    assert repeated["overall"]["low"] == pytest.approx(report["overall"]["low"], abs=0.03)
    assert agreement(pairs(motions[:9]), correct[:9])["category_mean"]["low"] is None
