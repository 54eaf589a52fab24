"""Ads drawn in any colours, so that the right result of recolouring one is known."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adsee_engine.creatives import decode
from adsee_engine.features.layout.record import Box, Layout, Words
from tests.editing.picture.photo_ads import with_backdrop

WHITE, BLACK, NAVY, RED = (255, 255, 255), (0, 0, 0), (16, 40, 100), (200, 20, 40)
GREEN, YELLOW, PALE = (0, 110, 70), (255, 205, 30), (222, 236, 252)
SIZE = (400, 320)
PHOTO, BUTTON, LOGO = Box(0, 0, 400, 150), Box(20, 262, 150, 40), Box(340, 262, 40, 40)
_FINE = 3  # it is drawn this much larger, for smooth edges


@dataclass(frozen=True)
class DrawnAd:
    backdrop: tuple = WHITE
    ink: tuple = BLACK
    small_print: tuple | None = None
    button: tuple | None = RED
    button_ink: tuple = WHITE
    label: str = "Shop now"
    logo: tuple | None = None
    photo: bool = True
    glare: bool = False  # a part of the photo has the backdrop's colour, and touches it
    quality: int | None = None  # of a JPEG
    seed: int = 0

    def drawn(self):
        """Its file and its layout."""
        image = Image.new("RGB", [_FINE * side for side in SIZE], self.backdrop)
        pen, lines = ImageDraw.Draw(image), []

        def write(text, x, y, size, colour):
            at, font = (_FINE * x, _FINE * y), ImageFont.load_default(_FINE * size)
            pen.text(at, text, colour, font, stroke_width=size // 12)
            sides = np.array(pen.textbbox(at, text, font)) / _FINE
            lines.append(Words(text, Box.between(*sides).grown(3)))

        write("Good boots, made to be worn", 20, 170, 26, self.ink)
        if self.small_print:
            write("Sponsored by a cobbler", 20, 215, 15, self.small_print)
        if self.button:
            pen.rounded_rectangle([_FINE * side for side in BUTTON.sides], 24, self.button)
            write(self.label, 50, 269, 20, self.button_ink)
        if self.logo:
            pen.ellipse([_FINE * side for side in LOGO.sides], self.logo)
        pixels = np.array(image.resize(SIZE, Image.Resampling.BOX))
        if self.photo:
            random = np.random.default_rng(self.seed)
            coarse = Image.fromarray(random.integers(70, 190, (6, 14, 3), dtype=np.uint8))
            pixels[PHOTO.slices] = coarse.resize(PHOTO[2:], Image.Resampling.BICUBIC)
        if self.glare:
            pixels[90 : PHOTO.bottom, 150:230] = self.backdrop
        options = {"format": "JPEG", "quality": self.quality} if self.quality else {"format": "PNG"}
        Image.fromarray(pixels).save(file := io.BytesIO(), **options)
        logos, photo = (LOGO,) * bool(self.logo), PHOTO if self.photo else None
        layout = Layout(*SIZE, tuple(lines), logos=logos, photo=photo)
        return file.getvalue(), with_backdrop(np.array(Image.open(file)), layout)

    @property
    def file(self):
        return self.drawn()[0]

    @property
    def pixels(self):
        return decode(self.file, name="ad").pixels
