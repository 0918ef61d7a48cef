"""Endings that no layout maps: flags under other keys, and restarts that have no flag."""

import numpy as np
import pytest

from tests.rollout.samples import door, layout, refusal, save, score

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


def test_masked_rows_are_never_scored_as_if_they_had_run():
    masked = np.ma.masked_array(door()["object_joint_pos"])
    assert score(door() | {"object_joint_pos": masked}) == score(door())
    masked[60:] = np.ma.masked
    assert "object_joint_pos cannot be read" in refusal(door() | {"object_joint_pos": masked})
