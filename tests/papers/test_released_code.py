"""The figures that seven papers' own code gives, from the inputs that their recipes describe."""

import copy
import json

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pytest_arthoi import evaluate, load_protocol, run_study


@pytest.fixture
def expected(shared_data):
    return lambda paper: json.loads((shared_data / "papers" / f"{paper}.json").read_text())


@pytest.fixture
def arctic(shared_data):
    """A perfect replay of one of the references."""

    def replay(name):
        arrays = dict(np.load(shared_data / "arctic" / f"{name}.npz"))
        sides = [key for key in arrays if key.startswith("ref_") and key != "ref_contact"]
        arrays |= {key: arrays[key].astype(float) for key in sides}
        return arrays | {key.removeprefix("ref_"): arrays[key].copy() for key in sides}

    return replay


def rotation(quat):
    return Rotation.from_quat(np.roll(quat, -1, axis=-1))


def turned(quat, rotvec):
    return np.roll((rotation(quat) * Rotation.from_rotvec(rotvec)).as_quat(), 1, axis=-1)


def ramp_of(arrays):
    return np.linspace(0, 1, len(arrays["object_root_pos"]))[:, None]


def with_links(arrays, *, hinged=True):
    """Both links at the base, and the second turned by the joint about −z."""
    for side in ("", "ref_"):
        base, angle = arrays[f"{side}object_root_quat"], arrays[f"{side}object_joint_pos"]
        arrays[f"{side}link_pos"] = np.stack([arrays[f"{side}object_root_pos"]] * 2, axis=1)
        arrays[f"{side}link_quat"] = np.stack([base, turned(base, angle * [0, 0, -hinged])], axis=1)
    return arrays


def drifting(arrays, case):
    ramp = ramp_of(arrays)
    arrays["object_root_pos"] += ramp * [case.get("dx", 0), 0, 0]
    arrays["object_root_quat"] = turned(
        arrays["object_root_quat"], ramp * [case.get("dr", 0), 0, 0]
    )
    arrays["object_joint_pos"] += ramp * case.get("dq", 0)
    if case.get("stuck"):
        arrays["object_joint_pos"][:] = arrays["object_joint_pos"][0]
    return with_links(arrays)


def end_row(record, arrays):
    return round(record["metrics"]["survival"]["seconds"] * float(arrays["fps"]))


@pytest.mark.parametrize("posed", [True, False])
def test_chord(expected, arctic, posed):
    for case in expected("chord")["cases"]:
        arrays = drifting(arctic(case["object"]), case)
        if not posed:
            del arrays["link_pos"], arrays["link_quat"]
        record = evaluate(arrays, "chord_v1")
        assert record["success"] == case["success"], case
        assert case["success"] or end_row(record, arrays) == case["end_row"], case


def test_dexmachina(expected, arctic):
    values = expected("dexmachina")
    for case in values["cases"]:
        arrays = drifting(arctic(case["object"]), case) | {
            "link_points": [values["link_points"]] * 2
        }
        metrics = evaluate(arrays, "dexmachina_v1")["metrics"]
        assert metrics["task_reward"]["mean"] == approx(case["reward"], abs=1e-5), case
        assert metrics["link_tracking"]["add_mm"] == approx(case["add_mm"], abs=1e-3), case
        # Where a ramp lands exactly on a limit, the code's float32 rounding decides one frame.
        assert metrics["sweep"]["auc"] == approx(case["auc"], abs=5e-4), case


