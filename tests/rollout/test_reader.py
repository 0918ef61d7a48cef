"""R1 to R8, on files in the format. Most run without a layout and through one."""

import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_arthoi import RolloutError, evaluate, load_protocol
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from tests.rollout.samples import (
    BODIES,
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


@pytest.fixture(params=["plain", "layout"])
def how(request):
    """Return the options that read these arrays as they are."""

    def options(arrays):
        own = {name: name for name in ("termination", "valid_frames") if name in arrays}
        return {} if request.param == "plain" else {"layout": layout(own)}

    return options


def spoilt(name, index, value):
    array = door()[name]
    array[index] = value
    return {name: array}


def test_a_joint_that_stops_at_four_fifths_of_a_negative_goal():
    arrays = door()
    arrays["object_joint_pos"] = arrays["object_joint_pos"].clip(min=-1.2)
    assert score(arrays)["metrics"]["progress"]["value"] == pytest.approx(0.8)


def test_a_shift_of_every_body_is_global_error_alone():
    arrays = door()
    arrays["body_pos"] += [0, 0.1, 0]
    human = score(arrays)["metrics"]["human"]
    assert human["mpjpe_global_mm"] == pytest.approx(100)
    assert human["mpjpe_root_aligned_mm"] == pytest.approx(0, abs=1e-9)


def test_three_doors_that_reach_the_goal_and_are_no_success():
    assert score(door())["success"] is True
    at_goal = score(door() | {"object_joint_pos": np.full((101, 1), -1.5)})
    untouched = score(door() | {"contact_force": np.zeros((101, 2, 2))})
    swings_back = score(door(fps=25) | spoilt("object_joint_pos", np.s_[83:], 0))
    assert [r["success"] for r in (at_goal, untouched, swings_back)] == [False] * 3
    assert untouched["failure_reason"] == "contact"
    assert swings_back["metrics"]["success"]["outcome"]["passed"] is False


def test_r1_quaternions_need_no_unit_length_and_either_sign():
    assert_same(score(door() | {"body_quat": -3 * door()["body_quat"]}), score(door()))


def test_r2_a_missing_array_is_named_with_what_needs_it(how):
    arrays = without(door(), "contact_force")
    assert "contact_force, for contact (F10" in refusal(arrays, **how(arrays))
    assert score(without(door(), "body_quat"))["metrics"]["human"]["root_orientation_deg"] is None


def test_r2_unknown_arrays_are_never_decoded(tmp_path, how):
    extras = {"reward": np.ones(3), "info": np.array([{}]), "success": True, "seed": 1}
    path = add_header(save(tmp_path / "r.npz", door() | extras), "video", (10**6, 10**6))
    assert score(path, **how(door())) == score(door())


@pytest.mark.parametrize(
    "key",
    ["done", "dones", "terminated", "Termination", "termination_reason", "is_crashed", "fell",
     "time_outs", "reset_buf", "status", "info/truncated", "valid_frame", "validFrames",
     "num_valid", "episode_length", "Up_Axis", "root_body_name", "jointActive"],
)  # fmt: skip
def test_a_flag_under_a_foreign_key_is_refused_by_its_name_alone(tmp_path, how, key):
    path = add_header(save(tmp_path / "r.npz", door()), key, (101,))
    assert f"the key {key!r} looks like" in refusal(path, **how(door()))
    assert score(path, layout=layout(ignore=[key]))["success"] is True


def test_a_file_that_states_its_termination_may_hold_other_flags(how):
    arrays = door() | {"termination": "crash", "done": np.ones(101), "terminated": True}
    assert score(arrays, **how(arrays))["failure_reason"] == "crash"


def test_r3_a_reference_in_another_order_is_matched_by_its_own_names(tmp_path):
    arrays = door() | {"ref_body_names": BODIES[::-1], "ref_part_names": ["right_hand"]}
    arrays |= {name: arrays[name][:, ::-1] for name in ("ref_body_pos", "ref_body_quat")}
    arrays["ref_contact"] = arrays["ref_contact"][:, :1]
    assert score(arrays) == score(save(tmp_path / "r.npz", arrays)) == score(door())


INVALID = {
    "body_pos has shape (101, 3, 3)|body_pos: has 3": {"body_pos": np.zeros((101, 3, 3))},
    "100": {"contact_force": np.zeros((100, 2, 2))},
    "102 frames, more than the 101": rows(door(102), slice(None)) | without(door(), *SIMULATED),
    "1 frames, expected at least 2": {k: v[:1] for k, v in door().items() if v.ndim > 1},
    "valid_frames is 102, expected 0 to 101": {"valid_frames": 102},
    "valid_frames is -1": {"valid_frames": -1},
    "valid_frames holds 2.5": {"valid_frames": 2.5},
    "fps is": {"fps": 0},
    "expected a finite number|one finite": {"fps": np.nan},
    "fps has the type": {"fps": "fifty"},
    "ref_body_pos holds NaN or infinity in row 7": spoilt("ref_body_pos", 7, np.nan),
    "ref_object_joint_pos holds NaN or inf": spoilt("ref_object_joint_pos", 0, np.inf),
    "ref_body_quat holds a zero quaternion in row 9": spoilt("ref_body_quat", (9, 2), 0),
    "schema_version is 2": {"schema_version": 2, "body_pos": np.zeros(3)},
    "'ball'; valid: revolute": {"joint_types": ["ball"]},
    "'ok'; valid: completed": {"termination": "ok"},
    "'x'; valid: z, y": {"up_axis": "x"},
    "ref_contact holds 2": {"ref_contact": 2 * door()["ref_contact"]},
    "complex128, expected real": {"body_pos": door()["body_pos"] + 0j},
    "duplicate name 'head'": {"body_names": ["pelvis", "head", "head", "hand"]},
    "'pelvsi'; valid: pelvis, head, right_hand, left_hand": {"root_body": "pelvsi"},
    "'pnael'; valid: frame, panel": {"joint_links": ["pnael"]},
    "'pelvis'; valid: hip, head": {"ref_body_names": ["hip", *BODIES[1:]]},
    "`reference: {fps: 30}`": {"ref_fps": 30},
}


@pytest.mark.parametrize(("expected", "change"), INVALID.items(), ids=range(len(INVALID)))
def test_r4_an_invalid_file_is_named_with_its_fault(tmp_path, how, expected, change):
    path = save(tmp_path / "r.npz", door() | change)
    message = refusal(path, **how(change))
    assert message.startswith(f"{path}: ")
    assert any(words in message for words in expected.split("|")), message


@pytest.mark.parametrize(
    "change",
    [spoilt("body_pos", 40, np.nan), spoilt("body_quat", (40, 1), 0),
     spoilt("contact_force", 40, np.inf)],
)  # fmt: skip
def test_r4_a_simulated_value_that_is_not_finite_is_a_failed_rollout(how, change):
    record = score(door() | change, **how(change))
    assert (record["failure_reason"], record["metrics"]["completion"]["valid_frames"]) == (
        "nan",
        40,
    )


@pytest.mark.parametrize(
    ("array", "joint", "unit", "factor"),
    [("body_pos", "revolute", "cm", 100), ("body_pos", "revolute", "mm", 1000),
     ("object_joint_pos", "revolute", "deg", 180 / np.pi),
     ("object_joint_pos", "prismatic", "mm", 1000)],
)  # fmt: skip
def test_r5_the_refusal_holds_the_layout_line_that_converts(array, joint, unit, factor):
    clean = door() | {"joint_types": [joint]}
    clean[array] += 0.02
    arrays = clean | {name: clean[name] * factor for name in (array, f"ref_{array}")}
    line = yaml.safe_load(refusal(arrays).split("`")[1])
    assert line == {"arrays": {array: {"unit": unit}, f"ref_{array}": {"unit": unit}}}
    assert_same(score(arrays, layout=layout(line["arrays"])), score(clean))


def test_r5_a_stated_unit_settles_the_matter():
    crank = door() | {
        name: 10 * door()[name] for name in ("object_joint_pos", "ref_object_joint_pos")
    }
    assert "degrees" in refusal(crank)
    assert score(crank, layout=layout({"ref_object_joint_pos": {"unit": "rad"}}))["success"]
    assert score(crank | {"joint_types": ["continuous"]})["success"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_r6_the_way_of_saving_changes_nothing(tmp_path_factory, data):
    exact = {  # Sixteenths are exact in every float type.
        name: np.round(array * 16) / 16 if array.dtype.kind == "f" else array
        for name, array in (door() | {"body_pos": door()["body_pos"] + 0.1}).items()
    } | {"valid_frames": np.array(90), "termination": np.array("timeout")}
    stored = {}
    for name, array in exact.items():
        types = {"f": ["f2", "f4", "f8", ">f4"], "b": ["?", "u1", "f4"], "U": ["U", "S"]}
        choices = types.get(array.dtype.kind, ["i2", "u8", "f8"])
        choices = [*choices, "i4"] if name in ("fps", "contact_force") else choices
        array = array.astype(
            data.draw(st.sampled_from(choices)), order=data.draw(st.sampled_from("CF"))
        )
        if data.draw(st.booleans()):
            array = array.reshape(1) if not array.ndim else array.squeeze()
        stored[name] = array
    path = tmp_path_factory.mktemp("r6") / "r.npz"
    data.draw(st.sampled_from([np.savez, np.savez_compressed]))(path, **stored)
    own = layout({"termination": "termination", "valid_frames": "valid_frames"})
    assert score(path) == score(path, layout=own) == score(exact)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("an object array was unpickled",)


def test_r7_an_object_array_is_refused_only_if_it_is_needed(tmp_path, how):
    trap = np.array([Trap()], dtype=object)
    needed = save(tmp_path / "needed.npz", door() | {"joint_names": trap})
    assert "joint_names=np.array(joint_names, dtype=str)" in refusal(needed, **how({}))
    assert score(save(tmp_path / "spare.npz", door() | {"dof_names": trap}), **how({}))["success"]


def _whole():
    stream = io.BytesIO()
    np.savez_compressed(stream, **door())
    return stream.getvalue()


def _numpy(write, *values):
    stream = io.BytesIO()
    write(stream, *values)
    return stream.getvalue()


UNREADABLE = {
    "truncated archive": _whole()[:-200],
    "is empty": b"",
    "is a pickle": pickle.dumps({"fps": Trap()}),
    "is a pickle,": _numpy(np.save, {"fps": Trap()}),
    "holds a pickle": _numpy(np.savez, {"fps": Trap()}),
    "single array": _numpy(np.save, np.zeros(3)),
    "not an .npz archive": b"frame,x,y\n",
    "Is a directory": "folder",
    "No such file": None,
}


@pytest.mark.parametrize("command", [["score", "--protocol", FINAL], ["inspect"]])
@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_gets_one_line_with_its_name_and_the_cause(
    arthoi, tmp_path, command, cause
):
    path, content = tmp_path / "r.npz", UNREADABLE[cause]
    if content == "folder":
        path.mkdir()
    elif content is not None:
        path.write_bytes(content)
    done = arthoi(*command, path)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert done.err.startswith(f"arthoi: {path}: ")
    assert cause in done.err


def test_a_damaged_byte_gives_a_refusal_or_the_clean_record(tmp_path, how):
    whole, clean, path = _whole(), score(door()), tmp_path / "r.npz"
    refused = 0
    for position in np.random.default_rng(0).integers(len(whole), size=150).tolist():
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :])
        try:
            assert score(path, **how({})) == clean, position
        except RolloutError:
            refused += 1
    assert refused > 100


