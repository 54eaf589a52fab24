"""Sorting, selecting, and the browser's Back and Forward."""

import re

import pytest
from playwright.sync_api import expect

from adsee_engine.experiments.planning import Plan
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.experiments import create_experiment
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.serve import serve
from db.workspace import Workspace
from tests.dashboard.browser import choose, open_page, settle
from tests.dashboard.gestures import button
from tests.samples import add_ad


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("browsing"), create=True)
    with workspace.write():
        for n in range(30):
            about = {"title": f"Offer {n:02}", "category": "shoes" if n % 10 else "bags"}
            add_ad(workspace, str(n), impressions=900 - n, clicks=n, **about)
        create_experiment(workspace, "Spring", Plan())
    return workspace


@pytest.fixture(scope="module")
def url(browser, library):
    with serve(library, port=0) as served:
        yield served.url


def arrives(page, address):
    expect(page).to_have_url(re.compile(f"{re.escape(address)}$"))
    settle(page)


def open_tab(page):
    return page.get_by_role("tab", selected=True)


def test_a_header_sorts_every_ad_both_ways_and_the_address_keeps_it(url, visit):
    page = visit(f"{url}/ads?layout=Table&page=2")
    first = page.locator("td .name").first
    expect(first).to_have_text("Offer 24")
    button(page, "Clicks", exact=True).click()
    expect(first).to_have_text("Offer 29")
    arrives(page, "/ads?layout=Table&sort=Most+clicks")
    button(page, "Clicks", exact=True).click()
    expect(first).to_have_text("Offer 00")
    arrives(page, "sort=Fewest+clicks")
    button(page, "Impressions", exact=True).click()
    arrives(page, "/ads?layout=Table")
    button(page, "Impressions", exact=True).click()
    expect(first).to_have_text("Offer 29")
    arrives(page, "sort=Fewest+impressions")
    page.reload()
    expect(first).to_have_text("Offer 29")
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("Impressions")


def test_back_and_forward_retrace_the_pages_as_they_were_left(url, visit):
    page = visit(f"{url}/ads")
    names, filtered = page.locator(".card .name"), "/ads?category=bags&sort=Highest+CTR"
    choose(page, "Category", "bags")
    choose(page, "Sort", "Highest CTR")
    expect(names).to_have_text(["Offer 20", "Offer 10", "Offer 00"])
    settle(page)
    page.locator(".card:nth-child(2) a").click()
    arrives(page, "/ad?id=10")
    page.get_by_role("tab", name="Delivery").click()
    arrives(page, "/ad?id=10&tab=Delivery")

    def back_at_the_ad():
        expect(page.locator("h1")).to_have_text("Offer 10")
        expect(open_tab(page)).to_have_text("Delivery")
        arrives(page, "/ad?id=10&tab=Delivery")

    page.go_back()
    expect(names).to_have_text(["Offer 20", "Offer 10", "Offer 00"])
    arrives(page, filtered)
    page.go_forward()
    back_at_the_ad()
    button(page, "Find similar").click()
    expect(button(page, "Show all ads")).to_be_visible()
    settle(page)
    page.go_back()
    back_at_the_ad()

    open_page(page, "Experiments")
    page.get_by_role("tab", name="Results").click()
    button(page, "Open").click()
    expect(page.locator("h1")).to_have_text("Spring")
    page.get_by_role("tab", name="Plan").click()
    arrives(page, "/experiment?id=1&tab=Plan")
    open_page(page, "Jobs")
    page.go_back()
    expect(open_tab(page)).to_have_text("Plan")
    arrives(page, "/experiment?id=1&tab=Plan")
    page.go_back()
    expect(open_tab(page)).to_have_text("Results")
    arrives(page, "/experiments")
    page.go_back()
    back_at_the_ad()
    page.go_back()
    arrives(page, filtered)


def test_a_deleted_ad_does_not_stay_selected(library, url, visit):
    for ad_id in "xyz":
        add_ad(library, ad_id, title=f"Passing {ad_id}")
    page = visit(f"{url}/ads?search=Passing")
    button(page, "Select all").click()
    expect(page.get_by_text("3 ads · 3 selected")).to_be_visible()
    page.get_by_role("link", name="Passing x").click()
    button(page, "Delete…").click()
    button(page, "Delete the ad").click()
    expect(page.get_by_text("2 ads · 2 selected")).to_be_visible()
    settle(page)
    delete_ads(library, ["y"])
    page.get_by_text("Table", exact=True).click()
    expect(page.get_by_text("1 ad · 1 selected")).to_be_visible()
    delete_ads(library, ["z"])


def test_an_account_with_no_pictures_is_led_to_performance(
    workspace, serve_dashboard, visit, tmp_path
):
    (report := tmp_path / "report.csv").write_text("Ad name,Impressions,Clicks\nBoots,900,9")
    import_ads(workspace, [report])
    page = visit(serve_dashboard(workspace))
    expect(page.get_by_text("Next: see what to scale and what to pause")).to_be_visible()
    expect(page.get_by_text("No picture", exact=True)).to_have_count(0)
    button(page, "See what works").click()
    arrives(page, "/performance")
