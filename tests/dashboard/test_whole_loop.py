"""Import, train, enhance, steer, review, export and test, in a browser and with the real models."""

import csv
import io
import re
import zipfile

import numpy as np
from playwright.sync_api import expect

from adsee_engine.creatives import decode
from adsee_engine.simulation.ads import made_up_ad
from adsee_engine.simulation.audience import Audience
from tests.dashboard.browser import open_page, settle
from tests.dashboard.gestures import button, download, drop
from tests.samples import AWKWARD_TEXTS, rows, saved

ADS = 30
WORK_MS = 240_000  # for a busy machine; only a failing test waits this long


def zipped_ads():
    """Made-up ads, whose clicks follow the made-up audience's taste clearly enough to be learnt."""
    data, table = io.BytesIO(), io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["ad_id", "image", "title", "impressions", "clicks"])
    pictures = {}
    with zipfile.ZipFile(data, "w") as archive:
        for number, ad in enumerate(map(made_up_ad, range(ADS))):
            clicks = round(20_000 * np.exp(2 * Audience().liking(np.array(ad.picture))))
            pictures[clicks] = saved(ad.picture, "JPEG", quality=90)
            archive.writestr(f"{number}.jpg", pictures[clicks])
            title = "Midsummer offer" if number < 3 else "Winter offer"
            writer.writerow([ad.ad_id, f"{number}.jpg", title, 10**6, clicks])
        archive.writestr("ads.csv", table.getvalue())
    return data.getvalue(), pictures[min(pictures)], pictures[max(pictures)]


def platform_report(manifest):
    """What a platform would report if each variant earned half as many clicks again."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["Day", "Ad name", "Impressions", "Link clicks"])
    for row in manifest:
        clicks = 300 if row["arm"] == "edited" else 200
        writer.writerows([f"2026-07-0{day}", row["ad_name"], 10_000, clicks] for day in range(1, 8))
    return table.getvalue().encode()


def test_the_whole_loop(workspace, serve_dashboard, visit):
    url = serve_dashboard(workspace)
    ads, least_liked, most_liked = zipped_ads()
    page = visit(url + "/import")

    def appears(words):
        expect(page.get_by_text(words).first).to_be_visible(timeout=WORK_MS)
        settle(page)

    drop(page, {"ads.zip": ads})
    page.get_by_text("These counts are made up").click()
    settle(page)
    button(page, "Import", exact=True).click()
    appears(f"{ADS} added")

    open_page(page, "Training")
    button(page, "Train").click()
    appears("This model learnt from simulated clicks")
    expect(page.get_by_text("picks the one with the higher CTR")).to_be_visible()

    page.goto(url + "/ads?search=midsummer")
    button(page, "Select all").click()
    appears("3 ads · 3 selected")
    button(page, "Enhance").click()
    for unwanted in ("Head turn", "Tone", "Focus", "Button", "Backdrop", "Closer"):
        button(page, unwanted, exact=True).click()
        settle(page)
    button(page, "Start").click()
    appears("Queued 3 ads")

    page = visit(url + "/pre-launch")  # answered while the batch runs
    drop(page, {"worse.jpg": least_liked, f"{AWKWARD_TEXTS[0][:14]}.jpg": most_liked})
    appears("Best first")
    expect(page.locator(".card .name")).to_have_text(["**Big** _sale_.jpg", "worse.jpg"])

    page.goto(url + "/ad?id=demo-005&tab=Adjust+by+hand")
    appears("Move a slider")
    page.get_by_role("slider", name="Smile").press("PageUp")
    appears("Predicted lift, from simulated clicks")
    previewed = page.locator(".big").last.inner_text()
    button(page, "Save as a new variant").click()
    appears("Smiles more (+0.4)")
    expect(page.locator(".big").last).to_have_text(previewed)
    page.get_by_role("tab", name="What drives its score").click()
    appears("Expression, pose, gaze and light")

    open_page(page, "Jobs")
    appears("3 of 3 done")
    yaws = "SELECT (coefficients::DOUBLE[][])[1][5] FROM edits WHERE creative_hash IS NOT NULL"
    made = [yaw for (yaw,) in rows(workspace, yaws)]
    assert len(made) > 1 and not any(made)

    open_page(page, "Review")
    page.keyboard.press("h")
    appears("Approve, with rights held")
    for approved in range(1, len(made) + 1):
        page.keyboard.press("a")
        appears(f"· {approved} approved")

    open_page(page, "Export")
    page.get_by_text("Google display").click()
    settle(page)
    button(page, "Make the bundle").click()
    bundle = zipfile.ZipFile(io.BytesIO(download(page, "Download")))
    manifest = list(csv.DictReader(io.StringIO(bundle.read("manifest.csv").decode("utf-8-sig"))))
    files = [bundle.read(row["file"]) for row in manifest]
    assert len(files) == 2 * len(made) and max(map(len, files)) <= 150_000
    control, edited = (decode(file, name="").pixels for file in files[:2])
    assert 0 < (control != edited).any(axis=2).mean() < 0.6

    page.goto(url + "/experiments?tab=Load+a+test")
    drop(page, {"report.csv": platform_report(manifest)})
    button(page, "Load and see the result").click()
    appears(re.compile(r"\+50(\.0)?%"))

    open_page(page, "What variants do")
    appears("Predicted from simulated clicks")
    page.get_by_role("tab", name="Measured in tests").click()
    appears("Lift for one unit of each change")
    page.get_by_role("tab", name="See a direction").click()
    appears("the guard would refuse the ends")

    open_page(page, "Training")
    button(page, "Train again").click()
    appears("Model 2")
    button(page, "Use this one").click()
    expect(page.locator(".st-key-use-1")).to_contain_text("In use")
    assert rows(workspace, "SELECT id FROM models WHERE active") == [(1,)]
