"""Files that do not mean what they say get the right result, or a refusal with the line for it."""

import re

import numpy as np
import pytest
import yaml

from pytest_arthoi import RolloutError, evaluate
from pytest_arthoi.inspection import inspect_rollout
from pytest_arthoi.rollout.checks import Checks
from pytest_arthoi.rollout.reader import read_rollout
from tests.rollout.samples import (
    FINAL,
    SIMULATED,
    assert_same,
    door,
    refusal,
    rows,
    save,
    score,
    without,
)

T = np.arange(101)
NAMES = ["pelvis", "head", "right_hand", "left_hand", "left_foot", "right_foot", "chest"]
JOINTS = ("object_joint_pos", "ref_object_joint_pos")
BODIES = ("body_pos", "ref_body_pos")
BASES = ("object_root_pos", "ref_object_root_pos")


def walker():
    """Seven swinging bodies walk 1 m. The simulated ones are each up to 2 cm off."""
    stance = [[0, 0, 0.9], [0, 0, 1.6], [0.4, -0.3, 1.2], [0.1, 0.3, 0.9], [0, 0.1, 0.05],
              [0, -0.1, 0.05], [0.05, 0, 1.3]]  # fmt: skip
    phase = np.random.default_rng(0).uniform(0, 6, (2, 7, 3))
    time = T[:, None, None] / 100
    reference = stance + time * [0.8, 0.6, 0] + [0.15, 0.05, 0.02] * np.sin(8 * time + phase[0])
    turns = door()["body_quat"][:, [0] * 7] + 0.2 * np.sin(phase[1, :, :1] * [1, 2, 3, 4])
    return door() | {
        "body_names": NAMES,
        "ref_body_pos": reference,
        "body_pos": reference + 0.02 * np.sin(5 * time + phase[1]),
        "ref_body_quat": turns,
        "body_quat": turns + 0.01,
    }


def changed(change, *names, base=None):
    base = base or walker()
    return base | {name: change(base[name]) for name in names}


def fallen():
    return changed(lambda bodies: bodies - (T >= 75)[:, None, None] * [0, 0, 0.45], "body_pos")


def y_up(arrays, names=BODIES):
    return changed(lambda bodies: bodies[..., [0, 2, 1]] * [1, 1, -1], *names, base=arrays)


def with_first(arrays, *names):
    """More bodies in front, which stand at the origin."""
    still = np.zeros((101, len(names), 3))
    arrays = changed(lambda bodies: np.concatenate([still, bodies], axis=1), *BODIES, base=arrays)
    return without(arrays, "body_quat", "ref_body_quat") | {"body_names": [*names, *NAMES]}


def unturned(arrays):
    return without(arrays, "body_quat", "ref_body_quat")


def drawer(metres=0.08):
    return changed(lambda q: q * metres / -1.5, *JOINTS) | {"joint_types": ["prismatic"]}


def crank():
    return walker() | {"joint_types": ["continuous"]}


def with_base():
    base, turn = np.tile([1.0, 0.5, 0.8], (101, 1)), np.tile([0.8, 0, 0, 0.6], (101, 1))
    turns = {"object_root_quat": turn, "ref_object_root_quat": turn}
    return walker() | turns | {BASES[0]: base + 0.01, BASES[1]: base}


def latched():
    """A latch turns by a third of the door's angle."""
    arrays = changed(lambda q: q * [1, 1 / 3], *JOINTS) | {"joint_names": ["hinge", "latch"]}
    return arrays | {"joint_types": ["revolute"] * 2, "joint_links": ["panel"] * 2}


def reaching():
    """The pelvis stays put, and no body moves by more than 13 cm."""
    return changed(lambda a: a[0] + (a - a[0]) * 0.13 * (np.arange(7) > 0)[:, None], *BODIES)


def planted():
    feet = np.isin(NAMES, ["left_foot", "right_foot"])[:, None]
    return changed(lambda a: np.where(feet, a[0], a), *BODIES)


def line_of(message):
    return yaml.safe_load(re.search("in a layout(?::|, as in) `(.*?)`", message)[1])