def test_omnigrasp(expected, arctic, tmp_path):
    values, lines = expected("omnigrasp"), ["method,case,seed,object,rollout"]
    names = {
        "ttr": ("TTR", "within", "share"),
        "e_pos": ("mpjpe_g", "object_tracking", "position_mm"),
        "e_rot": ("rot_error", "object_tracking", "rotation_rad"),
        "e_vel": ("vel_dist", "object_tracking", "velocity_mm_frame"),
        "e_acc": ("accel_dist", "object_tracking", "acceleration_mm_frame2"),
    }
    for case in values["cases"]:
        arrays = drifting(arctic(name := case["object"]), case)
        arrays["object_root_pos"][:, 1] += 0.002 * np.sin(np.arange(len(ramp_of(arrays))))
        record = evaluate(arrays, "omnigrasp_v1")
        assert record["success"] == case["success"]
        for theirs, section, figure in names.values():
            assert record["metrics"][section][figure] == approx(case[theirs], rel=1e-6), case
        np.savez(tmp_path / f"{name}.npz", **arrays)
        lines.append(f"ours,{name},0,{name},{name}.npz")
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    unfiltered = copy.deepcopy(load_protocol("omnigrasp_v1").config)
    for figure in unfiltered["metrics"]["paper"]["figures"]:
        figure.pop("keep", None)
    for kept, protocol in ("successes", "omnigrasp_v1"), ("all", unfiltered):
        ledger = run_study(tmp_path / "manifest.csv", protocol, jobs=1).summary["ledger"]
        found = {names[row["figure"]][0]: row["paper"] for row in ledger if row["figure"] in names}
        assert found == approx(values["pooled_over_frames"][kept], rel=1e-7)


def test_dragmesh2(expected, arctic):
    for case in expected("dragmesh2")["cases"]:
        arrays = arctic(case["object"])
        r = arrays["ref_object_joint_pos"]
        cross = int(np.argmax(r >= (r.min() + r.max()) / 2))
        distance, action = np.full((len(r), 2), 0.05), np.zeros((len(r), 3))
        if case["leave"]:
            distance[cross - 5 if case["leave"] == "early" else -10 :][:3] = 0.15
        action[:cross:2] = 1
        arrays["object_joint_pos"] = r[0] + case["gain"] * (r - r[0])
        arrays |= {"contact_target_distance": distance, "action": action}
        record = evaluate(arrays, "dragmesh2_v1")
        metrics = record["metrics"]
        assert record["success"] == case["success"], case
        assert metrics["detachment"]["detached"] == case["detached"], case
        assert metrics["episode"]["steps"] == case["last_row"] + 1, case
        assert metrics["stroke"]["progress"] == approx(case["progress"], abs=1e-5), case
        assert metrics["control"]["clip099"] == approx(case["clip099"], abs=1e-5), case


def test_artigrasp(expected, arctic):
    for case in expected("artigrasp")["cases"]:
        arrays = arctic("laptop")
        ramp, start = ramp_of(arrays), arrays["object_root_pos"][0]
        arrays["object_joint_pos"] = ramp * case["dq"]
        arrays["object_root_pos"] = start + ramp * [case["dx"], 0, case["dz"]]
        arrays["contact_force"] = np.full(arrays["ref_contact"].shape, case["force"])
        metrics = evaluate(arrays, "artigrasp_v1")["metrics"]
        for verdict in ("articulation", "grasp"):
            assert metrics["success"][verdict]["passed"] == case[verdict], case
        assert metrics["base_displacement"]["mean_mm"] == approx(case["displacement_mm"], abs=1e-3)


def check_intermimic(arrays, points, case):
    arrays = with_links(arrays, hinged=False) | {"link_points": [points] * 2}
    record = evaluate(arrays, "intermimic_v1")
    assert (record["success"], end_row(record, arrays)) == (case["success"], case["end_row"]), case
    survival = record["metrics"]["survival"]
    assert survival["human_error_mm"] == approx(case["human_mm"], abs=1e-3), case
    assert survival["point_error_mm"] == approx(case["object_mm"], abs=1e-3), case


def test_intermimic(expected, arctic):
    values = expected("intermimic")
    for case in values["cases"]:
        arrays, rows = arctic("laptop"), slice(case["first_row"], case["first_row"] + case["rows"])
        arrays["body_pos"] += [0, 0.02, 0]
        arrays["object_root_pos"] += [0, 0.03, 0]
        arrays["contact_force"] = 5.0 * arrays["ref_contact"]
        if case["change"] == "drop":
            arrays["contact_force"][rows] = 0
        else:
            moved = "body_pos" if case["change"] == "human" else "object_root_pos"
            arrays[moved][rows, ..., 0] += case["amount"]
        check_intermimic(arrays, values["link_points"], case)


