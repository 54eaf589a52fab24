import json

from playwright.sync_api import expect

from tests.dashboard.browser import open_page
from tests.dashboard.gestures import button
from tests.samples import rows
from tests.workflows.comparable import add_faceless_ads


def test_a_double_click_trains_one_model_and_pages_say_what_its_scores_are(
    workspace, serve_dashboard, visit
):
    add_faceless_ads(workspace)
    page = visit(serve_dashboard(workspace) + "/model")
    button(page, "Train").dblclick(delay=60)
    expect(button(page, "Train again")).to_be_enabled()
    assert rows(workspace, "SELECT count(*) FROM jobs WHERE kind = 'train'") == [(1,)]
    [(report,)] = rows(workspace, "SELECT report FROM models")
    expect(page.get_by_text("Not measured")).to_be_visible()
    open_page(page, "Score new ads")
    expect(page.get_by_text("A score is only the category's average")).to_be_visible()

    within = {"pairs_right": {"category_mean": 0.41, "ridge": 0.53}, "low": 0.44, "high": 0.62}
    better = {"kind": "ridge", "informative": True, "ignores": ["headline"]}
    report = json.dumps(json.loads(report) | better | {"within_campaigns": within})
    with workspace.write() as connection:
        update = "UPDATE models SET kind = 'ridge', informative = true, report = ?"
        connection.exec_driver_sql(update, (report,))
    for title in ("Training", "Score new ads"):
        open_page(page, title)
        caveats = page.get_by_text("may be only the average of campaigns")
        expect(caveats).to_contain_text("A score ignores the headline")
    open_page(page, "Training")
    expect(
        page.get_by_text("it gets 53% (likely 44% to 62%), and the baseline 50%")
    ).to_be_visible()
