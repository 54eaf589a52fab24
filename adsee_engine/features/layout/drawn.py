"""What is drawn in an ad: its edges, its commonest colours, and its logos."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from adsee_engine.creatives.lettering import line_corners
from adsee_engine.features.layout.ink import distance, lab, lettering_in
from adsee_engine.features.layout.record import Box, Colour, Layout

_PRINT_SIDE = 400  # of a square with as many pixels as are searched for small print


def steps(pixels: np.ndarray) -> np.ndarray:
    """How many levels each pixel's neighbourhood spans, in the channel where that is most."""
    return largest_channel(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))


def largest_channel(values: np.ndarray) -> np.ndarray:
    """Many times as fast as `max` along so short an axis."""
    return np.asarray(np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2]))


def covered(layout: Layout, boxes: Iterable[Box], margin: float = 0) -> np.ndarray:
    mask = np.zeros((layout.height, layout.width), bool)
    for box in boxes:
        mask[box.grown(margin).slices] = True
    return mask


def commonest(colours: np.ndarray) -> Colour:
    """Of (n, 3) colours."""
    bins = (colours // 8).astype(int) @ [1024, 32, 1]
    red, green, blue = np.median(colours[bins == np.bincount(bins).argmax()], axis=0).astype(int)
    return int(red), int(green), int(blue)


def flat_fills(pixels: np.ndarray) -> Iterator[tuple[Box, Colour]]:
    """Shapes of exactly one colour with a sharp edge, which a camera does not make."""
    still = (steps(pixels) <= 3).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(still, connectivity=4)
    for label in 1 + np.flatnonzero(stats[1:, 4] > max(0.003 * still.size, 40)):
        box = Box(*stats[label, :4].tolist()).grown(6).within(Box(0, 0, *still.shape[::-1]))
        shape, part = (labels[box.slices] == label).astype(np.uint8), pixels[box.slices]
        colour = commonest(part[shape > 0])
        apart = largest_channel(np.abs(part - np.array(colour, np.int16)))
        ring = cv2.dilate(shape, np.ones((11, 11))) > cv2.dilate(shape, np.ones((5, 5)))
        if ring.any() and (apart[shape > 0] < 5).mean() > 0.9 and (apart[ring] > 25).mean() > 0.4:
            yield box, colour


def find_logos(pixels: np.ndarray, layout: Layout) -> tuple[Box, ...]:
    """Small drawn things that are neither words nor the button."""
    on_photo = covered(layout, [layout.photo] if layout.photo else [], 2)
    drawn = np.where(on_photo, _inked(pixels, layout), steps(pixels) > 40)
    drawn &= ~covered(layout, layout.marks, 2)
    joined = cv2.morphologyEx(drawn.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:]
    boxes = (Box(*row[:4].tolist()) for row in stats if row[4] > 0.2 * row[2] * row[3])
    return tuple(
        box for box in boxes if min(box.width, box.height) >= 8 and box.area < 0.08 * drawn.size
    )


def find_small_print(pixels: np.ndarray, layout: Layout) -> tuple[Box, ...]:
    """Lines on the photo that were too small or too slanted to read, such as a legal notice."""
    if not (photo := layout.photo):
        return ()
    known, lines = covered(layout, layout.marks, 2), []
    scale = min(_PRINT_SIDE / np.sqrt(photo.area), 2)
    foot = Box.between(photo.left, photo.bottom - photo.height / 7, photo.right, photo.bottom)
    for part, by in (photo, scale), (foot, 2 * scale):  # the smallest print is at the foot
        seen = cv2.cvtColor(pixels[part.slices], cv2.COLOR_RGB2BGR)
        for at in line_corners(seen, np.multiply(part[2:], by).tolist()) * part[2:] + part[:2]:
            box = Box.between(*at.min(axis=0), *at.max(axis=0))
            is_line = 0 < box.height < min(box.width / 1.8, part.height / 4)
            if is_line and known[box.slices].mean() < 0.5:
                lines.append(box)
                known[box.slices] = True
    return tuple(lines)


def _inked(pixels: np.ndarray, layout: Layout) -> np.ndarray:
    """A logo over a photo has sharp edges, and the colour of the words that were set there."""
    found, colours = np.zeros(pixels.shape[:2], bool), lab(pixels)
    for box in layout.overlaid:
        if lettering := lettering_in(pixels, box):
            found |= distance(colours, lab(lettering.colours(pixels)[0])) < 14
    return found & (steps(pixels) > 90)
