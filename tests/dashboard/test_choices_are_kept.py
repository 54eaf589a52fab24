"""What a form shows is what is kept, and what is then done."""

from datetime import date

import pytest
from playwright.sync_api import expect

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import AdseeError
from adsee_engine.experiments.planning import Plan
from adsee_engine.jobs import queue
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.settings import Settings
from adsee_engine.simulation.ads import made_up_ad
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.experiments import create_experiment, find_experiment, plan_of
from adsee_engine.workflows.serve import serve
from adsee_engine.workflows.settings import change_settings, settings_of
from adsee_engine.workflows.train_placement import require_click_model, store_log, train_clicks_here
from db.queries.jobs import set_status
from db.schema.ads import delivery
from db.schema.learning import faces
from db.workspace import Workspace
from tests.dashboard.browser import open_page, settle
from tests.dashboard.gestures import button
from tests.prediction.placement.made_up_logs import counts
from tests.samples import add_ad, add_edit, picture, rows, saved, write
from tests.workflows.made_up_model import add_model_that_likes_smiles


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Two ads share a picture of two faces. The click model's log has other ads than these."""
    workspace = Workspace(tmp_path_factory.mktemp("choices"), create=True)
    for ad_id in "ab":
        digest = add_ad(workspace, ad_id, data=saved(made_up_ad(9).picture, "JPEG"))
    add_edit(workspace, "a")
    boxes = [{"position": n, "left": 40 + 300 * n, "top": 60} for n in range(2)]
    alike = {"creative_hash": digest, "width": 80, "height": 80, "editable": True}
    days = [date(2025, 3, 1), date(2025, 3, 2), date(2026, 6, 1), date(2026, 6, 2)]
    shown = [{"ad_id": "a", "date": day, "impressions": 500, "clicks": day.day} for day in days]
    with workspace.write() as connection:
        connection.execute(faces.insert(), [box | alike for box in boxes])
        connection.execute(delivery.insert(), shown)
    log = write(tmp_path_factory.mktemp("log") / "log.csv", counts(8).to_csv(index=False))
    train_clicks_here(workspace, store_log(workspace, read_click_log([log], ReadOptions())))
    return workspace


@pytest.fixture(scope="module")
def url(browser, library):
    with library.lock("worker-batch"), serve(library, port=0) as served:  # jobs stay queued
        yield served.url


def test_a_plans_fields_can_be_cleared(library, url, visit):
    experiment = create_experiment(library, "Spring", Plan("A", 14, 0.2, True, 0.8))
    page = visit(f"{url}/experiment?id={experiment.id}&tab=Plan")
    fields = page.get_by_role("spinbutton")
    for field, shown in zip(fields.all(), ("14", "20", "80"), strict=True):
        expect(field).to_have_value(shown)
        field.fill("")
        field.press("Enter")
        settle(page)
    page.get_by_test_id("stSelectbox").get_by_role("button", name="Clear").click()
    button(page, "Save").click()
    expect(page.get_by_text("The plan is saved.")).to_be_visible()
    assert plan_of(find_experiment(library, "Spring")) == Plan(random_split=True)
    expect(fields.first).to_have_value("")


def test_switching_profile_changes_only_what_its_licence_rules_out(library, url, visit):
    method = {"pooling": "average", "training": "paper", "person_masks": "mediapipe"}
    change_settings(library, "standard", method | {"editor": "generator"})
    page = visit(f"{url}/settings")
    page.get_by_text("How this is worked out").click()
    page.get_by_text("Commercial work only").click()
    expect(button(page, "Use all of the paper's choices")).to_be_disabled()
    assert settings_of(library) == Settings(profile="commercial", **method)
    page.get_by_text("Any work").click()
    expect(button(page, "Use all of the paper's choices")).to_be_enabled()
    assert settings_of(library) == Settings(**method)