def ending(record):
    return record["failure_reason"], record["metrics"]["completion"]["valid_frames"]


def xyzw(quaternions):
    return np.roll(quaternions, -1, -1)


def mixed_signs():
    forces = walker()["contact_force"] * np.where(T < 50, 1, -1)[:, None, None]
    return walker() | {"contact_force": forces}


SETTLED = {
    "restart": ("restart", rows(walker(), T % 85), rows(walker(), T[:85])),
    "restart in the last row": ("restart", rows(walker(), T % 100), rows(walker(), T[:100])),
    "restart of four bodies": ("restart", rows(door(), T % 85), rows(door(), T[:85])),
    "restart at a random frame": (
        "restart", rows(walker(), np.r_[0:85, 30:46]), rows(walker(), T[:85])),
    "world and table": ("root", with_first(fallen(), "world", "table"), unturned(fallen())),
    "world with no name": (
        "root", without(with_first(fallen(), "world"), "body_names"),
        without(unturned(fallen()), "body_names")),
    "a fixed first body": ("root", with_first(fallen(), "stage"), unturned(fallen())),
    "y up": ("up_axis", y_up(fallen()), fallen()),
    "y up with no names": (
        "up_axis", without(y_up(fallen()), "body_names"), without(fallen(), "body_names")),
    "bodies in mm": ("unit", changed(lambda a: 1000 * a, "body_pos"), walker()),
    "reference in cm": ("unit", changed(lambda a: 100 * a, "ref_body_pos"), walker()),
    "joint in degrees": ("unit", changed(np.degrees, JOINTS[0]), walker()),
    "weak joint in degrees": (
        "unit", changed(lambda q: np.degrees(q / 5), JOINTS[0]),
        changed(lambda q: q / 5, JOINTS[0])),
    "reference in degrees": ("unit", changed(np.degrees, JOINTS[1]), walker()),
    "continuous in degrees": ("unit", changed(np.degrees, *JOINTS, base=crank()), crank()),
    "drawer in cm": ("unit", changed(lambda q: 100 * q, *JOINTS, base=drawer()), drawer()),
    "simulated drawer in cm": (
        "unit", changed(lambda q: 100 * q, JOINTS[0], base=drawer()), drawer()),
    "bodies reordered": (
        "body_order", changed(lambda a: a[:, ::-1], "body_pos", "body_quat"), walker()),
    "the reference's bodies reordered": (
        "body_order", changed(lambda a: a[:, ::-1], "ref_body_pos", "ref_body_quat"), walker()),
    "hands swapped": (
        "body_order", changed(lambda a: a[:, [0, 1, 3, 2, 4, 5, 6]], "body_pos", "body_quat"),
        walker()),
    "xyzw": ("quaternion_order", changed(xyzw, "body_quat"), walker()),
    "reference in xyzw": ("quaternion_order", changed(xyzw, "ref_body_quat"), walker()),
    "all quaternions in xyzw": (
        "quaternion_order", changed(xyzw, "body_quat", "object_root_quat", base=with_base()),
        with_base()),
    "all simulated lengths in cm": (
        "unit", changed(lambda a: 100 * a, "body_pos", "object_root_pos", base=with_base()),
        with_base()),
    "the base in mm on both sides": (
        "unit", changed(lambda a: 1000 * a, *BASES, base=with_base()), with_base()),
    "reference in degrees, beside a weak run": (
        "unit", changed(np.degrees, JOINTS[1], base=changed(lambda q: q / 3, JOINTS[0])),
        changed(lambda q: q / 3, JOINTS[0])),
    "joints swapped": (
        "body_order", changed(lambda q: q[:, ::-1], JOINTS[0], base=latched()), latched()),
    "restart of a small reach": (
        "restart", rows(reaching(), np.r_[0:90, 1:12]), rows(reaching(), T[:90])),
    "world, and feet that stay put": (
        "root", with_first(planted(), "world", "table"), unturned(planted())),
    "world and terrain before a pelvis that stays put": (
        "root", with_first(reaching(), "world", "terrain"), unturned(reaching())),
    "a nameless world before a pelvis that stays put": (
        "root", with_first(reaching(), ""), unturned(reaching())),
    "forces of both signs": ("force_sign", mixed_signs(), walker()),
}  # fmt: skip


