from playwright.sync_api import expect

from db.files import content_hash
from tests.dashboard.browser import choose, settle
from tests.dashboard.gestures import button, drop
from tests.samples import add_ad, picture, rows, saved

HEADER = "Ad ID,Day,Impressions,Link clicks,Clicks (all),Amount spent (EUR)\n"
TOTALS = "SELECT sum(impressions), sum(clicks) FROM delivery"


def test_an_import_asks_shows_its_effect_and_is_taken_back_once(serve_dashboard, visit, workspace):
    url = serve_dashboard(workspace) + "/import"
    page = visit(url)

    def appears(words):
        expect(page.get_by_text(words).first).to_be_visible()
        settle(page)

    drop(page, {"march.csv": f"{HEADER}1,2026-03-01,1000,10,30,5.5\n".encode()})
    appears("more than one column for clicks")
    appears("Impressions")  # the mapping stays in view
    choose(page, "Which is meant?", "Link clicks")
    appears("Clicks ← Link clicks")
    button(page, "Import", exact=True).click()
    appears("Added 1,000 impressions and 10 clicks")

    drop(page, {"part.csv": f"{HEADER}1,2026-03-01,300,3,9,2\n".encode()})
    appears("may be filtered")
    expect(button(page, "Import", exact=True)).to_have_count(0)
    choose(page, "Which is meant?", "Add the whole file to them")
    expect(page.get_by_role("row", name="After")).to_have_text("After1,30013EUR 7.50")
    settle(page)
    assert rows(workspace, TOTALS) == [(1000, 10)]
    button(page, "Import", exact=True).dblclick()
    appears("Now stored: 1,300 impressions")

    stale = visit(url)
    for tab in (stale, page):
        button(tab, "Undo the latest").click()
        expect(tab.get_by_text('This takes back the import of "part.csv"')).to_be_visible()
    button(page, "Take it back").dblclick()
    appears("Took back the import")
    button(stale, "Take it back").click()
    expect(stale.get_by_text("taken back already")).to_be_visible()
    assert rows(workspace, TOTALS) == [(1000, 10)]


def test_change_picture_takes_an_upload_and_the_pairing_can_be_undone(
    serve_dashboard, visit, workspace
):
    first, other = add_ad(workspace, "1"), saved(picture(5), "TIFF")
    page = visit(serve_dashboard(workspace) + "/pair?ad=1")
    drop(page, {"right.tif": other})
    expect(page.get_by_text("The ad's picture is now")).to_be_visible()
    assert rows(workspace, "SELECT creative_hash FROM ads") == [(content_hash(other),)]
    settle(page)
    button(page, "Undo this pairing").click()
    expect(page.get_by_text("The pairing is undone")).to_be_visible()
    assert rows(workspace, "SELECT creative_hash FROM ads") == [(first,)]
