import json

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, run_study
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from pytest_arthoi.study.audit import run_audit
from pytest_arthoi.study.references import Reference
from tests.study.rollouts import FINAL, one, row, save_rollout, save_study

TIME = np.arange(60)[:, None]
DOOR = np.clip((TIME - 10) / 15, 0, 1)
BODIES = np.array([[0, 0, 1], [0.3, 0, 1.2]]) + 0.1 * np.sin(TIME[..., None] / 9 + np.arange(3))
TURN = np.tile([0.6, 0, 0, 0.8], (60, 2, 1))


def scene(body=BODIES, turn=TURN, names=("pelvis", "hand"), **changes):
    both = {"body_pos": body, "body_quat": turn}
    return both | {f"ref_{k}": v for k, v in both.items()} | {"body_names": names} | changes


def second_joint(way):
    both = dict.fromkeys(("object_joint_pos", "ref_object_joint_pos"), np.hstack([DOOR, way]))
    names = {"joint_names": ["joint", "latch"], "joint_links": ["panel"] * 2}
    return both | names | {"joint_types": ["revolute"] * 2}


def second_part(touches):
    contact = np.tile([[True], [touches]], (60, 1, 1))
    return {"part_names": ["hand", "foot"], "ref_contact": contact, "contact_force": 5.0 * contact}


def study(tmp_path, theirs):
    return save_study(tmp_path, [row("ours", "a", file=scene()), row("theirs", "a", file=theirs)])


@pytest.mark.parametrize(
    "theirs",
    [
        scene(BODIES.astype("f4"), ref_object_joint_pos=DOOR.astype("f4")),
        scene(BODIES.astype("f2"), TURN.astype("f2")),
        scene(BODIES.round(3), ref_object_joint_pos=DOOR.round(3)),
        scene(turn=-TURN),
        scene(BODIES[:, ::-1], names=("hand", "pelvis"), root_body="pelvis"),
        scene(BODIES + np.array([2.5, -5, 0])),
        scene(joint_active=[True]),
        scene(**second_joint(0 * DOOR), **second_part(False)),
        scene(BODIES[..., [1, 2, 0]], np.roll(TURN, -1, axis=-1), up_axis="y"),
        scene(ref_object_joint_pos=DOOR - 2 * np.pi * (DOOR > 0.5)),
    ],
    ids=[
        "float32",
        "float16",
        "decimals",
        "sign",
        "order",
        "another environment",
        "said aloud",
        "idle extras",
        "y is up",
        "wrapped",
    ],
)
def test_one_reference_saved_in_two_ways_is_one(tmp_path, theirs):
    estimates = run_study(study(tmp_path, theirs), FINAL).summary["estimates"]
    assert one(estimates, method="theirs", metric="success")["value"] == 1


@pytest.mark.parametrize(
    ("theirs", "words"),
    [
        (
            scene(ref_object_joint_pos=0.36 * DOOR),
            "ref_object_joint_pos of 'joint' differs by 0.64",
        ),
        (scene(ref_object_joint_pos=np.clip((TIME - 11) / 15, 0, 1)), "ref_object_joint_pos"),
        (scene(BODIES + np.array([[0, 0, 0], [0, 0.01, 0]])), "ref_body_pos of 'hand'"),
        (scene(BODIES + np.array([0.2, 0, 0])), "ref_body_pos"),
        (scene(ref_body_pos=BODIES + np.array([2.5, 0, 0])), "ref_body_pos"),
        (scene(turn=TURN[..., ::-1]), "ref_body_quat"),
        (scene(turn=TURN * [1, 1, 1, -1]), "ref_body_quat"),
        (scene(BODIES[..., [1, 2, 0]] * [1.5, 1, 1], up_axis="y"), "ref_body_pos"),
        (scene(ref_contact=(TIME > 0)[..., None]), "ref_contact of 'hand' of 'panel' differs"),
        (scene(BODIES[:, :1], TURN[:, :1], ["pelvis"]), "only one has 'hand' in ref_body_pos"),
        (scene(**second_joint(DOOR)), "only one has 'latch' in ref_object_joint_pos"),
        (scene(**second_part(True)), "only one has 'foot' in ref_contact"),
        (scene(root_body="hand"), "the root is 'pelvis' in one and 'hand' in the other"),
        (scene(fps=25.0), "fps is 30 in one and 25 in the other"),
        ({"frames": 120, "fps": 60.0}, "fps is 60 and 30"),
        (scene(ref_phases=[[0, 10, 20]]), "only one has ref_phases"),
    ],
)
def test_two_references_for_one_case_are_refused_by_name(tmp_path, theirs, words):
    manifest = study(tmp_path, theirs)
    for _ in "scored", "cached":
        with pytest.raises(ArthoiError, match="case 'a' has two references") as refusal:
            run_study(manifest, FINAL, cache=tmp_path)
        assert all(part in str(refusal.value) for part in (words, "runs/0.npz (ours", "(theirs"))


