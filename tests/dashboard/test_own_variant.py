from playwright.sync_api import expect

from tests.dashboard.browser import open_page, settle
from tests.dashboard.gestures import button, drop
from tests.samples import AWKWARD_TEXTS, add_ad, picture, rows, saved


def test_an_uploaded_variant_is_shown_beside_the_ad_and_reviewed(workspace, serve_dashboard, visit):
    add_ad(workspace, "a", title="Old words")
    page = visit(serve_dashboard(workspace) + "/ad?id=a&tab=Add+your+own")
    button(page, "Add the variant").click()
    expect(page.get_by_role("alert")).to_contain_text("differs from the ad's own")
    drop(page, {"own.png": saved(picture(7, (80, 80)))})
    page.get_by_label("Another headline").fill(AWKWARD_TEXTS[0])
    button(page, "Add the variant").dblclick()
    expect(page.get_by_text("Variant 1 is waiting for your review.")).to_be_visible()
    expect(page.get_by_alt_text("Your variant")).to_be_visible()

    open_page(page, "Review")
    expect(page.get_by_text(AWKWARD_TEXTS[0], exact=True)).to_be_visible()
    page.keyboard.press("h")
    settle(page)
    button(page, "Approve, with rights held").click()
    expect(page.get_by_text("0 waiting · 1 approved")).to_be_visible()
    assert rows(workspace, "SELECT kind, headline FROM edits") == [("own", AWKWARD_TEXTS[0])]
