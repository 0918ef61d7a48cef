"""The README's examples run, and every link in the manual leads somewhere."""

import re
import shlex
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
README = (CHECKOUT / "README.md").read_text(encoding="utf-8")


def test_the_examples_give_what_they_show(arthoi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = re.search(r"```console\n(.*?)…\n```", README, re.DOTALL)[1].splitlines()
    runs = [arthoi(*shlex.split(line)[2:]) for line in lines if line.startswith("$ ")]
    assert [run.status for run in runs] == [0, 0]
    shown = [line for line in lines if not line.startswith("$ ")]
    printed = runs[-1].out.splitlines()
    assert [line.partition(" is ")[0] for line in printed[:2]] == [
        line.partition(" is ")[0] for line in shown
    ]
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})


def test_the_tutorial(arthoi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (CHECKOUT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(text, {})
        for command, *shown in map(str.splitlines, text.split("$ arthoi ")[1:]):
            done = arthoi(*shlex.split(command))
            assert done.status == 0 and set(shown) <= set(done.out.splitlines()), done
    assert "passes all of its 12 cases, and `hesitant` passes 10" in page
    assert re.search(r"hesitant +12 +100.0 +83.3 .*precise +12 +100.0 +100.0 ", done.out, re.DOTALL)
    assert re.search(r"precise +inconclusive", done.out)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    broken = []
    for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]:
        text = page.read_text(encoding="utf-8")
        for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
