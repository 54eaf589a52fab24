"""Each page and filter in a real browser, at 100,000 ads beside 1,000, while a batch runs."""

import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page
from playwright.sync_api import TimeoutError as BrowserTimeout

from adsee_engine.errors import AdseeError
from adsee_engine.jobs import queue
from adsee_engine.simulation.ads import made_up_ad, write_ads
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.serve import serve
from adsee_engine.workflows.train import train_here
from benchmarks.large_workspace import pad
from db.queries.jobs import get_job
from db.workspace import Workspace
from tests.dashboard.browser import chromium, page_link, settle

SIZES = (1_000, 100_000)
REAL_ADS = 32
ROUNDS = 3
PAGES = ("Import", "Training", "Score new ads", "Review", "Export", "Jobs", "Overview", "Ads")
FILTERS = {
    "Category": "Category 3",
    "Campaign": "Campaign 1",
    "Faces": "Several faces",
    "Verdict": "Recommended",
    "Review": "Approved",
}
SORTS = (
    "Highest CTR",
    "Highest predicted CTR",
    "Highest predicted lift",
    "Most impressions",
)
MAIN = "document.querySelector('[data-testid=stMain]')"
PICTURES_SHOWN = "() => [...document.images].every(image => image.complete)"

Step = tuple[str, Callable[[], object]]


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        trained = train(Path(scratch))
        times = []
        for size in SIZES:
            workspace = Workspace(shutil.copytree(trained.folder, Path(scratch, str(size))))
            pad(workspace, size)
            with chromium() as browser:
                times.append(measure(workspace, browser))
    return summarise(*times)


def train(folder: Path) -> Workspace:
    table = write_ads(map(made_up_ad, range(REAL_ADS)), folder, last_day=date(2026, 6, 30))
    workspace = Workspace(folder / "trained", create=True)
    import_ads(workspace, [table], simulated=True)
    train_here(workspace)
    return workspace


def measure(workspace: Workspace, browser: Browser) -> dict[str, list[float]]:
    """Seconds from each gesture until its result is drawn. The first round also loads code."""
    batch = [f"demo-{number % REAL_ADS + 1:03}" for number in range(10_000)]
    job_id = queue.enqueue(workspace, Enhance(), batch)
    times = defaultdict(list)
    with serve(workspace, port=0) as dashboard:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        for _ in range(1 + ROUNDS):
            page.goto(dashboard.url + "/jobs")  # afresh, as the Ads page remembers its filters
            page.get_by_text(re.compile(r"about .* left")).first.wait_for(timeout=120_000)
            for name, gesture in _steps(page):
                try:
                    times[name].append(_time(workspace, page, gesture))
                except BrowserTimeout as error:
                    raise AdseeError(f'"{name}" drew nothing new, at {page.url}.') from error
        with workspace.read() as connection:
            job = get_job(connection, job_id)
    if job.status != "running" or job.failed:
        raise AdseeError(f"The batch did not keep running: {job}")
    queue.cancel(workspace, job_id)
    return times


def summarise(small: dict[str, list[float]], large: dict[str, list[float]]) -> dict[str, Any]:
    steps = {}
    for name in small:
        few, many = (statistics.median(times[name][1:]) for times in (small, large))
        steps[name] = {
            f"seconds_at_{SIZES[0]}": round(few, 2),
            f"seconds_at_{SIZES[1]}": round(many, 2),
            "slowdown": round(many / few, 2),
            f"first_use_seconds_at_{SIZES[1]}": round(large[name][0], 2),
        }
    return {"worst_slowdown": max(step["slowdown"] for step in steps.values()), "times": steps}


def _steps(page: Page) -> Iterator[Step]:
    """What happens between the yields is not timed."""
    for title in PAGES:
        link = page_link(page, title)
        yield f"page: {title}", partial(link.dispatch_event, "click")
    for label, option in [*FILTERS.items(), *(("Sort", sort) for sort in SORTS)]:
        box = page.locator(f".st-key-{label.lower()}")
        box.get_by_role("combobox").fill(option)
        choice = page.get_by_role("option", name=option, exact=True)
        choice.wait_for()
        yield f"sort: {option}" if label == "Sort" else f"filter: {label}", choice.click
        if label != "Sort":
            _until_redrawn(page, box.get_by_role("button", name="Clear").click)
    search = page.get_by_placeholder("Search by")
    search.fill("winter offer")
    yield "filter: Search", partial(search.press, "Enter")
    yield "next page of ads", page.locator(".st-key-page").get_by_text("2", exact=True).click
    yield "page: Ad", page.locator(".card:nth-child(1) a").click
    yield "filter: Similar", page.get_by_role("button", name="Find similar").click


def _time(workspace: Workspace, page: Page, gesture: Callable[[], object]) -> float:
    with workspace.write():  # empties the dashboard's cache, as each finished ad does
        pass
    started = time.perf_counter()
    _until_redrawn(page, gesture)
    return time.perf_counter() - started


def _until_redrawn(page: Page, gesture: Callable[[], object]) -> None:
    before = page.evaluate(f"{MAIN}.innerText")
    gesture()
    page.wait_for_function(f"before => {MAIN}.innerText != before", arg=before)
    settle(page)
    page.wait_for_function(PICTURES_SHOWN)
