import json
import shutil

import numpy as np
import pytest

from pytest_arthoi import ArthoiError
from pytest_arthoi.report.calibration_page import write_calibration, write_rating_pages
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.calibration.agreement import cohen, krippendorff, majority
from pytest_arthoi.study.calibration.candidates import at_half_rate
from pytest_arthoi.study.calibration.ratings import read_ratings
from tests.report.pages.rollouts import FINAL, falls, grip_lost, perfect, write_manifest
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
    text += "YES;A;c1;\r\n;;;\r\n0;a;c2;x\r\nunsure;A;c3"
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert read_ratings([tmp_path], {"c1", "c2", "c3"}) == {"A": {"c1": True, "c2": False}}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,c9,yes", "line 2: 'c9' is no clip"),
        ("a,c1,maybe", "line 2: unknown answer 'maybe'"),
        ("a,c1,yes\na,c1,no", "line 3: a gave c1 the opposite answer"),
        (",c1,yes", "line 2: has no rater"),
        ("a,c1,unsure", "no yes or no"),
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
