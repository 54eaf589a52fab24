"""AdSEE and a real browser see the same picture."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from adsee_engine.creatives import decode
from adsee_engine.creatives.spaces import CURVES, PRIMARIES
from tests.creatives.pictures import ADOBE_CORNERS, cicp, gamma, png, quarters, stored
from tests.samples import add_ad, add_edit, picture, saved

HDR_CURVES = {16, 18}


def test_a_pngs_colours_are_those_that_the_browser_shows(browser):
    cases = [{"gAMA": gamma(value)} for value in (0.4, 0.45455, 0.5, 1)]
    cases += [{"gAMA": gamma(0.45455), "cHRM": ADOBE_CORNERS}]
    cases += [{"cICP": cicp(code, 13)} for code in PRIMARIES]
    cases += [{"cICP": cicp(1, code)} for code in CURVES.keys() - HDR_CURVES]
    page = browser.new_page()
    for chunks in cases:
        data = png(quarters(), **chunks)
        page.set_content(f'<img src="data:image/png;base64,{base64.b64encode(data).decode()}">')
        shown = Image.open(io.BytesIO(page.locator("img").screenshot())).convert("RGB")
        assert np.abs(decode(data, name="").pixels.astype(int) - shown).max() <= 2, chunks
    page.close()


def test_avif_heic_and_tiff_show_in_full_beside_their_edits(serve_dashboard, visit, workspace):
    files = {"a": stored("deep.avif"), "h": stored("icc.heic"), "t": saved(picture(), "TIFF")}
    for ad_id, data in files.items():
        add_ad(workspace, ad_id, data=data)
        add_edit(workspace, ad_id)
    address = serve_dashboard(workspace)
    page = visit(address)
    for place in ("/review", *(f"/ad?id={ad_id}" for ad_id in files)):
        page.goto(address + place)
        for caption in ("Original", "Variant"):
            image = page.locator(f'.pair img[alt="{caption}"]').first
            expect(image).to_have_js_property("naturalWidth", 64)
