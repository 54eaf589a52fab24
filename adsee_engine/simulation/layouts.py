"""Made-up advertisers, and how they set photos and words into an ad."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

_WIDTH, _HEIGHT = 800, 600
_FINE = 2  # drawn larger and then reduced, which smooths the shapes' edges


@dataclass(frozen=True)
class MadeUpBrand:
    category: str
    name: str
    dark: str
    light: str
    accent: str
    action: str
    offers: tuple[str, ...]
    headlines: tuple[str, ...]


# fmt: off
BRANDS = (
    MadeUpBrand(
        "Travel", "Demo Travel", "#0b3954", "#e6f4f7", "#ffb703", "Find a trip",
        ("Free changes on every fare", "Weekends from 89", "Small groups, local guides"),
        ("Wake up somewhere new", "Your long weekend is calling", "Take the scenic way home",
         "Pack light, stay longer", "The coast is close by", "Go before the crowds do"),
    ),
    MadeUpBrand(
        "Finance", "Demo Savings", "#123d2f", "#edf6ee", "#b5e48c", "Open an account",
        ("No monthly fees", "Set up in five minutes", "Advice from a real person"),
        ("Money that keeps up", "Save without thinking", "Plan the good years",
         "A calmer way to bank", "Know where it all goes", "Start small, finish strong"),
    ),
    MadeUpBrand(
        "Health", "Demo Health", "#3d2c8d", "#f1eefc", "#7ee8d4", "Book a visit",
        ("Evening and weekend slots", "First visit free", "Answers the same day"),
        ("Feel like yourself again", "See a doctor today", "Sleep better this week",
         "Care that fits your day", "A check-up without the wait", "Good habits, gently built"),
    ),
    MadeUpBrand(
        "Education", "Demo Courses", "#1d3557", "#fdf6e9", "#f4a261", "Start learning",
        ("Ten minutes a day", "Your first month is free", "Live classes every week"),
        ("Speak Spanish by summer", "Learn the skill they ask for", "It is not too late to start",
         "Your next job starts here", "Study on your own schedule", "From curious to qualified"),
    ),
    MadeUpBrand(
        "Beauty", "Demo Skincare", "#6d2e46", "#fdf0ee", "#ffc2b4", "Shop the range",
        ("Free samples with every order", "Refills cost a third less", "Made for sensitive skin"),
        ("Three steps, every morning", "Skin that feels rested", "Less in the bottle, more for you",
         "Made for your kind of day", "Glow through the winter", "Keep it simple"),
    ),
    MadeUpBrand(
        "Software", "Demo Office", "#22223b", "#f2f3f8", "#8ecae6", "Try it free",
        ("No card needed", "Free for teams of five", "Works with the tools you have"),
        ("Finish work on time", "Fewer meetings, more done", "Invoices that send themselves",
         "Your whole team, one page", "Close the books in a day", "Get your Fridays back"),
    ),
)
# fmt: on


@dataclass(frozen=True)
class Copy:
    brand: MadeUpBrand
    headline: str
    offer: str


def compose(copy: Copy, photos: Sequence[np.ndarray], *, style: int) -> Image.Image:
    """An 800×600 ad with up to two square photos. Any whole number picks a style."""
    brand, dark, mirrored = copy.brand, style % 2 == 0, style // 2 % 2 == 1
    paper, ink = (brand.dark, "white") if dark else (brand.light, brand.dark)
    page = Image.new("RGB", (_FINE * _WIDTH, _FINE * _HEIGHT), paper)
    draw = ImageDraw.Draw(page)
    left = 0 if mirrored else 380  # of the picture's column, which is 420 wide
    tint = _mix(paper, brand.accent, 0.22)
    if len(photos) == 1 and style // 4 % 2:
        _place(page, photos[0], (left, 0, left + 420, _HEIGHT), radius=0)
    else:
        draw.ellipse(
            _fine(left + (-260 if mirrored else 60), -40, left + (360 if mirrored else 680), 580),
            fill=tint,
        )
        draw.ellipse(_fine(left + 60, 470, left + 140, 550), fill=brand.accent)
        frames = {
            0: [],
            1: [(left + 25, 90, left + 395, 510)],
            2: [(left + 20, 25, left + 280, 290), (left + 140, 310, left + 400, 575)],
        }
        for photo, frame in zip(photos, frames[len(photos)], strict=True):
            _place(page, photo, frame, radius=36)
        if not photos:
            for radius, share in ((150, 0.45), (105, 0.7), (60, 1)):
                box = (left + 220 - radius, 270 - radius, left + 220 + radius, 270 + radius)
                draw.ellipse(_fine(*box), fill=_mix(paper, brand.accent, share))
    _write(draw, copy, 455 if mirrored else 40, ink, button=brand.accent if dark else brand.dark)
    return page.reduce(_FINE)


def _fine(*values: int) -> tuple[int, ...]:
    return tuple(_FINE * value for value in values)


def _mix(first: str, second: str, share: float) -> tuple[int, ...]:
    colours = np.array([ImageColor.getrgb(first), ImageColor.getrgb(second)])
    return tuple(int(value) for value in np.array([1 - share, share]) @ colours)


def _place(page: Image.Image, photo: np.ndarray, frame: tuple[int, ...], *, radius: int) -> None:
    left, top, right, bottom = _fine(*frame)
    size, side = (right - left, bottom - top), len(photo)
    margin = side * (1 - size[0] / size[1]) / 2
    cropped = Image.fromarray(photo).resize(size, box=(margin, 0, side - margin, side))
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), _FINE * radius, fill=255)
    page.paste(cropped, (left, top), mask)


def _write(draw: ImageDraw.ImageDraw, copy: Copy, left: int, ink: str, *, button: str) -> None:
    def line(words: str, x: int, y: int, size: int, colour: str, bold: float = 0) -> None:
        font = ImageFont.load_default(_FINE * size)
        draw.text((_FINE * x, _FINE * y), words, colour, font, anchor="lm", stroke_width=bold)

    draw.ellipse(_fine(left, 48, left + 22, 70), fill=button)
    line(copy.brand.name, left + 32, 59, 21, ink, 0.6)
    lines = textwrap.wrap(copy.headline, 13)
    top = 255 - 26 * len(lines)
    for number, words in enumerate(lines):
        line(words, left, top + 52 * number, 45, ink, 1.6)
    line(copy.offer, left, top + 52 * len(lines) + 4, 20, ink)
    width = round(ImageFont.load_default(21).getlength(copy.brand.action)) + 56
    draw.rounded_rectangle(_fine(left, 470, left + width, 526), _FINE * 28, fill=button)
    on_button = "white" if button == copy.brand.dark else copy.brand.dark
    line(copy.brand.action, left + 28, 498, 21, on_button, 0.6)