def test_an_array_that_stands_twice_in_an_archive_is_refused(tmp_path):
    path = save(tmp_path / "r.npz", door() | {"termination": "crash"})
    with zipfile.ZipFile(path, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("termination.npy", _numpy(np.save, "completed"))
    assert "termination twice" in refusal(path)


CAPPED = """
import resource, sys
from pytest_arthoi import RolloutError, evaluate
import pytest_arthoi.rollout.layout.reading
evaluate(sys.argv[1], "final_metrics_v1")
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (200 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for rollout, layout in zip(sys.argv[2::2], sys.argv[3::2]):
    try:
        evaluate(rollout, "final_metrics_v1", layout=layout or None)
    except RolloutError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_r8_each_limit_is_a_refusal_under_a_cap_on_memory_and_time(tmp_path):
    def text(name, content):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    ends = "arrays: {termination: absent, valid_frames: absent}\n"
    fine, plain = save(tmp_path / "fine.npz", door()), text("plain.yaml", ends)
    long = add_header(save(tmp_path / "long.npz", {"fps": 50}), "body_pos", (2_000_001, 4, 3))
    wide = add_header(save(tmp_path / "wide.npz", {"fps": 50}), "body_pos", (10**6, 100, 3))
    flag = add_header(save(tmp_path / "flag.npz", door()), "done", (10**10,), "|b1")
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    cases = [
        (long, "", "limit of 2,000,000"),
        (long, plain, "limit of 2,000,000"),
        (wide, "", "limit of 2 GiB"),
        (wide, plain, "limit of 2 GiB"),
        (fine, text("beside.yaml", ends + "reference: {file: wide.npz}"), "limit of 2 GiB"),
        (flag, text("flag.yaml", ends + "done: {key: done, shows_next_episode: no}"), "of 2 GiB"),
        (fine, text("slow.yaml", ends + "reference: {fps: 1e-6}"), "limit of 2,000,000"),
        (fine, text("big.yaml", "#" * (2**20 + 1)), "limit of 1 MiB"),
        (fine, text("deep.yaml", "[" * 51 + "]" * 51), "limit of 50 levels"),
        (fine, text("alias.yaml", f"a0: &a0 [x]\n{aliases}"), "limit of 1 MiB"),
    ]  # fmt: skip
    arguments = [str(each) for case in cases for each in case[:2]]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, fine, *arguments],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    for line, (_, _, limit) in zip(done.stdout.splitlines(), cases, strict=True):
        assert limit in line


class OnlyDlpack:
    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def test_lists_and_array_likes_are_read_and_left_unchanged(how):
    arrays = {name: array.tolist() for name, array in door().items()}
    arrays |= {
        "body_pos": OnlyDlpack(door()["body_pos"]),
        "ref_body_pos": memoryview(door()["body_pos"]),
    }
    assert score(arrays, **how({})) == score(door())
    assert "body_pos cannot be read as an array" in refusal(door() | {"body_pos": [[1], [1, 2]]})


def test_torch_tensors_are_read_even_with_gradients(how):
    torch = pytest.importorskip("torch")
    arrays = {k: torch.tensor(v) if v.dtype.kind != "U" else v for k, v in door().items()}
    arrays["body_pos"].requires_grad_()
    arrays["body_quat"] = list(arrays["body_quat"])
    assert score(arrays, **how({})) == score(door())
    assert ".float().cpu()" in refusal(arrays | {"body_pos": arrays["body_pos"].bfloat16()})


def test_the_reference_is_read_without_decoding_a_simulated_array(tmp_path):
    path = save(tmp_path / "r.npz", without(door(), *SIMULATED))
    for name in SIMULATED:
        add_header(path, name, door()[name].shape)
    add_header(path, "termination", (), "<U9")
    with pytest.raises(RolloutError, match="damaged"):
        read_rollout(path)
    reference, protocol = read_reference(path), load_protocol(FINAL)
    assert (reference.simulated_frames, reference.scheduled_frames) == (0, 101)
    assert build_record(measure(reference, protocol), protocol)["success"] is False
    still = read_reference(door() | {"ref_object_joint_pos": np.zeros(101)})
    with pytest.raises(RolloutError, match="active"):
        build_record(measure(still, protocol), protocol)


def test_a_file_in_the_format_is_scored_without_importing_the_layout_code(tmp_path):
    code = (
        "import sys, pytest_arthoi as a; a.evaluate(sys.argv[1], 'final_metrics_v1');"
        "print([m for m in sys.modules if 'rollout.layout' in m or m in ('mujoco', 'scipy')])"
    )
    path = save(tmp_path / "r.npz", door() | {"reward": 1})
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "[]\n"


def test_something_that_is_no_rollout_is_refused(how):
    with pytest.raises(RolloutError, match="found list, expected a path or a mapping"):
        evaluate([], FINAL, **how({}))


SHORT_OF_MEMORY = """
import resource, sys
from pytest_arthoi.cli import main
import pytest_arthoi.inspection
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (300 << 20),) * 2)
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize("command", [["score", "--protocol", FINAL], ["inspect"]])
def test_too_little_memory_for_a_legal_file_gets_one_line(tmp_path, command):
    path = add_header(save(tmp_path / "r.npz", {"fps": 50}), "body_pos", (10**6, 50, 3))
    done = subprocess.run(
        [sys.executable, "-c", SHORT_OF_MEMORY, *command, path], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"arthoi: {path}: there is not enough free memory")
