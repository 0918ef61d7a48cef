import json
import shutil

import numpy as np
import pytest
import yaml

from pytest_arthoi import ArthoiError, evaluate, load_protocol
from pytest_arthoi.engine.limit_keys import limit_keys
from pytest_arthoi.report.calibration_page import write_calibration, write_rating_pages
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.calibration.agreement import cohen, krippendorff, majority
from pytest_arthoi.study.calibration.candidates import as_yaml, at_half_rate
from pytest_arthoi.study.calibration.ratings import read_ratings
from tests.report.pages.rollouts import FINAL, RELEASED, falls, grip_lost, perfect, write_manifest
from tests.rollout.samples import save

GAPS = {"none": 0, "short": 10, "edge": 25, "long": 28, "longer": 30}
"""Frames without contact. `edge` lasts 0.5 s and passes; the next two, 0.56 and 0.6 s, fail."""


@pytest.fixture
def study(arthoi, tmp_path):
    rows = [("secret_method", case, grip_lost(30, 29 + gap)) for case, gap in GAPS.items()]
    rows += [("secret_method", "fall", falls()), ("secret_method", "lost", None)]
    rows += [("secret_method", "sealed", perfect(), {"split": "private"})]
    manifest, out = write_manifest(tmp_path, rows), tmp_path / "blind"
    first = arthoi("calibrate", manifest, "--out", out)
    clips = json.loads((out / "key.json").read_text())["clips"]

    def rate(**raters):
        for rater, answer in raters.items():
            lines = [f"{rater},{clip['clip']},{'yes' if answer(clip) else 'no'}" for clip in clips]
            (out / f"{rater}.csv").write_text("\n".join(["rater,clip,done", *lines]))
        return arthoi("calibrate", manifest, "--out", out, "--ratings", out, "--protocol", FINAL)

    first.manifest, first.folder, first.clips, first.rate = manifest, out, clips, rate
    return first


def lenient(clip):
    return clip["case"] != "fall"


def test_pages_are_blind_shuffled_and_repeat_some_visible_rollouts(study):
    cases = [clip["case"] for clip in study.clips]
    assert len(cases) == 8 and set(cases) == {*GAPS, "fall"}
    assert list(dict.fromkeys(cases)) not in (sorted(set(cases)), [*GAPS, "fall"])
    assert "missing or unreadable: 1" in study.out
    for file in (study.folder / "pages").iterdir():
        assert not any(
            word in file.read_text() + file.name for word in ("secret", "run0", "longer")
        )
        if file.suffix == ".js":
            assert not any(
                f'"{word}"' in file.read_text() for word in ("fall", "success", "contact")
            )


def test_the_report_compares_each_candidate_with_the_raters(study):
    assert study.rate(first=lenient, second=lenient).status == 0
    text = (study.folder / "calibration.json").read_text()
    result = json.loads(text)
    assert result["between_raters"] == {"rollouts": 6, "agreement": 1, "alpha": 1}
    assert [(row["rollouts"], row["agreement"]) for row in result["within_raters"]] == [(2, 1)] * 2
    primary = next(row for row in result["verdicts"] if row["verdict"] == "success_b")
    assert (primary["passed_not_done"], primary["failed_but_done"]) == (0, 2)
    assert primary["kappa"] == pytest.approx((4 / 6 - 0.5) / (1 - 0.5))
    assert {row["case"] for row in result["disagreements"]} == {"long", "longer"}
    gap = next(row for row in result["thresholds"] if row["signal"] == "handling.stalled")
    wrongly_failed = {row["value"]: row["failed_but_done"] for row in gap["candidates"]}
    assert wrongly_failed == {0.125: 4, 0.25: 3, 0.375: 3, 0.5: 2, 0.75: 0, 1: 0, 1.5: 0, 2: 0}
    assert "prismatic" not in {row["motion_type"] for row in result["thresholds"]}
    assert "secret" not in text + (study.folder / "calibration.html").read_text()


