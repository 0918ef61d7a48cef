"""The page on which raters mark clips: no mark is lost, and none is given unseen."""

import json
from pathlib import Path

import pytest

from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.report.calibration_page import write_calibration, write_rating_pages
from tests.report.pages.firefox import until
from tests.report.pages.reading import BLUE, DOOR_EDGE, on_screen, pixels, scrolls_sideways, texts
from tests.report.pages.rollouts import DOOR, FINAL, LEGACY, perfect, two_methods, write_manifest

YES, NO, UNSURE = (f"[data-answer={word}]" for word in ("yes", "no", "unsure"))


@pytest.fixture
def pages(tmp_path):
    """The names of four clips, and their page."""
    clips, _ = write_rating_pages(two_methods(tmp_path), tmp_path / "blind", count=3)
    return [clip.name for clip in clips], tmp_path / "blind/pages/index.html"


def saved(page, rater="a"):
    page.fill("#rater", rater)
    with page.expect_download() as download:
        page.click("#download")
    return Path(download.value.path())


def answers(file):
    return [line.rpartition(",")[2] for line in file.read_text().splitlines()[1:]]


def test_a_rater_marks_clips_and_saves_a_csv_that_the_report_reads(open_page, pages, tmp_path):
    clips, index = pages
    page = open_page(index)
    assert page.is_disabled("#download")
    page.click(YES)
    page.wait_for_selector(f"{NO}:enabled")
    assert pixels(page, BLUE) > 500
    page.keyboard.press("n")
    page = open_page(index, new_tab=True)  # It opens at the first clip without a mark.
    assert page.text_content("#place") == "clip 3 of 4"
    page.click(UNSURE)
    file = saved(page, '=<b>"x", y')
    pairs = zip(clips, ("yes", "no", "unsure"), strict=False)
    lines = [f'"\'=<b>""x"", y",{clip},{answer}' for clip, answer in pairs]
    assert file.read_text().splitlines() == ["rater,clip,done", *lines]
    result = write_calibration(tmp_path / "manifest.csv", FINAL, tmp_path / "blind", [file])
    assert (result["done"], result["not_done"]) == (1, 1)
    page = open_page(tmp_path / "blind/calibration.html", phone=True)
    assert '=<b>"x", y, on repeats' in texts(page, "#raters td")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_no_tab_undoes_the_marks_of_another(open_page, pages):
    first = open_page(pages[1])
    first.click(YES)
    second = open_page(pages[1], new_tab=True)
    second.click(NO)
    second.click(UNSURE)
    first.bring_to_front()
    first.wait_for_selector("#marked:has-text('3 of 4')")
    first.click("#back")
    first.click(NO)  # It changes its own mark, and only that.
    assert answers(saved(first)) == answers(saved(second)) == ["no", "no", "unsure"]


def test_a_double_click_or_a_double_key_marks_one_clip(open_page, pages):
    page = open_page(pages[1])
    page.dblclick(YES, delay=40)
    page.wait_for_selector(f"{NO}:enabled")
    assert texts(page, "#place, #marked") == ["clip 2 of 4", "1 of 4 marked"]
    page.mouse.down(click_count=2)  # However slow, the second click of a pair gives no answer.
    page.mouse.up(click_count=2)
    page.evaluate("""async () => {
      const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
      press();
      await new Promise((done) => setTimeout(done, 200));
      press();
    }""")
    assert answers(saved(page)) == ["yes", "no"]


def test_marks_that_the_released_page_stored_are_kept_until_they_are_cleared(open_page, pages):
    clips, index = pages
    page, earlier = open_page(index), json.dumps({clips[0]: "no", clips[1]: "yes"})
    page.evaluate(f"localStorage.setItem('arthoi {clips[0]}', {earlier!r})")
    page = open_page(index, new_tab=True)
    page.click(UNSURE)
    assert answers(saved(page)) == ["no", "yes", "unsure"]
    page.evaluate("() => { confirm = () => true; }")
    page.click("[type=reset]")
    assert texts(page, "#place, #marked") == ["clip 1 of 4", "0 of 4 marked"]
    assert page.evaluate("localStorage.length") == 0


def test_a_browser_that_refuses_storage_says_so_and_still_saves(open_page, pages):
    page = open_page(pages[1], phone=True)
    assert all(on_screen(page, part) for part in ("#replay", "#play", YES, UNSURE, "#next"))
    assert not scrolls_sideways(page)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.click(YES)
    assert page.is_visible("#unstored") and answers(saved(page)) == ["yes"]


def test_the_door_comes_from_the_model_column_and_its_absence_is_said(arthoi, open_page, tmp_path):
    (tmp_path / "secret.xml").write_text(DOOR.replace('pos="9 9 9"', ""))
    for name, model, words in (
        ("drawn", "../secret.xml", ""),
        ("lost", "secret.xml", "The object is not drawn: its model file is absent"),
        ("a_note", "resnet50", "no model file is given"),
    ):
        manifest = write_manifest(tmp_path / name, [("m", "a", perfect(), {"Model": model})])
        run = arthoi("calibrate", manifest, "--out", tmp_path / name / "blind")
        page = open_page(tmp_path / name / "blind/pages/index.html")
        page.wait_for_selector(".dial")
        assert words in run.out and words in page.text_content("#undrawn")
        assert (pixels(page, DOOR_EDGE) > 50) == page.is_hidden("#undrawn") == (not words)
        files = (tmp_path / name / "blind/pages").iterdir()
        assert not any("secret" in file.read_text() for file in files)


def test_firefox_keeps_the_marks_of_two_tabs_and_downloads_them(firefox, pages, tmp_path):
    clips, index = pages
    first = firefox.open(index.as_uri())
    firefox.click(first, YES, times=2)
    second = firefox.open(index.as_uri())
    assert firefox.text(second, "#place") == "clip 2 of 4"
    firefox.click(second, NO)
    firefox.click(second, UNSURE)
    firefox.click(first, "#back")
    until(lambda: firefox.text(first, "#marked") == "3 of 4 marked")
    firefox.send("browsingContext.reload", context=first, wait="complete")
    firefox.evaluate(first, "rater.value = 'Zoë'")
    firefox.click(first, "#download")
    file = firefox.downloads / "ratings-Zoë.csv"
    text = until(lambda: file.is_file() and file.read_text("utf-8"))
    pairs = zip(clips, ("yes", "no", "unsure"), strict=False)
    assert text.splitlines() == ["rater,clip,done", *(f'"Zoë",{clip},{a}' for clip, a in pairs)]

    # Firefox gives each file its own storage, and an audit's list still knows what was watched.
    write_audit(tmp_path / "manifest.csv", LEGACY, FINAL, tmp_path / "audit")
    tab = firefox.open((tmp_path / "audit/audit.html").as_uri())
    for link, lands_on in (
        (".watch", "#next[href]"),
        ("#next", "#previous[href]"),
        ("#up", ".watch"),
    ):
        firefox.click(tab, link)
        firefox.wait_for(tab, lands_on)
    assert firefox.evaluate(tab, "document.querySelectorAll('.watched').length")["value"] == 2
