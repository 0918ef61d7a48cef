"""R9: a foreign file, read through its layout, gives the record of the same data in the format."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_arthoi import RolloutError, load_protocol
from pytest_arthoi.rollout.layout import load_layout
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.files import shipped
from tests.rollout.samples import (
    BODIES,
    FINAL,
    SIMULATED,
    assert_same,
    door,
    layout,
    refusal,
    rows,
    save,
    score,
    without,
)  # fmt: skip


def noisy(seed=0):
    random = np.random.default_rng(seed)
    return door() | {n: door()[n] + random.normal(0, 0.03, door()[n].shape) for n in SIMULATED}


def ending(record):
    completion = record["metrics"]["completion"]
    return completion["termination"], completion["valid_frames"]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_any_disguise_that_the_layout_states_is_undone(tmp_path_factory, data):
    clean = noisy(data.draw(st.integers(0, 9)))
    foreign, entries = dict(clean), {}
    axis = data.draw(st.sampled_from([None, 0, 1]))
    for name in (n for own in SIMULATED[:3] for n in (own, f"ref_{own}")):
        array, entry = foreign.pop(name), {"key": name.upper()}
        if name.endswith("body_pos"):
            entry["unit"], factor = data.draw(
                st.sampled_from([("m", 1), ("cm", 100), ("mm", 1000)])
            )
            array = array * factor
        if name.endswith("joint_pos") and data.draw(st.booleans()):
            array, entry["unit"] = np.degrees(array), "deg"
        if name.endswith("quat") and data.draw(st.booleans()):
            array, entry["order"] = array[..., [1, 2, 3, 0]], "xyzw"
        if "body" in name:
            order = data.draw(st.permutations(range(5)))
            array = np.concatenate([array, array[:, :1] + 1], axis=1)[:, order]
            names = [[*BODIES, "tail"][column] for column in order]
            by_index = {"columns": [order.index(body) for body in range(4)]}
            by_name = {"names": names, "columns": data.draw(st.permutations(BODIES))}
            entry |= data.draw(st.sampled_from([{"names": names}, by_index, by_name]))
        if axis is not None and (name in SIMULATED or data.draw(st.booleans())):
            array = np.stack([array + 1, array, array - 1], axis)
        foreign[name.upper()], entries[name] = array, entry
    more = {}
    if axis is not None:
        foreign["contact_force"] = np.stack([k * clean["contact_force"] for k in (0, 1, 0)], axis)
        more["environments"] = {"axis": axis, "index": 1}
    before = {name: array.copy() for name, array in foreign.items()}
    assert_same(score(foreign, layout=layout(entries, **more)), score(clean), 1e-7)
    path = save(tmp_path_factory.mktemp("disguised") / "r.npz", foreign)
    assert_same(score(path, layout=layout(entries, **more)), score(clean), 1e-7)
    assert all(np.array_equal(before[name], foreign[name]) for name in before)


def test_arrays_come_from_constants_and_from_files_beside_the_rollout(tmp_path):
    clean = noisy()
    (tmp_path / "side").mkdir()
    np.save(tmp_path / "side" / "run7_force.npy", clean["contact_force"])
    (tmp_path / "meta.json").write_text(json.dumps({"robot": {"bodies": BODIES}, "hz": 50}))
    moved = ("contact_force", "body_names", "fps", "joint_types", "joint_links")
    path = save(tmp_path / "run7.npz", without(clean, *moved))
    entries = {
        "contact_force": {"file": "side\\{stem}_force.npy"},
        "body_names": {"file": "meta.json", "key": "robot.bodies"},
        "fps": {"file": "meta.json", "key": "hz"},
        "joint_types": ["Hinge"],
        "joint_links": {"value": "panel"},
    }
    assert score(path, layout=layout(entries)) == score(clean)
    files = [tmp_path / "meta.json", tmp_path / "side" / "run7_force.npy"]
    assert load_layout(layout(entries)).files_read(path) == files
    files[1].unlink()
    assert "run7_force.npy: cannot be read" in refusal(path, layout=layout(entries))


def test_state_vectors_force_vectors_and_pairs():
    clean = noisy() | {"contact_force": door()["contact_force"]}
    state = np.concatenate([clean["body_pos"], clean["body_quat"], clean["body_pos"]], axis=-1)
    foreign = without(clean, "body_pos", "body_quat", "contact_force", "ref_contact") | {
        "state": state,
        "forces": clean["contact_force"][..., None] * [0.6, 0, -0.8],
        "grip": clean["ref_contact"][:, 0, 1],
    }
    entries = {
        "body_pos": {"key": "state", "components": "0:3"},
        "body_quat": {"key": "state", "components": "3:7"},
        "contact_force": {"key": "forces", "magnitude": True},
        "ref_contact": {"key": "grip", "pairs": [["right_hand", "panel"]]},
    }
    assert score(foreign, layout=layout(entries)) == score(clean)
    entries["contact_force"] = entries["ref_contact"]
    assert "never invented" in refusal(foreign, layout=layout(entries))


def test_choosing_names_chooses_the_columns_and_the_parents_follow():
    arrays = noisy() | {"body_parents": [-1, 0, 1, 0]}
    chosen = layout({"body_names": {"columns": ["left_hand", "pelvis", "right_hand"]}})
    rollout = read_rollout(arrays, layout=chosen)
    assert np.array_equal(rollout["body_pos"], arrays["body_pos"][:, [3, 0, 2]])
    assert rollout["body_parents"].tolist() == [1, -1, -1]


def test_a_unit_applies_to_the_joints_that_it_fits():
    arrays = {
        "fps": 50,
        "joint_types": ["slide", "hinge"],
        "ref_object_joint_pos": [[0, 0], [250, 90]],
    }
    both = layout({"ref_object_joint_pos": {"unit": ["deg", "mm"]}})
    assert read_rollout(arrays, layout=both)["ref_object_joint_pos"][1] == pytest.approx(
        [0.25, np.pi / 2]
    )
    with pytest.raises(RolloutError, match="prismatic joint in column 0"):
        read_rollout(arrays, layout=layout({"ref_object_joint_pos": {"unit": "deg"}}))


def test_frozen_phases_follow_their_joint():
    arrays = {
        "fps": 50,
        "joint_names": ["a", "b"],
        "ref_joint_names": ["b", "a"],
        "ref_object_joint_pos": np.zeros((20, 2)),
        "ref_phases": [[0, 3, 9]],
    }
    assert read_rollout(arrays)["ref_phases"].tolist() == [[1, 3, 9]]
    slower = layout(reference={"fps": 25}, lag_frames=-1)
    assert read_rollout(arrays, layout=slower)["ref_phases"].tolist() == [[1, 5, 17]]


WRONG = {
    "says nothing of termination and valid_frames": {"arrays": {}},
    "says nothing of valid_frames": {"arrays": {"termination": "absent"}},
    "unknown array 'bodypos'": layout({"bodypos": "x"}),
    "arrays.body_pos of the layout: unknown key 'xpos'; valid: fps": layout({"body_pos": "xpos"}),
    "'haed'; valid: pelvis, head, right_hand, left_hand": layout({"body_names": {"drop": "haed"}}),
    "'hip'; valid: pelvis, head": layout({"body_names": ["hip", "head"]}),
    "no column 4; valid: 0 to 3": layout({"body_pos": {"columns": [0, 1, 2, 4]}}),
    "holds a column twice": layout({"body_pos": {"columns": [0, 1, 2, -2]}}),
    "goes past the 4 columns": layout({"body_pos": {"columns": "0:28"}}),
    "has 2 names": layout({"body_pos": {"names": ["a", "b"]}}),
    "'right_hand'; valid: left_hand": layout({"part_names": ["left_hand"]}),
    "found deg, expected one unit of length": layout({"body_pos": {"unit": "deg"}}),
    "mm fits none of joint_types": layout({"object_joint_pos": {"unit": "mm"}}),
    "body_pos.order: does not apply": layout({"body_pos": {"order": "xyzw"}}),
    "body_pos.units: unknown key": layout({"body_pos": {"units": "mm"}}),
    "either `value`, or `key`": layout({"fps": {"value": 1, "key": "fps"}}),
    "fps is 50, but the layout says 30": layout({"fps": 30}),
    "shows_next_episode: is missing": layout(done={"key": "done"}),
    "arrays.fps: is empty": layout({"fps": None}),
    "reference.file: found ''": layout(reference={"file": ""}),
    "a last axis of 4": layout({"ref_body_quat": {"components": "0:3"}}, reference={"fps": 25}),
    "a newer file needs": layout(schema_version=2),
}


@pytest.mark.parametrize("expected", WRONG)
def test_a_wrong_layout_is_refused_with_its_cause(expected):
    assert expected in refusal(door(), layout=WRONG[expected])


@pytest.mark.parametrize("name", ["termination", "valid_frames"])
def test_an_ending_that_the_file_has_cannot_be_declared_absent(name):
    arrays = door() | {name: {"termination": "crash", "valid_frames": 3}[name]}
    assert f"has its own `{name}`" in refusal(arrays, layout=layout())


FROM_60 = np.arange(101) >= 60


@pytest.mark.parametrize(
    ("flags", "entries", "frames"),
    [
        ({"id": 2}, {"termination": {"key": "id", "values": {0: "completed", 2: "crash"}}}, 101),
        ({"why": b"Boom", "n": [60.0]},
         {"termination": {"key": "why", "values": {"boom": "crash"}}, "valid_frames": "n"}, 60),
        ({"bad": FROM_60},
         {"termination": {"key": "bad", "values": {True: "crash", False: "completed"}}}, 60),
        ({"fell": False, "nan": FROM_60[:, None] * 1.0},
         {"termination": {"flags": {"fell": "fall", "nan": "crash"}}}, 60),
        ({"alive": ~FROM_60}, {"termination": {"value": "crash"}, "valid_frames": "alive"}, 60),
    ],
)  # fmt: skip
def test_a_padded_crash_under_a_foreign_key_is_a_crash(flags, entries, frames):
    record = score(door() | flags, layout=layout(entries))
    assert (record["success"], *ending(record)) == (False, "crash", frames)


@pytest.mark.parametrize(
    ("listed", "nan_from", "expected"),
    [
        (("fell", "nan"), 80, ("fall", 60)),
        (("nan", "fell"), 80, ("fall", 60)),
        (("fell", "nan"), 40, ("crash", 40)),
        (("nan", "fell"), 60, ("crash", 60)),
        (("fell", "nan"), 60, ("fall", 60)),
    ],
)
def test_the_earliest_flag_names_the_ending(listed, nan_from, expected):
    meanings = {key: {"fell": "fall", "nan": "crash"}[key] for key in listed}
    arrays = door() | {"fell": FROM_60, "nan": np.arange(101) >= nan_from}
    assert ending(score(arrays, layout=layout({"termination": {"flags": meanings}}))) == expected


@pytest.mark.parametrize(
    ("name", "unit", "factor"), [("body_pos", "mm", 1000), ("object_joint_pos", "deg", 180 / np.pi)]
)
def test_a_unit_that_both_sides_have_and_only_the_reference_states_is_refused(name, unit, factor):
    arrays = door() | {f"ref_{name}": factor * door()[name]}
    half = layout({f"ref_{name}": {"unit": unit}})
    assert score(arrays, layout=half)["success"] is True
    assert score(arrays | {name: 1e9 * door()[name]}, layout=half)["success"] is False
    arrays[name] = 0.8 * factor * door()[name]
    assert f"`{name}: {{unit: {unit}}}`" in refusal(arrays, layout=half)


def test_steps_that_are_taken_for_environments_are_refused():
    arrays = door() | {name: np.stack([door()[name]] * 2) for name in SIMULATED}
    assert "`axis: 0`" in refusal(arrays, layout=layout(environments={"axis": 1, "index": 0}))


def test_a_value_or_a_second_flag_that_the_layout_does_not_know_is_refused():
    table = layout({"termination": {"key": "code", "values": {0: "completed"}}})
    assert "unknown value 3; valid: 0" in refusal(door() | {"code": 3}, layout=table)
    assert "'crashed' looks like" in refusal(door() | {"code": 0, "crashed": True}, layout=table)


@pytest.mark.parametrize(("shows_next", "flag_row"), [(True, 60), (False, 59)])
def test_rows_of_the_next_episode_are_never_scored_with_the_first(shows_next, flag_row):
    arrays = rows(noisy(), np.r_[0:60, 0:41]) | {"done": np.arange(101) == flag_row}
    done = {"key": "done", "shows_next_episode": shows_next}
    record = score(arrays, layout=layout(done=done))
    assert ending(record) == ("early_termination", 60)
    assert record == score(rows(noisy(), np.s_[:60]))


def test_a_whole_episode_followed_by_the_next_is_completed():
    arrays = rows(door(), np.r_[0:101, 0:30]) | {"done": np.isin(np.arange(131), [0, 101])}
    assert score(arrays, layout=layout(done={"key": "done", "shows_next_episode": True})) == score(
        door()
    )


def test_a_reference_that_restarts_with_the_episodes_is_refused():
    arrays = {k: v[np.r_[0:60, 0:41]] if v.ndim > 1 else v for k, v in door().items()}
    done = layout(done={"key": "done", "shows_next_episode": True})
    assert "starts again at row 60" in refusal(arrays | {"done": np.arange(101) == 60}, layout=done)


@pytest.mark.parametrize(("lag", "which"), [(1, np.r_[0, 0:100]), (-2, np.r_[2:101, 100, 100])])
def test_a_stated_lag_is_removed(lag, which):
    record = score(rows(door(), which), layout=layout(lag_frames=lag))
    assert record["metrics"]["human"]["mpjpe_global_mm"] == 0
    assert ending(record) == ("completed", 101 - abs(lag))


def test_rows_past_the_end_are_dropped_only_as_far_as_stated():
    arrays = rows(door(), np.r_[0:101, 100, 100])
    assert "103 frames, more than the 101" in refusal(arrays, layout=layout(overrun_frames=1))
    assert score(arrays, layout=layout(overrun_frames=2)) == score(door())


def test_a_reference_at_another_rate_is_refused_unless_the_layout_states_it(tmp_path):
    slow = {k: v for k, v in door(61, 30).items() if k not in SIMULATED}
    save(tmp_path / "ref.npz", slow)
    path = save(tmp_path / "r.npz", {k: v for k, v in door().items() if not k.startswith("ref_")})
    assert "`reference: {fps: 30}`" in refusal(path, layout=layout(reference={"file": "ref.npz"}))
    assert "the layout says 60" in refusal(
        path, layout=layout(reference={"file": "ref.npz", "fps": 60})
    )
    assert "same frame rate" in refusal(door() | without(slow, "fps"))
    record = score(path, layout=layout(reference={"file": "ref.npz", "fps": 30}))
    assert (record["success"], *ending(record)) == (True, "completed", 101)
    # The chord of y = 0.2 sin 9t over 1/60 is within 0.2 · 81 / 60² / 8 m of it.
    assert record["metrics"]["human"]["mpjpe_global_mm"] < 0.57
    assert record["metrics"]["human"]["root_orientation_deg"] == pytest.approx(0, abs=1e-5)
    assert record["metrics"]["object_motion"]["active_position_mae"] == pytest.approx(0, abs=1e-12)


def test_resampling_takes_the_short_way_round_and_keeps_far_far():
    arrays = {
        "fps": 40,
        "ref_object_joint_pos": [3.0, -3.0],
        "ref_object_root_quat": [[2, 0, 0, 0], [-1, 0, 0, -1]],
        "ref_contact_distance": [[[0.0]], [[np.inf]]],
    }
    rollout = read_rollout(arrays, layout=layout(reference={"fps": 10}))
    assert np.cos(rollout["ref_object_joint_pos"][2]) == pytest.approx(-1)
    quarter = [np.cos(np.pi / 16), 0, 0, np.sin(np.pi / 16)]
    assert rollout["ref_object_root_quat"][1] == pytest.approx(quarter)
    assert rollout["ref_contact_distance"].ravel().tolist() == [0, 0, np.inf, np.inf, np.inf]


def test_an_environment_is_chosen_and_its_origin_removed():
    origins = np.array([[0, 0, 0], [40, -8, 0.0]])
    arrays = door() | {name: np.stack([door()[name]] * 2) for name in SIMULATED}
    arrays |= {"body_pos": arrays["body_pos"] + origins[:, None, None], "env_origins": origins}
    batch = {"axis": 0, "index": 1}
    assert "'env_origins' looks like" in refusal(arrays, layout=layout(environments=batch))
    batch["origins"] = "env_origins"
    assert_same(score(arrays, layout=layout(environments=batch)), score(door()))
    assert "holds 2 environments" in refusal(
        arrays, layout=layout(environments=without(batch, "index"))
    )


TEXT = "arrays:\n  termination: absent\n  valid_frames: absent\nreference:\n  fps: 0.001\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("0.001", "1e-3").replace("0.01", "1E-2").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "  \r\n\r\n").encode("utf-16"),
        lambda text: f"---\n# Tür\n{text.rstrip()}".encode(),
    ],
)
def test_layouts_and_protocols_mean_the_same_however_an_editor_saves_them(tmp_path, saved):
    path = tmp_path / "file.yaml"
    path.write_bytes(saved(TEXT))
    assert load_layout(path).signature == load_layout(layout(reference={"fps": 0.001})).signature
    path.write_bytes(saved((shipped("protocols") / f"{FINAL}.yaml").read_text("utf-8")))
    assert load_protocol(path).signature == load_protocol(FINAL).signature


def test_a_duplicate_key_is_an_error(tmp_path):
    (tmp_path / "l.yaml").write_text(TEXT + "  fps: 30\n")
    assert "line 6: duplicate key 'fps'" in refusal(door(), layout=tmp_path / "l.yaml")


def test_the_signature_is_that_of_the_meaning_and_a_layout_can_be_pickled():
    short = load_layout(layout({"body_pos": "x", "fps": 50}))
    long = {"fps": {"value": 50}, "body_pos": {"key": "x", "order": "wxyz"}}
    assert load_layout(layout(long, lag_frames=0)).signature == short.signature
    assert load_layout(layout(long, lag_frames=1)).signature != short.signature
    assert pickle.loads(pickle.dumps(short)).signature == short.signature


def test_a_converted_value_is_not_rounded_and_a_shared_key_is_converted_once(tmp_path):
    clean = door()
    arrays = {
        "fps": 50,
        "q": np.roll(clean["body_quat"], -1, -1),
        "x": np.full((101, 3), 300, "f4"),
    }
    entries = {name: {"key": "q", "order": "xyzw"} for name in ("body_quat", "ref_body_quat")}
    entries["object_root_pos"] = {"key": "x", "unit": "mm"}
    rollout = read_rollout(save(tmp_path / "r.npz", arrays), layout=layout(entries))
    assert float(rollout["object_root_pos"][0, 0]) == 0.3
    assert np.array_equal(rollout["body_quat"], clean["body_quat"])
    assert np.array_equal(rollout["ref_body_quat"], clean["body_quat"])
