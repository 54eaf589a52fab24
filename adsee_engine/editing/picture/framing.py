"""How far a photo or a whole ad can be cropped, and where, without losing anything."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.layout.corners import badges, rounded_corners
from adsee_engine.features.layout.drawn import covered, steps
from adsee_engine.features.layout.frame import borders, is_divided
from adsee_engine.features.layout.record import Box, Layout

MOST_ZOOM = 1.5
_AIR = 0.03  # of the frame's shorter side, left around whatever must be kept
_LEAST_SIDE, _LEAST_PHOTO = 48, 88  # pixels. In a smaller photo, faces go unfound and get cut


@dataclass(frozen=True, eq=False)
class Framing:
    frame: Box  # what is enlarged
    room: Box  # the part of it that a crop may show
    keep: Box  # what a crop must show
    focus: np.ndarray  # the point to bring towards the middle
    pinned: np.ndarray  # pixels that belong to the frame: rounded corners, and badges in corners
    sharp_zoom: float  # beyond this it would look soft
    of_photo: bool

    @property
    def free_zoom(self) -> float:
        """The closest crop that loses nothing. 1 if no crop fits the room."""
        most = min(*np.divide(self.frame[2:], np.maximum(self.keep[2:], 1)), MOST_ZOOM)
        fits = most >= self.least_zoom and self.keep.share_in(self.room) == 1
        return float(most) if fits else 1.0

    @property
    def least_zoom(self) -> float:
        return float(np.divide(self.frame[2:], np.maximum(self.room[2:], 1)).max())

    def corner(self, zoom: float) -> np.ndarray:
        """The left and top of the crop."""
        size = np.divide(self.frame[2:], zoom)
        corner = np.clip(self.focus - size / 2, self.keep.sides[2:] - size, self.keep[:2])
        for limits in (self.room, self.frame):
            corner = np.clip(
                corner, limits[:2], np.maximum(limits.sides[2:] - size, self.frame[:2])
            )
        return corner

    def moves(self, box: Box) -> bool:
        return _moves(box, self.frame, self.pinned)


def _moves(box: Box, frame: Box, pinned: np.ndarray) -> bool:
    return box.share_in(frame) > 0.3 and bool(pinned[box.within(frame).slices].mean() < 0.5)


def framings(pixels: np.ndarray, layout: Layout) -> Iterator[Framing | str]:
    """The better first. A sentence says why one is not to be had."""
    if layout.photo:
        yield _of_photo(pixels, layout, layout.photo)
    yield _of_whole(pixels, layout)


def _of_photo(pixels: np.ndarray, layout: Layout, frame: Box) -> Framing | str:
    if min(frame[2:]) < _LEAST_PHOTO:
        return "The photo is too small to crop."
    if not all(side.is_sharp for side in borders(pixels, frame)):
        return "The photo runs on into the rest of the ad, and a crop would not join up with it."
    if not layout.subject:
        return "No subject was found to come closer to."
    corners = badges(pixels, frame)
    pinned = rounded_corners(pixels, frame)
    room = frame.grown(-(np.sqrt(pinned.sum() / 4) + 1)) if pinned.any() else frame
    pinned |= covered(layout, corners)
    marks = [box for box in layout.marks if _moves(box, frame, pinned)]
    if set(marks) & set(layout.overlaid):  # they would grow, and leave their places
        return "Words or a logo were set over the photo, and a crop would cut or move them."
    if is_divided(pixels[frame.slices]):
        return "The picture is in several parts, and a crop would upset their balance."
    air = _AIR * min(frame[2:])
    heads = [head_of(face) for face in layout.faces if face.share_in(frame) > 0.5]
    matte = layout.spread(layout.subject.matte)[frame.slices] > 0.5
    outlines = (steps(shrunk(pixels[frame.slices], 320)) > 30).astype(np.uint8)
    outlines = cv2.resize(outlines, frame[2:]) * ~pinned[frame.slices]
    subject = _against_plain(outlines, frame, layout.subject.box.within(frame))
    runs_out = _runs_out(outlines | bool(heads), matte)  # clothes may be plain
    is_on_a_card = any(_is_on_flat_colour(pixels, box) for box in marks)
    core = subject if is_on_a_card else _core(subject, runs_out, heads)
    marks = [box.grown(0.5 * min(box[2:])) for box in marks]  # unread words may run on
    keep = Box.around(*(box.grown(air) for box in (*marks, *heads, core))).within(frame)
    for badge in corners:
        room = _clear_of(badge.grown(1), room, keep)
    focus = (_middle(keep) + _middle(Box.around(*heads) if heads else layout.subject.box)) / 2
    return Framing(frame, room, keep, focus, pinned, _sharp_zoom(pixels[frame.slices]), True)


def _of_whole(pixels: np.ndarray, layout: Layout) -> Framing | str:
    """Only empty margins go."""
    whole = layout.whole
    corners = badges(pixels, whole)
    pinned = covered(layout, corners)
    drawn = (steps(pixels) > 12) & ~covered(layout, corners, 3)
    if not drawn.any() or min(whole[2:]) < _LEAST_SIDE:
        return "No subject was found to come closer to."
    kept = [box for box in (*layout.marks, *layout.faces) if _moves(box, whole, pinned)]
    content = Box.around(Box(*cv2.boundingRect(drawn.astype(np.uint8))), *kept)
    is_boxed = all(side.is_frame for side in borders(pixels, content.grown(-1)))  # has its own air
    keep, room = content.grown(0 if is_boxed else 1.5 * _AIR * min(whole[2:])).within(whole), whole
    for badge in corners:
        room = _clear_of(badge.grown(1), room, keep)
    return Framing(
        whole, room, keep, _middle(content), pinned, min(_sharp_zoom(pixels), 1.25), False
    )


def _is_on_flat_colour(pixels: np.ndarray, line: Box) -> bool:
    """Words on a card hold the crop to their side, and all the loss would fall on the other."""
    return bool((steps(pixels[line.slices]) <= 2).mean() > 0.3)


def _middle(box: Box) -> np.ndarray:
    return np.add(box[:2], np.divide(box[2:], 2))


def head_of(face: Box) -> Box:
    """With the hair, ears and chin that a face's box leaves out."""
    grown = np.array([-0.25, -0.45, 0.25, 0.12]) * np.tile(face[2:], 2)
    return Box.between(*(face.sides + grown))


