"""Draw the shop's bottles, jars and tubes, as a studio would light them."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

INK, PAPER = "#2b2430", "#fbf8f3"
_FINE = 2  # drawn larger and then reduced, which smooths the edges


class Cylinder(NamedTuple):
    """With rounded rims. Sizes are shares of a bottle's height."""

    width: float
    height: float
    rounding: float
    colour: str | None = None  # None is the product's own


_GOLD = "#c9a45c"
SHAPES = {  # from the top down
    "Serum": (
        Cylinder(0.11, 0.22, 0.055, INK),
        Cylinder(0.19, 0.15, 0.012, _GOLD),
        Cylinder(0.38, 0.56, 0.08),
    ),
    "Cream": (Cylinder(0.62, 0.15, 0.025, _GOLD), Cylinder(0.6, 0.36, 0.06)),
    "Cleanser": (
        Cylinder(0.2, 0.05, 0.02, INK),
        Cylinder(0.045, 0.06, 0, INK),
        Cylinder(0.15, 0.09, 0.012, INK),
        Cylinder(0.38, 0.8, 0.09),
    ),
    "Toner": (Cylinder(0.22, 0.17, 0.02, PAPER), Cylinder(0.33, 0.78, 0.05)),
}


def stand(
    page: Image.Image, name: str, colour: str, foot: tuple[float, float], size: float
) -> None:
    """Put a product on the page, with its shadow. `size` is a bottle's height in pixels."""
    product = _drawn(name, colour, _FINE * size).reduce(_FINE)
    (x, y), half = foot, product.width / 2
    shadow = Image.new("L", (round(5 * half), round(0.3 * size)))
    middle = shadow.height / 2
    box = (1.45 * half, middle - 0.025 * size, 4 * half, middle + 0.025 * size)
    ImageDraw.Draw(shadow).ellipse(box, 110)
    shadow = shadow.filter(ImageFilter.GaussianBlur(0.022 * size))
    page.paste("black", (round(x - 2.5 * half), round(y - middle)), shadow)
    page.paste(product, (round(x - half), round(y - product.height)), product)


def _drawn(name: str, colour: str, size: float) -> Image.Image:
    parts = [_lit(_flat(part, colour, size), None) for part in SHAPES[name][:-1]]
    parts.append(_lit(_flat(SHAPES[name][-1], colour, size), name))
    whole = Image.new("RGBA", (max(p.width for p in parts), sum(p.height for p in parts)))
    top = 0
    for part in parts:
        whole.alpha_composite(part, ((whole.width - part.width) // 2, top))
        top += part.height
    return whole


def _flat(part: Cylinder, colour: str, size: float) -> Image.Image:
    flat = Image.new("RGBA", (round(part.width * size), round(part.height * size)))
    box = (0, 0, flat.width - 1, flat.height - 1)
    ImageDraw.Draw(flat).rounded_rectangle(box, part.rounding * size, part.colour or colour)
    return flat


def _lit(flat: Image.Image, label: str | None) -> Image.Image:
    """From the left, with a soft box's reflection."""
    width, height = flat.size
    if label:
        draw, letter = ImageDraw.Draw(flat), min(0.14 * width, 0.15 * height)
        middle = 0.56 * height
        draw.rectangle((0, middle - 1.9 * letter, width, middle + 1.9 * letter), PAPER)
        for words, at, share in (("DEMO", -0.75, 0.62), (label, 0.45, 1)):
            font = ImageFont.load_default(share * letter)
            draw.text((width / 2, middle + at * letter), words, INK, font, anchor="mm")
    across = np.linspace(-1, 1, width)
    facing = 0.88 * np.sqrt(1 - across**2) - 0.3 * across
    shade = 255 * np.clip(0.58 + 0.46 * facing, 0, 1)
    gloss = 85 * np.exp(-(((across + 0.62) / 0.1) ** 4)) + 28 * np.exp(
        -(((across - 0.8) / 0.08) ** 2)
    )

    def down(values: np.ndarray) -> Image.Image:
        return Image.fromarray(values[None].astype(np.uint8)).resize(flat.size).convert("RGB")

    lit = ImageChops.screen(ImageChops.multiply(flat.convert("RGB"), down(shade)), down(gloss))
    lit.putalpha(flat.getchannel("A"))
    return lit
