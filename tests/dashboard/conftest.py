"""A real dashboard in a real browser.

def test_something(serve_dashboard, visit, workspace):
    page = visit(serve_dashboard(workspace) + "/ads")
    expect(page.get_by_text("No ads yet")).to_be_visible()
"""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from adsee_engine.workflows.serve import serve
from tests.dashboard.browser import chromium, find_chromium, settle

PATIENCE_MS = 60_000  # only a failing test waits this long


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        pytest.skip("the browser tests need Chromium or Chrome on PATH, or in ADSEE_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve_dashboard():
    """Starts the dashboard and its workers on a workspace, and returns the address."""
    with ExitStack() as stack:
        yield (
            lambda workspace, port=0, **options: (
                stack.enter_context(serve(workspace, port=port, **options)).url
            )
        )


@pytest.fixture
def visit(browser):
    """Opens an address in a new laptop-sized window. An exception left on it fails the test."""
    pages = []

    def open_page(url):
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        pages.append(page)
        page.goto(url)
        settle(page)
        return page

    yield open_page
    exceptions = [text for p in pages for text in p.get_by_test_id("stException").all_inner_texts()]
    for page in pages:
        page.context.close()
    assert not exceptions
