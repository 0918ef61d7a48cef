"""D1 to D6 on rollouts whose answer is known."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pytest_arthoi import ProtocolError, RolloutError, evaluate, load_protocol
from pytest_arthoi.engine import load_protocols
from pytest_arthoi.engine.diagnostics import DIAGNOSTICS
from pytest_arthoi.metric import evaluate_many, measure
from pytest_arthoi.protocols.papers.replay import FOOT, FRAMES, REPLAY, Z, cube
from pytest_arthoi.rollout.reader import read_rollout
from tests.papers.rollouts import figures, protocol

SECONDS = np.arange(FRAMES) / 50
FINAL = load_protocol("final_metrics_v1", diagnostics=True)


def rotations(quat):
    return Rotation.from_quat(np.roll(quat, -1, axis=-1))


def test_d1_rate_and_longest_run_per_required_pair():
    rollout = REPLAY.set("ref_contact", True, np.s_[80:, 1, 0]).pressing(0, np.s_[30:40])
    rollout = rollout.set("contact_force", 2, np.s_[70:85, 1, 0])
    graph = figures(rollout, "contact_graph")
    assert [list(pair.values()) for pair in graph["pairs"]] == [
        ["right_hand", "lid", 100, 0.9, 1.2],
        ["left_hand", "base", 20, 0.25, 0.1],
    ]
    assert graph["rate"] == approx(95 / 120)
    assert graph["error"] == approx((10 + 10 + 15) / 400)


def test_d1_a_far_pair_leaves_the_mean_distance_unknown():
    gap = figures(REPLAY.apart(np.inf, np.s_[:10]), "contact_gap")
    assert (gap["mean_mm"], gap["far_share"], gap["recall"]) == (None, 0.1, 0.9)


def test_d1_forbidden_contacts_are_listed_in_the_protocol():
    rollout = REPLAY.set("contact_force", 2, np.s_[:30, 1, 0])
    config = FINAL.config
    assert evaluate(rollout, FINAL)["metrics"]["touch"] == {"forbidden_share": None}
    config["metrics"]["diagnostics"] = {"touch": {"forbidden": [{"part": "LEFT_*"}]}}
    record = evaluate(rollout, load_protocol(config, diagnostics=True))
    assert record["metrics"]["touch"] == {"forbidden_share": 0.3}
    assert record["success"]
    with pytest.raises(RolloutError, match=r"'head'; valid: right_hand, left_hand"):
        figures(rollout, "touch", forbidden=[{"part": "head"}])
    config["metrics"]["diagnostics"] = {"feet": {"max_height_m": 0.05}}
    assert load_protocol(config).signature == FINAL.signature
    config["metrics"]["diagnostics"] = {"feet": {"height": 0.05}}
    with pytest.raises(ProtocolError, match=r"metrics\.diagnostics\.feet: height: unknown key"):
        load_protocol(config)
    config["metrics"]["diagnostics"] = {"completion": {"fall_drop_m": 9}}
    with pytest.raises(ProtocolError, match="unknown diagnostic 'completion'"):
        load_protocol(config)


def test_d1_means_by_contact_what_the_protocol_does():
    config = FINAL.config
    config["metrics"]["contact"]["min_force_n"] = 6
    assert evaluate(REPLAY, FINAL)["metrics"]["contact_graph"]["rate"] == 1
    strict = evaluate(REPLAY, load_protocol(config, diagnostics=True))
    assert strict["metrics"]["contact_graph"]["rate"] == 0
    config["metrics"]["contact"]["simulation_source"] = "distance"
    by_distance = evaluate(REPLAY, load_protocol(config, diagnostics=True))
    assert by_distance["metrics"]["contact_graph"]["rate"] == 1


def test_d2_takes_the_deepest_pair_of_each_frame():
    rollout = REPLAY.apart(-0.01, np.s_[:50]).set("contact_distance", -0.03, np.s_[:10, 1, 0])
    assert figures(rollout, "penetration") == approx({"max_depth_mm": 30, "mean_depth_mm": 7})


def test_d3_an_object_is_free_if_the_reference_moves_it():
    thrown = REPLAY.pressing(0, np.s_[90:]).set("environment_force", 0, np.s_[50:])
    assert figures(thrown, "support")["float_share"] is None
    carried = thrown.moved("ref_object_root_pos", 0.3, np.s_[50:])
    assert figures(carried, "support")["float_share"] == 0.1
    assert figures(carried.having(object_free=False), "support")["float_share"] is None


def test_d3_only_a_standing_foot_skates():
    walking = REPLAY.moved("body_pos", SECONDS, np.s_[:, FOOT])
    walking = walking.moved("body_pos", 0.1, np.s_[34:, FOOT], Z)
    expected = {"foot_bodies": 1, "skating_share": 1 / 3, "sliding_mm_s": 1000}
    assert figures(walking, "feet") == approx(expected)
    assert figures(walking.without("ref_"), "feet") == approx(expected)


def test_d3_base_drift_is_from_the_first_pose_and_not_from_the_reference():
    dragged = REPLAY.moved("object_root_pos", 5).moved("object_root_pos", 0.3, np.s_[50:60])
    dragged = dragged.turned("object_root_quat", np.pi / 2, np.s_[55])
    expected = {"largest_mm": 300, "final_mm": 0, "largest_deg": 90}
    assert figures(dragged, "base_drift") == approx(expected)


def test_d4_control():
    cubic = SECONDS[:, np.newaxis] ** 3
    rollout = REPLAY.moved("body_pos", 2 * cubic).having(
        dof_pos=np.hstack([np.angle(np.exp(1j * cubic)), 0 * cubic]),
        object_joint_pos=0.1 * cubic,
        dof_vel=np.tile([2.0, 1.0], (FRAMES, 1)),
        dof_torque=np.tile(np.float32([-10.1, 4]), (FRAMES, 1)),
        dof_torque_limit=[10.1000005, np.inf],
        action=np.tile([0.99, -1.0, 0.0, 0.5], (FRAMES, 1)),
    )
    control = figures(rollout, "control")
    assert control.pop("object_joint_jerk") == approx({"hinge": 0.6})
    assert control == approx(
        {
            "body_jerk": 12,
            "dof_jerk": 3,
            "object_jerk": 0,
            "action_saturation": 0.25,
            "clip099": 1,
            "mean_power_w": 24.2,
            "energy_j": 48.4,
            "torque_saturation": 0.5,
        }
    )


def test_d5_per_link_against_scipy():
    random = np.random.default_rng(0)
    arrays = {
        side + name: random.normal(size=(1500, 2, width))
        for side in ("", "ref_")
        for name, width in (("link_pos", 3), ("link_quat", 4))
    }
    points = random.normal(size=(2, 7, 3))
    given = {**arrays, "fps": 10, "link_names": ["a", "b"], "link_points": points}
    found = figures(given, "link_tracking")["per_link"]["b"]
    turn, ref_turn = (rotations(arrays[name][:, 1]) for name in ("link_quat", "ref_link_quat"))
    offset = (arrays["link_pos"] - arrays["ref_link_pos"])[:, 1]

    def mean_mm(vectors):
        return 1000 * np.linalg.norm(vectors, axis=-1).mean()

    assert found == approx(
        {
            "position_mm": mean_mm(offset),
            "rotation_rad": (turn * ref_turn.inv()).magnitude().mean(),
            "velocity_mm_s": mean_mm(np.diff(offset, axis=0)) * 10,
            "acceleration_mm_s2": mean_mm(np.diff(offset, 2, axis=0)) * 100,
            "add_mm": mean_mm([turn.apply(p) - ref_turn.apply(p) + offset for p in points[1]]),
        }
    )


def test_local_errors_against_scipy_and_without_the_fingers():
    random = np.random.default_rng(1)
    arrays = {
        side + name: random.normal(size=(3000, 4, width))
        for side in ("", "ref_")
        for name, width in (("body_pos", 3), ("body_quat", 4))
    }
    local = []
    for side in ("", "ref_"):
        position, quat = arrays[side + "body_pos"], arrays[side + "body_quat"]
        yaw = rotations(quat[:, 1]).as_euler("ZYX")
        back, floor = (
            Rotation.from_rotvec(np.outer(-yaw[:, 0], [0, 0, 1])),
            position[:, 1] * [1, 1, 0],
        )
        local.append(
            [(back.apply(position[:, b] - floor), back * rotations(quat[:, b])) for b in range(3)]
        )
    pairs = list(zip(*local, strict=True))
    names = {"fps": 50, "body_names": ["head", "pelvis", "arm", "L_Thumb1"], "root_body": "pelvis"}
    found = measure(read_rollout(arrays | names), load_protocol(protocol(report=["posture"])))
    worst_m = np.max([np.linalg.norm(a[0] - b[0], axis=1) for a, b in pairs], axis=0)
    worst_rad = np.max([(a[1] * b[1].inv()).magnitude() for a, b in pairs], axis=0)
    assert found.value("posture.local_error_m") == approx(worst_m)
    assert found.value("posture.local_error_rad") == approx(worst_rad)


def test_chamfer_aligns_rotation_and_scale_but_keeps_shape():
    skin = REPLAY["link_pos"].mean(axis=1, keepdims=True) + cube(1)
    still = REPLAY.having(ref_skin_points=skin, skin_points=skin)
    turn = Rotation.from_rotvec([0, 0, 0.7])
    turned = still.turned("link_quat", 0.7).having(
        **{name: still[name] @ turn.as_matrix().T for name in ("skin_points", "link_pos")}
    )
    assert figures(turned, "chamfer") == approx({"human_mm": 0, "object_mm": 0}, abs=1e-6)
    # Both clouds are centred, so the best scale is Σ x·y / Σ x·x. Their Σ|y|² are 6 and 0.05.
    swollen = still.having(skin_points=skin + cube(0.1))
    scale = (1.1 * 6 + 0.05) / (1.21 * 6 + 0.05)
    expected = {"human_mm": (1.1 * scale - 1) * 0.75**0.5, "object_mm": (1 - scale) * 0.0125**0.5}
    assert figures(swollen, "chamfer") == approx({k: 1000 * v for k, v in expected.items()})


@pytest.mark.parametrize(
    ("rollout", "stage"),
    [
        (REPLAY, None),
        (REPLAY.pressing(0).apart(0.11), "reach"),
        (REPLAY.having(valid_frames=0), "reach"),
        (REPLAY.pressing(0).apart(0.09), "contact"),
        (REPLAY.pressing(0, np.s_[49:]).opening(0.5), "contact"),
        (REPLAY.opening(0.65), "actuate"),
        (REPLAY.having(valid_frames=20, termination="fall"), "actuate"),
        (REPLAY.set("object_joint_pos", 0, np.s_[60:]), "complete"),
        (REPLAY.having(valid_frames=90, termination="fall"), "complete"),
    ],
)
def test_d6_stage(rollout, stage):
    assert evaluate(rollout, FINAL)["metrics"]["stage"] == {"failed_at": stage}


def test_d6_of_a_rigid_object_follows_each_protocols_own_verdict():
    lifting = REPLAY.rigid.moved("ref_object_root_pos", 0.2, np.s_[50:], Z)
    protocols = load_protocols(["chord_v1", "omnigrasp_v1", "dexmachina_v1"], diagnostics=True)
    stages = [
        record["metrics"]["stage"]["failed_at"] for record in evaluate_many(lifting, protocols)
    ]
    assert stages == ["actuate", None, None]


def test_without_their_arrays_all_are_null():
    bare = {"fps": 50, "ref_dof_pos": np.zeros((9, 2))}
    metrics = evaluate(bare, load_protocol(protocol(), diagnostics=True))["metrics"]
    assert [
        v for name in DIAGNOSTICS for v in (metrics[name] or {}).values() if v is not None
    ] == []


@pytest.mark.parametrize("frames", [0, 1, 2, 3, FRAMES])
@pytest.mark.parametrize("size", [1, 1e200])
def test_short_and_diverging_rollouts_give_plain_json(frames, size):
    rollout = REPLAY.poking(0.02).having(valid_frames=frames, action=np.ones((FRAMES, 1)))
    rollout = rollout.having(ref_skin_points=rollout["skin_points"])
    for name in ("body_pos", "object_root_pos", "link_pos", "skin_points"):
        rollout = rollout.set(name, rollout[name][1::2] * size, np.s_[1::2])
    records = evaluate_many(rollout, load_protocols(["all"], diagnostics=True))
    scored = [record for record in records if isinstance(record, dict)]
    assert len(scored) >= 14
    assert json.loads(json.dumps(scored, allow_nan=False)) == scored
