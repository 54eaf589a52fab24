"""Made-up rich-media banners with simulated delivery: animated GIF and WebP, HTML5 and Flash."""

import io
from datetime import date
from html import escape
from pathlib import Path

from PIL import Image

from adsee_engine.simulation import swf
from adsee_engine.simulation.ads import MadeUpAd, write_ads
from adsee_engine.simulation.brands import BRANDS
from adsee_engine.simulation.layouts import Copy, banner, landscape

Size = tuple[int, int]
_STEPS = 10  # of an animation
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="ad.size" content="width={width},height={height}">
<script>var clickTag = "https://example.com/";</script>
<style>
body {{ margin: 0; font-family: sans-serif }}
#ad {{ position: relative; width: {width}px; height: {height}px; overflow: hidden; color: white;
  background: url(landscape.png) }}
#ad > * {{ position: absolute; left: 24px; margin: 0; animation: arrive 1.5s both }}
#brand {{ top: 20px; font-size: 14px; font-weight: 600; color: {brand.accent} }}
#headline {{ top: 18%; width: 75%; font-size: 30px; line-height: 1.1 }}
#offer {{ top: 47%; font-size: 14px }}
#action {{ bottom: 24px; padding: 10px 20px; border-radius: 20px; font-size: 14px; font-weight: 600;
  color: {brand.dark}; background: {brand.accent}; text-decoration: none }}
@keyframes arrive {{ from {{ opacity: 0; transform: translateY(16px) }} }}
</style>
<div id="ad">
  <p id="brand">{brand.name}</p>
  <h1 id="headline">{headline}</h1>
  <p id="offer">{offer}</p>
  <a id="action" href="javascript:window.open(window.clickTag)">{brand.action}</a>
</div>
"""


def write_banners(folder: Path, *, last_day: date) -> Path:
    """Write a banner for each brand and a table of their simulated counts, and return its path."""
    kinds = (
        (".gif", (480, 400), _write_animation),
        ("", (336, 280), _write_html5),
        (".webp", (580, 400), _write_animation),
        (".swf", (336, 280), _write_flash),
        ("", (480, 320), _write_html5),
        (".gif", (480, 320), _write_animation),
    )
    ads = []
    for number, (brand, (suffix, size, write)) in enumerate(zip(BRANDS, kinds, strict=True), 1):
        copy, ad_id = Copy(brand, brand.headlines[0], brand.offers[0]), f"demo-banner-{number}"
        write(copy, size, folder / f"{ad_id}{suffix}")
        details = (copy.headline, brand.category, brand.name, f"{brand.category} summer")
        ads.append(MadeUpAd(ad_id, landscape(brand, size), *details, file=f"{ad_id}{suffix}"))
    return write_ads(ads, folder, last_day=last_day, name="banners")


def _write_animation(copy: Copy, size: Size, path: Path) -> None:
    first, *rest = (banner(copy, size, risen=step / _STEPS) for step in range(_STEPS + 1))
    first.save(path, append_images=rest, duration=[100] * _STEPS + [4000], loop=0, quality=90)


def _write_html5(copy: Copy, size: Size, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    landscape(copy.brand, size).save(folder / "landscape.png")
    words = {"headline": escape(copy.headline), "offer": escape(copy.offer)}
    page = _PAGE.format(width=size[0], height=size[1], brand=copy.brand, **words)
    (folder / "index.html").write_text(page, encoding="utf-8")


def _write_flash(copy: Copy, size: Size, path: Path) -> None:
    brand, (width, height) = copy.brand, size
    tags = [
        swf.tag(21, _jpeg(landscape(brand, size)), character=1),
        swf.box(2, size, 1),
        swf.text_field(3, brand.name, (width, 24), 15, brand.accent),
        swf.text_field(4, copy.headline, (width - 90, 80), 32, "white"),
        swf.text_field(5, copy.offer, (width, 24), 15, "white"),
        swf.box(6, (132, 36), brand.accent),
        swf.button(7, face=6),
        swf.text_field(8, brand.action, (120, 24), 16, brand.dark),
        *(swf.place(2), swf.place(3, 22, 20), swf.place(4, width, 50), swf.place(5, 22, 132)),
        *(swf.place(7, 24, height - 60), swf.place(8, 38, height - 53)),
    ]
    for frame in range(120):
        tags += [swf.place(4, max(22, width - 20 * frame), 50, moved=True), swf.SHOW_FRAME]
    path.write_bytes(swf.movie(size, tags))


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=93, subsampling=0)
    return file.getvalue()
