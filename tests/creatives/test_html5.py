import base64
import socket
from pathlib import PurePosixPath

import pytest

from adsee_engine.creatives import decode, read_file
from adsee_engine.creatives.creative import RichMedia
from adsee_engine.creatives.html5.bundle import BannerFiles
from adsee_engine.creatives.html5.drawing import draw
from adsee_engine.creatives.html5.finding import find_banners
from adsee_engine.creatives.html5.page import Page
from adsee_engine.errors import InputError
from tests.creatives.banners import BLUE, GREEN, RED, SIZE, WHITE, flat, html5, page, zipped
from tests.samples import write

LAYERS = "<style>img, div, svg { position: absolute; left: 0; top: 0 }</style>"


def read(files):
    return decode(zipped(files), name="ad.zip")


def opened(source, name="index.html", **files):
    files = {key.replace("_", "."): data for key, data in files.items()}
    return Page(BannerFiles(name, {name: source, **files}), name="ad.zip")


def colours(version, layers=()):
    """Drawn in this process, where nothing but the cleaning keeps a page from other files."""
    return {colour for _, colour in draw(version, list(layers), SIZE).getcolors(10_000)}


def test_a_folder_its_page_and_any_zip_of_it_are_the_same_creative(tmp_path):
    for name, data in (html5() | {".DS_Store": b"x"}).items():
        write(tmp_path / "ad" / name, data)
    wrapped = write(tmp_path / "a.zip", zipped(dict(reversed(html5(folder="x/y/").items()))))
    [data] = {read_file(path) for path in (tmp_path / "ad", tmp_path / "ad/index.html", wrapped)}
    creative = decode(data, name="ad")
    assert (creative.format, creative.width, creative.height) == ("HTML5", *SIZE)
    assert (creative.pixels == RED).all() and not creative.still


def test_what_a_banner_is_made_of():
    head = """<title>No</title><style>@keyframes a {} @-webkit-keyframes a {} @keyframes b {}
        h1 { font-family: "Big One", serif; animation: a 2s cubic-bezier(0,0,1,1) 500ms, b 1s }
        p { font-family: Small }</style><script>gsap.to("h1", {})</script>"""
    body = """<h1>Free <b>ship</b>ping</h1><a href="#" onclick="go()">Click</a><audio></audio>
        <svg><path/><circle/></svg><noscript>No</noscript>"""
    made_of = opened(page(body, head), a_png=flat(RED), gsap_js=b".to(").made_of()
    assert made_of == RichMedia(3, 2, 2, 1, 1, 2.5, True, "Free shipping\nClick")


@pytest.mark.parametrize(
    "banner",
    [
        lambda: opened(page(size=(300, 250)), name="728x90.html"),
        lambda: opened(page(size=(0, 0)), manifest_json=b'{"width": "300", "height": 250}'),
        lambda: opened(page('<canvas width="300" height="250">', size=None)),
        lambda: opened(page(size=None), name="sale_300X250.html"),
        lambda: opened(page('<p style="overflow:hidden;width:300px;height:250px">', size=None)),
    ],
)
def test_the_size_is_the_most_formal_one_stated(banner):
    assert banner().size() == (300, 250)


def test_a_backup_picture_of_the_banners_shape_is_its_cover():
    pictures = {"backup.png": flat(BLUE, (120, 80)), "a_static_logo.png": flat(GREEN, (9, 9))}
    assert (read(html5() | pictures).pixels == BLUE).all()


def test_hidden_scenes_are_shown_but_not_over_each_other():
    head = LAYERS + "<style>.later { opacity: 0; left: 9px; top: 9px }</style>"
    body = '<img class="later" src="1.png"><img class="later" src="2.png" style="left: 12px">'
    scenes = {"1.png": flat(RED, (20, 20)), "2.png": flat(BLUE, (20, 20))}
    pixels = read({"index.html": page(body, head), **scenes}).pixels
    assert {tuple(pixel) for pixel in pixels.reshape(-1, 3).tolist()} == {RED, WHITE}


