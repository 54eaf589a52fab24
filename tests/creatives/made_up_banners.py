"""Made-up rich-media banners with simulated delivery: animated GIF and WebP, HTML5 and Flash."""

import io
import struct
import zlib
from datetime import date
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from adsee_engine.simulation.ads import MadeUpAd, write_ads
from adsee_engine.simulation.layouts import _FINE, _HEIGHT, BRANDS, Copy, _fine, _mix, _write

TWIPS = 20
WIDE = 20  # bits, enough for any coordinate
SHOW_FRAME = b"\x40\0"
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


def movie(size: tuple[int, int], tags: list[bytes], *, rate: int = 24) -> bytes:
    timing = struct.pack("<HH", 256 * rate, tags.count(SHOW_FRAME))
    body = rectangle(size) + timing + b"".join(tags) + b"\0\0"
    return b"CWS\x08" + struct.pack("<I", 8 + len(body)) + zlib.compress(body)


def tag(code: int, data: bytes, *, character: int | None = None) -> bytes:
    data = data if character is None else struct.pack("<H", character) + data
    return struct.pack("<HI", 64 * code + 63, len(data)) + data


def bits(*fields: tuple[int, int]) -> bytes:
    """Each field is a value and its number of bits."""
    text = "".join(f"{value % 2**count:0{count}b}" for value, count in fields)
    return int(text + "0" * (-len(text) % 8), 2).to_bytes(-(-len(text) // 8))


def rectangle(size: tuple[int, int]) -> bytes:
    return bits((WIDE, 5), *((TWIPS * side, WIDE) for side in (0, size[0], 0, size[1])))


def matrix(x: int = 0, y: int = 0, *, scale: int = 1) -> bytes:
    scaling = (1, 1), (24, 5), (scale << 16, 24), (scale << 16, 24)
    return bits(*scaling, (0, 1), (WIDE, 5), (TWIPS * x, WIDE), (TWIPS * y, WIDE))


def outline(width: int, height: int) -> bytes:
    """The edges of a box, in twips, with the first fill inside."""
    edges = [
        field
        for x, y in ((width, 0), (0, height), (-width, 0), (0, -height))
        for field in ((0b11_1111_1, 7), (x, 17), (y, 17))
    ]
    return b"\x10" + bits((0b0_00100, 6), (1, 1), *edges, (0, 6))


def box(character: int, size: tuple[int, int], fill: str | int) -> bytes:
    """Filled with a colour, or with the picture that has this id."""
    if isinstance(fill, str):
        style = b"\0" + bytes(ImageColor.getrgb(fill))
    else:
        style = b"\x41" + struct.pack("<H", fill) + matrix(scale=TWIPS)
    edges = outline(TWIPS * size[0], TWIPS * size[1])
    return tag(2, rectangle(size) + b"\x01" + style + b"\0" + edges, character=character)


def text_field(
    character: int, words: str, size: tuple[int, int], height: int, colour: str
) -> bytes:
    style = struct.pack("<HH4B", 0, TWIPS * height, *ImageColor.getrgb(colour), 255)
    flags = b"\xed\x10"  # it has text, a colour and a font, wraps, and cannot be changed
    data = rectangle(size) + flags + style + b"\0" + words.encode() + b"\0"
    return tag(37, data, character=character)


def button(character: int, face: int) -> bytes:
    """It looks like the character `face` in every state."""
    return tag(7, b"\x0f" + struct.pack("<HH", face, 1) + matrix() + b"\0\0", character=character)


def place(character: int, x: int = 0, y: int = 0, *, moved: bool = False) -> bytes:
    """At the depth that has the same number as its id."""
    ids = (
        struct.pack("<BH", 5, character) if moved else struct.pack("<BHH", 6, character, character)
    )
    return tag(26, ids + matrix(x, y))


def landscape(brand, size: tuple[int, int], *, risen: float = 1) -> Image.Image:
    """A banner's backdrop: hills in the brand's colours, and a sun that has risen from 0 to 1."""
    width, height = _fine(*size)
    page = Image.new("RGB", (width, height), brand.dark)
    draw, radius = ImageDraw.Draw(page), 0.13 * min(width, height)
    sun = (0.8 * width, height * (0.95 - 0.3 * risen))
    for reach, share in ((2.6, 0.08), (1.75, 0.2), (1, 1)):
        draw.circle(sun, reach * radius, _mix(brand.dark, brand.accent, share))
    across = np.linspace(0, 1, 80)
    for row, share in enumerate((0.42, 0.26, 0.13)):
        ridge = 0.8 + 0.07 * row + 0.04 * np.sin(7 * across + 2.2 * row + len(brand.name))
        outline = [*zip(across * width, ridge * height, strict=True), (width, height), (0, height)]
        draw.polygon(outline, _mix(brand.dark, brand.light, share))
    return page.reduce(_FINE)


def banner(copy: Copy, size: tuple[int, int], *, risen: float) -> Image.Image:
    """One frame of an animated banner. Its words fade in as the sun rises."""
    scale, backdrop = size[1] / _HEIGHT, landscape(copy.brand, size, risen=risen)
    words = Image.new("RGBA", (round(_FINE * size[0] / scale), _FINE * _HEIGHT), (255, 255, 255, 0))
    _write(ImageDraw.Draw(words), copy, 50, "white", button=copy.brand.accent)
    whole = Image.alpha_composite(backdrop.convert("RGBA"), words.resize(size)).convert("RGB")
    return Image.blend(backdrop, whole, min(1, 0.2 + risen))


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
        tag(21, _jpeg(landscape(brand, size)), character=1),
        box(2, size, 1),
        text_field(3, brand.name, (width, 24), 15, brand.accent),
        text_field(4, copy.headline, (width - 90, 80), 32, "white"),
        text_field(5, copy.offer, (width, 24), 15, "white"),
        box(6, (132, 36), brand.accent),
        button(7, face=6),
        text_field(8, brand.action, (120, 24), 16, brand.dark),
        *(place(2), place(3, 22, 20), place(4, width, 50), place(5, 22, 132)),
        *(place(7, 24, height - 60), place(8, 38, height - 53)),
    ]
    for frame in range(120):
        tags += [place(4, max(22, width - 20 * frame), 50, moved=True), SHOW_FRAME]
    path.write_bytes(movie(size, tags))


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=93, subsampling=0)
    return file.getvalue()