@pytest.mark.parametrize("name", SETTLED)
def test_the_line_of_a_refusal_gives_the_clean_record(tmp_path, name):
    check, faulty, clean = SETTLED[name]
    message = refusal(faulty)
    assert f"`skip_checks: [{check}]`" in message
    assert_same(score(faulty, layout=line_of(message)), score(clean))
    inspected = inspect_rollout(path := save(tmp_path / "r.npz", faulty))
    assert refusal(path) == f"{path}: {inspected.problem}"
    assert inspected.warnings[0]["kind"] == check


def zero_padded(arrays, frames, *prefixes):
    names = [prefix + name for name in SIMULATED for prefix in ("", *prefixes)]
    padded = {name: arrays[name].copy() for name in names if name in arrays}
    for array in padded.values():
        array[frames:] = 0
    return arrays | padded


def stale(pose):
    return changed(lambda bodies: np.concatenate([[pose], bodies[1:]]), "body_pos")


@pytest.mark.parametrize(
    ("arrays", "frames"),
    [
        (stale(fallen()["body_pos"][-1]), 100),
        (stale(np.zeros((7, 3))), 100),
        (rows(door(), np.r_[100, 1:101]), 100),
        (rows(walker(), T[::2]) | {"fps": 25}, 51),
        (rows(door(), T[1:]), 100),
        (rows(reaching(), np.r_[100, 1:101]), 100),
        (rows(walker(), (2 * T).clip(max=100)) | {"fps": 25}, 51),
        (zero_padded(unturned(walker()), 90, "ref_"), 90),
    ],
    ids=["fallen row 0", "empty row 0", "last row in row 0", "half the rate", "no frame 0",
         "row 0 of a small reach", "half the rate and padded", "zeros on both sides"],
)  # fmt: skip
def test_a_false_failure_of_timing_is_a_success_with_its_line(arrays, frames):
    assert ending(score(arrays, layout=line_of(refusal(arrays)))) == (None, frames)


def test_faults_that_no_layout_mends_are_named():
    assert "different worlds" in refusal(y_up(walker(), ["body_pos"]))
    assert "random start times" in refusal(rows(walker(), T[60:]))
    logged = {k: v[T % 85] if np.ndim(v) > 1 else v for k, v in walker().items()}
    assert "as is the reference" in refusal(logged)
    away = changed(lambda bodies: bodies + np.array([5, 0, 0]), "body_pos")
    bases = {"object_root_pos": [[6, 0, 0]] * 101, "ref_object_root_pos": [[1, 0, 0]] * 101}
    assert "Subtract its origin" in refusal(away | bases)


def test_padding_on_both_sides_leaves_open_whether_the_run_was_whole():
    arrays = {k: v[T.clip(max=89)] if np.ndim(v) > 1 else v for k, v in walker().items()}
    assert ending(score(arrays, layout=line_of(refusal(arrays)))) == (None, 90)


def creeping():
    """The reference rests from frame 80 on. The bodies still move, by up to 0.01 mm a frame."""
    arrays = changed(lambda a: a[T.clip(max=80)], *BODIES)
    creep = 1e-5 * T[:, None, None] * np.linspace(0.5, 1, 21).reshape(7, 3)
    return changed(lambda a: a + creep, "body_pos", base=arrays)


MENDED = {
    "last row repeated": (rows(walker(), T.clip(max=84)), rows(walker(), T[:85])),
    "with four bodies": (rows(door(), T.clip(max=84)), rows(door(), T[:85])),
    "in spite of valid_frames": (
        rows(walker(), T.clip(max=97)) | {"valid_frames": 101}, rows(walker(), T[:98])),
    "zeros": (zero_padded(walker(), 85), rows(walker(), T[:85])),
    "while it creeps": (rows(creeping(), T.clip(max=89)), rows(creeping(), T[:90])),
    "negative forces": (changed(np.negative, "contact_force"), walker()),
    "world first": (with_first(fallen(), "world"), unturned(fallen())),
    "world beside a stated root": (
        with_first(fallen(), "world") | {"root_body": "pelvis"}, unturned(fallen())),
}  # fmt: skip