def test_intermimic_on_the_g1(expected, shared_data):
    values = expected("intermimic")
    for case in values["real"]:
        arrays = dict(np.load(shared_data / case["file"]))
        frames = len(arrays["ref_contact"])
        rows = np.arange(0, frames - 1, 50 / 30).round().astype(int)
        arrays = {k: a[rows] if a.shape[:1] == (frames,) else a for k, a in arrays.items()}
        check_intermimic(arrays | {"fps": 30}, values["link_points"], case)


HDMI_RULES = {
    "cum_body_pos_error": "robot_position",
    "cum_body_ori_error": "robot_rotation",
    "cum_body_pos_error_local": "body_position",
    "cum_body_ori_error_local": "body_rotation",
    "cum_object_pos_error": "object_position",
    "cum_object_ori_error": "object_rotation",
    "cum_lost_contact_steps": "contact",
}
HDMI_TARGETS = {
    "right_hand": ("right_wrist_yaw_link", [0, -0.6, 1.0]),
    "left_foot": ("left_ankle_roll_link", [0, -0.75, 0.1]),
}


def hdmi_end(arrays):
    """The frame at which a rule ends the rollout, if any, and the record."""
    record = evaluate(arrays, "hdmi_v1")
    ended = any(gate["passed"] is False for gate in record["gates"]["tracked"])
    return end_row(record, arrays) if ended else None, record


def test_hdmi_on_the_g1(expected, shared_data):
    for case in expected("hdmi")["real"]:
        arrays = dict(np.load(shared_data / case["file"]))
        base = rotation(arrays["object_root_quat"])
        hinge = arrays["object_root_pos"] + base.apply([0, 0.5, 0])
        panel = base * Rotation.from_rotvec(arrays["object_joint_pos"] * [0, 0, 1])
        distance = np.full(arrays["part_force"].shape, np.inf)
        for part, (body, offset) in HDMI_TARGETS.items():
            at = arrays["body_names"].tolist().index(body)
            tip = arrays["body_pos"][:, at] + rotation(arrays["body_quat"][:, at]).apply(
                [0.05, 0, 0]
            )
            gap = np.linalg.norm(tip - hinge - panel.apply(offset), axis=1)
            distance[:, arrays["part_names"].tolist().index(part)] = gap
        assert hdmi_end(arrays | {"contact_target_distance": distance})[0] == case["end_frame"], (
            case
        )


def test_hdmi_on_perturbed_rollouts(expected, shared_data):
    path = shared_data / "g1_door/stiff/push_door/damping_x1_seed0/common_rollout.npz"
    for case in expected("hdmi")["perturbed"]:
        arrays, rows = dict(np.load(path)), slice(100, 100 + case["frames"])
        arrays["ref_contact"][:] = False
        (change, _, body), amount = case["change"].partition(":"), case["amount"]
        at = body and (rows, arrays["body_names"].tolist().index(body))
        if change == "shift_all":
            arrays["body_pos"][rows, :, 0] += amount
        elif change == "shift":
            arrays["body_pos"][at] += [0, 0, amount]
        elif change == "turn":
            arrays["body_quat"][at] = turned(arrays["body_quat"][at], [0, amount, 0])
        elif change == "obj_shift":
            arrays["object_root_pos"][rows, 0] += amount
        else:
            base = arrays["object_root_quat"]
            base[rows] = turned(base[rows], [0, 0, amount])
        end, record = hdmi_end(arrays)
        assert end == case["end_frame_door_config"], case
        failed = [gate["name"] for gate in record["gates"]["base_config"] if not gate["passed"]]
        assert failed == [HDMI_RULES[rule] for rule in case["rules"]], case
        rigid = {name: array for name, array in arrays.items() if "joint" not in name}
        assert hdmi_end(rigid)[0] == case["end_frame_base_config"], case