def _against_plain(outlines: np.ndarray, frame: Box, subject: Box) -> Box:
    """Where the photo ends in plain sky or wall, all that stands before it is to be kept."""
    inner = outlines[3:-3, 3:-3]
    if not inner.any():
        return subject
    left, top, width, height = cv2.boundingRect(inner)
    drawn = Box(frame.left + 3 + left, frame.top + 3 + top, width, height)
    is_plain = np.abs(np.subtract(drawn.sides, frame.sides)) > 4
    return Box.around(subject, Box.between(*np.where(is_plain, drawn.sides, subject.sides)))


def _runs_out(outlines: np.ndarray, matte: np.ndarray) -> np.ndarray:
    """At the left, top, right and bottom: the subject is there, and an outline crosses the edge."""
    rim = max(min(matte.shape) // 30, 4)
    sides = [(np.rot90(matte, turns), np.rot90(outlines, turns)) for turns in (3, 0, 1, 2)]
    return np.array([on[:rim].mean() > 0.17 and lines[3].any() for on, lines in sides])


def _core(subject: Box, runs_out: np.ndarray, heads: list[Box]) -> Box:
    """Where a subject already runs out of the photo, a little more of it may go."""
    if heads:
        is_full_length = subject.height > 4.5 * max(head.height for head in heads)
        spare = runs_out * [0, 0, 0, 0 if is_full_length else 0.28]
    elif runs_out[0] and runs_out[2]:  # a scene, with no one thing to keep whole
        spare = np.array([0.11, 0, 0.11, 0.17])
    else:
        spare = runs_out * [0.14, 0, 0.14, 0.2]
    return Box.between(*(subject.sides + spare * np.tile(subject[2:], 2) * [1, 1, -1, -1]))


def _clear_of(badge: Box, room: Box, keep: Box) -> Box:
    """A badge stays in its corner, so the crop must not show it a second time."""
    left, top, right, bottom = room.sides
    choices = [
        Box.between(max(left, badge.right), top, right, bottom),
        Box.between(left, max(top, badge.bottom), right, bottom),
        Box.between(left, top, min(right, badge.left), bottom),
        Box.between(left, top, right, min(bottom, badge.top)),
    ]
    return max(choices, key=lambda box: (keep.share_in(box) == 1, box.area))


def _sharp_zoom(pixels: np.ndarray) -> float:
    """From how steep the picture's steepest edges are: 1 if they take one pixel, less if more."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    near, far = (
        cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
        for side in (2, 7)
    )
    steep = cv2.dilate(near, np.ones((5, 5), np.uint8)) / np.maximum(far, 1)
    edges = far >= max(np.percentile(far, 90), 20)
    crisp = float(np.percentile(steep[edges], 75)) if edges.any() else 0.0
    spare = np.sqrt(grey.size) / 1200  # a large picture is shown smaller than it is
    return float(min(max(crisp / 0.55, spare + crisp), 1.35 + max(spare - 0.5, 0), MOST_ZOOM))
