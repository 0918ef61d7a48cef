"""From a number in a study's report or an audit to the replay that explains it."""

import json
import shlex

import pytest

from pytest_arthoi import load_protocol
from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.report.tables import write_study
from tests.report.pages.reading import (
    DOOR_EDGE,
    frame,
    listed,
    on_screen,
    overlapping,
    pixels,
    scrolls_sideways,
    texts,
)
from tests.report.pages.rollouts import (
    DOOR,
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
from tests.rollout.samples import layout, without

LONG = "diffusion_policy_with_a_residual_controller_and_domain_randomisation_v{}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """`ours` loses its grip in five of six cases, and `base` falls in one and lacks another."""
    folder = tmp_path_factory.mktemp("study")
    rows = [("ours", case, perfect() if case == "f" else grip_lost()) for case in "abcdef"]
    rows += [("base", case, {"a": falls(), "b": None}.get(case, perfect())) for case in "abcdef"]
    write_study(write_manifest(folder, rows), FINAL, folder / "out", baseline="base")
    return folder / "out/report.html"


def test_two_clicks_lead_from_a_bar_to_the_moment_of_failure(open_page, report):
    page = open_page(report)
    assert page.text_content("#baseline h2").startswith("Against the baseline, base")
    assert page.text_content("#baseline li").startswith("ours inconclusive Success −50.0 [")
    assert on_screen(page, "#baseline")
    page.get_by_label("ours, contact: 5").click()
    assert on_screen(page, "#filters") and listed(page, 2) == list("abcde")
    assert texts(page, ".deciding span") == ["0.56 s (needs ≤ 0.5 s)"] * 5
    assert listed(page, 0) == ["▶ Watch"] * 2 + ["Command"] * 3
    page.locator(".watch").nth(1).click()
    page.wait_for_selector("#steps")
    assert (page.title(), frame(page)) == ("ours, b, seed 0", 43)
    page.click("#up")
    page.wait_for_selector("#list tr.current")
    assert listed(page, 0)[:3] == ["▶ Watch", "✓ Watched", "Command"] and len(listed(page, 0)) == 5


def test_each_count_opens_its_rollouts(open_page, report):
    page = open_page(report)
    page.click("#charts a:has-text('2 of 6')")
    assert texts(page, ".deciding") == [
        "frames before the fall 60 (needs all 101)",
        "the file is absent",
    ]
    assert listed(page, 0) == ["▶ Watch", ""]
    links = page.locator("#table-failures a").all()
    assert len(links) == 5
    for link in links:
        link.click()
        assert len(listed(page, 1)) == int(link.text_content())


def test_back_and_a_sent_address_restore_the_filters_and_the_list(open_page, report):
    page = open_page(report)
    page.select_option("[name=method]", "base")
    page.fill("#search", "run1")
    page.click("#list th:has-text('case') button", click_count=2)
    address = page.url
    page.goto("about:blank")
    page.go_back()
    for tab in (page, open_page(address, new_tab=True)):
        assert (tab.input_value("[name=method]"), tab.input_value("#search")) == ("base", "run1")
        assert listed(tab, 2) == ["f", "e"]
    page.click("header a:has-text('Results')")  # A jump within the page keeps the list.
    assert listed(page, 2) == ["f", "e"] and on_screen(page, "#table-main h2")
    page.get_by_label("ours, contact: 5").click()
    page.go_back()
    page.wait_for_selector("#list .count:has-text('of 2')")
    assert (page.input_value("[name=method]"), page.input_value("[name=verdict]")) == ("base", "")


def test_the_command_runs_as_printed_in_any_folder(arthoi, open_page, tmp_path, monkeypatch):
    folder, config = tmp_path / "it's my $HOME & more", load_protocol(FINAL).config
    config["metrics"]["success"]["success_b"]["contact"]["max_seconds"] = 0.25
    foreign = without(grip_lost(30, 44), "body_pos") | {"xpos": perfect()["body_pos"]}
    rows = [("m", case, foreign, {"model": "door.xml"}) for case in "abc"]
    manifest, mapped = write_manifest(folder / "runs", rows), layout({"body_pos": {"key": "xpos"}})
    (folder / "runs/door.xml").write_text(DOOR.replace('pos="9 9 9"', ""))
    write_study(manifest, config, folder / "out", layout=mapped)
    assert str(tmp_path) not in (folder / "out/report.html").read_text()
    page = open_page(folder.rename(tmp_path / f"{folder.name} é") / "out/report.html")
    page.click("#list button:has-text('Command')")
    program, *words = shlex.split(page.text_content(".command code"))
    monkeypatch.chdir(tmp_path)
    run = arthoi(*words)
    assert (program, run.status) == ("arthoi", 0) and "is 0.3 s, needs ≤ 0.25 s" in run.out
    assert pixels(open_page(tmp_path / "rollout-3.html"), DOOR_EDGE) > 50


def test_flips_follow_each_other_and_the_list_keeps_its_place(arthoi, open_page, tmp_path):
    rows = [("m", "late", lags()), *(("m", f"case{n}", grip_lost()) for n in range(27))]
    write_audit(write_manifest(tmp_path, rows), LEGACY, FINAL, tmp_path / "out")
    page = open_page(tmp_path / "out/audit.html")
    page.click("#cause-1 button:has-text('Next')")
    page.click("#flip-26 a")
    page.wait_for_selector("#place:has-text('26 of 28')")
    page.go_back()
    page.wait_for_selector("#flip-26 .watched")
    assert page.text_content("#cause-1 .count") == "26–27 of 27"
    page.click("#flip-26 a")
    for link, place in (("#next", 27), ("#next", 28), ("#previous", 27)):
        page.wait_for_selector("#steps")
        page.click(link)
        page.wait_for_selector(f"#place:has-text('{place} of 28')")
        assert page.locator("#next[href]").count() == (place < 28)
    _, *words = shlex.split(page.text_content("#send code"))
    assert arthoi(*words[:-1], tmp_path / "sent.html").out.count("old: Success") == 1
    page.click("#up")
    page.wait_for_selector("#flip-27.current")
    assert on_screen(page, "#flip-27")
    assert texts(page, ".watch") == ["✓ Watched"] * 3
    page.click("#cause-1 button:has-text('Previous')")
    assert texts(page, "#cause-1 .watch") == ["▶ Watch"] * 25


def test_an_audit_fits_a_phone_and_shows_a_tie(open_page, tmp_path):
    manifest = two_methods(tmp_path, [LONG.format(1), HOSTILE[3]])
    manifest.write_text(manifest.read_text().replace("run5/", "run2/"))  # Both now fail on c.
    config = load_protocol(FINAL).config
    config["metrics"]["success"]["success_b"]["human"]["max_error_m"] = 0.3
    write_audit(manifest, LEGACY, config, tmp_path / "out", with_rankings=True)
    page = open_page(tmp_path / "out/audit.html", phone=True)
    assert not scrolls_sideways(page) and page.locator(".watch").count() == 3
    assert sorted(texts(page, "[data-title='old rank']")) == ["1", "2"]
    assert texts(page, "[data-title='new rank']") == ["=1", "=1"]


def test_twelve_long_names_stay_whole_and_ties_look_alike(open_page, tmp_path):
    names = sorted(LONG.format(number) for number in range(12))
    rows = [(name, "a", lags() if name == names[0] else perfect()) for name in names]
    write_study(write_manifest(tmp_path, rows), "all", tmp_path / "out", baseline=names[0])
    page = open_page(tmp_path / "out/report.html")
    column = texts(page, ".ranks thead th").index(FINAL) + 2
    assert texts(page, ".ranks tbody th") == [*names[1:], names[0]]
    assert texts(page, f".ranks tbody td:nth-child({column})") == ["=1"] * 11 + ["12"]
    assert page.locator("#baseline li").count() == 11
    for phone in (False, True):
        page = open_page(tmp_path / "out" / FINAL / "report.html", phone=phone)
        assert texts(page, ".rates .name") == names * 2
        assert page.locator("#table-comparisons td.name").first.bounding_box()["height"] < 100
        assert overlapping(page, ".rates .name, .rates .words, .rates .track") == []
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    looks = page.eval_on_selector_all(
        ".sweep .card:first-child g .curve",
        "lines => lines.map(getComputedStyle).map(s => [s.stroke, s.strokeDasharray])",
    )
    assert len({json.dumps(look) for look in looks}) == 12
