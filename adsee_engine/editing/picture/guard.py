"""The measures by which every picture variant is guarded."""

from collections.abc import Sequence

import cv2
import numpy as np

from adsee_engine.features.layout.ink import distance, lab
from adsee_engine.features.layout.record import Colour
from adsee_engine.platforms.formats import FEED_WIDTH

LEAST_VISIBLE = 0.02  # of the pixels
LEAST_CONTRAST = 4.5
NOTICED = 10.0  # CIELAB units
_SAME = 4.0
_MAX_FEED_HEIGHT = 4096


def visible_share(before: np.ndarray, after: np.ndarray) -> float:
    """The share of pixels that differ plainly, at a feed's width."""
    height, width = before.shape[:2]
    size = FEED_WIDTH, int(np.clip(round(height * FEED_WIDTH / width), 1, _MAX_FEED_HEIGHT))
    method = cv2.INTER_AREA if width > FEED_WIDTH else cv2.INTER_LINEAR
    small = (lab(cv2.resize(pixels, size, interpolation=method)) for pixels in (before, after))
    return float((distance(*small) > NOTICED).mean())


def keeps_contrast(before: float, after: float) -> bool:
    return after >= min(LEAST_CONTRAST, 0.99 * before)  # a level's rounding is no loss


def in_colours(pixels: np.ndarray, colours: Sequence[Colour]) -> np.ndarray:
    """Where the picture is filled with one of these. A photo's stray pixels do not count."""
    found = np.zeros(pixels.shape[:2], bool)
    if colours:
        seen = lab(pixels)
        for colour in colours:
            alike = (distance(seen, lab(np.array(colour))) < _SAME).astype(np.uint8)
            found |= cv2.morphologyEx(alike, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
    return found


def recolours(before: np.ndarray, after: np.ndarray, where: np.ndarray) -> bool:
    if not where.any():
        return False
    changed = distance(lab(before[where]), lab(after[where])) > _SAME
    return bool(changed.sum() > 0.001 * where.size)