def test_a_limit_on_each_frame_is_a_candidate_too(arthoi, tmp_path):
    arrays = perfect()
    arrays["body_pos"][..., 0] += 0.3
    manifest, out = write_manifest(tmp_path, [("m", "a", arrays)]), tmp_path / "blind"
    arthoi("calibrate", manifest, "--out", out)
    clip = json.loads((out / "key.json").read_text())["clips"][0]["clip"]
    (out / "r.csv").write_text(f"rater,clip,done\nr,{clip},no\n")
    arthoi("calibrate", manifest, "--out", out, "--ratings", out / "r.csv", "--protocol", FINAL)
    body = json.loads((out / "calibration.json").read_text())["thresholds"][0]
    assert (body["signal"], body["reduce"], body["current"]) == ("human.error_m", "each frame", 0.5)
    assert [row["value"] for row in body["candidates"] if row["agreement"]] == [0.125, 0.25]


def test_a_rater_who_changes_their_mind_disagrees_with_themselves(study):
    firsts = {clip["case"]: clip["clip"] for clip in reversed(study.clips)}
    study.rate(fickle=lambda clip: clip["clip"] in firsts.values())
    result = json.loads((study.folder / "calibration.json").read_text())
    assert (result["within_raters"][0]["agreement"], result["done"]) == (0, 6)
    assert result["between_raters"] == {"rollouts": 0, "agreement": None, "alpha": None}


def test_verdicts_that_change_at_half_the_rate_are_listed(study):
    # Frames 30 to 55 leave 12 whole pairs, 0.48 s; 30 to 57 leave 13, 0.52 s.
    save(study.manifest.parent / "run2/common_rollout.npz", grip_lost(30, 55))
    assert "is not the file that was rated" in study.rate(one=lenient).err
    shutil.rmtree(study.folder)
    clips, _ = write_rating_pages(study.manifest, study.folder)
    (ratings := study.folder / "one.csv").write_text(f"rater,clip,done\none,{clips[0].name},yes")
    (change,) = write_calibration(study.manifest, FINAL, study.folder, [ratings])["half_rate"]
    assert (change["case"], change["verdict"]) == ("edge", "success_b")
    assert (change["full"]["failure_reason"], change["half"]["passed"]) == ("contact", True)


def test_half_rate_keeps_a_brief_force_and_never_completes_a_short_rollout():
    arrays = perfect(frames=100) | {"valid_frames": 99, "ref_phases": [[0, 21, 80]]}
    arrays["contact_force"][:] = 0
    arrays["contact_force"][41, 0, 1] = 7
    halved = at_half_rate(read_rollout(arrays))
    assert np.argwhere(halved["contact_force"]).tolist() == [[21, 0, 1]]
    assert (halved["fps"], halved["termination"]) == (25, "early_termination")
    assert halved["ref_phases"].tolist() == [[0, 10, 40]]


def test_other_pages_never_replace_the_key(study, arthoi):
    key = (study.folder / "key.json").read_bytes()
    assert arthoi("calibrate", study.manifest, "--out", study.folder).status == 0
    run = arthoi("calibrate", study.manifest, "--out", study.folder, "--seed", 1)
    assert run.status == 2 and (study.folder / "key.json").read_bytes() == key


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:40], "is damaged"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "newer"),
        (lambda text: text.replace('"fall"', '"sealed"'), "no visible row"),
    ],
)
def test_a_bad_key_is_an_error(study, change, words):
    key = study.folder / "key.json"
    key.write_text(change(key.read_text()))
    run = study.rate(one=lenient)
    assert run.status == 2 and words in run.err


def test_agreement_matches_worked_examples():
    table = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert cohen(table) == pytest.approx({"rollouts": 50, "agreement": 0.7, "kappa": 0.4})
    assert cohen([(True, True)])["kappa"] is None
    # Coincidences: yes-yes 2 + 1, no-no 2, yes-no 1 + 1 each way; 5 yes and 4 no in all.
    units = [[True, True], [False, False], [True, True, False], [True, False], [True]]
    expected = {"rollouts": 4, "agreement": 5 / 9, "alpha": 1 - (4 / 9) / (40 / 72)}
    assert krippendorff(units) == pytest.approx(expected)
    assert [majority(unit) for unit in [*units, []]] == [True, False, True, None, True, None]


