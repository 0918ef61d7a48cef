"""The pages in a real browser. `open_page` also fails a test on any console error or request."""

import json

import numpy as np

from pytest_arthoi import RolloutError, run_study
from pytest_arthoi.engine import shipped_protocols
from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.report.study_page import write_study_page
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import find_scenario, load_scenario
from tests.report.pages.reading import (
    BLUE,
    PICTURE,
    assert_no_markup,
    cursors,
    listed,
    pixels,
    texts,
)
from tests.report.pages.rollouts import (
    FINAL,
    HOSTILE,
    LEGACY,
    falls,
    grip_lost,
    lags,
    perfect,
    two_methods,
    write_manifest,
)


def test_the_slider_moves_the_replay_and_every_plot(view):
    page = view(lags())
    page.fill("#time", "10")
    picture, before = page.evaluate(PICTURE), cursors(page)
    assert pixels(page, BLUE) > 500
    page.fill("#time", "50")
    assert page.evaluate(PICTURE) != picture
    after = cursors(page)
    assert len(after) >= 4 and len(set(after)) == 1 and after[0] > before[0]
    assert page.text_content("#clock") == "1.00 sframe 50"
    assert texts(page, ".reading")[:3] == ["−0.375 rad", "−0.75 rad", "0.375 rad"]
    assert texts(page, ".dial b") == ["−21°", "−43°"]
    page.fill("#time", "10")
    assert page.evaluate(PICTURE) == picture


def test_dragging_clicking_and_playing(view):
    page = view(grip_lost())
    picture = page.evaluate(PICTURE)
    page.drag_and_drop("#replay", "#replay", target_position={"x": 60, "y": 200})
    assert page.evaluate(PICTURE) != picture
    page.click("[data-frame]")
    assert page.input_value("#time") == "30"
    page.locator("#plots svg").first.click()
    assert abs(int(page.input_value("#time")) - 50) <= 1
    page.click("#play")
    page.wait_for_selector("#clock:has-text('frame 100')")


def test_names_stay_text_in_a_view(view):
    names = {"joint_names": [HOSTILE[3]], "part_names": HOSTILE[:2], "body_names": HOSTILE}
    page = view(grip_lost() | names)
    assert page.text_content(".dial .name") == HOSTILE[3] == texts(page, "figure h2")[0]
    assert HOSTILE[0] in texts(page, "#plots title")
    assert_no_markup(page)


def test_broken_and_long_rollouts_still_give_a_page(view):
    diverged = perfect()
    diverged["body_pos"][50:, :, 0] = diverged["object_joint_pos"][50:] = 1e300
    for arrays in (falls(), perfect() | {"valid_frames": 0}, diverged):
        page = view(arrays)
        page.fill("#time", "70")
        assert page.text_content(".badge").startswith("Failure") and len(cursors(page)) >= 4
    long = perfect(frames=100_000, fps=5000)
    long["body_pos"][41_234, :, 0] += 0.9
    page = view(long)
    page.fill("#time", "41234")
    assert "0.9 m" in texts(page, ".reading") and page.is_visible("#thinned")
    assert page.locator("rect.bad").bounding_box()["width"] >= 1


def test_a_y_up_rollout_stands_upright(view):
    arrays = perfect()
    picture = view(arrays).evaluate(PICTURE)
    for name in ("body_pos", "ref_body_pos"):
        arrays[name] = arrays[name][..., [0, 2, 1]] * [1, 1, -1]
    assert view(arrays | {"up_axis": "y"}).evaluate(PICTURE) == picture


def test_every_protocol_that_a_simulated_rollout_serves_has_a_page(view):
    arrays, served = simulate(load_scenario(find_scenario("door_wrong_hand"))).arrays, []
    for name in shipped_protocols():
        try:
            page = view(arrays, name)
        except RolloutError:
            continue
        served.append(name)
        assert cursors(page) and pixels(page, BLUE) > 500, name
    assert len(served) >= 12