@pytest.mark.parametrize("name", MENDED)
def test_an_unmistakable_fault_gets_the_clean_record_on_every_route(arthoi, tmp_path, name):
    faulty, clean = MENDED[name]
    before = {key: np.copy(array) for key, array in faulty.items()}
    path = save(tmp_path / "r.npz", faulty)
    names = ["--method", "m", "--case", "c", "--object", "o"]
    assert arthoi("import", "pair", path, "--out", tmp_path / "out", *names).status == 0
    for source in (faulty, path, tmp_path / "out/rollouts/m/c/0.npz"):
        assert score(source) == score(clean)
    assert all(np.array_equal(before[key], faulty[key]) for key in before)
    assert [warning["mended"] for warning in inspect_rollout(path).warnings] == [True]
    assert score(faulty | {"skip_checks": "all"}) != score(clean)


def test_the_values_of_the_mended_faults():
    assert ending(score(MENDED["last row repeated"][0])) == ("early_termination", 85)
    assert ending(score(MENDED["world first"][0])) == ("fall", 75)
    assert score(MENDED["negative forces"][0])["metrics"]["contact"]["coverage"] == 1


def test_a_doubt_is_declared_unfounded_in_the_file_a_layout_an_import_or_a_study(arthoi, tmp_path):
    arrays = rows(walker(), T % 85) | {"termination": "completed"}
    path, skip = save(tmp_path / "r.npz", arrays), tmp_path / "skip.yaml"
    skip.write_text("skip_checks: restart")
    record = score(arrays | {"skip_checks": ["restart"]})
    assert record["metrics"]["completion"]["valid_frames"] == 101
    assert score(path, layout=skip) == record
    assert "put back" in refusal(arrays | {"skip_checks": ["padding"]})
    assert "valid: flags, root" in refusal(arrays | {"skip_checks": ["restarts"]})
    assert "valid: flags, root" in refusal(arrays, layout={"skip_checks": ["restarts"]})
    command = ["import", "pair", path, "--out", tmp_path / "out", "--method", "m", "--case", "c"]
    assert "put back" in arthoi(*command, "--object", "o").err
    assert arthoi(*command, "--object", "o", "--layout", skip).status == 0
    assert score(tmp_path / "out/rollouts/m/c/0.npz") == record
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("method,case,seed,object,category,rollout\nm,c,0,o,door,r.npz\n")
    study = ["study", manifest, "--protocol", FINAL, "--out", tmp_path / "study"]
    for more, refused in ([], True), (["--layout", skip], False):
        done = arthoi(*study, *more)
        assert ("put back" in done.out + done.err) == refused


def test_a_stated_unit_still_holds_once_the_rollout_is_imported(arthoi, tmp_path):
    path = save(tmp_path / "r.npz", changed(lambda q: 10 * q, *JOINTS))
    (tmp_path / "rad.yaml").write_text("arrays: {ref_object_joint_pos: {unit: rad}}")
    names = ["--method", "m", "--case", "c", "--object", "o", "--layout", tmp_path / "rad.yaml"]
    assert arthoi("import", "pair", path, "--out", tmp_path, *names).status == 0
    assert score(tmp_path / "rollouts/m/c/0.npz")["success"] is True


@pytest.mark.parametrize(
    ("name", "unit", "right"), [("body_pos", "mm", "m"), (JOINTS[0], "deg", "rad")]
)
def test_a_layout_that_converts_what_was_right_is_refused(name, unit, right):
    message = refusal(walker(), layout={"arrays": {name: {"unit": unit}}})
    assert line_of(message) == {"arrays": {name: {"unit": right}}}


