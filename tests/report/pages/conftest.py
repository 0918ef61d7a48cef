"""A real browser, offline. Any console error, dialog or request beyond a file fails the test."""

import os
import shutil
from importlib.util import find_spec

import pytest

from tests.report.pages.chromium import launch


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests.
def browser():
    if not shutil.which("chromium") or not find_spec("playwright"):
        reason = "browser tests need playwright and chromium on PATH: apt-get install chromium"
        pytest.fail(reason, pytrace=False) if os.environ.get("CI") else pytest.skip(reason)
    with launch() as running:
        yield running


@pytest.fixture
def open_page(browser):
    context = browser.new_context(viewport={"width": 1360, "height": 800}, offline=True)
    page, faults = context.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    local = ("file:", "data:", "blob:")
    page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    context.close()
    assert faults == []
