"""Verdicts of the shipped protocol that a researcher would give, on several kinds of task."""

from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import ProtocolError, RolloutError, evaluate, load_protocol

FINAL = "final_metrics_v1"
VERSION_1 = Path(__file__).parents[1] / "stored" / "v1" / "protocol_final.yaml"
VERDICTS = ("success_a", "success_b", "outcome", "full_horizon", "contact_qualified")


class Task:
    """Five seconds. The reference moves from 1 s to 2.5 s, and its hand holds on from 0.8 s."""

    def __init__(self, kind, start, goal, fps):
        self.kind, self.start, self.goal, self.fps = kind, start, goal, fps
        self.t = np.arange(5 * fps + 1) / fps

    def way(self, keys):
        shares = np.interp(self.t, list(keys), list(keys.values()))
        return self.start + (self.goal - self.start) * shares

    def during(self, first, last=9):
        return (self.t >= first) & (self.t <= last)

    def rollout(self, q=None, r=None, touch=None, **more):
        reference = self.way(r or {1: 0, 2.5: 1})
        bodies = np.tile([[0, 0, 0.9], [0.4, 0, 1.1]], (len(self.t), 1, 1))
        wanted = self.during(0.8)[:, None, None] & [False, True, False]
        touching = wanted if touch is None else wanted & touch[:, None, None]
        return {
            "fps": self.fps,
            "body_names": ["pelvis", "hand"],
            "part_names": ["hand"],
            "link_names": ["case", "front", "grip"],
            "joint_names": ["joint"],
            "joint_types": [self.kind],
            "joint_links": ["front"],
            "ref_object_joint_pos": reference,
            "object_joint_pos": reference if q is None else self.way(q),
            "ref_body_pos": bodies,
            "body_pos": bodies,
            "ref_contact": wanted,
            "contact_force": 8.0 * touching,
            "object_actuation": np.zeros(len(self.t)),
            "object_root_pos": np.zeros((len(self.t), 3)),
            "ref_object_root_pos": np.zeros((len(self.t), 3)),
            **more,
        }


@pytest.fixture(
    params=[
        ("revolute", 0, 0.28, 50),
        ("revolute", 0.28, 0, 20),
        ("revolute", -3, -3.28, 120),
        ("prismatic", 0, 0.07, 30),
        ("prismatic", 0.07, 0, 10),
    ],
    ids=str,
)
def task(request):
    """So small that no limit in radians or metres is ever reached."""
    return Task(*request.param)


def passed(rollout, protocol=FINAL):
    verdicts = evaluate(rollout, protocol)["metrics"]["success"]
    return {name for name, verdict in verdicts.items() if verdict["passed"]}


def reason(rollout, protocol=FINAL):
    return evaluate(rollout, protocol)["failure_reason"]


def test_a_replay_passes_every_verdict(task):
    assert passed(task.rollout()) == set(VERDICTS)
    assert evaluate(task.rollout(), FINAL)["skipped_gates"] == []


@pytest.mark.parametrize(
    "q",
    [{1: 0, 2.5: 1, 3: 1, 3.3: 0}, {1: 0, 2.5: 1, 4.8: 1, 5: 0}, {1: 0, 2.5: 0.65}],
    ids=["springs back", "slams at the end", "stops short"],
)
def test_a_joint_that_ends_far_from_its_goal_passes_nothing(task, q):
    assert passed(task.rollout(q)) == set()
    assert reason(task.rollout(q)) == "final_position"
    assert reason(task.rollout(q), VERSION_1) is None


def test_falling_back_between_two_phases_fails(task):
    there_and_back = {1: 0, 2.5: 1, 4.4: 1, 4.8: 0}
    assert reason(task.rollout({1: 0, 2.5: 1, 2.8: 0}, there_and_back)) == "rest_position"
    assert reason(task.rollout({1: 0, 2.5: 1, 4.3: 1, 4.7: 0}, there_and_back)) is None


def test_opening_only_half_way_before_closing_fails(task):
    there_and_back = {1: 0, 2.5: 1, 4: 0}
    assert reason(task.rollout({1: 0, 2.5: 0.6, 4: 0}, there_and_back)) == "final_position"
    assert reason(task.rollout({1.2: 0, 2.7: 0.8, 4.2: 0}, there_and_back)) is None


@pytest.mark.parametrize("q", [{0: 1}, {2: 0.8, 2.5: 1}])
def test_a_joint_that_starts_near_its_goal_passes_nothing(task, q):
    assert passed(task.rollout(q)) == set()


def test_a_motor_helps_and_a_damper_does_not(task):
    forward = np.sign(task.goal - task.start)
    assert reason(task.rollout(object_actuation=forward * task.during(1.5, 2))) == "motor"
    assert reason(task.rollout(object_actuation=-forward * task.during(0))) is None
    bouncing = {1: 0, 1.6: 0.6, 2: 0.5, 2.5: 1}
    damping = -50 * np.gradient(task.way(bouncing), task.t)
    assert reason(task.rollout(bouncing, object_actuation=damping)) is None


