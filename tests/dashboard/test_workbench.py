"""The pages that need no model, in a real browser."""

import csv
import io
import zipfile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from adsee_engine.jobs import queue as jobs
from adsee_engine.workflows import review
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.importing import import_ads
from db.queries import jobs as queue
from tests.dashboard.browser import choose, open_page, settle
from tests.dashboard.gestures import button, download, drop
from tests.samples import AWKWARD_TEXTS, add_ad, add_edit, picture, rows, saved, write

EXPORT = """Campaign name,Ad name,Age,Impressions,Link clicks,Clicks (all)
,,,1500,15,40
Spring,Blue shoe,18-24,100,1,5
Spring,Blue shoe,25-34,200,2,5
Spring,Red shoe,18-24,700,7,10
Spring,Mystery,18-24,500,5,20
Spring,Broken,18-24,lots,,
"""


@pytest.fixture
def no_batch_work(workspace):
    """Queued jobs stay queued, since the worker stands by while another holds its lane."""
    with workspace.lock("worker-batch"):
        yield


def test_a_newcomer_imports_an_export_and_pairs_the_rest(
    workspace, no_batch_work, serve_dashboard, visit
):
    page = visit(serve_dashboard(workspace))
    for title, advice in {
        "Ads": "No ads yet",
        "Training": "No model yet",
        "Score new ads": "No model yet",
        "Review": "Nothing is waiting",
        "Export": "Nothing is approved yet",
        "Jobs": "No jobs yet",
        "Overview": "Welcome to AdSEE",
    }.items():
        open_page(page, title)
        expect(page.get_by_text(advice)).to_be_visible()
    button(page, "Import ads").click()
    odd_name = "**IMG** <b>7 =夏🚀.png"
    names = ["blue_shoe.png", "Red Shoe.png", odd_name]
    files = {name: saved(picture(seed)) for seed, name in enumerate(names)}
    drop(page, files | {"cut.png": saved(picture())[:70], "meta.csv": EXPORT.encode()})
    expect(page.get_by_text("more than one column for clicks")).to_be_visible()
    choose(page, "Which is meant?", "Link clicks")
    expect(page.get_by_role("row").filter(has_text="After")).to_contain_text("1,500")
    button(page, "Import", exact=True).click()
    expect(page.get_by_role("status").get_by_text("3 added")).to_be_visible()
    expect(page.get_by_text("cut.png is damaged")).to_be_visible()
    expect(page.get_by_text('line 7, column "Impressions"')).to_be_visible()

    button(page, "Pair pictures").click()
    expect(page.get_by_text("Spring / Mystery")).to_be_visible()
    choose(page, "File", odd_name)
    expect(page.get_by_alt_text(odd_name)).to_be_visible()
    button(page, "Pair", exact=True).click()
    expect(page.get_by_text(f"Paired “{odd_name}” with 1 ad.")).to_be_visible()
    assert rows(workspace, "SELECT count(DISTINCT creative_hash) FROM ads") == [(3,)]


def test_filters_live_in_the_url_and_the_selection_lasts_across_pages(
    workspace, serve_dashboard, visit
):
    with workspace.write():
        for n in range(30):
            category = "bags" if n % 10 == 0 else "shoes"
            add_ad(
                workspace,
                str(n),
                title=f"Offer {n}",
                category=category,
                impressions=900 - n,
                clicks=n,
            )
    page = visit(serve_dashboard(workspace) + "/ads")
    names = page.locator(".card .name")
    expect(names).to_have_count(24)
    page.locator(".card:nth-child(1) input").click()
    expect(page.get_by_text("30 ads · 1 selected")).to_be_visible()
    page.locator(".st-key-page").get_by_text("2", exact=True).click()
    expect(names).to_have_count(6)
    page.locator(".card:nth-child(1) input").click()
    expect(page.get_by_text("30 ads · 2 selected")).to_be_visible()
    choose(page, "Category", "bags")
    expect(names).to_have_text(["Offer 0", "Offer 10", "Offer 20"])
    choose(page, "Sort", "Highest CTR")
    expect(names).to_have_text(["Offer 20", "Offer 10", "Offer 0"])
    button(page, "Select all").click()
    expect(page.get_by_text("3 ads · 3 selected")).to_be_visible()

    shared = visit(page.url)
    expect(shared.locator(".card .name")).to_have_text(["Offer 20", "Offer 10", "Offer 0"])
    shared.locator(".card:nth-child(2) a").click()
    expect(shared.get_by_role("heading", name="Offer 10")).to_be_visible()
    shared.get_by_role("link", name="Back to ads").click()
    expect(shared.locator(".card .name")).to_have_text(["Offer 20", "Offer 10", "Offer 0"])
    shared.get_by_text("Table", exact=True).click()
    shared.get_by_role("row").get_by_label("Select Offer 10").click()
    expect(shared.get_by_text("3 ads · 1 selected")).to_be_visible()
    shared.get_by_text("Grid", exact=True).click()
    expect(shared.locator(".card:nth-child(2) input")).to_be_checked()


