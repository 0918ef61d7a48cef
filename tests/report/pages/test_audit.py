import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, evaluate, evaluate_physics_rollout, load_protocol, run_study
from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.rollout import reader
from pytest_arthoi.study.audit import Function, run_audit
from tests.report.pages.rollouts import (
    DOOR,
    FINAL,
    LEGACY,
    grip_lost,
    lags,
    page_data,
    perfect,
    two_methods,
    write_manifest,
)
from tests.rollout.samples import layout, without

MATRIX = {"pass_pass": 2, "pass_fail": 2, "fail_pass": 1, "fail_fail": 1}


@pytest.fixture
def manifest(tmp_path):
    return two_methods(tmp_path / "study")


@pytest.fixture
def audit(arthoi, tmp_path):
    def run(manifest, old=LEGACY, new=FINAL, *more):
        out = tmp_path / "audit"
        done = arthoi("audit", manifest, "--old", old, "--new", new, "--out", out, *more)
        done.json = json.loads((out / "audit.json").read_text()) if done.status < 2 else None
        return done

    return run


def store(manifest, **changed):
    for number, success in enumerate([True, True, True, True, False, False]):
        record = {
            "success": success,
            "failure_reason": "too far",
            "metrics": {"contact": {"coverage": 0.5}},
        }
        text = changed.get(f"run{number}", json.dumps(record))
        (manifest.parent / f"run{number}" / "evaluation.json").write_text(text)


def values(flip, side):
    return [
        (entry["signal"], pytest.approx(entry["value"]), entry["limit"])
        for entry in flip["deciding"][side]
    ]


def test_each_flip_has_its_cause_and_both_sides_deciding_values(audit, manifest, tmp_path):
    run = audit(manifest)
    assert (run.status, run.err, run.json["matrix"]) == (0, "", MATRIX)
    keys = ("method", "case", "seed", "condition", "old", "new", "cause")
    assert [tuple(flip[key] for key in keys) for flip in run.json["flips"]] == [
        ("ours", "b", "0", "default", True, False, "contact"),
        ("ours", "c", "0", "default", True, False, "object_joint"),
        ("theirs", "b", "0", "default", False, True, "human"),
    ]
    contact, joint, human = run.json["flips"]
    assert values(contact, "old") == [("contact.coverage", 33 / 61, 0.5)]
    assert values(contact, "new") == [
        ("handling.stalled", 0.56, 0.5),
        ("handling.coverage", 33 / 61, 0.25),
    ]
    assert values(joint, "new")[0] == ("object_motion.error", 1.0, 0.5)
    assert "progress.value" in [entry["signal"] for entry in joint["deciding"]["old"]]
    assert values(human, "old") == [("human.error_m", 0.4, 0.3)]
    assert values(human, "new") == [("human.error_m", 0.0, 0.5)]
    pages = {f"flips/{file.name}" for file in (tmp_path / "audit/flips").iterdir()}
    assert pages == {"flips/view.css", "flips/view.js", "flips/order.js"} | {
        f["page"] for f in run.json["flips"]
    }
    assert "class Replay" not in (tmp_path / "audit" / contact["page"]).read_text()


def test_causes_are_counted_by_direction(manifest):
    assert run_audit(manifest, LEGACY, FINAL).causes == {
        ("pass_fail", "contact"): 1, ("pass_fail", "object_joint"): 1, ("fail_pass", "human"): 1
    }  # fmt: skip


def test_a_fall_is_explained_by_the_frames_that_ran(manifest):
    config = load_protocol(FINAL).config
    config["metrics"]["completion"]["fall_drop_m"] = 0.6
    config["metrics"]["success"]["success_b"]["human"] = False
    (flip,) = run_audit(manifest, FINAL, config).flips
    assert (flip.direction, flip.cause) == ("fail_pass", "fall")
    assert [flip.deciding[side][0]["value"] for side in ("old", "new")] == [60, 101]


def test_shifts_pool_methods_and_keep_radians_from_metres(tmp_path):
    proxy = grip_lost() | {"part_force": perfect()["part_force"]}
    drawer = lags() | {"joint_types": np.array(["prismatic"])}
    manifest = write_manifest(tmp_path, [("m", "door", proxy), ("m", "drawer", drawer)])
    shifts = {(s["metric"], s["motion_type"]): s for s in run_audit(manifest, LEGACY, FINAL).shifts}
    coverage = shifts["contact.coverage", "all"]
    assert (coverage["old"], coverage["changed"], coverage["rollouts"]) == (1, 1, 2)
    assert [coverage["shift"], coverage["largest_shift"]] == pytest.approx([-14 / 61, -28 / 61])
    units = {
        kind: s["unit"] for (name, kind), s in shifts.items() if name.endswith("endpoint_error")
    }
    assert units == {"revolute": "rad", "prismatic": "m"}