@pytest.mark.parametrize(
    ("joint", "goal", "wrong"),
    [(1, 57.3, ["object_joint_goal"]), (57.3, 1, ["object_joint_pos"]),
     (57.3, 57.3, ["object_joint_goal", "object_joint_pos"])],
)  # fmt: skip
def test_a_goal_or_its_joint_in_degrees(joint, goal, wrong):
    arrays = {"fps": 50, "joint_names": ["hinge"], "joint_types": ["revolute"]}
    arrays |= {"object_joint_pos": joint * door()["object_joint_pos"], "object_joint_goal": -goal}
    with pytest.raises(RolloutError) as caught:
        evaluate(arrays, "goal_outcome_v1")
    line = line_of(str(caught.value))
    assert list(line["arrays"]) == wrong
    assert evaluate(arrays, "goal_outcome_v1", layout=line)["success"] is True


def lying():
    """On a floor at z = 0, from the feet at y = 0 to the head at y = 1.6."""
    return changed(lambda a: a[..., [0, 2, 1]] * [0.2, 1, 0.1] + [0, 0, 0.1], *BODIES)


def settling():
    return changed(
        lambda a: (a[0] + (a[50] - a[0]) * (1 - 0.7**T)[:, None, None]).astype("f2"), "body_pos"
    )


