"""Drive the dashboard in Chromium, for its benchmark and its tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-sync"]


def find_chromium() -> str | None:
    names = (os.environ.get("ADSEE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


def settle(page: Page) -> None:
    """Wait until the page has been drawn and Streamlit is idle."""
    page.wait_for_function(
        """() => document.querySelector('[data-test-script-state="notRunning"] h1')
            && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
    )


def page_link(page: Page, title: str) -> Locator:
    label = page.get_by_text(title, exact=True)
    return page.get_by_test_id("stSidebarNav").get_by_role("link").filter(has=label)


def open_page(page: Page, title: str) -> None:
    page_link(page, title).click()
    page.wait_for_function("title => document.title.startsWith(title)", arg=title)
    settle(page)


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
