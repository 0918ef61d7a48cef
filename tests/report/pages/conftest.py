"""A real browser, offline. Any console error, dialog or request beyond a file fails the test."""

import os
import shutil
from importlib.util import find_spec

import pytest

from pytest_arthoi.report.view import write_view
from tests.report.pages.chromium import launch
from tests.report.pages.firefox import launch_firefox
from tests.report.pages.rollouts import FINAL

SCREEN = {"width": 1360, "height": 800}


def require(program, module, package):
    if not shutil.which(program) or not find_spec(module):
        reason = f"this test needs {module}, and {program} on PATH: apt-get install {package}"
        pytest.fail(reason, pytrace=False) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture
def firefox(tmp_path):
    require("firefox-esr", "websockets", "firefox-esr")
    with launch_firefox(tmp_path / "firefox") as running:
        yield running


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests.
def window():
    """One tab for a module's tests, as starting one costs more than most tests. And its faults."""
    require("chromium", "playwright", "chromium")
    faults, local = [], ("file:", "data:", "blob:")
    with launch() as browser:
        context = browser.new_context(viewport=SCREEN, offline=True)
        context.set_default_timeout(20_000)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on(
            "console", lambda said: said.type in ("error", "warning") and faults.append(said.text)
        )
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        yield context.new_page(), faults


@pytest.fixture
def open_page(window):
    first, faults = window

    def go(target, *, new_tab=False, phone=False):
        """Open a path, or an address as text."""
        page = first.context.new_page() if new_tab else first
        if phone:
            page.set_viewport_size({"width": 390, "height": 700})
        page.goto(target if isinstance(target, str) else target.as_uri())
        return page

    yield go
    for page in first.context.pages[1:]:
        page.close()
    if first.url.startswith("file:"):
        first.evaluate("localStorage.clear(); sessionStorage.clear(); name = ''")
    first.goto("about:blank")
    first.set_viewport_size(SCREEN)
    found, faults[:] = faults.copy(), []
    assert found == []


@pytest.fixture
def view(open_page, tmp_path):
    def show(arrays, protocol=FINAL, **options):
        write_view(arrays, protocol, tmp_path / "view.html", **options)
        return open_page(tmp_path / "view.html")

    return show
