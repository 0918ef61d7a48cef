"""Training and evaluation (H27, H30, H35), all on generated preferences."""

import json

import numpy as np
import pytest
import torch

from benchmarks.humanscore import SMALL, learned_agreement
from benchmarks.humantracker_data import StandIn, shuffled_labels, smoother_wins, write_preferences
from benchmarks.humantracker_loop import frame_by_frame
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore import analytic
from pytest_arthoi.humanscore.agreement import evaluate_agreement
from pytest_arthoi.humanscore.checkpoint import load_model, read_checkpoint
from pytest_arthoi.humanscore.training import Training, best_epoch, rate_factor, train

BRIEF = Training(architecture=SMALL.model_copy(update={"dropout": 0.1}), epochs=3, batch_size=48)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    clips = tmp_path_factory.mktemp("exports")
    return clips, smoother_wins(clips, motions=100, frames=12)


@pytest.fixture
def few(generated, tmp_path):
    """The preferences of twenty motions, and the folder of their clips."""
    clips, annotations = generated
    write_preferences(tmp_path / "few", annotations[:120])
    return tmp_path / "few", clips


def test_a_small_model_learns_that_the_smoother_clip_wins(generated, tmp_path):
    clips, annotations = generated
    report = learned_agreement(tmp_path, annotations, clips, epochs=6)
    assert report["overall"]["counted"] == 120
    assert report["overall"]["preference_accuracy"] >= 0.9
    analytic_rates = {name: own["overall"] for name, own in report["analytic"].items()}
    assert analytic_rates["joint_jerk_mean"]["preference_accuracy"] == 1
    assert analytic_rates["joint_pos_mae"]["preference_accuracy"] < 0.7


def test_shuffled_labels_teach_nothing(generated, tmp_path):
    clips, annotations = generated
    report = learned_agreement(tmp_path, shuffled_labels(annotations), clips, epochs=6)
    assert report["overall"]["preference_accuracy"] == pytest.approx(0.5, abs=0.12)


def test_schedule_and_choice_of_epoch():
    factors = [rate_factor(step, 100, 0.1) for step in (0, 5, 10, 55, 100)]
    assert factors == pytest.approx([0, 0.5, 1, 0.5, 0])
    scores = [(0.7, 0.1), (0.8, 0.6), (0.8, 0.5), (0.8, 0.5)]
    history = [{"validation_accuracy": a, "validation_loss": loss} for a, loss in scores]
    assert best_epoch(history) is history[2]


def test_a_second_run_in_the_same_folder_is_refused_while_the_first_lasts(few, tmp_path):
    def start(*_):
        train(few[0], tmp_path / "run", BRIEF, clips=few[1], device="cpu", progress=start)

    with pytest.raises(ArthoiError, match="another run is writing there"):
        start()


def test_a_resumed_run_equals_an_uninterrupted_one(few, tmp_path):
    preferences, clips = few
    steps = []

    def stop_in_the_second_epoch(step, total):
        steps.append(step)
        if len(steps) == 6:
            raise KeyboardInterrupt

    options = {"clips": clips, "device": "cpu"}
    whole = train(preferences, tmp_path / "whole", BRIEF, **options)
    options["progress"] = stop_in_the_second_epoch
    with pytest.raises(KeyboardInterrupt):
        train(preferences, tmp_path / "resumed", BRIEF, **options)
    assert train(preferences, tmp_path / "resumed", BRIEF, **options) == whole
    assert steps == [*range(1, 7), *range(5, 13)]  # 2 × 84 samples make 4 batches
    for name in ("best.pt", "last.pt"):
        both = (read_checkpoint(tmp_path / run / name)["model"] for run in ("whole", "resumed"))
        torch.testing.assert_close(*both, rtol=0, atol=0)
    with pytest.raises(ArthoiError, match="differs in seed"):
        train(preferences, tmp_path / "whole", BRIEF.model_copy(update={"seed": 1}), clips=clips)


