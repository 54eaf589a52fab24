"""From an import to a verdict by way of a bulk sheet, with nothing typed and no column mapped."""

import io
import zipfile

from playwright.sync_api import expect

from tests.dashboard.browser import open_page, settle
from tests.dashboard.gestures import button, download, drop
from tests.editing.drawn_ads import DrawnAd
from tests.platforms.bulk_exports import AD_ID, META_AD, saved_export, sheet_rows
from tests.samples import rows

HEADER = "Day,Campaign name,Ad set name,Ad name,Ad ID,Impressions,Link clicks"


def ordinary_report(ads):
    """`ads` has each one's name, id, days of March and clicks a day."""
    lines = (
        f"2026-03-{day:02},Autumn,Walkers,{name},{ad_id},10000,{clicks}"
        for name, ad_id, days, clicks in ads
        for day in days
    )
    return "\n".join([HEADER, *lines]).encode()


def test_an_ordinary_report_brings_the_verdict_on_a_bulk_sheet(workspace, serve_dashboard, visit):
    page = visit(serve_dashboard(workspace) + "/import")

    def appears(words):
        expect(page.get_by_text(words).first).to_be_visible()
        settle(page)

    first = ordinary_report([("Boots", AD_ID, range(1, 8), 200)])
    drop(page, {"report.csv": first, "Boots.png": DrawnAd().file})
    button(page, "Import", exact=True).click()
    appears("Ads: 1 added")

    open_page(page, "Ads")
    button(page, "Select all").click()
    appears("1 selected")
    button(page, "Enhance").click()
    button(page, "Start").click()
    appears("Queued 1 ad")
    open_page(page, "Jobs")
    expect(page.locator("[class*=st-key-job-]", has_text="Enhanc")).to_contain_text("took")

    open_page(page, "Review")
    page.keyboard.press("h")
    button(page, "Approve, with rights held").click()
    appears("· 1 approved")

    open_page(page, "Export")
    page.get_by_text("Meta", exact=True).click()
    appears("No real platform has accepted")
    drop(page, {"export.csv": saved_export([META_AD])})
    appears("export.csv")
    button(page, "Make the bundle").dblclick(delay=150)
    appears("Bundle 1 is ready")
    bundle = zipfile.ZipFile(io.BytesIO(download(page, "Download")))
    control, variant = sheet = sheet_rows(bundle.read("bulk.csv"))
    assert [(row["Ad ID"], row["Ad Status"]) for row in sheet] == [("", "PAUSED")] * 2
    assert {row["Image File Name"] for row in sheet} < set(bundle.namelist())
    button(page, "Its experiment").click()
    appears("It is planned for 14 days")

    button(page, "Import a report").click()
    appears("Imported so far")
    later = [
        ("Boots", AD_ID, range(5, 22), 200),
        (control["Ad Name"], "120211112222333401", range(8, 22), 200),
        (variant["Ad Name"], "120211112222333402", range(8, 22), 300),
    ]
    drop(page, {"report.csv": ordinary_report(later)})
    appears('Once imported: The experiment "Bundle 1" has rows for 2 of its 2 ads')
    button(page, "Import", exact=True).click()
    appears("Ads: 2 added")
    expect(page.get_by_text("No picture was found")).to_have_count(0)
    button(page, "See the result").click()
    appears("+50.0%")
    expect(page.get_by_text('"edited" is better than "original"')).to_be_visible()
    assert rows(workspace, "SELECT name FROM experiments") == [("Bundle 1",)]
