"""Tokens, the network, mirroring and the score (H20-H24, H26, H28)."""

import json
import math
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch

from benchmarks.humanscore import padded_scorer
from benchmarks.humantracker_data import StandIn, write_rollout
from pytest_arthoi import RolloutError
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.checkpoint import load_model
from pytest_arthoi.humanscore.column import entries_of, humanscore_of, score_entries
from pytest_arthoi.humanscore.loss import bradley_terry_loss
from pytest_arthoi.humanscore.mirror import mirror
from pytest_arthoi.humanscore.network import Architecture, RewardNetwork
from pytest_arthoi.humanscore.scoring import score_trajectories
from pytest_arthoi.humanscore.tokens import feature_dim, feature_keys, join, windows

POOLINGS = ("mean", "max", "cls")


def tokens(frames, width=539):
    return np.random.default_rng(frames).standard_normal((frames, width), np.float32)


def test_published_sizes():
    assert sum(p.numel() for p in RewardNetwork(539, Architecture()).parameters()) == 3_339_521
    variants = feature_keys(), feature_keys(contact=False), feature_keys(next_reference=True)
    assert [feature_dim(keys) for keys in variants] == [539, 531, 850]


def test_positions_are_sines_and_cosines(untrained):
    pe = untrained(downsample_rate=4).network.pos_encoding.pe
    angle = 7 / 10000 ** (4 / 16)
    assert pe.shape == (1, 64, 16)
    assert pe[0, 7, 4:6].tolist() == pytest.approx([math.sin(angle), math.cos(angle)], abs=1e-6)


@pytest.mark.parametrize("rate", [1, 3])
@pytest.mark.parametrize("pooling", POOLINGS)
def test_score_equals_torchs_encoder_on_padded_windows(untrained, pooling, rate):
    model = untrained(pooling=pooling, downsample_rate=rate)
    trajectories = [tokens(frames) for frames in (1, 250, 251, 470, 37)]
    ours = [score.humanscore for score in score_trajectories(model, enumerate(trajectories))]
    assert ours == pytest.approx(list(map(padded_scorer(model.network), trajectories)), abs=1e-4)


@pytest.mark.parametrize("pooling", POOLINGS)
def test_padding_never_changes_a_reward(untrained, pooling):
    model, clips = untrained(pooling=pooling), [tokens(frames) for frames in (1, 250, 2, 249, 60)]
    alone = [model.rewards([clip])[0] for clip in clips]
    assert model.forward(clips).tolist() == pytest.approx(alone, abs=2e-6)
    assert len(set(alone)) == 5


def test_the_callers_autocast_changes_no_reward(untrained):
    model, clips = untrained(), [tokens(20)]
    with torch.autocast("cpu", torch.bfloat16):
        rewards = model.rewards(clips)
    assert rewards == model.rewards(clips)


def test_tf32_is_off_while_rewards_are_computed(untrained, request):
    matmul, model, seen = torch.backends.cuda.matmul, untrained(), []
    name, on, off = ("fp32_precision", "tf32", "ieee")
    if not hasattr(matmul, name):  # before torch 2.9
        name, on, off = ("allow_tf32", True, False)
    request.addfinalizer(partial(setattr, matmul, name, getattr(matmul, name)))
    setattr(matmul, name, on)
    model.network.register_forward_hook(lambda *_: seen.append(getattr(matmul, name)))
    model.rewards([tokens(3)])
    assert (seen, getattr(matmul, name)) == ([off], on)


def test_a_full_gpu_gets_one_message(untrained):
    def run_out(*_):
        raise torch.OutOfMemoryError

    model = untrained()
    model.network.register_forward_hook(run_out)
    with pytest.raises(ArthoiError, match="the GPU has too little free memory"):
        model.rewards([tokens(3)])


def test_scoring_stops_before_the_first_non_finite_token(untrained):
    broken = tokens(300)
    broken[260, 100] = np.nan
    cut, whole = score_trajectories(untrained(), enumerate([broken, broken[:260]]))
    assert (cut.nonfinite_frame, cut.window_frames, whole.nonfinite_frame) == (260, [250, 10], None)
    assert cut.humanscore == pytest.approx(whole.humanscore, abs=1e-4)
    with pytest.raises(RolloutError, match="clip: has no finite first frame"):
        list(score_trajectories(untrained(), [("clip", broken[260:])]))