def test_methods_rates_appear_only_with_rankings(audit, manifest, tmp_path):
    blind = audit(manifest)
    assert "rankings" not in blind.json and "ours" not in blind.out
    assert "ranking" not in (tmp_path / "audit/audit.html").read_text()
    rankings = audit(manifest, LEGACY, FINAL, "--rankings").json["rankings"]
    keys = ("old", "new", "change", "old_rank", "new_rank")
    found = {each["method"]: [each[key] for key in keys] for each in rankings["methods"]}
    assert found["ours"] == pytest.approx([1, 1 / 3, -2 / 3, 1, 2])
    assert found["theirs"] == pytest.approx([1 / 3, 2 / 3, 1 / 3, 2, 1])
    assert rankings["changed"]
    assert all(each["low"] < each["change"] < each["high"] for each in rankings["methods"])


def test_rates_average_seeds_then_conditions_then_cases(tmp_path):
    rows = [("m", "a", grip_lost(), {"seed": seed, "condition": "x1"}) for seed in range(3)]
    rows += [("m", case, perfect(), {"condition": "x4"}) for case in "ab"]
    rankings = run_audit(
        write_manifest(tmp_path, rows), LEGACY, FINAL, with_rankings=True, seeds="listed"
    ).rankings
    assert (rankings["methods"][0]["new"], rankings["changed"]) == (0.75, False)


def test_stored_verdicts_are_taken_as_published(audit, manifest):
    store(manifest)
    run = audit(manifest, "stored")
    assert run.json["matrix"] == MATRIX
    assert [flip["cause"] for flip in run.json["flips"]] == ["contact", "object_joint", "too far"]
    assert run.json["flips"][0]["deciding"]["old"] == [{"signal": "contact.coverage", "value": 0.5}]
    assert [shift["metric"] for shift in run.json["shifts"]] == ["contact.coverage"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"success": "false"}', "expected true or false"),
        ('{"success": null}', "expected true or false"),
        ('{"success": 0.7}', "expected true or false"),
        ('{"passed": true}', "with `success`"),
        ('{"success": tr', "is not JSON"),
        (None, "no evaluation.json beside run5/common_rollout.npz"),
    ],
)
def test_an_absent_or_unclear_stored_verdict_is_an_error(audit, manifest, tmp_path, text, words):
    audit(manifest)
    before = {
        file: file.is_file() and file.read_bytes() for file in (tmp_path / "audit").rglob("*")
    }
    store(manifest, run5=text or "")
    if text is None:
        (manifest.parent / "run5/evaluation.json").unlink()
    run = audit(manifest, "stored")
    assert run.status == 2 and words in run.err and "run5" in run.err
    after = {file: file.is_file() and file.read_bytes() for file in (tmp_path / "audit").rglob("*")}
    assert after == before


def test_two_rollouts_never_share_a_stored_verdict(manifest):
    store(manifest)
    manifest.write_text(manifest.read_text().replace("run1/common_rollout", "run0/other"))
    with pytest.raises(ArthoiError, match="several rollouts"):
        run_audit(manifest, "stored", FINAL)


def test_verdicts_that_this_engine_stored_are_pointed_out(audit, manifest):
    for file in manifest.parent.glob("*/*.npz"):
        evaluate_physics_rollout(file, FINAL)
    run = audit(manifest, "stored")
    assert (run.json["flips"], run.json["stored_by_engine"]) == ([], {FINAL: 6})


def test_a_function_is_called_with_its_sides_protocol(audit, manifest, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "audited_team.py").write_text("from pytest_arthoi import evaluate as score\n")
    assert audit(manifest, "audited_team:score", "audited_team:score").json["matrix"] == MATRIX
    same = audit(manifest, "audited_team:score", FINAL, "--old-protocol", FINAL)
    assert same.json["flips"] == [] and not any(s["changed"] for s in same.json["shifts"])
    assert not list((tmp_path / "audit/flips").glob("*.html"))  # The first run's pages are gone.
    assert "cannot be imported" in audit(manifest, "audited_team:absent").err


def test_a_function_that_raises_refuses_that_rollout_only(manifest):
    def picky(path, protocol):
        if "run0" in path:
            raise KeyError("hand")
        return {"success": np.True_}

    result = run_audit(manifest, Function(picky, LEGACY), FINAL)
    assert [(row.rollout, side) for row, side, _ in result.invalid] == [
        ("run0/common_rollout.npz", "old")
    ]
    assert result.causes["fail_pass", "invalid"] == 1


def test_under_a_layout_a_function_still_gets_a_version_1_file(tmp_path):
    foreign = without(grip_lost(), "body_pos") | {"xpos": perfect()["body_pos"]}
    manifest = write_manifest(tmp_path, [("m", "a", foreign)])
    mapped = layout({"body_pos": {"key": "xpos"}})
    result = run_audit(manifest, Function(evaluate, LEGACY), FINAL, layout=mapped)
    assert (result.causes, result.invalid) == ({("pass_fail", "contact"): 1}, [])


def test_missing_refused_and_cut_rollouts_count_as_in_a_study(audit, tmp_path):
    rows = [("m", "a", perfect()), ("n", "a", perfect(frames=91)), ("m", "b", None)]
    rows += [("m", "c", without(perfect(), "contact_force")), ("n", "c", perfect())]
    manifest = write_manifest(tmp_path / "study", rows)
    run = audit(manifest)
    assert run.status == 1 and "contact_force" in run.err and "91 frames" in run.err
    assert run.json["matrix"] == {"pass_pass": 2, "pass_fail": 1, "fail_pass": 0, "fail_fail": 3}
    assert (run.json["missing"], run.json["flips"][0]["cause"]) == (2, "invalid")
    assert run_study(manifest, FINAL).rollouts["success"].sum() == 2