def test_commands_with_the_options_of_the_sensitivity_study(arthoi, few, tmp_path):
    preferences, clips = few
    size = ("--d-model", 8, "--num-layers", 1, "--dim-feedforward", 8, "--batch-size", 64)
    study = ("--no-contact", "--next-reference", "--context", 0.1, "--epochs", 1)
    command = ("humanscore", "train", preferences, "--out", tmp_path / "run", *size, *study)
    assert "name the folder of the exports with --clips" in arthoi(*command).err
    assert "pooling: found 'sum'" in arthoi(*command, "--pooling", "sum").err
    assert "Kept epoch 1 of 1" in arthoi(*command, "--clips", clips).out
    best = tmp_path / "run/best.pt"
    assert read_checkpoint(best)["dataset"]["feature_dim"] == 842

    command = ("humanscore", "evaluate", preferences, "--checkpoint", best, "--clips", clips)
    assert json.loads(arthoi(*command, "--json").out)["context_frames"] == 5
    assert "Agreement with 24 preferences on 4 test motions" in arthoi(*command, "--context", 1).out

    sides = {"train": range(114, 120), "test": range(114)}
    for side, numbers in sides.items():
        content = {"split": side, "record_ids": [f"record{n}" for n in numbers]}
        (preferences / f"{side}.json").write_text(json.dumps(content))
    with pytest.raises(ArthoiError, match=r"was trained on 1[56] of its test motions"):
        evaluate_agreement(load_model(best), preferences, clips=clips)


def test_only_strict_preferences_of_four_frames_count(generated, untrained, tmp_path):
    clips, annotations = generated
    own = json.loads(json.dumps(annotations[:4]))
    own[0]["preference"] = {"choice_type": "similar", "preferred_candidate_idx": None}
    for record, frames in ((own[1], 3), (own[2], 4)):
        for clip in record["candidates"]:
            clip["end_frame"] = frames
    for record in own[2:]:  # equal rewards are not correct
        record["candidates"][1]["traj_path"] = record["candidates"][0]["traj_path"]
    write_preferences(tmp_path, own)
    for side, records in (("train", []), ("test", own)):
        content = {"split": side, "record_ids": [record["record_id"] for record in records]}
        (tmp_path / f"{side}.json").write_text(json.dumps(content))
    overall = evaluate_agreement(untrained(), tmp_path, clips=clips)["overall"]
    assert (overall["counted"], overall["correct"]) == (2, 0)

    overflowing = untrained()
    overflowing.network.register_forward_hook(lambda _, __, rewards: rewards * float("nan"))
    with pytest.raises(ArthoiError, match=r"a clip of 'record2' .* reward is not finite"):
        evaluate_agreement(overflowing, tmp_path, clips=clips)


def test_a_folder_with_another_best_checkpoint_is_left_alone(few, tmp_path):
    (tmp_path / "best.pt").write_text("precious")
    with pytest.raises(ArthoiError, match=r"already holds a best\.pt"):
        train(few[0], tmp_path, BRIEF, clips=few[1])


def test_another_programs_training_json_is_left_alone(few, tmp_path):
    (tmp_path / "training.json").write_text('{"lr": 0.1}')
    with pytest.raises(ArthoiError, match="is not a report of training"):
        train(few[0], tmp_path, BRIEF, clips=few[1])
    assert (tmp_path / "training.json").read_text() == '{"lr": 0.1}'


def test_analytic_metrics_of_a_clip_equal_the_loop():
    stand_in = StandIn()
    source = stand_in.motion(40)
    clip = stand_in.rollout(source, jitter=0.01)
    still = clip | {"qvel": np.zeros((40, 35))}  # no step back
    theirs, ours = frame_by_frame(stand_in.model, still, source), analytic.merits(clip)
    assert ours["foot_contact_iou"] == pytest.approx(theirs["foot_contact_iou"])
    assert -ours["joint_jerk_rms"] == pytest.approx(theirs["joint_jerk_rms"])
    assert -ours["kpt_pos_mae"] == pytest.approx(theirs["kpt_pos_mae"], rel=0.05)
