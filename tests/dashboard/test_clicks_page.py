from playwright.sync_api import expect

from tests.dashboard.browser import choose, open_page, settle
from tests.dashboard.gestures import button, drop
from tests.prediction.placement.made_up_logs import counts
from tests.samples import AWKWARD_TEXTS
from tests.workflows.click_library import add_grey_ads, grey


def test_a_log_becomes_a_model_that_ranks_new_creatives(serve_dashboard, visit, workspace):
    add_grey_ads(workspace, 60)
    column = f"placement {AWKWARD_TEXTS[1]}"
    log = counts(60).rename(columns={"ad_id": "banner", "placement": column})
    page = visit(serve_dashboard(workspace) + "/clicks")
    expect(page.get_by_text("Nothing is known of your placements yet")).to_be_visible()
    drop(page, {"log.csv": log.to_csv(index=False).encode()})
    expect(page.get_by_text("no column with a usual name for the ad")).to_be_visible()
    settle(page)
    choose(page, "Which is meant?", "banner")
    expect(page.get_by_text("The library has the pictures of 60")).to_be_visible()
    settle(page)
    button(page, "Train on this log").click()

    expect(page.get_by_text(f"Learned from {log.impressions.sum():,} impressions")).to_be_visible()
    open_page(page, "Ads with no history")
    expect(page.get_by_role("cell", name=column, exact=True)).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    open_page(page, "Placements")
    page.get_by_role("tabpanel", name="Rank creatives").locator("input[type=file]").set_input_files(
        [
            {"name": name, "mimeType": "image/png", "buffer": grey(level)}
            for name, level in {"dark.png": 20, "light.png": 240}.items()
        ]
    )
    expect(page.locator(".card .name")).to_have_text(["light.png", "dark.png"])
    settle(page)
    page.get_by_text("Rank by expected revenue").click()
    expect(page.get_by_text("eCPM, at a CTR of")).to_have_count(2)
