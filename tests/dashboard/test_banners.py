from playwright.sync_api import expect

from tests.creatives.banners import html5, movie, page, zipped
from tests.dashboard.gestures import button, drop


def test_uploaded_banners_reach_the_browser_only_as_pictures(serve_dashboard, visit, workspace):
    script = "<script>top.document.title = 'ran'</script>"
    address = serve_dashboard(workspace)
    window = visit(address + "/import")
    drop(window, {"new.zip": zipped(html5() | {"index.html": page(script)}), "old.swf": movie()})
    button(window, "Import", exact=True).click()
    expect(window.get_by_role("status").get_by_text("2 added")).to_be_visible()
    window.goto(address + "/ads")
    expect(window.locator(".card .badge").filter(has_text="Flash")).to_be_visible()
    expect(window.locator(".card .badge").filter(has_text="HTML5")).to_be_visible()
    sources = [image.get_attribute("src") for image in window.locator(".card img").all()]
    answers = [window.request.get(address + s.replace("/small/", "/full/")) for s in sources]
    assert [answer.body()[:3] for answer in answers] == [b"\xff\xd8\xff"] * 2
    window.goto(address + "/ad?id=old")
    expect(window.get_by_text("Only still pictures and videos get variants")).to_be_visible()