def test_the_logs_ads_are_ranked_ties_share_a_number_and_bids_last(url, visit):
    page = visit(f"{url}/clicks")
    names, ranking = page.locator(".card .name"), page.get_by_role("tabpanel", name="Rank")
    page.get_by_role("tab", name="Rank creatives").click()
    ranking.locator("input[type=file]").set_input_files(
        [{"name": f"{n}.png", "mimeType": "image/png", "buffer": saved(picture(n))} for n in (1, 2)]
    )
    places = page.locator(".card .badge:first-child")
    expect(places).to_have_text(["No. 1", "No. 1"])  # a log without pictures says nothing of them
    settle(page)
    page.get_by_role("combobox", name="Ads from the log").fill("ad 003")
    page.get_by_role("option", name="ad 003").click()
    page.keyboard.press("Escape")
    expect(page.locator(".card", has_text="ad 003")).to_contain_text("Has run")
    settle(page)
    page.get_by_text("Rank by expected revenue").click()
    bids = page.get_by_role("spinbutton", name="Bid")
    bids.nth(2).fill("50")
    bids.nth(2).press("Enter")
    expect(names).to_have_text(["ad 003", "1.png", "2.png"])
    settle(page)
    open_page(page, "Jobs")
    open_page(page, "Placements")
    page.get_by_role("tab", name="Rank creatives").click()
    expect(bids.nth(2)).to_have_value("50.00")
    expect(names).to_have_text(["ad 003", "1.png", "2.png"])
    expect(places).to_have_text(["No. 1", "No. 2", "No. 2"])


def test_unsaved_sliders_last_and_belong_to_their_ad(url, visit):
    page = visit(f"{url}/ad?id=a&tab=Adjust+by+hand")
    smile = page.get_by_role("slider", name="Smile")

    def open_ad(ad_id):
        open_page(page, "Ads")
        page.locator(f"a[data-id={ad_id}]").click()
        page.get_by_role("tab", name="Adjust by hand").click()

    smile.press("PageUp")
    expect(button(page, "Save as a new variant")).to_be_visible()
    page.get_by_role("tab", name="Add your own").click()
    expect(button(page, "Add the variant")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Adjust by hand").click()
    expect(smile).to_have_value("0.4")
    open_ad("b")
    expect(page.get_by_text("Move a slider")).to_be_visible()
    open_ad("a")
    expect(smile).to_have_value("0.4")


def test_zoom_frames_each_face_and_distant_dates_stay_readable(url, visit):
    page = visit(f"{url}/ad?id=a")
    button(page, "Zoom to face").click()
    frames = page.locator("figure").first.locator(".crop")
    expect(frames).to_have_count(2)
    for frame in frames.all():
        size = frame.bounding_box()
        assert size["width"] == pytest.approx(size["height"], abs=2) and size["width"] > 150
    page.get_by_role("tab", name="Delivery").click()
    chart = page.locator(".js-plotly-plot").first
    expect(chart.locator(".xtick")).to_have_text(["1 Mar 2025", "1 Jun 2026"])
    expect(chart.locator(".js-line")).to_have_count(2)


def test_a_failure_is_told_without_its_command(library, url, visit, workspace):
    with pytest.raises(AdseeError, match="adsee clicks train") as failure:
        require_click_model(workspace)
    with library.write() as connection:
        job_id = queue.enqueue(library, Enhance(seed=1), ["a"])
        set_status(connection, job_id, "failed", reason=str(failure.value))
    alert = visit(f"{url}/jobs").get_by_role("alert")
    expect(alert).to_have_text("There is no click model yet. Train one first.")


def test_the_enhance_form_offers_only_what_the_papers_search_can_follow(library, url, visit):
    change_settings(library, "standard", {"procedure": "paper"})
    page = visit(f"{url}/ad?id=b")
    button(page, "Enhance").click()
    expect(page.get_by_text("The paper's search needs a trained model")).to_be_visible()
    add_model_that_likes_smiles(library)
    page.reload()
    button(page, "Enhance").click()
    page.get_by_text("Subtle").click()
    settle(page)
    expect(page.get_by_test_id("stPopoverBody").get_by_test_id("stWidgetLabel")).to_have_text(
        ["Strength"]
    )
    button(page, "Start").click()
    expect(page.get_by_text("Queued 1 ad")).to_be_visible()
    asked = "SELECT options->>'directions', options->>'strength' FROM jobs ORDER BY id DESC LIMIT 1"
    assert rows(library, asked) == [(None, "0.5")]
