from playwright.sync_api import expect

from adsee_engine.settings import PRESETS
from adsee_engine.workflows.settings import settings_of
from tests.dashboard.browser import open_page, settle
from tests.dashboard.gestures import button


def test_the_profile_is_offered_on_first_start_and_presets_are_one_click(
    workspace, serve_dashboard, visit
):
    page = visit(serve_dashboard(workspace))
    page.get_by_text("Commercial work").click()
    settle(page)
    open_page(page, "Settings")
    page.get_by_text("How this is worked out").click()
    expect(button(page, "Use all of the paper's choices")).to_be_disabled()
    assert settings_of(workspace) == PRESETS["commercial"]

    page.get_by_text("Any work").click()
    button(page, "Use all of the paper's choices").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert settings_of(workspace) == PRESETS["paper"]
    open_page(page, "What variants do")
    expect(page.get_by_text("No predictions yet")).to_be_visible()