def test_a_file_is_read_for_both_sides_at_once_and_a_private_one_never(
    audit, tmp_path, monkeypatch
):
    rows = [("m", "a", grip_lost()), ("m", "b", perfect()), ("m", "c", None, {"split": "private"})]
    manifest = write_manifest(tmp_path / "study", rows)
    for name in ("common_rollout.npz", "evaluation.json"):
        (manifest.parent / "run2" / name).mkdir()  # Reading either would fail, even for root.
    opened, archive = [], reader.Archive
    monkeypatch.setattr(reader, "Archive", lambda path: opened.append(path) or archive(path))
    run = audit(manifest)
    assert [Path(path).parent.name for path in opened] == ["run0", "run1"]
    assert (run.status, run.json["private_rows_left_out"]) == (0, 1)
    for folder in ("run0", "run1"):
        (manifest.parent / folder / "evaluation.json").write_text('{"success": true}')
    assert audit(manifest, "stored").status == 0


def test_workers_give_the_same_files(audit, manifest, tmp_path):
    def files():
        return {file: file.read_bytes() for file in (tmp_path / "audit").rglob("*.[hj]*")}

    audit(manifest)
    alone = files()
    shutil.rmtree(tmp_path / "audit")
    assert audit(manifest, LEGACY, FINAL, "--jobs", 2).status == 0
    assert files() == alone


def test_a_second_audit_scores_no_file_again(manifest, tmp_path):
    first, second = (run_audit(manifest, LEGACY, FINAL, cache=tmp_path) for _ in range(2))
    assert [[side.cached for side in each.results] for each in (first, second)] == [[0, 0], [6, 6]]
    assert first.as_json() == second.as_json()


def test_a_column_of_the_manifest_is_a_side(audit, tmp_path):
    flags = {"a": "TRUE", "b": "1.0", "c": "false", "d": ""}
    files = {"a": perfect(), "b": grip_lost(), "c": perfect(), "d": None}
    rows = [("m", case, files[case], {"Sim success": flag}) for case, flag in flags.items()]
    manifest = write_manifest(tmp_path / "study", rows)
    run = audit(manifest, "column:sim success")
    assert run.json["matrix"] == {"pass_pass": 1, "pass_fail": 1, "fail_pass": 1, "fail_fail": 1}
    assert [flip["cause"] for flip in run.json["flips"]] == ["contact", "Sim success is false"]
    assert (run.json["old"]["kind"], run.json["missing"]) == ("column", 1)
    assert "valid: Sim success" in audit(manifest, "column:done").err
    manifest.write_text(manifest.read_text().replace("TRUE", "0.7"))
    assert "line 2: Sim success: found '0.7'" in audit(manifest, "column:Sim success").err


def test_a_model_file_is_drawn_only_for_a_manifest_of_one_object(audit, manifest, tmp_path):
    (model := tmp_path / "door.xml").write_text(DOOR)
    assert "has 3 objects" in audit(manifest, LEGACY, FINAL, "--urdf", model).err
    single = write_manifest(tmp_path / "single", [("m", "a", grip_lost())])
    (flip,) = audit(single, LEGACY, FINAL, "--urdf", model).json["flips"]
    assert page_data(tmp_path / "audit" / flip["page"])["scene"]["moving"] == [False, True]


def test_a_protocol_without_a_verdict_is_refused(audit, manifest):
    assert "gives no verdict" in audit(manifest, "dexmachina_v1").err


def test_every_flip_of_the_real_rollouts_is_explained(shared_data):
    result = run_audit(shared_data / "g1_door/manifest.csv", LEGACY, FINAL)
    assert len(result.rows) == 36 and result.flips
    for flip in result.flips:
        passing, failing = (
            flip.deciding[side] for side in ("old", "new")[:: 1 if flip.old else -1]
        )
        assert all(gate["passed"] is not False for gate in passing)
        assert flip.cause in [gate["name"] for gate in failing if not gate["passed"]]


def test_a_flip_is_drawn_while_it_is_scored_and_is_the_same_page_as_later(tmp_path, monkeypatch):
    short = {k: v[:90] if np.shape(v)[:1] == (101,) else v for k, v in grip_lost().items()}
    rows = [("m", "a", grip_lost()), ("n", "a", short), ("o", "a", perfect())]
    manifest, flips = write_manifest(tmp_path, rows), tmp_path / "out/flips"
    with monkeypatch.context() as patch:
        patch.delattr("pytest_arthoi.report.replays.read_rollout")
        write_audit(manifest, LEGACY, FINAL, tmp_path / "out")
    (file,) = flips.glob("*.html")  # The short reference flips too, but is invalid in its case.
    early = file.read_bytes()
    file.unlink()
    write_audit(manifest, LEGACY, FINAL, tmp_path / "out")
    assert file.read_bytes() == early
