from playwright.sync_api import expect

from tests.dashboard.browser import settle
from tests.samples import rows
from tests.workflows.test_review_and_export import approved_ad


def test_pressing_twice_or_in_two_tabs_makes_one_bundle(workspace, serve_dashboard, visit):
    approved_ad(workspace)
    url = serve_dashboard(workspace) + "/export"
    first, second = visit(url), visit(url)
    first.get_by_role("button", name="Make the bundle").dblclick(delay=150)
    expect(first.get_by_text("Bundle 1 is ready")).to_be_visible()
    second.get_by_role("button", name="Make the bundle").click()
    expect(second.get_by_text("is ready below")).to_contain_text("Bundle 1")
    first.get_by_text("Leave out variants that were exported before").click()
    settle(first)
    first.get_by_role("button", name="Make the bundle").click()
    expect(first.get_by_text("Every approved variant is in a bundle below.")).to_be_visible()
    assert rows(workspace, "SELECT id FROM exports") == [(1,)]
