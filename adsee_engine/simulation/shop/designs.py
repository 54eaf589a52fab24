"""The shop's ads: a product, a portrait or words alone, as a picture or as a short video."""

import io
import textwrap
from dataclasses import dataclass, replace
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adsee_engine.simulation.shop.products import INK, PAPER, stand

SIDE = 1080
_VIDEO_SIDE, _RATE, _SCENE_SECONDS = 540, 12, 3


class ColourScheme(NamedTuple):
    paper: str
    shape: str  # behind the products
    ink: str
    button: str
    on_button: str


LOOKS = (
    ColourScheme("#f6e7dc", "#ebcdb9", INK, "#8a3b2e", "white"),
    ColourScheme("#e3eee4", "#c3d9c6", INK, "#1f4d3a", "white"),
    ColourScheme("#e8e4f5", "#cec6ea", INK, "#46357f", "white"),
    ColourScheme("#fbefc9", "#f4dc94", INK, "#1f4d3a", "white"),
    ColourScheme("#dcebf2", "#b8d6e4", INK, "#17415c", "white"),
    ColourScheme("#1f4d3a", "#2f6850", PAPER, "#f4dc94", INK),
    ColourScheme("#5c2639", "#7a3a50", PAPER, "#f6cfc0", INK),
    ColourScheme("#17324a", "#27496a", PAPER, "#f2b880", INK),
)
GLASS = ("#b8692e", "#e7a9a0", "#7fae98", "#efe6d8", "#8f86c4", "#e2b04a", "#5f93b0")


@dataclass(frozen=True, eq=False)
class ShopDesign:
    headline: str
    line: str  # under it
    look: ColourScheme
    products: tuple[tuple[str, str], ...] = ()  # each one's name and colour
    photo: np.ndarray | None = None  # square
    seed: int = 0  # of where things go


def picture_of(design: ShopDesign) -> Image.Image:
    page, random = (
        Image.new("RGB", (SIDE, SIDE), design.look.paper),
        np.random.default_rng(design.seed),
    )
    if design.photo is not None:
        _with_portrait(page, design, random)
    elif not design.products:
        _with_words_alone(page, design, random)
    elif len(design.products) == 1:
        _beside_a_product(page, design, random)
    else:
        _over_a_range(page, design, random)
    return page


def video_of(design: ShopDesign) -> bytes:
    """Silent, in three scenes that each draw slowly closer. It fades in, as many do."""
    other = LOOKS[(LOOKS.index(design.look) + 4) % len(LOOKS)]
    scenes = (
        replace(design, products=design.products[:1], line=""),
        replace(design, products=(), look=other, headline=design.line, line=""),
        design,
    )
    file, blank = io.BytesIO(), Image.new("RGB", (_VIDEO_SIDE,) * 2, design.look.paper)
    with av.open(file, "w", format="mp4") as output:
        stream = output.add_stream("libx264", rate=_RATE, options={"preset": "veryfast"})
        stream.cctx.width = stream.cctx.height = _VIDEO_SIDE
        for number, scene in enumerate(map(picture_of, scenes)):
            for step in range(_RATE * _SCENE_SECONDS):
                box = (0.6 * step, 0.6 * step, SIDE - 0.6 * step, SIDE - 0.6 * step)
                frame = scene.resize(blank.size, Image.Resampling.BILINEAR, box)
                frame = Image.blend(blank, frame, min(number + step / 6, 1))
                output.mux(stream.encode(av.VideoFrame.from_image(frame)))
        output.mux(stream.encode())
    return file.getvalue()


