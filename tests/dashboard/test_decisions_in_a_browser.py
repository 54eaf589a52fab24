"""Second clicks, second tabs and second people, on the Review page."""

import pytest
from playwright.sync_api import expect

from adsee_engine.workflows.settings import change_settings
from tests.dashboard.browser import settle
from tests.dashboard.gestures import button
from tests.dashboard.signing_in import shared_dashboard
from tests.samples import add_ad, add_edit, rows

TRAIL = "SELECT ad_id, decision FROM reviews ORDER BY id"


@pytest.fixture
def three_waiting(workspace):
    for ad_id in "abc":
        add_ad(workspace, ad_id, title=f"Offer {ad_id}")
        add_edit(workspace, ad_id, editor="mesh")
    return workspace


def shows(page, ad_id):
    expect(page.get_by_role("heading", name=f"Offer {ad_id}")).to_be_visible()
    settle(page)


def hold_the_rights(page):
    page.keyboard.press("h")
    expect(button(page, "Approve, with rights held")).to_be_enabled()
    settle(page)


def test_each_key_and_click_acts_once_and_on_what_is_shown(three_waiting, serve_dashboard, visit):
    page = visit(serve_dashboard(three_waiting) + "/review")
    hold_the_rights(page)
    page.keyboard.press("f")
    expect(button(page, "Approve")).to_be_disabled()
    page.keyboard.press("ArrowRight")
    shows(page, "b")
    expect(page.get_by_role("img", name="Variant")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    shows(page, "a")
    expect(button(page, "Approve")).to_be_enabled()

    # The halves of a slow double click, and a key that stays down, land on the next ad.
    button(page, "Approve").hover()
    page.mouse.down()
    page.mouse.up()
    shows(page, "b")
    button(page, "Approve").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.down("n")
    shows(page, "c")
    page.keyboard.down("n")
    page.keyboard.up("n")
    expect(page.get_by_text("You marked “Offer b” as never edit")).to_be_visible()
    page.keyboard.press("u")
    shows(page, "b")
    expect(page.get_by_text("You approved the variant of “Offer a”")).to_be_visible()
    assert rows(three_waiting, TRAIL) == [
        ("a", "approved"),
        ("b", "never_edit"),
        ("b", "allow_edits"),
    ]


def test_a_tab_that_fell_behind_overturns_nothing(three_waiting, browser, tmp_path):
    with shared_dashboard(three_waiting, tmp_path) as shared:
        first, second = (
            shared.sign_in(browser, "/review", email=f"{name}@example.com")
            for name in ("first", "second")
        )
        hold_the_rights(first)
        shows(second, "a")
        second.keyboard.press("1")
        shows(second, "b")
        shows(first, "a")
        first.keyboard.press("a")
        expect(first.get_by_text("second@example.com has rejected that picture")).to_be_visible()
    assert rows(three_waiting, TRAIL) == [("a", "rejected")]


def test_review_offers_nothing_that_export_would_refuse(workspace, serve_dashboard, visit):
    for ad_id, editor in (("a", "mobilestylegan-transfer"), ("b", "mesh")):
        add_ad(workspace, ad_id, title=f"Offer {ad_id}")
        add_edit(workspace, ad_id, editor=editor)
    change_settings(workspace, "commercial")
    [(damaged,)] = rows(workspace, "SELECT creative_hash FROM edits WHERE ad_id = 'b'")
    with workspace.files.path(damaged).open("ab") as file:
        file.write(b"more")
    page = visit(serve_dashboard(workspace) + "/review")
    shows(page, "b")
    expect(page.get_by_text("1 waiting")).to_be_visible()
    expect(page.get_by_text("The commercial profile rules out 1 variant")).to_be_visible()
    expect(page.get_by_text("has been altered")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)
