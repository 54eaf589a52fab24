"""Colours as the eye compares them, and the ink of a line of words against its ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.features.layout.flat import length
from adsee_engine.features.layout.record import Box

_LEVELS = np.arange(256, dtype=np.float32) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def lab(colours: np.ndarray) -> np.ndarray:
    """CIELAB of sRGB levels from 0 to 255, in any shape that ends in 3."""
    values = np.asarray(colours, np.float32) / 255
    rows = values if values.ndim == 3 else values.reshape(-1, 1, 3)
    return cv2.cvtColor(rows, cv2.COLOR_RGB2Lab).reshape(values.shape)


def distance(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Between CIELAB colours."""
    return length(one - other)


def luminance(colours: np.ndarray) -> np.ndarray:
    return LINEAR[np.asarray(colours, np.uint8)] @ LUMINANCE


def contrast(one: np.ndarray, other: np.ndarray) -> float:
    """WCAG's ratio between two sRGB colours, from 1 to 21."""
    return _ratio(luminance(one), luminance(other))


def _ratio(*luminances: np.ndarray) -> float:
    dark, light = sorted(float(each) + 0.05 for each in luminances)
    return light / dark


@dataclass(frozen=True, eq=False)
class Lettering:
    box: Box
    ink: np.ndarray  # the box's shape: how much of each pixel is ink, from 0 to 1
    core: np.ndarray  # the pixels that show the ink's own colour
    ground: np.ndarray  # the pixels that show what it is written on

    def colours(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the ink and of the ground, in this picture or in an edit that has not moved them."""
        patch = pixels[self.box.slices]
        return np.median(patch[self.core], axis=0), np.median(patch[self.ground], axis=0)

    def contrast(self, pixels: np.ndarray) -> float:
        light = luminance(pixels[self.box.slices])
        return _ratio(*(np.median(light[part]) for part in (self.core, self.ground)))


def lettering_in(pixels: np.ndarray, box: Box) -> Lettering | None:
    """The ground is the colour of the box's rim. None where nothing stands out from it.

    A box that holds a whole button is narrowed to the words on it.
    """
    box = box.within(Box(0, 0, *pixels.shape[1::-1]))
    if min(box.width, box.height) < 3:
        return None
    patch = lab(pixels[box.slices])
    rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    apart = distance(patch, np.median(rim, axis=0))
    full = float(np.percentile(apart, 97))
    if (within := _within_margins(apart > full / 2)).area not in (0, box.area):
        return lettering_in(pixels, within.moved(box.left, box.top))
    core, ground = apart >= 0.85 * full, apart <= max(0.25 * full, float(apart.min()))
    if full <= 5:
        return None
    found = Lettering(box, (apart / full).clip(max=1), core, ground)
    inner = Box(*cv2.boundingRect((apart > full / 2).astype(np.uint8))).grown(-1)
    outline = np.pad(np.zeros(np.subtract(inner[:1:-1], 2).clip(0), bool), 1, constant_values=True)
    is_button = min(inner[2:]) > 6 and core[inner.slices][outline].mean() > 0.75
    return (is_button and lettering_in(pixels, inner.moved(box.left, box.top))) or found


def _within_margins(differs: np.ndarray) -> Box:
    """Less outer rows that differ all along, as where the box sticks out over a button's edge."""
    rows = np.flatnonzero(differs.mean(axis=1) < 0.95)
    return Box.between(0, rows[0], differs.shape[1], rows[-1] + 1) if rows.size else Box(0, 0, 0, 0)
