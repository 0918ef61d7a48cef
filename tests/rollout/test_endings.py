"""Endings that no layout maps: flags under other keys, and restarts that have no flag."""

import numpy as np
import pytest

from pytest_arthoi.rollout.restart import restart_row
from tests.rollout.samples import door, layout, refusal, rows, save, score

FROM_60 = np.arange(101) >= 60
OPTIONS = [{}, {"layout": layout()}]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize(
    ("key", "harmless", "telling"),
    [
        ("done", np.zeros(101), np.arange(101) == 100),
        ("terminated", False, True),
        ("crashed", np.zeros((101, 1), bool), FROM_60),
        ("fell", 0.0, np.nan),
        ("status", "OK", 0),
        ("failure_reason", b"", b"fall"),
        ("episode_length", 101, 60),
        ("num_valid", [101], [1]),
        ("alive", np.ones(101, bool), ~FROM_60),
    ],
)
def test_a_flag_is_refused_only_if_it_may_tell_of_an_ending(
    tmp_path, options, key, harmless, telling
):
    path = tmp_path / "r.npz"
    assert score(save(path, door() | {key: harmless}), **options) == score(door())
    assert f"{key!r} looks like" in refusal(save(path, door() | {key: telling}), **options)


def found(arrays):
    return restart_row(arrays["body_pos"], arrays["ref_body_pos"])


@pytest.mark.parametrize("row", [40, 85, 100])
def test_a_restart_is_found_through_the_noise_of_a_reset(row):
    arrays = rows(door(), np.r_[0:row, 0 : 101 - row])
    arrays["body_pos"][row:] += 0.05
    assert found(arrays) == row


def test_a_log_that_restarts_with_no_flag_is_refused_until_its_length_is_stated():
    arrays = rows(door(), np.r_[0:85, 0:16])
    assert "first pose at row 85" in refusal(arrays, layout=layout())
    assert score(arrays, layout=layout({"valid_frames": 85})) == score(rows(door(), np.s_[:85]))


def test_jumps_that_are_no_restart():
    still = door()["body_pos"][[0] * 101]
    off = (~FROM_60 & (np.arange(101) > 30))[:, None, None]
    looped = door()["body_pos"][np.r_[0:60, 0:41]]
    walks_back = door()["body_pos"][np.r_[0:50, 50:-1:-1]]
    honest = [
        {"body_pos": still + off, "ref_body_pos": still},
        door() | {"body_pos": door()["body_pos"] + off},
        {"body_pos": looped, "ref_body_pos": looped},
        door() | {"body_pos": walks_back},
        door() | {"body_pos": still},
        door() | {"body_pos": door()["body_pos"] * ~FROM_60[:, None, None]},
    ]
    assert [found(arrays) for arrays in honest] == [None] * 6


def test_no_real_rollout_restarts(shared_data):
    paths = sorted((shared_data / "g1_door").rglob("*.npz"))
    assert [found(np.load(path)) for path in paths] == [None] * 36


def test_masked_rows_are_never_scored_as_if_they_had_run():
    masked = np.ma.masked_array(door()["object_joint_pos"])
    assert score(door() | {"object_joint_pos": masked}) == score(door())
    masked[60:] = np.ma.masked
    assert "object_joint_pos cannot be read" in refusal(door() | {"object_joint_pos": masked})
