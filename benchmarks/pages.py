"""Large pages, written and opened in chromium: `python -m benchmarks.pages`."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.study import write_manifest, write_rollout
from benchmarks.timing import best_seconds, show
from pytest_arthoi import run_study
from pytest_arthoi.report.study_page import write_sample, write_study_page
from pytest_arthoi.report.summary.one_protocol import study_tables
from pytest_arthoi.report.view import write_view
from pytest_arthoi.study.pipeline import open_study
from tests.report.pages.chromium import launch

PROTOCOL = "final_metrics_v1"
LARGE, SCORED = 100_000, 1000
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def seconds(page, action):
    start = time.perf_counter()
    action()
    page.evaluate(PAINTED)
    return time.perf_counter() - start


def small_report(root):
    manifest = write_manifest(root / "small", 200, frames=300, bodies=28)
    result = run_study(manifest, PROTOCOL)
    tables = study_tables(result.summary)
    page_s, study_s = best_seconds(
        lambda: write_study_page(result, root / "small.html", tables),
        lambda: run_study(manifest, PROTOCOL, jobs=1),
    )
    show("report.html, as a share of its study of 200 rollouts (%)", 100 * page_s / study_s)


def replays(root):
    """The sample of replays: drawn in a first run, and taken from the cache in the next."""
    manifest = root / "small/manifest.csv"
    with open_study(manifest, PROTOCOL, cache=root / "cache", jobs=1) as result:

        def write():
            return write_sample(result, root / "out", root / "out", manifest)

        start = time.perf_counter()
        count = len(write()["replays"])
        first_s = time.perf_counter() - start
        again_s, study_s = best_seconds(write, lambda: run_study(manifest, PROTOCOL, jobs=1))
    show(f"its {count} replays, as a share of that study (%)", 100 * first_s / study_s)
    show("  from the cache (%)", 100 * again_s / study_s)
    show("  one replay, drawn (ms)", 1000 * first_s / count)


def large_report(root, page):
    """A thousand rollouts are scored, and the other rows are missing: the list is as long."""
    manifest = write_manifest(root / "large", SCORED, frames=40, bodies=4)
    absent = (
        f"\nm{row % 4},case{row // 40},{row // 4 % 10},x0,object{row // 40 % 20},"
        f"m{row % 4}/case{row // 40}/seed{row // 4 % 10}/common_rollout.npz"
        for row in range(SCORED, LARGE)
    )
    manifest.write_text(manifest.read_text() + "".join(absent))
    result, file = run_study(manifest, PROTOCOL, seeds="listed"), root / "large.html"
    start = time.perf_counter()
    write_study_page(result, file)
    show(f"report of {LARGE:,} rows: written (s)", time.perf_counter() - start)
    show("  size (MB)", file.stat().st_size / 1e6)
    steps = {
        "opened": lambda: page.goto(file.as_uri()),
        "filtered by method": lambda: page.select_option("[name=method]", label="m1"),
        "searched": lambda: page.fill("#search", "case24"),
        "sorted": lambda: page.click("#list th:has-text('MPJPE') button"),
    }
    times = {step: seconds(page, action) for step, action in steps.items()}
    for step, taken in times.items():
        show(f"  {step} (s)", taken)
    show("  opened, filtered and searched (s)", sum(times.values()) - times["sorted"], at_most=3)


def long_rollout(root, page):
    write_rollout(rollout := root / "long.npz", np.random.default_rng(0), LARGE, bodies=28)
    arrays = dict(np.load(rollout)) | {"fps": 5000.0}
    start = time.perf_counter()
    write_view(arrays, PROTOCOL, file := root / "long.html")
    show(f"view of {LARGE:,} frames: scored and written (s)", time.perf_counter() - start)
    show("  size (MB)", file.stat().st_size / 1e6)
    show("  opened (s)", seconds(page, lambda: page.goto(file.as_uri())), at_most=3)
    show("  slider moved (s)", seconds(page, lambda: page.fill("#time", "70000")))


def main():
    with tempfile.TemporaryDirectory() as root:
        small_report(Path(root))
        replays(Path(root))
        with launch() as browser:
            page = browser.new_page(offline=True)
            large_report(Path(root), page)
            long_rollout(Path(root), page)


if __name__ == "__main__":
    main()
