"""R10. Each warning's layout line is applied, and must give back the clean rollout."""

import json

import numpy as np
import pytest
import yaml

from pytest_arthoi.inspection import inspect_rollout
from pytest_arthoi.rollout.archive import Archive
from tests.rollout.samples import (
    FINAL,
    SIMULATED,
    add_header,
    assert_same,
    door,
    layout,
    refusal,
    rows,
    save,
    score,
    without,
)  # fmt: skip


def tracked():
    """A controller that is 5 cm off, with a little noise."""
    noise = np.random.default_rng(0).normal(0, 0.001, (101, 4, 3))
    return door() | {"body_pos": door()["body_pos"] + noise + [0.05, 0, 0]}


def changed(change, *names):
    return tracked() | {name: change(tracked()[name]) for name in names}


FAULTS = [
    ("lag", rows(tracked(), np.r_[0, 0:100]), "lag_frames: 1"),
    ("lag", rows(tracked(), np.r_[2:101]), "lag_frames: -2"),
    ("body_order", changed(lambda a: a[:, [0, 2, 3, 1]], "body_pos", "body_quat"), "[0, 3, 1, 2]"),
    (
        "quaternion_order",
        changed(lambda q: np.roll(q, -1, -1), "body_quat"),
        "{body_quat: {order: xyzw",
    ),
    (
        "quaternion_order",
        changed(lambda q: np.roll(q, -1, -1), "ref_body_quat"),
        "{ref_body_quat: {order",
    ),
    ("unit", changed(np.degrees, "object_joint_pos"), "unit: deg"),
    ("padding", rows(tracked(), np.arange(101).clip(max=59)), "valid_frames: 60"),
    ("rate", rows(tracked(), np.s_[::2]) | {"fps": 25}, "fps: 50"),
]