def test_a_dragged_base_fails_and_a_jolt_does_not(task):
    def off(frames):
        return task.rollout(object_root_pos=np.outer(frames, [0.3, 0, 0]))

    assert passed(off(task.during(2))).isdisjoint(("success_a", "success_b"))
    assert reason(off(task.during(2))) == "object_root"
    assert reason(off(task.during(2, 2.3))) is None


def test_contact_matters_while_the_joint_needs_it(task):
    assert reason(task.rollout(touch=task.during(0, 2.6))) is None, "the hand rests lightly"
    assert reason(task.rollout(touch=task.during(0, 1.6))) is None, "it coasts"
    assert reason(task.rollout(touch=task.during(0, 1.1))) == "contact", "it is only tapped"
    assert reason(task.rollout(touch=task.during(2.8))) == "contact", "it is touched afterwards"
    waits = task.rollout({1: 0, 1.4: 0.4, 2.1: 0.4, 2.5: 1}, touch=~task.during(1.4, 2.1))
    assert reason(waits) == "contact"


def test_noise_neither_hides_a_stall_nor_makes_one():
    task, noise = Task("revolute", 0, 0.5, 200), np.random.default_rng(0).normal(0, 0.002, 1001)
    waits = task.rollout({1: 0, 1.4: 0.4, 2.1: 0.4, 2.5: 1}, touch=~task.during(1.4, 2.1))
    coasts = task.rollout(touch=task.during(0, 1.6))
    for rollout, expected in ((waits, "contact"), (coasts, None)):
        assert (
            reason(rollout | {"object_joint_pos": rollout["object_joint_pos"] + noise}) == expected
        )


def test_one_phase_without_the_hand_fails(task):
    twice = task.rollout(r={1: 0, 2.5: 1, 3: 1, 4.5: 0}, touch=task.during(0, 2.8))
    assert reason(twice) == "contact"


def test_gates_without_their_arrays_are_skipped_and_named(task):
    rollout = task.rollout()
    del rollout["object_actuation"], rollout["ref_object_root_pos"]
    record = evaluate(rollout, FINAL)
    assert (record["success"], record["skipped_gates"]) == (True, ["motor", "object_root"])
    assert evaluate(task.rollout(valid_frames=0), FINAL)["skipped_gates"] == []


def test_a_late_rollout_is_told_so(task):
    metrics = evaluate(task.rollout({3: 0, 4.5: 1}), FINAL)["metrics"]
    assert metrics["progress"]["value"] < 0.01
    delay = pytest.approx(2, abs=1.01 / task.fps)
    assert metrics["arrival"] == {"reached": True, "late": True, "delay_seconds": delay}


CHEST = """<robot name="chest">
<link name="case"/><link name="front"/><link name="post"/><link name="grip"/>
<joint name="joint" type="prismatic"><parent link="case"/><child link="front"/></joint>
<joint name="a" type="fixed"><parent link="front"/><child link="post"/></joint>
<joint name="b" type="fixed"><parent link="post"/><child link="grip"/></joint></robot>"""


def test_a_handle_at_the_end_of_a_chain_of_fixed_links(tmp_path):
    (urdf := tmp_path / "chest.urdf").write_text(CHEST)
    by_front = Task("prismatic", 0, 0.3, 50).rollout()
    by_grip = by_front | {k: np.roll(by_front[k], 1, 2) for k in ("ref_contact", "contact_force")}
    assert evaluate(by_grip, FINAL, urdf=urdf)["success"]
    assert evaluate(by_grip | {"ref_contact": by_front["ref_contact"]}, FINAL, urdf=urdf)["success"]
    ignored = evaluate(by_grip | {"contact_force": by_front["contact_force"]}, FINAL, urdf=urdf)
    assert (ignored["failure_reason"], ignored["metrics"]["contact"]["coverage"]) == ("contact", 0)
    with pytest.raises(
        RolloutError, match=r"no part on front .* only on grip.*--urdf.*link_parents"
    ):
        evaluate(by_grip, FINAL)
    with pytest.raises(RolloutError, match=r"only on grip.*does not read link_parents"):
        evaluate(by_grip, VERSION_1, urdf=urdf)


def test_the_upgrade_step_gives_the_shipped_protocol():
    """Each gate of version 2 must be stated: a new number alone does not change a rule."""
    config, shipped = load_protocol(VERSION_1).config, load_protocol(FINAL)
    config["metrics"]["schema_version"] = 2
    with pytest.raises(ProtocolError, match="final_position"):
        load_protocol(config)
    config["metrics"] |= {key: shipped.config["metrics"][key] for key in ("handling", "success")}
    assert load_protocol(config).signature == shipped.signature


@pytest.mark.parametrize(
    "gate",
    [
        {"signal": "contact.coverage", "at_least": 50},
        {"signal": "human.error_m", "frames": {"below": 2}, "reduce": "share", "at_most": 30},
    ],
)
def test_a_gate_on_a_share_refuses_a_percentage(gate):
    config = load_protocol("legacy_contact_actuation_v1").config
    config["metrics"]["verdicts"]["legacy"] = [{"name": "share", **gate}]
    with pytest.raises(ProtocolError, match="expected a share from 0 to 1"):
        load_protocol(config)
