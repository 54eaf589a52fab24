"""Give an ad another format, or say why it cannot look good in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import MOVING
from adsee_engine.editing.format.extending import (
    Filling,
    can_carry_on,
    common_colour,
    ground_of_edge_words,
    own_ground,
)
from adsee_engine.editing.format.placing import content_of, inside_rule, is_balanced, window_for
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import FORMAT, Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.layout.checks import is_readable
from adsee_engine.features.layout.record import Box, Layout
from adsee_engine.platforms.formats import FEED_WIDTH, Format

_LEAST_FILLED = 0.36  # of the new picture's safe zone
_MARGIN = 0.05  # of the shorter side
_MOST_RESHAPED = 3.5  # a landscape ad as a story is just within this
_LEAST_SIDE = 100
_WIDEST = 1440  # pixels; platforms show no more
_OWN_DESIGN = "It needs a design of its own for that format."


class Resized(NamedTuple):
    variant: Variant
    content: Box  # where its words, logo and subject now are
    notes: list[str]


class Placing(NamedTuple):
    frame: Box  # the part of the original that is used. The other boxes are counted from its corner
    window: Box
    content: Box
    filling: Filling

    def notes(self, shape: Format, width: int) -> list[str]:
        is_a_crop = self.window.share_in(Box(0, 0, *self.frame[2:])) == 1
        notes = [self.filling.description(is_a_crop=is_a_crop)]
        if width < shape.least_width:
            notes.append(
                f"It is {width} px wide, and platforms want {shape.least_width} or more. "
                "Start from a larger original."
            )
        return notes

    def content_at(self, scale: float) -> Box:
        return self.content.moved(-self.window.left, -self.window.top).scaled(scale, scale)


def resized(
    creative: Creative, layout: Layout, shape: Format, brand: Brand | None = None
) -> Resized:
    """The ad is never enlarged. Transparent parts become white."""
    if not creative.still:
        raise EditRefusedError(MOVING)
    marked = (brand or Brand()).never_change_boxes(creative.width, creative.height)
    place = placed([(creative.pixels, layout)], shape, marked, size=layout.whole[2:])
    made = place.filling.applied(creative.pixels[place.frame.slices], place.window)
    scale = min(_WIDEST / place.window.width, 1)
    if scale < 1:
        made = cv2.resize(made, (_WIDEST, round(_WIDEST / shape.ratio)), None, 0, 0, cv2.INTER_AREA)
    notes = place.notes(shape, made.shape[1])
    variant = replace(format_variant(shape, notes), pixels=np.ascontiguousarray(made))
    return Resized(variant, place.content_at(scale), notes)


def format_variant(shape: Format, notes: Sequence[str]) -> Variant:
    changes, reason = {FORMAT: shape.name}, " ".join(notes)
    return Variant(kind=FORMAT, editor=FORMAT, changes=changes, reason=reason, origin="manual")


def placed(
    seen: Sequence[tuple[np.ndarray, Layout]],
    shape: Format,
    marked: Sequence[Box],
    *,
    size: Sequence[int],
    others: Sequence[np.ndarray] = (),
) -> Placing:
    """One window for a picture, or for all of a video's frames.

    `others` are frames whose layout is not known. `size` is the original's, for messages.
    """
    whole, pictures = seen[0][1].whole, [*(pixels for pixels, _ in seen), *others]
    too_different = EditRefusedError(
        f"An ad of {size[0]}×{size[1]} would be a small strip in {shape.name}. {_OWN_DESIGN}"
    )
    frame, reshaped = (
        Box.around(*map(inside_rule, pictures)),
        shape.ratio * whole.height / whole.width,
    )
    if max(reshaped, 1 / reshaped) > _MOST_RESHAPED or min(frame[2:]) < _LEAST_SIDE:
        raise too_different
    if any(box.share_in(frame) < 1 for box in marked) or abs(reshaped - 1) < 0.01:
        frame = whole
    lines = [box for _, layout in seen for _, box in layout.lines]
    frame = Box.around(frame, *(_letters(box, whole) for box in lines)).within(whole)
    corner = -frame.left, -frame.top
    content = Box.around(*(content_of(*each, frame, marked) for each in seen)).moved(*corner)
    insides, lines = (
        [each[frame.slices] for each in pictures],
        [box.moved(*corner) for box in lines],
    )
    window, filling = _filled(insides, content, lines, shape)
    photos = [layout.photo.moved(*corner) for _, layout in seen if layout.photo]
    safe = np.prod(1 - np.reshape(shape.covered, (2, 2)).sum(axis=0))
    if Box.around(content, *photos).within(window).area < _LEAST_FILLED * safe * window.area:
        raise too_different
    if window.area > 1.5 * frame.area and abs(reshaped - 1) > 0.1:
        readable = [is_readable(*each, FEED_WIDTH / window.width) for each in seen if each[1].lines]
        if 2 * sum(readable) < len(readable):
            raise EditRefusedError(
                f"In {shape.name} its words would be too small to read in a feed. {_OWN_DESIGN}"
            )
    return Placing(frame, window, content, filling)


def _letters(line: Box, whole: Box) -> Box:
    """A line's box has air round its letters, except where the picture's edge cuts it short."""
    inner = line.grown(-0.15 * min(line[2:]))
    return Box.between(*np.where(np.equal(line.sides, whole.sides), line.sides, inner.sides))


def _filled(
    pictures: Sequence[np.ndarray], content: Box, lines: list[Box], shape: Format
) -> tuple[Box, Filling]:
    """The window and how to fill it, by the first way that suits every picture."""
    whole = Box(0, 0, *pictures[0].shape[1::-1])
    close, wide = (window_for(shape, whole, kept) for kept in (content, whole))
    for window in (close, wide):
        if all(can_carry_on(pixels, window) for pixels in pictures):
            return window, Filling(is_carried_on=True)
    colour = common_colour([ground_of_edge_words(pixels, lines) for pixels in pictures])
    if colour is None:
        colour = common_colour([own_ground(pixels) for pixels in pictures])
    if colour is not None:  # its words may have had the picture's edge as their margin
        is_drawn = np.any([np.abs(each - colour).max(axis=2) > 8 for each in pictures], axis=0)
        drawn = Box.around(content, Box(*cv2.boundingRect(is_drawn.view(np.uint8))))
        margin = _MARGIN * min(whole[2:]) * (not any(shape.covered))
        wide = window_for(shape, whole, drawn.grown(margin))
    elif is_balanced(close, whole, shape) and whole.share_in(close) > 0.75:
        wide = close
    return wide, Filling(False, colour)
