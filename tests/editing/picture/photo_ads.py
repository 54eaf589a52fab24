"""An ad with a drawn photo, whose layout is known and need not be found."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.editing.kinds import picture_editor
from adsee_engine.features.layout.backdrop import find_backdrop
from adsee_engine.features.layout.record import Box, Layout, Subject, Words
from adsee_engine.settings import Settings
from tests.samples import saved

SIZE = (400, 320)
PHOTO, SUBJECT = Box(0, 0, 400, 240), Box(150, 70, 100, 100)
SKIN = (150, 105, 80)


def written(pixels, text, at, colour):
    cv2.putText(pixels, text, at, cv2.FONT_HERSHEY_DUPLEX, 0.7, colour, 2, cv2.LINE_AA)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 0.7, 2)
    return Words(text, Box(at[0], at[1] - height, width, height + below).grown(3))


def photo_ad(seed=0, *, levels=(50, 150), subject=SUBJECT, clean=True, face=False):
    """Pixels and layout: a disc on a busy ground, above a white panel with a headline."""
    random = np.random.default_rng(seed)
    pixels = np.full((*SIZE[::-1], 3), 255, np.uint8)
    tiles = random.integers(*levels, (24, 40, 1)) + random.integers(-14, 14, (24, 40, 3))
    down, across = np.indices((240, 400))
    wavy = (
        (down + 9 * np.sin(across / 11)) // 10 % 24,
        (across + 9 * np.sin(down / 11)) // 10 % 40,
    )
    ground = tiles[tuple(np.array(wavy, int))] + random.integers(-2, 3, (240, 400, 1))
    pixels[PHOTO.slices] = ground.clip(0, 255)
    matte = np.zeros(SIZE[::-1], np.uint8)
    radius = subject.width // 2
    cv2.circle(matte, (subject.left + radius, subject.top + radius), radius - 1, 255, cv2.FILLED)
    pixels[matte > 0] = SKIN if face else (220, 20, 40)
    line = written(pixels, "Good boots, made to last", (20, 285), (0, 0, 0))
    layout = Layout(*SIZE, (line,), photo=PHOTO, subject=Subject(subject, matte, clean))
    return pixels, with_backdrop(pixels, replace(layout, faces=(subject,) * face))


def with_backdrop(pixels, layout):
    return replace(layout, background=find_backdrop(pixels, layout.lines))


def editor_for(kind, pixels, layout, brand=None):
    creative = decode(saved(Image.fromarray(pixels)), name="ad")
    return picture_editor(kind, creative, Settings(), with_backdrop(creative.pixels, layout), brand)