def _with_portrait(page: Image.Image, design: ShopDesign, random: np.random.Generator) -> None:
    photo, is_left = Image.fromarray(np.asarray(design.photo)), random.random() < 0.5
    width, height = 520, int(random.integers(560, 740))
    spare = photo.width * (1 - width / height) / 2
    cropped = photo.resize((width, height), box=(spare, 0, photo.width - spare, photo.height))
    top = (SIDE - height) // 2 + int(random.integers(-90, 130))
    page.paste(cropped, (50 if is_left else 510, top), _rounded(cropped.size, 40))
    _column(page, design, 630 if is_left else 70, top + height // 2 - 170, letters=11, size=70)


def _beside_a_product(page: Image.Image, design: ShopDesign, random: np.random.Generator) -> None:
    is_left, floor = random.random() < 0.5, int(random.integers(760, 1000))
    middle, height = 290 if is_left else 790, int(random.integers(620, floor - 40))
    arch = _rounded((460, height), int(random.choice([40, 230])))
    page.paste(design.look.shape, (middle - 230, floor - height), arch)
    stand(page, *design.products[0], (middle, floor - 0.14 * height), 0.72 * min(height, 800))
    _column(
        page, design, 590 if is_left else 70, int(random.integers(340, 460)), letters=11, size=74
    )


def _over_a_range(page: Image.Image, design: ShopDesign, random: np.random.Generator) -> None:
    words_first, size = random.random() < 0.5, random.uniform(380, 470)
    floor, top = (940, 170) if words_first else (600, 720)
    table = (0, floor - 50, SIDE, SIDE) if words_first else (0, 0, SIDE, floor + 50)
    page.paste(design.look.shape, table)
    middle, count = (
        SIDE / 2 + random.uniform(-130, 130) * (len(design.products) < 3),
        len(design.products),
    )
    for place, product in enumerate(design.products):
        stand(page, *product, (middle + 0.64 * size * (place - (count - 1) / 2), floor), size)
    pen = ImageDraw.Draw(page)
    _logo(pen, design.look, 70, 60)
    _write(pen, design.headline, (SIDE / 2, top + 20), 68, design.look.ink, bold=True, anchor="mm")
    _write(pen, design.line, (SIDE / 2, top + 100), 38, design.look.ink, anchor="mm")
    _button(page, design.look, SIDE // 2 - 175, top + 150)


def _with_words_alone(page: Image.Image, design: ShopDesign, random: np.random.Generator) -> None:
    side, (x, y) = int(random.integers(420, 760)), random.integers(480, 900, 2).tolist()
    page.paste(design.look.shape, (x, y - 700 * (y % 2)), _rounded((side, side), side // 2))
    _column(page, design, 70, int(random.integers(330, 560)), letters=15, size=116)


def _column(
    page: Image.Image, design: ShopDesign, left: int, top: int, *, letters: int, size: int
) -> None:
    pen, look = ImageDraw.Draw(page), design.look
    _logo(pen, look, left, 80)
    for words in textwrap.wrap(design.headline, letters, break_long_words=False):
        _write(pen, words, (left, top), size, look.ink, bold=True)
        top += round(1.14 * size)
    for words in textwrap.wrap(design.line, letters * size // 36):
        _write(pen, words, (left, top), 38, look.ink)
        top += 50
    _button(page, look, left, top + 30)


def _logo(pen: ImageDraw.ImageDraw, look: ColourScheme, left: int, middle: int) -> None:
    _write(pen, "DEMO SKINCARE", (left, middle), 30, look.ink, bold=True)


def _button(page: Image.Image, look: ColourScheme, left: int, top: int) -> None:
    page.paste(look.button, (left, top), _rounded((350, 100), 50))
    middle = (left + 175, top + 50)
    _write(ImageDraw.Draw(page), "Shop now", middle, 42, look.on_button, bold=True, anchor="mm")


def _write(
    pen: ImageDraw.ImageDraw,
    words: str,
    at: tuple[float, float],
    size: int,
    colour: str,
    *,
    bold: bool = False,
    anchor: str = "lm",
) -> None:
    pen.text(at, words, colour, ImageFont.load_default(size), anchor, stroke_width=bold * size / 70)


def _rounded(size: tuple[int, int], radius: int) -> Image.Image:
    """A mask with smooth corners."""
    mask = Image.new("L", (3 * size[0], 3 * size[1]))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), 3 * radius, 255)
    return mask.reduce(3)
