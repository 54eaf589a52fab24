"""Figures read the same wherever they show."""

from playwright.sync_api import expect

from adsee_engine.papers.contenders import MEASURES
from adsee_engine.settings import DEFAULTS
from adsee_engine.workflows.settings import change_settings
from db.queries.models import add_model
from tests.dashboard.gestures import button
from tests.samples import add_ad, add_edit


def test_the_ads_table_rounds_as_the_cards_do(workspace, serve_dashboard, visit):
    add_ad(workspace, "a", impressions=100_000, clicks=1239)
    add_edit(workspace, "a", predicted_lift=0.0479)
    page = visit(serve_dashboard(workspace) + "/ads")
    expect(page.locator(".card .figures b")).to_have_text(["1.24%", "+4.8%"])
    page.get_by_text("Table", exact=True).click()
    expect(page.locator(".ad-table td").filter(has_text="%")).to_have_text(["1.24%", "+4.8%"])


def test_a_model_shows_every_measure_and_serves_only_under_its_own_settings(
    workspace, serve_dashboard, visit
):
    held_out = {"category_mean": dict.fromkeys(MEASURES, 0.12345)}
    report = {"kind": "category_mean", "informative": False, "ad_count": 40}
    with workspace.write() as connection:
        report |= {"held_out": held_out, "split_by_campaign": False, "settings": vars(DEFAULTS)}
        add_model(connection, "0" * 64, report, simulated=True)
    page = visit(serve_dashboard(workspace) + "/model")
    page.get_by_text("How this is worked out").click()
    expect(page.locator("table").first.locator("th")).to_have_text(
        ["Model", *(measure.label for measure in MEASURES.values())]
    )
    for preset, label in (("paper", "Needs other settings"), ("standard", "Use this one")):
        change_settings(workspace, preset)
        page.reload()
        expect(button(page, label)).to_be_enabled(enabled=preset == "standard")
    button(page, "Use this one").click()
    expect(button(page, "In use")).to_be_visible()
