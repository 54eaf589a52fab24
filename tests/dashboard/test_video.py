"""A video's page, and the review of its cover, in a browser."""

from playwright.sync_api import expect

from adsee_engine.workflows.enhance import enhance_ads
from adsee_engine.workflows.read_ads import read_here
from tests.creatives.videos import video
from tests.dashboard.browser import open_page
from tests.dashboard.gestures import button
from tests.samples import add_ad
from tests.workflows.test_video_variants import BLACK, WORDED

PLAYS = """async video => {
    video.muted = true;
    await video.play();
    await new Promise(resolve => video.onended = resolve);
    return [video.videoWidth, video.duration];
}"""


def test_a_video_plays_beside_its_frames_and_its_cover_is_reviewed(
    workspace, serve_dashboard, visit
):
    add_ad(workspace, "clip", data=video([*BLACK, *WORDED], codec="libvpx-vp9", container="webm"))
    read_here(workspace)
    [cover] = enhance_ads(workspace).edits
    page = visit(serve_dashboard(workspace) + "/ad?id=clip")
    assert page.locator("video").evaluate(PLAYS) == [320, 2]
    expect(page.locator(".strip").first.locator("figcaption")).to_have_text(
        ["0.0 s", "0.5 s", "1.0 s", "1.5 s"]
    )
    expect(page.get_by_text("SALE", exact=True)).to_be_visible()
    expect(page.get_by_text("No speech was heard.")).to_be_visible()

    open_page(page, "Review")
    original, covered = page.locator("video").all()
    assert original.get_attribute("poster") is None
    assert covered.get_attribute("poster").endswith(cover.image.stem)
    page.keyboard.press("h")
    button(page, "Approve, with rights held").click()
    expect(page.get_by_text("· 1 approved")).to_be_visible()