def test_an_audit_groups_flips_by_cause_and_each_opens_its_page(open_page, tmp_path):
    manifest = two_methods(tmp_path, HOSTILE[::3])
    write_audit(manifest, LEGACY, FINAL, tmp_path / "out", with_rankings=True)
    page = open_page(tmp_path / "out/audit.html")
    assert texts(page, "#matrix tbody td") == ["2", "2", "1", "1"]
    assert texts(page, "#causes a") == ["human", "contact", "object_joint"]
    assert texts(page, "#cause-2 td")[0] == HOSTILE[0]
    assert texts(page, "#cause-2 .fail")[0].endswith("stalled: 0.56 s (needs ≤ 0.5 s)")
    assert_no_markup(page)
    page.click("#cause-2 a")
    page.wait_for_selector(".cursor", state="attached")
    assert texts(page, ".badge") == ["Success", "Failure: contact"]
    assert page.title() == f"{HOSTILE[0]}, b, seed 0" and pixels(page, BLUE) > 500
    assert_no_markup(page)
    page.click("text=All flips")
    page.wait_for_selector("#matrix")


def test_a_stored_success_without_its_rollout_has_a_page_too(open_page, tmp_path):
    manifest = write_manifest(tmp_path, [("m", "a", None), ("m", "b", perfect())])
    (tmp_path / "run1/evaluation.json").write_text('{"success": true}')
    record = {"success": True, "metrics": {HOSTILE[3]: 0.5}}
    (tmp_path / "run0/evaluation.json").write_text(json.dumps(record))
    write_audit(manifest, "stored", FINAL, tmp_path / "out")
    page = open_page(tmp_path / "out/flips/flip-1.html")
    assert texts(page, ".badge") == ["Success", "Failure: missing"]
    assert texts(page, "h1")[0] == f"{HOSTILE[3]} 0.5."


def test_the_report_has_tables_and_charts_and_its_filters_work(open_page, tmp_path):
    write_study_page(run_study(two_methods(tmp_path, HOSTILE[:2]), FINAL), tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert texts(page, "#table-main tbody td:first-child") == HOSTILE[:2]
    assert texts(page, "#table-main tbody td")[3].startswith("33.3 [")
    assert page.locator(".rates .point").count() == 2
    bars = [bar.get_attribute("title") for bar in page.locator(".segment").all()]
    assert sorted(bars) == ["contact: 1", "fall: 1", "object_joint: 1"]
    assert page.locator(".sweep g .curve").count() == 3 * 2
    page.select_option("[name=method]", label=HOSTILE[0])
    assert listed(page, 4) == ["success", "contact", "object_joint"]
    page.select_option("[name=verdict]", label="contact")
    assert (listed(page, 1), listed(page, 2)) == ([HOSTILE[0]], ["b"])
    page.fill("#search", "no such name")
    assert page.text_content("#list .count") == "none"
    open_page(tmp_path / "report.html")
    page.fill("#search", "=1+1 RUN5")
    assert listed(page, 4) == ["fall"]
    page.fill("#search", "")
    page.click("#list th:has-text('MPJPE') button", click_count=2)
    assert listed(page, 11)[0] == "400"
    assert_no_markup(page)


def test_a_long_list_shows_one_page_at_a_time(open_page, tmp_path):
    manifest = write_manifest(tmp_path, [("m", "a", perfect())])
    rows = (f"m,a,{seed},a,visible,absent/{seed}.npz\n" for seed in range(1, 3000))
    manifest.write_text(manifest.read_text() + "".join(rows))
    write_study_page(run_study(manifest, FINAL), tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    page.click("#list button:has-text('Next')")
    assert listed(page, 3) == [str(seed) for seed in range(25, 50)]
    assert page.text_content("#list .count") == "26–50 of 3000"
    page.select_option("[name=verdict]", label="success")
    assert listed(page, 3) == ["0"]


def test_rankings_across_protocols_and_the_ledger_are_drawn(open_page, tmp_path):
    arrays = simulate(load_scenario(find_scenario("door_open"))).arrays
    idle = arrays | {"contact_force": np.zeros_like(arrays["contact_force"])}
    rows = [(HOSTILE[3], "a", arrays), (HOSTILE[3], "a", idle, {"seed": 1}), ("b", "a", idle)]
    result = run_study(write_manifest(tmp_path, rows), "all", seeds="listed")
    write_study_page(result, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert texts(page, ".ranks tbody th") == [HOSTILE[3], "b"]
    assert page.get_by_title(f"{HOSTILE[3]}, {FINAL}: Success (%) 50.0").text_content() == "1"
    assert_no_markup(page)
    write_study_page(result.studies["intermimic_v1"], tmp_path / "report.html")
    assert "1 dropped" in texts(open_page(tmp_path / "report.html"), ".ledger .words")