def test_ratings_survive_a_spreadsheet(tmp_path):
    text = "\ufeffMy ratings;;\r\n\r\nDone; Rater ;CLIP;note\r\n"
    text += "YES;A;c1;\r\n;;;\r\n0;a;c2;x\r\nunsure;A;c3\r\nWAHR;A;c4"
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert read_ratings([tmp_path], {"c1", "c2", "c3", "c4"}) == {
        "A": {"c1": True, "c2": False, "c4": True}
    }


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,c9,yes", "line 2: 'c9' is not a clip"),
        ("a,c1,maybe", "line 2: unknown answer 'maybe'"),
        ("a,c1,yes\na,c1,no", "line 3: a gave c1 the opposite answer"),
        (",c1,yes", "line 2: has no rater"),
        ("a,c1,unsure", "r.csv: has no yes or no"),
        ("a,c1,", "r.csv: has no marks"),
    ],
)
def test_unclear_ratings_are_refused(tmp_path, rows, words):
    (tmp_path / "r.csv").write_text(f"rater,clip,done\n{rows}\n")
    with pytest.raises(ArthoiError, match=words):
        read_ratings([tmp_path / "r.csv"], {"c1"})


def test_a_limit_that_changes_nothing_is_not_drawn_as_support(study):
    study.rate(one=lenient)
    drawn, flat = (study.folder / "calibration.html").read_text().split('id="flat"')
    assert "longest contact gap" in drawn
    assert "longest body excursion" in flat and "longest body excursion" not in drawn


def test_a_file_with_no_marks_is_refused_by_name_among_good_ones(study, arthoi, tmp_path):
    (study.folder / "idle.csv").write_text("rater,clip,done\n")
    run = study.rate(one=lenient)
    assert run.status == 2 and "idle.csv: has no marks" in run.err
    (tmp_path / "none").mkdir()
    with pytest.raises(ArthoiError, match="none: has no CSV file"):
        read_ratings(
            [study.folder / "one.csv", tmp_path / "none"], {c["clip"] for c in study.clips}
        )


def merged(config, change):
    if not isinstance(change, dict):
        return change
    return config | {key: merged(config[key], value) for key, value in change.items()}


@pytest.mark.parametrize(("protocol", "before"), [(FINAL, 0.75), (RELEASED, 0.5)])
def test_the_best_change_names_its_key_and_its_yaml_does_what_it_says(
    arthoi, open_page, tmp_path, protocol, before
):
    slips = perfect()
    slips["contact_force"][30:40] = 0  # Coverage 51 / 61 = 0.84, and the rater minds.
    manifest = write_manifest(tmp_path, [("m", "held", perfect()), ("m", "slips", slips)])
    clips, _ = write_rating_pages(manifest, out := tmp_path / "blind")
    lines = [f"r,{clip.name},{clip.row.case == 'held'}" for clip in clips]
    (out / "r.csv").write_text("\n".join(["rater,clip,done", *lines]))
    run = arthoi("calibrate", manifest, "--out", out, "--ratings", out, "--protocol", protocol)
    page = open_page(out / "calibration.html")
    best = json.loads((out / "calibration.json").read_text())["best_change"]
    if protocol == RELEASED:  # Its gap of 0.2 s also tells the two apart, with a larger change.
        assert page.locator(".tiles .card:has-text('longest contact gap')").count() == 1
    words = f"Change metrics.success.success_b.contact.max_missing_ratio from {before} to 0.1."
    assert words in run.out and words in page.text_content("#best")
    assert (best["value"], best["setting"], best["agreement"]) == (0.9, 0.1, 1)
    assert best["yaml"] in run.out and best["yaml"] == page.text_content("#best code")
    row = page.locator(".tiles .card:has-text('success_b.contact.max_missing') tbody tr").last
    assert row.locator(".value, .setting").all_text_contents() == ["0.9", "0.1"]
    edited = merged(load_protocol(protocol).config, yaml.safe_load(best["yaml"]))
    assert [evaluate(each, edited)["success"] for each in (perfect(), slips)] == [True, False]


def test_no_change_is_proposed_when_none_helps(study):
    run = study.rate(one=lambda clip: clip["case"] in ("none", "short", "edge"))
    assert json.loads((study.folder / "calibration.json").read_text())["best_change"] is None
    assert "No change of one limit" in run.out


def test_a_key_in_a_list_of_gates_is_printed_with_its_whole_list():
    protocol = load_protocol("artigrasp_v1")
    key = list(limit_keys(protocol).values())[1]
    assert (key.name, key.value, key.value_for(0.4)) == ("metrics.verdicts.task[1].below", 0.2, 0.4)
    edited = merged(protocol.config, yaml.safe_load(as_yaml(protocol, key.path, 0.4)))
    assert [gate.below for gate in load_protocol(edited).verdicts["task"][:3]] == [0.05, 0.4, 0.5]
