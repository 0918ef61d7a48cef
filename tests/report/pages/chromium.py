"""Start the chromium on PATH, with its own use of the network switched off."""

import shutil
from contextlib import closing, contextmanager

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    # Half of the time went to processes that no test needs: spare ones, and the address bar's.
    *("--renderer-process-limit=1", "--disable-software-rasterizer"),
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "RenderDocument,PaintHolding,OptimizationHints,MediaRouter,Translate",
]


@contextmanager
def launch():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        with closing(browser):
            yield browser
