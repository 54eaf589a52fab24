from streamlit.testing.v1 import AppTest

from dashboard import navigation, session
from tests.samples import add_ad, rows


def button_for_a():
    from dashboard import session
    from dashboard.pages.ad import delete_button
    from db.queries.library import get_ads

    delete_button(*session.query(get_ads, ("a",)))


def test_an_ad_is_deleted_only_once_that_is_confirmed(workspace, monkeypatch):
    monkeypatch.setattr(navigation, "go", (visited := []).append)
    session.configure(workspace, None)
    for ad_id in "ab":
        add_ad(workspace, ad_id)
    page = AppTest.from_function(button_for_a, default_timeout=60).run()
    assert len(rows(workspace, "FROM ads")) == 2
    page.button(key="delete-a").click().run()
    assert (rows(workspace, "SELECT ad_id FROM ads"), visited) == ([("b",)], ["ads"])
    assert page.session_state["flash"][0] == "Deleted 1 ad, 1 picture."
