"""The generated reference is current and whole."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import pytest_arthoi

CHECKOUT = Path(__file__).parents[1]
SCRIPT = "docs/reference/generate.py"
NOT_CLAUSES = {"TF32", "MP4", "S16"}


@pytest.fixture(scope="module")
def pages():
    pytest.importorskip("torch")  # The API includes HumanScore's.
    return {
        path.stem: text for path, text in runpy.run_path(str(CHECKOUT / SCRIPT))["pages"]().items()
    }


def test_no_page_is_stale(pages):
    stored = {p.stem: p.read_text("utf-8") for p in (CHECKOUT / SCRIPT).parent.glob("*.md")}
    if stale := sorted(name for name in {*pages, *stored} if pages.get(name) != stored.get(name)):
        pytest.fail(f"{', '.join(stale)}: not what the code says; run: python {SCRIPT}")


def test_every_option_figure_and_setting_is_described(pages):
    rows = [line for name in ("commands", "metrics", "files") for line in pages[name].splitlines()]
    assert [row for row in rows if "| None |" in row] == []
    assert [row for row in rows if row.count(" | ") == 2 and row.endswith("|  |")] == []


def test_the_help_shows_each_commands_whole_summary(arthoi):
    listed = arthoi("--help").out.partition("Commands:")[2].strip().splitlines()
    assert len(listed) >= 13 and [line for line in listed if line.endswith("...")] == []


def test_the_api_lists_each_name_once(pages):
    names = re.findall(r"^## `(\w+)`", pages["api"], re.MULTILINE)
    assert sorted(names) == sorted(set(names))


def test_every_argument_at_the_root_is_described(pages):
    functions = filter(
        inspect.isfunction, (getattr(pytest_arthoi, x) for x in pytest_arthoi.__all__)
    )
    assert [
        (function.__name__, name)
        for function in functions
        for name in inspect.signature(function).parameters
        if not re.search(rf"^ +[*\w, ]*\b{name}\b[\w, ]*: ", function.__doc__, re.MULTILINE)
    ] == []


def test_every_dotted_path_of_the_manual_is_in_the_api(pages):
    text = "".join(page.read_text("utf-8") for page in CHECKOUT.glob("docs/*.md"))
    imported = re.findall(r"from pytest_arthoi\S* import (.*)", text)
    names = {
        *", ".join(imported).split(", "),
        *re.findall(r"`pytest_arthoi[\w.]+\.(\w+)[`(]", text),
    }
    assert {name.split()[0] for name in names} - {*re.findall(r"## `(\w+)`", pages["api"])} == set()


def test_every_clause_code_is_in_the_index(pages):
    defined = {*re.findall(r"^\| (\w+) \|", pages["clauses"], re.MULTILINE), *NOT_CLAUSES}
    patterns = ("pytest_arthoi/**/*.py", "pytest_arthoi/**/*.yaml", "pytest_arthoi/**/*.html")
    patterns += ("protocols/*.yaml", "scenarios/*/*.yaml")
    assert [
        (str(path.relative_to(CHECKOUT)), code)
        for pattern in patterns
        for path in CHECKOUT.glob(pattern)
        for line in path.read_text("utf-8").splitlines()
        for code in re.findall(r"\b[A-Z]{1,2}\d{1,2}\b", line)
        if code not in defined
    ] == []
