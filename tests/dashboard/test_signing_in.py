"""A shared dashboard serves only those who are let in, and only until their sign-in runs out."""

import os
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from adsee_engine.workflows import review
from adsee_engine.workflows.export import export_approved
from db.workspace import Workspace
from tests.dashboard.browser import settle
from tests.dashboard.drawing import draw_page
from tests.dashboard.signing_in import shared_dashboard
from tests.samples import add_ad, add_edit, rows, write

KIM = {"email": "kim@example.com", "name": "Kim"}
# Holds back what the page sends while `window.held` is set, so that no timer gets in first.
HOLDING = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
    window.socket = this;
    if (!window.held) send.call(this, data);
};
"""
# Python runs this as it starts. While the file is there, the server's clock is an hour ahead.
CLOCK = """
import os, time
now = time.time
time.time = lambda: now() + 3600 * os.path.exists({later!r})
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("shared"), create=True)
    for ad_id in "abc":
        add_ad(workspace, ad_id, title=f"Unreleased offer {ad_id}")
        edit_id = add_edit(workspace, ad_id)
    review.approve(workspace, edit_id, reviewer="Earlier", rights_held=True)
    export_approved(workspace)
    return workspace


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "later"


@pytest.fixture(scope="module")
def shared(workspace, later):
    write(later.with_name("sitecustomize.py"), CLOCK.format(later=str(later)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(later.parent), prepend=os.pathsep)
        with shared_dashboard(workspace, later.parent) as shared:
            yield shared


@pytest.fixture(autouse=True)
def _start_afresh(browser, later):
    yield
    later.unlink(missing_ok=True)
    for context in browser.contexts:
        context.close()


def rejections(workspace):
    return rows(workspace, "SELECT reviewer FROM reviews WHERE decision = 'rejected'")


def status_of(url, cookies=()):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc, timeout=30)
    header = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
    connection.request("GET", address.path, headers={"Cookie": header})
    return connection.getresponse().status


@pytest.mark.parametrize(
    ("claims", "told"),
    [
        ({"email": "kim@example.com"}, "does not say whether it has verified"),
        ({"email": "kim@example.com", "email_verified": False}, "has not verified"),
        ({"email": "<b>@example.com.example.org", "email_verified": True}, "<b>@example.com."),
    ],
)
def test_someone_who_is_not_let_in_is_told_why_and_can_sign_out(shared, browser, claims, told):
    page = shared.knock(browser, "/review", **claims)
    expect(page.get_by_text(told)).to_be_visible()
    assert "Unreleased" not in page.content()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_with_no_sign_in_an_upload_is_refused_unread_and_no_page_is_drawn(shared):
    connection = HTTPConnection(urlsplit(shared.url).netloc, timeout=30)
    connection.putrequest("PUT", "/_stcore/upload_file/session/file")
    connection.putheader("Content-Length", str(10**9))
    connection.endheaders()
    answer = connection.getresponse()
    assert (answer.status, answer.will_close) == (403, True)
    assert b"Sign in" in answer.read()
    with pytest.raises(Exception, match="1000"):  # the connection is closed
        draw_page(shared.url, "import")


def test_someone_who_is_let_in_can_upload(shared, browser):
    page = shared.sign_in(browser, "/import", **KIM)
    table = {"name": "new.csv", "mimeType": "text/csv", "buffer": b"ad_id,title\nnew,Fresh words\n"}
    with page.expect_response(lambda answer: "upload_file" in answer.url) as uploaded:
        page.locator("input[type=file]").first.set_input_files(table)
    assert uploaded.value.status == 204


def test_once_a_sign_in_runs_out_nothing_is_done_or_shown_until_the_next(
    shared, browser, workspace, later
):
    export = shared.sign_in(browser, "/export", **KIM)
    with export.expect_download() as download:
        export.get_by_role("button", name="Download").click()
    picture = export.locator(".picture img").first.evaluate("image => image.src")

    page = browser.new_page()
    page.add_init_script(HOLDING)
    page.goto(f"{shared.url}/review")
    shared.press_sign_in(page, **KIM, email_verified=True)
    settle(page)
    cookies = page.context.cookies()
    assert status_of(picture, cookies) == 200
    assert status_of(download.value.url, cookies) in (200, 404)  # it is kept only briefly
    page.evaluate("window.held = true")
    later.touch()
    assert [status_of(url, cookies) for url in (picture, download.value.url)] == [403, 403]
    page.get_by_role("button", name="Too slight").evaluate(
        "button => { window.held = false; button.click() }"
    )
    expect(page.get_by_text("Your sign-in has run out")).to_be_visible()
    assert rejections(workspace) == [] and "Unreleased" not in page.content()

    shared.press_sign_in(page, **KIM, email_verified=True, exp=time.time() + 7200)
    settle(page)
    assert urlsplit(page.url).path == "/review"
    page.get_by_role("button", name="Too slight").click()
    expect(page.get_by_text("You rejected the variant")).to_be_visible()
    settle(page)
    assert rejections(workspace) == [("Kim <kim@example.com>",)]


def test_a_page_that_lost_its_connection_and_its_sign_in_asks_for_another(shared, browser):
    page = shared.sign_in(browser, "/ads", **KIM)
    page.add_init_script(HOLDING)
    page.reload()
    settle(page)
    page.context.clear_cookies()
    page.evaluate("window.socket.close()")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