@pytest.mark.parametrize("options", [{}, {"contact": False}, {"next_reference": True}])
def test_mirroring_twice_gives_back_the_input(options):
    keys = feature_keys(**options)
    clip = tokens(9, feature_dim(keys))
    assert not np.array_equal(mirror(clip, keys), clip)
    np.testing.assert_array_equal(mirror(mirror(clip, keys), keys), clip)


def test_mirror_by_hand():
    def flipped(key):
        return mirror(np.arange(1, feature_dim([key]) + 1, dtype=np.float32), [key]).tolist()

    legs_and_waist = [7, -8, -9, 10, 11, -12, 1, -2, -3, 4, 5, -6, -13, -14, 15]
    assert flipped("action") == [*legs_and_waist, 23, -24, -25, 19, 20, 21, 22, 16, -17, -18]
    assert flipped("joint_pos")[15:22] == [23, -24, -25, 26, -27, 28, -29]
    assert flipped("foot_force") == [4, -5, 6, 1, -2, 3]
    assert flipped("next_ref2acu_gv_vel") == [1, -2, -3]
    assert flipped("next_ref2acu_kpt_cvel")[6:12] == [-25, 26, -27, 28, -29, 30]
    assert flipped("next_ref2acu_kpt_pose")[16:24] == [65, -66, 67, 68, -69, 70, -71, -72]


def test_loss_by_hand():
    a, b, prefers = torch.tensor([math.log(9), 0.0]), torch.zeros(2), torch.tensor([True, False])
    loss = bradley_terry_loss(a, b, prefers, tie_weight=0.5, temperature=2)
    assert loss.item() == pytest.approx((math.log(4 / 3) + 0.5 * math.log(2)) / 1.5)
    assert bradley_terry_loss(a[1:], b[1:], prefers[1:], tie_weight=0).item() == 0


def test_rewards_and_losses_equal_humantrackers(shared_data):
    data = shared_data / "humantracker"
    expected = json.loads((data / "expected.json").read_text())
    model = load_model(data / "untrained_small.pt")
    keys = model.feature_keys
    for tracker, results in expected["trackers"].items():
        for entry, score in score_entries(model, entries_of(data / tracker)):
            theirs = results["humanscore"][entry.motion_id]
            flipped = model.rewards(windows(mirror(join(entry.read(keys), keys), keys)))
            assert score.window_frames == theirs["window_frames"]
            assert score.window_rewards == pytest.approx(theirs["window_rewards"], abs=1e-5)
            assert flipped == pytest.approx(theirs["window_rewards_flipped"], abs=1e-5)
            assert score.humanscore == pytest.approx(theirs["humanscore"], abs=1e-4)
    for case in expected["loss_cases"]:
        tensors = (torch.tensor(case[name]) for name in ("reward_a", "reward_b", "is_preference"))
        settings = {name: case[name] for name in ("tie_weight", "temperature")}
        assert bradley_terry_loss(*tensors, **settings).item() == pytest.approx(case["loss"])


def test_command(arthoi, checkpoint, untrained, tmp_path):
    stand_in = StandIn()
    blocks = stand_in.rollout(stand_in.motion(8))
    command = ("humanscore", "score", tmp_path, "--checkpoint", checkpoint)
    path = write_rollout(tmp_path, "one", "Daily/walk", blocks)
    expected = padded_scorer(untrained().network)(join(blocks, feature_keys()))
    assert json.loads(arthoi(*command, "--json").out) == {"Daily_walk": pytest.approx(expected)}
    assert arthoi(*command).out == f"{expected:6.2f}  Daily_walk\n"
    assert "Missing option '--checkpoint'" in arthoi(*command[:3]).err
    assert "device 'abacus' cannot be used" in arthoi(*command, "--device", "abacus").err
    with pytest.raises(RolloutError, match="has no ht_tokens"):
        humanscore_of(checkpoint)(path)

    write_rollout(tmp_path, "two", "Daily/walk", blocks, truncated_nonfinite_at=8)
    path.unlink()
    assert "choose one with --tracker" in arthoi(*command).err
    assert f"{path}: is absent" in arthoi(*command, "--tracker", "one").err
    assert "scored on the 8 frames before" in arthoi(*command, "--tracker", "two").err


def test_without_torch_the_message_names_the_extra():
    script = "import sys; sys.modules['torch'] = None; from pytest_arthoi.cli import main; main()"
    arguments = ["humanscore", "score", "export", "--checkpoint", "model.pt"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.endswith("pip install 'pytest-arthoi[humanscore]'\n")