GROWTH = 1e-3 * 1.5 ** (T - 50.0).clip(0)[:, None]
HONEST = {
    "late by 1": rows(walker(), (T - 1).clip(0)),
    "late by 30": rows(walker(), (T - 30).clip(0)),
    "late and short": rows(walker(), (T[:50] - 10).clip(0)),
    "slow arm": changed(lambda a: a[T // 2], "body_pos", base=with_first(walker(), "base", "hub")),
    "slow by a fifth": rows(walker(), T * 4 // 5),
    "half the speed": rows(walker(), T // 2),
    "brakes to a stop": rows(walker(), np.r_[0:84:4, 83, 85, [86] * 78]),
    "still in the last pose": rows(walker(), 0 * T + 100),
    "faces the other way": changed(
        lambda a: a[:, :1] + (a - a[:, :1]) * [-1, -1, 1], "body_pos",
        base=changed(lambda a: a[:, :1] + (a - a[:, :1]) * [0.05, 1, 1], *BODIES)),
    "noise and no contact": changed(lambda f: 0 * f + np.sin(T)[:, None, None], "contact_force"),
    "turns only the latch": changed(lambda q: q[:, :1] * [0, 1], JOINTS[0], base=latched()),
    "still": rows(walker(), 0 * T),
    "still and short": rows(walker(), 0 * T[:50]),
    "comes to rest": settling() | {"object_joint_pos": 0 * T,
                                   "contact_force": np.zeros((101, 2, 2))},
    "stops while the door goes on": changed(lambda a: a[T.clip(max=50)], "body_pos"),
    "walks back": rows(walker(), 50 - abs(T - 50)),
    "stalls and catches up": rows(walker(), T * (T > 60)),
    "half as long": rows(walker(), T[:51]),
    "one row short": rows(walker(), T[:100]),
    "pushed aside": changed(lambda a: a + (T > 50)[:, None, None] * [-0.4, -0.3, 0], "body_pos"),
    "diverges": changed(lambda a: a * (1 + GROWTH[:, None]), "body_pos"),
    "door diverges": changed(lambda q: q - GROWTH.clip(max=80), JOINTS[0]),
    "door barely moves": changed(lambda q: q / 57.3, JOINTS[0]),
    "door turns too far": changed(lambda q: 3 * q, JOINTS[0]),
    "slow crank": changed(lambda q: 8 * q, *JOINTS, base=crank()),
    "long slide": drawer(1.5),
    "sensor noise": changed(lambda f: f + np.sin(T)[:, None, None], "contact_force"),
    "lying": lying(),
    "all bodies at one point": door() | {
        "ref_body_pos": np.zeros((101, 4, 3)),
        "body_pos": np.zeros((101, 4, 3)) + (T == 90)[:, None, None]},
    "a looping reference": {k: v[T % 60] if v.ndim > 1 else v for k, v in door().items()},
    "an arm on a fixed base": with_first(walker(), "base", "shoulder"),
}  # fmt: skip


@pytest.mark.parametrize("name", HONEST)
def test_no_controller_is_doubted(name):
    assert score(HONEST[name]) == score(HONEST[name] | {"skip_checks": "all"})


def test_no_real_rollout_is_doubted(shared_data):
    for folder in ("g1_door", "simulators", "arctic"):
        for path in (shared_data / folder).rglob("*.npz"):
            rollout = read_rollout(dict(np.load(path)) | {"skip_checks": "all"})
            rollout.skipped_checks = frozenset({"lag"})
            assert Checks(rollout).report(rollout)[1] == [], path


def test_edits_of_a_real_rollout(shared_data):
    path = shared_data / "g1_door/soft/push_door/damping_x1_seed0/common_rollout.npz"
    real, time = dict(np.load(path)), np.arange(350)

    def at(which):
        moving = [k for k, v in real.items() if v.shape[:1] == (350,) and k[:4] != "ref_"]
        return real | {name: real[name][which] for name in moving}

    assert ending(score(at(time.clip(max=289)))) == ("early_termination", 290)
    assert "at row 330" in refusal(at(time % 330))
    assert "different rates" in refusal(at(time[::2]))
    assert "trim: {start: 1}" in refusal(at(np.r_[349, 1:350]))
    assert "up_axis" in refusal(y_up(real))
    legs = changed(lambda a: a[:, np.r_[0, 7:13, 1:7, 13:28]], "body_pos", "body_quat", base=real)
    assert score(legs, layout=line_of(refusal(legs))) == score(real)


@pytest.mark.parametrize("own", [{}, {"termination": "completed"}])
@pytest.mark.parametrize(
    ("key", "harmless", "telling"),
    [
        ("fallen", False, True),
        ("fell_over", np.zeros(101), T > 60),
        ("sim_failed", 0, 1),
        ("nan_detected", False, True),
        ("hasNaN", 0.0, 1.0),
        ("info/robot_has_fallen", False, True),
        ("num_falls", 0, 2),
        ("fall_frame", -1, 60),
        ("sim_error", "", "BADQACC"),
        ("is_healthy", np.ones(101), T < 60),
        ("sim_ok", True, False),
        ("no_fall", True, False),
        ("final_state", "standing", "fell over"),
        ("env_done", T > 999, T == 60),
        ("stopped_early", False, True),
        ("lost_balance", False, T > 60),
        ("fallen_on_ground", False, True),
        ("inf_detected", False, True),
        ("illegal_contact", False, True),
        ("physics_error", 0.0, 1.0),
        ("alive", True, False),
    ],
)
def test_a_flag_of_failure_is_never_ignored(own, key, harmless, telling):
    assert score(door() | own | {key: harmless}) == score(door())
    arrays = door() | own | {key: telling}
    assert f"{key!r} looks like" in refusal(arrays)
    if np.asarray(telling).dtype == bool:
        assert score(arrays, layout=line_of(refusal(arrays)))["success"] is False
        assert score(door() | own | {key: harmless}, layout=line_of(refusal(arrays)))["success"]
    assert score(arrays, layout={"ignore": [key]}) == score(arrays | {"skip_checks": "flags"})


def test_a_flag_is_read_beside_the_files_own_termination():
    arrays = door() | {"termination": "completed", "fell_over": T >= 60}
    mapped = line_of(refusal(arrays))
    assert ending(score(arrays, layout=mapped)) == ("fall", 60)
    assert (
        ending(score(arrays | {"termination": "crash", "fell_over": False}, layout=mapped))[0]
        == "crash"
    )


def test_a_second_length_must_agree_with_valid_frames():
    arrays = door() | {"valid_frames": 101}
    assert score(arrays | {"episode_length": 100}) == score(door())
    assert "'episode_length' looks like" in refusal(arrays | {"episode_length": 60})


def test_settings_and_measurements_are_no_flags():
    others = {
        "fall_threshold": 1, "terminate_on_fall": True, "tracking_error": np.linspace(0, 1, 101),
        "success": False, "fall_height": 0.3, "joint_state": np.ones((101, 2)), "n_valid": 101,
        "termination": "completed", "truncated": T == 100, "check_nan": True,
        "task_completed": False, "pos_error_at_end": 0.03, "inf_time": 0.002, "depth_valid": T > 3,
    }  # fmt: skip
    assert score(door() | others) == score(door())