def test_the_review_queue_is_driven_from_the_keyboard(workspace, serve_dashboard, visit):
    for ad_id, lift in (("a", 0.3), ("b", 0.2), ("c", 0.1)):
        add_ad(workspace, ad_id, title=f"Ad {ad_id.upper()}!")
        add_edit(workspace, ad_id, predicted_lift=lift)
    page = visit(serve_dashboard(workspace) + "/review")

    def press(key, then):
        settle(page)
        page.keyboard.press(key)
        expect(page.get_by_text(then).first).to_be_visible()

    expect(button(page, "Approve")).to_be_disabled()
    press("f", then="Original")
    expect(page.locator("figcaption")).to_have_text(["Original"])
    press("f", then="Variant")
    press("h", then="Approve, with rights held")
    press("a", then="You approved the variant of “Ad A!”")
    press("1", then="You rejected the variant of “Ad B!”")
    press("u", then="You approved the variant of “Ad A!”")
    expect(page.get_by_role("heading", name="Ad B!")).to_be_visible()
    press("ArrowRight", then="Ad C!")
    press("n", then="1 waiting")
    settle(page)
    page.get_by_placeholder("Another reason").press_sequentially("a nun 1")
    press("Enter", then="Nothing is waiting")
    trail = csv.DictReader(io.StringIO(download(page, "Audit trail").decode("utf-8-sig")))
    assert [(row["ad_id"], row["decision"], row["reason"]) for row in trail] == [
        ("a", "approved", ""),
        ("b", "rejected", "Looks unnatural"),
        ("b", "undone", ""),
        ("c", "never_edit", ""),
        ("b", "rejected", "a nun 1"),
    ]


def test_awkward_text_shows_as_typed_on_every_page_and_stays_text_in_downloads(
    workspace, no_batch_work, serve_dashboard, visit, tmp_path
):
    with workspace.write() as connection:
        for typed in AWKWARD_TEXTS:
            add_ad(workspace, typed, title=typed, campaign=typed)
            add_edit(workspace, typed)
        job_id = jobs.enqueue(workspace, Enhance(), AWKWARD_TEXTS)
        for item in queue.items_of(connection, job_id, "waiting", 99):
            queue.record_batch(connection, job_id, [item], failure=f"Because {item.item}")
        queue.set_status(connection, job_id, "done")
    table = io.StringIO()
    csv.writer(table).writerows([("ad_id", "asset"), *enumerate(AWKWARD_TEXTS)])
    import_ads(
        workspace,
        [write(tmp_path / "t.csv", table.getvalue()), write(tmp_path / "a.png", saved(picture()))],
    )
    url = serve_dashboard(workspace)
    page = visit(url)

    def shows(typed):
        expect(page.get_by_text(typed, exact=True).first).to_be_attached()
        assert page.locator(".typed *, img[src=x]").count() == 0

    for path in ("", "ads", "pair", "jobs"):
        page.goto(f"{url}/{path}")
        for typed in AWKWARD_TEXTS:
            shows(typed)
    for typed in AWKWARD_TEXTS[:3]:
        page.goto(f"{url}/ad?id={quote(typed, safe='')}")
        expect(page.locator("h1")).to_have_text(typed)
    page.goto(f"{url}/review")
    button(page, "We hold the rights").click()
    for typed in AWKWARD_TEXTS:
        shows(typed)
        settle(page)
        button(page, "Approve, with rights held").click()
        shows(f"You approved the variant of “{typed}”.")
    trail = download(page, "Audit trail")
    open_page(page, "Export")
    button(page, "Make the bundle").click()
    manifest = zipfile.ZipFile(io.BytesIO(download(page, "Download"))).read("manifest.csv")
    for data in (trail, manifest):
        titles = {row["title"] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}
        assert titles == {f"'{t}" if t.startswith("=") else t for t in AWKWARD_TEXTS}


def test_a_decision_that_someone_else_has_ruled_out_is_explained(workspace, serve_dashboard, visit):
    add_ad(workspace, "a")
    add_edit(workspace, "a")
    page = visit(serve_dashboard(workspace) + "/review")
    button(page, "We hold the rights").click()
    expect(button(page, "Approve, with rights held")).to_be_enabled()
    settle(page)
    review.set_never_edit(workspace, "a", True, reviewer="another")
    button(page, "Approve, with rights held").click()
    expect(page.get_by_text('is marked "never edit"')).to_be_visible()
    expect(page.get_by_text("0 waiting · 0 approved")).to_be_visible()


def test_jobs_can_be_cancelled_and_retried(workspace, no_batch_work, serve_dashboard, visit):
    jobs.enqueue(workspace, Enhance(), ["a", "b"])
    page = visit(serve_dashboard(workspace) + "/jobs")
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    button(page, "Retry").click()
    expect(page.get_by_text("Queued")).to_be_visible()
    running = workspace.lock("job-1")  # as a worker would hold it
    running.acquire()
    with workspace.write() as connection:
        queue.set_status(connection, 1, "running")
        queue.record_batch(connection, 1, queue.items_of(connection, 1, "waiting", 1), seconds=30)
    expect(page.locator(".st-key-job-1")).to_contain_text("1 of 2 · about 30 seconds left")