@pytest.mark.parametrize("name", ["ref_body_pos", "ref_contact", "ref_object_joint_pos"])
def test_two_frames_that_change_places_in_a_long_reference_are_a_difference(tmp_path, name):
    ours = dict(np.load(save_rollout(tmp_path / "a.npz", frames=3000)))
    ours[name][1500] = 1 - ours[name][1501] if name == "ref_contact" else ours[name][1501] + 0.02
    theirs = ours | {name: ours[name][np.r_[:1500, 1501, 1500, 1502:3000]]}
    rows = [row("ours", "a", file=ours), row("theirs", "a", file=theirs)]
    with pytest.raises(ArthoiError, match=f"two references.*{name}"):
        run_study(save_study(tmp_path, rows), FINAL)


def test_a_long_reference_with_an_idle_joint_first_agrees_whole_and_condensed(tmp_path):
    ours = dict(np.load(save_rollout(tmp_path / "a.npz", frames=1000, ref_phases=[[0, 10, 25]])))
    wider = {k: np.hstack([0 * v, v]) for k, v in ours.items() if k.endswith("joint_pos")}
    wider |= {"joint_names": ["latch", "joint"], "joint_links": ["panel"] * 2}
    theirs = ours | wider | {"joint_types": ["revolute"] * 2, "ref_phases": [[1, 10, 25]]}
    one, other = (Reference.of(read_rollout(each)) for each in (ours, theirs))
    assert one.difference(other) is None
    assert one.condensed().difference(other) is None
    assert other.condensed().difference(one) is None


def test_a_rerun_does_not_read_references_that_agreed(tmp_path, monkeypatch):
    manifest = study(tmp_path, scene(BODIES.astype("f4")))
    run_study(manifest, FINAL, cache=tmp_path)
    monkeypatch.delattr("pytest_arthoi.study.cross_checks.read_rollout")
    assert run_study(manifest, FINAL, cache=tmp_path).summary["counts"]["scored"] == 2


def test_an_audit_refuses_them_too(tmp_path):
    with pytest.raises(ArthoiError, match="two references"):
        run_audit(study(tmp_path, scene(fps=25.0)), FINAL, FINAL)


def test_each_condition_may_have_its_own(tmp_path):
    rows = [row("m", "a", condition=str(fps), file={"fps": fps}) for fps in (25.0, 30.0)]
    assert run_study(save_study(tmp_path, rows), FINAL).summary["counts"]["scored"] == 2


def test_a_rollout_without_the_array_hides_no_difference_between_others(tmp_path):
    files = [scene(body_quat=None, ref_body_quat=None), scene(), scene(turn=TURN[..., ::-1])]
    rows = [row("m", "a", seed, file=file) for seed, file in enumerate(files)]
    with pytest.raises(ArthoiError, match="ref_body_quat"):
        run_study(save_study(tmp_path, rows), FINAL)


def test_a_fingerprint_needs_no_simulated_array_and_survives_json(tmp_path):
    file = save_rollout(tmp_path / "a.npz", **scene())
    stored = Reference.from_json(
        json.loads(json.dumps(Reference.of(read_reference(file)).condensed().as_json()))
    )
    assert stored.difference(Reference.of(read_rollout(file))) is None
    other = read_rollout(save_rollout(file, **scene(ref_object_joint_pos=DOOR / 2)))
    assert "by 0.5" in stored.difference(Reference.of(other))


def test_episodes_with_a_goal_differ_in_length_and_share_each_seeds_goal(tmp_path):
    def episode(method, seed, frames, goal):
        file = dict.fromkeys(("ref_object_joint_pos", "ref_body_pos", "ref_contact"))
        return row(method, "a", seed, file=file | {"frames": frames, "object_joint_goal": [goal]})

    rows = [episode("m", 0, 60, 0.9), episode("m", 1, 40, 0.8), episode("n", 0, 50, 0.9)]
    result = run_study(save_study(tmp_path, [*rows, episode("n", 1, 45, 0.8)]), "goal_outcome_v1")
    assert list(result.rollouts.success) == [1] * 4
    with pytest.raises(ArthoiError, match=r"object_joint_goal of 'joint' differs by 0.5"):
        run_study(save_study(tmp_path, [*rows, episode("n", 1, 45, 0.3)]), "goal_outcome_v1")