@pytest.mark.parametrize(("kind", "arrays", "words"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_named_with_the_line_that_mends_it(tmp_path, kind, arrays, words):
    path = save(tmp_path / "r.npz", arrays)
    (warning,) = inspect_rollout(path).warnings
    assert warning["kind"] == kind
    assert words in warning["layout"]
    line = yaml.safe_load(warning["layout"])
    mended = layout(line.pop("arrays", {}), **line)
    assert inspect_rollout(path, layout=mended).warnings == []
    assert score(path, layout=mended)["metrics"]["human"]["mpjpe_global_mm"] == pytest.approx(
        50, abs=0.3
    )


def test_a_restart_is_found_with_its_row(tmp_path):
    (warning,) = inspect_rollout(
        save(tmp_path / "r.npz", rows(tracked(), np.r_[0:70, 0:31]))
    ).warnings
    assert warning["kind"] == "restart"
    assert "at row 70" in warning["message"]


def test_a_reference_alone_is_not_called_a_completed_run(arthoi, tmp_path):
    page = arthoi("inspect", save(tmp_path / "r.npz", without(door(), *SIMULATED))).out
    assert "No simulated array; a reference of 101 frames, at 50 fps" in page


def test_one_fault_hides_no_other(tmp_path):
    arrays = rows(FAULTS[2][1], np.r_[0, 0:100])
    arrays["body_quat"] = np.roll(arrays["body_quat"], -1, -1)
    kinds = [
        warning["kind"] for warning in inspect_rollout(save(tmp_path / "r.npz", arrays)).warnings
    ]
    assert kinds == ["body_order", "quaternion_order", "lag"]


@pytest.mark.parametrize("frames", [0, 1, 2, 40, 101])
def test_a_sound_file_has_no_warning_and_no_draft(tmp_path, frames):
    result = inspect_rollout(save(tmp_path / "r.npz", rows(tracked(), np.s_[:frames])))
    assert (result.warnings, result.draft, result.problem) == ([], None, None)


def test_real_rollouts_raise_no_false_alarm(shared_data):
    paths = sorted((shared_data / "g1_door").glob("*/*/damping_x1_seed0/*.npz"))
    assert [inspect_rollout(path).warnings for path in paths] == [[]] * 9


def test_the_page_lists_arrays_protocols_and_unread_flags(arthoi, tmp_path):
    path = save(tmp_path / "r.npz", door() | {"termination": "completed", "done": np.ones(101)})
    page = arthoi("inspect", path)
    lines = [" ".join(line.split()) for line in page.out.splitlines()]
    assert page.status == 0
    assert {"body_pos (101, 4, 3) float64", "done (101,) float64 not read", f"{FINAL} yes"} < {
        *lines
    }
    assert "legacy_contact_actuation_v1 no: lacks part_force" in lines
    assert "the key 'done' looks like" in page.out
    protocols = json.loads(arthoi("inspect", path, "--json").out)["protocols"]
    assert protocols[FINAL] == {"usable": True, "lacks": [], "refusal": None}


def test_a_protocol_that_refuses_the_reference_says_why(tmp_path):
    path = save(tmp_path / "r.npz", door() | {"ref_contact": np.zeros((101, 2, 2), bool)})
    served = inspect_rollout(path).protocols[FINAL]
    assert not served["usable"]
    assert "contact" in served["refusal"]


def test_the_draft_of_a_foreign_file_scores_it_once_its_todos_are_filled(arthoi, tmp_path):
    keys = {
        "fps": "control_hz", "body_pos": "simBodyPos", "ref_body_pos": "target_body_pos",
        "body_quat": "body_rot_xyzw", "ref_body_quat": "ref_body_rot", "body_names": "bodies",
        "object_joint_pos": "door_angle", "ref_object_joint_pos": "goal_door_angle",
        "contact_force": "hand_forces", "ref_contact": "ref_touch",
    }  # fmt: skip
    arrays = tracked() | {"body_quat": np.roll(door()["body_quat"], -1, -1), "status": 4}
    path = save(tmp_path / "r.npz", {keys.get(name, name): array for name, array in arrays.items()})
    draft = tmp_path / "layout.yaml"
    assert arthoi("inspect", path, "--draft", draft).status == 0
    assert "TODO" in refusal(path, layout=draft)
    draft.write_text(draft.read_text().replace(": TODO", ": crash"))
    assert_same(score(path, layout=draft), score(tracked() | {"termination": "crash"}))
    assert arthoi("inspect", path, "--draft", draft).status == 2
    assert ": crash" in draft.read_text()


def test_the_draft_converts_the_units_that_were_refused(tmp_path):
    arrays = changed(lambda a: 100 * a, "body_pos", "ref_body_pos")
    path = save(tmp_path / "r.npz", without(arrays, "body_pos") | {"xpos": arrays["body_pos"]})
    assert_same(score(path, layout=yaml.safe_load(inspect_rollout(path).draft)), score(tracked()))


def test_the_draft_of_a_batched_log_asks_what_the_done_row_shows(tmp_path):
    arrays = door() | {name: np.stack([door()[name]] * 3, axis=1) for name in SIMULATED}
    arrays |= {"dones": np.zeros((101, 3), bool), "env_origins": np.zeros((3, 3))}
    draft = yaml.safe_load(inspect_rollout(save(tmp_path / "r.npz", arrays)).draft)
    assert draft["environments"] == {"axis": 1, "index": 0, "origins": "env_origins"}
    assert draft["done"] == {"key": ["dones"], "shows_next_episode": "TODO"}


def test_nothing_large_is_decoded_of_a_file_past_the_limit(tmp_path, monkeypatch):
    path = save(tmp_path / "r.npz", {"fps": 50})
    for name in ("body_pos", "ref_body_pos"):
        add_header(path, name, (10**6, 50, 3))
    decoded, load = [], Archive.load
    monkeypatch.setattr(Archive, "load", lambda file, key: decoded.append(key) or load(file, key))
    assert "past the limit of 2 GiB" in inspect_rollout(path).problem
    assert set(decoded) <= {"fps"}