def test_a_css_animation_is_caught_while_it_shows():
    head = """<style>@keyframes a { 0%, 80%, to { opacity: 0 } 20%, 70% { opacity: 1 } }
        p { animation: a 10s both; margin: 9px; height: 20px; background: red }</style>"""
    assert RED in colours(opened(page("<p></p>", head)).to_draw()[0][0])


def test_a_banner_that_only_scripts_draw_shows_its_largest_picture():
    files = {
        "index.html": page("<canvas></canvas>"),
        "a.png": flat(RED, (6, 4)),
        "b.png": flat(BLUE),
    }
    assert (read(files).pixels == BLUE).all()


def test_no_script_runs_and_nothing_is_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        head = f"""<link rel="stylesheet" href="{url}"><script src="{url}"></script>
            <style>@import "{url}"; body {{ background: url({url}) green }}</style>"""
        body = f"""<img src="{url}"><iframe src="{url}"></iframe>
            <script>document.body.style.background = "red"; fetch("{url}")</script>"""
        pixels = read({"index.html": page(body, head)}).pixels
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert tuple(pixels[-1, -1]) == GREEN


@pytest.mark.parametrize(
    "body",
    [
        "{svg}",
        '<img src="a.svg">',
        '<img src="{address}">',
        '<div style="width:60px;height:40px;background:url({address})"></div>',
        '<style>div{{width:60px;height:40px;background:\\75rl("{address}")}}</style><div></div>',
    ],
)
def test_an_svg_shows_the_banners_own_pictures_and_no_others(tmp_path, body):
    def shown(path):
        image = f'<image href="{path}" width="60" height="40"/>'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40">{image}</svg>'
        address = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        source = page(body.format(svg=svg, address=address), LAYERS)
        return colours(opened(source, a_svg=svg.encode(), own_png=flat(BLUE)).to_draw()[0][0])

    assert shown("own.png") == {BLUE}
    assert shown(write(tmp_path / "private.png", flat(RED))) == {WHITE}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"index.html": page(size=None)}, "does not say how large"),
        ({"index.html": page(size=(9000, 9000))}, "10 million pixels"),
        (html5(folder="a/") | html5(folder="b/"), "holds 2 banners"),
        (html5() | {"../up.js": b""}, "leads out"),
    ],
)
def test_a_zip_that_is_not_one_sound_banner_is_refused(files, message):
    with pytest.raises(InputError, match=rf"ad\.zip.* {message}"):
        read(files)


def test_a_page_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr("adsee_engine.limits.MAX_DRAWING_SECONDS", 0.5)
    with pytest.raises(InputError, match="could not be drawn within the limit"):
        read({"index.html": page("<div>" * 500_000)})


BATCH = {f"ad-{letter}.png": b"" for letter in "abcd"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"x.html": page(), "a.zip": b"", "b.zip": b"", "c.mp4": b""}, {"x.html": 1}),
        (BATCH | {"index.html": b'<img src="ad-a.png">'}, {}),
        (BATCH | {"x.html": page('<img src="a b.png">'), "a b.png": b""}, {"x.html": 2}),
        (
            {"a.html": page("<img src=s.png>"), "b.html": page(), "s.png": b""},
            {"a.html": 2, "b.html": 1},
        ),
        (
            html5(folder="a/") | {"index.html": b'<title>60x40</title><iframe src="a/">'},
            {"a/index.html": 4},
        ),
        (
            {"x.html": page('<script>"f"+n+".png"</script>')}
            | {f"f{n}.png": b"" for n in range(5)},
            {"x.html": 6},
        ),
    ],
    ids=["among zips", "gallery", "among pictures", "shared folder", "preview", "numbered frames"],
)
def test_each_banner_claims_its_own_files_and_no_more(files, expected):
    found = find_banners(map(PurePosixPath, files), lambda name: files[str(name)])
    assert {str(name): len(its) for name, its in found.items()} == expected
