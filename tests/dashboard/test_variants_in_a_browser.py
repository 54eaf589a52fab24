"""An ad with no face gets variants, controls, checks and formats."""

import re

from playwright.sync_api import expect

from tests.dashboard.browser import settle
from tests.dashboard.gestures import button
from tests.editing.drawn_ads import DrawnAd
from tests.samples import add_ad, rows


def test_an_ad_with_no_face_is_enhanced_adjusted_checked_and_resized(
    workspace, serve_dashboard, visit
):
    add_ad(workspace, "boots", data=DrawnAd(small_print=(215, 215, 215)).file)
    page = visit(serve_dashboard(workspace) + "/ad?id=boots")

    def appears(words):
        expect(page.get_by_text(words).first).to_be_visible()
        settle(page)

    def pick(name):
        page.get_by_role("radio", name=name).first.click()
        settle(page)

    button(page, "Enhance").click()
    button(page, "Start").click()
    appears("Idea to test")
    expect(page.get_by_text("Predicted lift")).to_have_count(0)

    page.get_by_role("tab", name="Adjust by hand").click()
    appears("No face was found")
    pick("Tone")
    page.get_by_role("slider", name="Exposure").press("End")
    button(page, "Save as a new variant").click()
    appears("A brighter photo.")

    page.get_by_role("tab", name="Adjust by hand").click()
    pick("Button")
    page.get_by_role("textbox", name="Or your own").fill("#102864")
    page.keyboard.press("Enter")
    button(page, "Save as a new variant").click()
    appears("The button is navy (#102864)")

    page.get_by_role("tab", name="Checks").click()
    appears("would be faint")
    button(page, "Make formats").dblclick()
    appears("Making formats of 1 ad")
    page.get_by_role("tab", name="Variants").click()
    pick(re.compile("1.91"))
    appears("The same ad as 1.91:1.")
    assert rows(workspace, "SELECT count(*) FROM edits WHERE kind = 'format'") == [(4,)]
