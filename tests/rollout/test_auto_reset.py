"""Logs of environments that reset themselves, written as Isaac Lab and mjlab step."""

import numpy as np
import pytest
import yaml

from pytest_arthoi.study.manifest import read_manifest
from tests.rollout.samples import SIMULATED, door, layout, save, score

FLAGS = {"key": ["terminated", "time_outs"], "shows_next_episode": True}
ENDS = {"termination": {"flags": {"terminated": "fall"}}}
COUNTER = FLAGS | {"counter": "time_steps", "counter_start": 1}


@pytest.fixture
def imported(arthoi, tmp_path):
    """Import perfect replays of these frames. Return each result, or the refusal."""

    def run(frames, falls=(), *, time_steps=None, **more):
        log = door() | {name: door()[name][frames] for name in SIMULATED}
        fell = np.isin(np.arange(len(frames)), falls)
        log |= {"terminated": fell, "time_outs": (frames == 0) & ~fell & (time_steps is None)}
        log |= {} if time_steps is None else {"time_steps": time_steps}
        (tmp_path / "l.yaml").write_text(yaml.safe_dump(layout(ENDS, **{"done": FLAGS} | more)))
        done = arthoi(
            "import", "batched", save(tmp_path / "log.npz", log), "--layout", tmp_path / "l.yaml",
            "--out", tmp_path, "--method", "m", "--case", "c", "--object", "o", "--replace",
        )  # fmt: skip
        if done.status:
            return done.err
        records = [score(row.path) for row in read_manifest(tmp_path / "manifest.csv")]
        assert {record["metrics"]["human"]["mpjpe_global_mm"] for record in records} == {0}
        return [(r["failure_reason"], r["metrics"]["completion"]["valid_frames"]) for r in records]

    return run


@pytest.mark.parametrize("stated", [{}, {"lag_frames": -1}])
def test_only_the_first_episode_of_a_log_written_after_each_step_lacks_frame_0(imported, stated):
    assert imported(np.r_[1:101, 0:101, 0:101, 0:3], **stated) == [(None, 100)] * 3
    assert imported(np.r_[1:40, 0:101, 0:3], [39], **stated) == [("fall", 39), (None, 100)]


def test_a_first_episode_that_falls_is_compared_with_the_next_reset():
    """The bodies are 10 cm off, so the reference does not tell which frame a row shows."""
    frames = np.r_[1:40, 0:101, 0:3]
    log = door() | {name: door()[name][frames] for name in SIMULATED}
    log["body_pos"] += [0, 0, 0.1]
    log |= {"terminated": np.arange(len(frames)) == 39, "time_outs": np.arange(len(frames)) == 140}
    human = score(log, layout=layout(ENDS, done=FLAGS))["metrics"]["human"]
    assert human["mpjpe_global_mm"] == pytest.approx(100)


def test_a_log_that_begins_with_its_reset_keeps_every_frame(imported):
    assert imported(np.r_[0:101, 0:101, 0:3]) == [(None, 101)] * 2


def test_episodes_whose_last_frame_the_reset_replaces_are_refused_until_it_is_trimmed(imported):
    frames = np.r_[1:100, 0:100, 0:100, 0:3]
    assert "`trim: {end: 1}`" in imported(frames)
    assert imported(frames, trim={"end": 1}) == [(None, 99)] * 3
    assert imported(frames, trim={"start": 1, "end": 1}) == [(None, 98)] * 3


def mjlab(steps, falls=()):
    """A perfect tracker's frames, and the command's counter, as they are after each step."""
    counter, frames, counters = 1, [], []
    for step in range(steps):
        frame = counter
        if step in falls:
            frame = counter = 0
        counter += 1
        if counter >= 101:  # The motion is over: the robot is put back, and no flag is set.
            frame = counter = 0
        frames.append(frame)
        counters.append(counter)
    return np.array(frames), np.array(counters)


def test_mjlab_is_split_by_the_counter_of_its_motion(imported):
    frames, counters = mjlab(350, falls=[140])
    recipe = {"done": COUNTER, "trim": {"start": 1, "end": 1}}
    assert imported(frames, [140], time_steps=counters, **recipe) == [
        (None, 99), ("fall", 39), (None, 99), (None, 99)
    ]  # fmt: skip
    assert "more than the 101" in imported(frames, time_steps=counters)
    assert "starts at the reference's frame 31" in imported(
        frames[30:], time_steps=counters[30:], **recipe
    )
