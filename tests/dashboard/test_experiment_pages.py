from playwright.sync_api import expect

from adsee_engine.counts.ad_names import ad_name
from tests.dashboard.browser import choose, settle
from tests.samples import AWKWARD_TEXTS, add_ad, add_edit, rows, write

HEADER = (
    "Reporting starts,Reporting ends,Ad name,Day,Impressions,Link clicks,Clicks (all),"
    "Amount spent (USD)"
)


def meta_export(workspace, days):
    """Shaped like Meta's: an unlabelled total first, and two kinds of click. Variants gain 25%."""
    lines = []
    for number, (ad_id, *hashes) in enumerate(
        rows(workspace, "SELECT ad_id, source_hash, creative_hash FROM edits ORDER BY ad_id"),
        start=1,
    ):
        for arm, picture, clicks in zip(("original", "edited"), hashes, (40, 50), strict=True):
            for day in (f"2026-03-0{day + 1}" for day in range(days)):
                figures = f'"{2000 * number:,}",{clicks * number},999,{10 * number}.00'
                lines.append(f"{day},{day},{ad_name(ad_id, arm, picture)},{day},{figures}")
    total = (
        f"2026-03-01,2026-03-0{days},,,{84_000 * days},{1890 * days},{11_988 * days},{420 * days}"
    )
    return "\n".join([HEADER, total, *lines])


def test_a_platform_export_becomes_a_verdict_and_a_report(
    serve_dashboard, visit, workspace, tmp_path
):
    with workspace.write():
        for number in range(6):
            add_ad(workspace, f"ad {number}", category=AWKWARD_TEXTS[number % 2])
            add_edit(workspace, f"ad {number}")
    page = visit(serve_dashboard(workspace) + "/experiments")
    expect(page.get_by_text("No experiments yet")).to_be_visible()
    page.get_by_role("tab", name="Load a test").click()
    drop_zone = page.locator("input[type=file]")
    drop_zone.set_input_files(write(tmp_path / "Spring.csv", meta_export(workspace, days=4)))
    expect(page.get_by_text("has more than one column for clicks")).to_be_visible()
    settle(page)
    choose(page, "Which is meant?", "Link clicks")
    expect(page.get_by_text("left out line 2, holding totals")).to_be_visible()
    page.get_by_role("button", name="Load and see the result").dblclick()

    expect(page.get_by_text('"edited" is better than "original"')).to_be_visible()
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("+25.0%")
    arms = page.locator("table.rows").first.locator("tr")
    expect(arms.nth(1).locator("td")).to_have_text(
        ["original", "6", "168,000", "3,360", "2.00%", "840.00", "0.25"]
    )
    expect(arms.nth(2).locator("td")).to_have_text(
        ["edited", "6", "168,000", "4,200", "2.50%", "840.00", "0.20"]
    )
    expect(page.locator(".scatterlayer .trace")).to_have_count(6)

    page.get_by_role("tab", name="Breakdown").click()
    expect(page.get_by_role("cell", name=AWKWARD_TEXTS[1], exact=True)).to_be_visible()
    expect(page.get_by_role("cell", name="smiles more")).to_be_visible()
    page.get_by_role("tab", name="Distributions").click()
    expect(page.get_by_text("Kolmogorov-Smirnov p")).to_be_visible()
    with page.expect_response(lambda response: "/pictures/" in response.url and response.ok):
        page.get_by_role("tab", name="Ads").click()
    expect(page.get_by_text("Predicted against measured lift")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(tmp_path / "report.html")
    report, requested = page.context.browser.new_page(offline=True), []
    report.on("request", lambda request: requested.append(request.url))
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.get_by_text("+25.0%").first).to_be_visible()
    expect(report.locator(".js-plotly-plot")).to_have_count(5)
    assert (report.title(), len(requested)) == ("Spring", 1)
    report.context.close()

    page.get_by_role("tab", name="Logs").click()
    drop_zone.set_input_files(write(tmp_path / "Later.csv", meta_export(workspace, days=5)))
    # The choice of clicks is remembered.
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_role("status").get_by_text("Added 84,000 impressions")).to_be_visible()
    standing = "SELECT sum(impressions) FROM experiment_counts WHERE replaced_by IS NULL"
    assert rows(workspace, standing) == [(420_000,)]
    settle(page)
    stale = visit(page.url)
    for tab in (stale, page):
        tab.get_by_role("button", name="Undo the latest").click()
    page.get_by_role("button", name="Take it back").dblclick()
    expect(page.get_by_text("Took back the load of Later.csv")).to_be_visible()
    stale.get_by_role("button", name="Take it back").click()
    expect(stale.get_by_text("taken back already")).to_be_visible()
    assert rows(workspace, standing) == [(336_000,)]
