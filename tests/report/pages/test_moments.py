"""Where "show" goes, for each kind of gate."""

from contextlib import suppress

import numpy as np
import pytest

from pytest_arthoi import RolloutError, load_protocol
from pytest_arthoi.engine import load_protocols
from pytest_arthoi.report.judgement import judgement_of, measured_under
from pytest_arthoi.rollout.reader import read_rollout
from tests.report.pages.rollouts import FINAL, RELEASED, perfect

OFF = {"above": 0.5}


def judged(arrays, protocol):
    return judgement_of(measured_under(load_protocol(protocol), read_rollout(arrays), {}))


@pytest.mark.parametrize(
    ("gate", "frames"),
    [
        ({"reduce": "longest_run_seconds", "frames": OFF, "at_most": 0.2}, (50, 69)),
        ({"reduce": "share", "frames": OFF, "at_most": 0.1}, (50, 69)),
        ({"reduce": "share", "frames": {"at_most": 0.5}, "at_least": 0.9}, (50, 69)),
        ({"reduce": "final_run_seconds", "frames": OFF, "at_most": 0.02}, (96, 100)),
        ({"reduce": "final_run_seconds", "frames": {"below": 0.5}, "at_least": 1}, (96, 100)),
        ({"reduce": "largest", "at_most": 0.5}, (60, 60)),
        ({"reduce": "mean", "at_most": 0.01}, (60, 60)),
        ({"reduce": "last", "at_most": 0.5}, (100, 100)),
        ({"reduce": "last", "at_most": 0.5, "spare_last": 2}, (98, 98)),
        ({"reduce": "largest", "at_most": 0.5, "spare_first": 100}, (100, 100)),
        ({"reduce": "share", "frames": OFF, "at_most": 0, "spare_first": 68}, (96, 100)),
        ({"signal": "human.mpjpe_global_mm", "at_most": 1}, (60, 60)),
    ],
)
def test_an_early_harmless_error_is_never_the_moment(gate, frames):
    arrays = perfect()
    arrays["body_pos"][np.r_[5:8, 50:70, 96:101], :, 0] += 0.6
    arrays["body_pos"][60, :, 0] += 0.3
    verdicts = {"near": [{"name": "far", "signal": "human.error_m"} | gate]}
    own = {"schema_version": 1, "protocol": "own", "status": "provisional", "report": ["human"]}
    (row,) = judged(arrays, {"metrics": own | {"verdicts": verdicts, "primary": "near"}}).gates
    assert (row.passed, row.frames) == (False, frames)


def test_the_joints_first_and_last_frames_decide_their_gates():
    arrays = perfect()
    arrays["object_joint_pos"][0], arrays["object_joint_pos"][-1] = -1, 0
    failed = {row.name: row.frames for row in judged(arrays, FINAL).gates if row.passed is False}
    assert failed == {"final_position": (100, 100), "head_start": (0, 0)}


def test_in_every_real_rollout_the_gap_that_is_shown_is_the_one_that_was_timed(shared_data):
    checked = 0
    for file in shared_data.glob("g1_door/*/*/*/*.npz"):
        with np.load(file) as stored:
            arrays = dict(stored)
        row = next(row for row in judged(arrays, RELEASED).gates if "gap" in row.subject)
        if row.passed is False:
            first, last = row.frames
            assert row.found == f"{(last + 1 - first) / 50:.4g} s"
            wanted, force = (
                arrays[n][first : last + 1, :, 1] for n in ("ref_contact", "contact_force")
            )
            assert (wanted & (force < 1)).any(axis=1).all()
            checked += 1
    assert checked >= 20


@pytest.mark.parametrize("method", ["soft", "stiff", "unsteady"])
def test_under_every_protocol_each_failed_gate_has_its_moment(shared_data, method):
    failed = []
    for file in shared_data.glob(f"g1_door/{method}/*/damping_x4_seed0/*.npz"):
        rollout = read_rollout(file)
        for protocol in load_protocols(["all"]):
            with suppress(RolloutError):
                rows = judgement_of(measured_under(protocol, rollout, {})).gates
                failed += [(protocol.name, row) for row in rows if row.passed is False]
    assert failed and [each for each in failed if each[1].frames is None] == []
