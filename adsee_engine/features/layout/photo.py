"""Find the rectangle that holds an ad's photo."""

import cv2
import numpy as np

from adsee_engine.features.layout.drawn import commonest, covered, largest_channel, steps
from adsee_engine.features.layout.frame import borders, trimmed
from adsee_engine.features.layout.record import Box, Layout

_CUTS = 14  # straight edges tried in each direction
_TRIES = 60
_LEAST_SIDE = 32
_LEAST_SHARE = 0.05


def find_photo(pixels: np.ndarray, layout: Layout) -> Box | None:
    """Of the rectangles between straight edges, the one with most shading and least flat colour.

    A product or a person that is cut out on a panel has no such frame, and is no photo.
    """
    if min(layout.width, layout.height) < _LEAST_SIDE:
        return None
    worth = _shading(pixels, layout)
    box = _best_frame(pixels, worth)
    if box is None:  # words may also lie on a photo's own plain sky or shadow, but not on paper
        box = _best_frame(pixels, worth.clip(min=-0.1))
        if box is None or _holds_paper(pixels, box, layout):
            return None
    box = trimmed(pixels, box)
    return None if _is_drawn(pixels, box, layout) else box


def _holds_paper(pixels: np.ndarray, box: Box, layout: Layout) -> bool:
    written = pixels[box.slices][covered(layout, layout.marks)[box.slices]]
    return bool(len(written) and min(commonest(written)) > 235)


def _best_frame(pixels: np.ndarray, worth: np.ndarray) -> Box | None:
    rows, under_rows = _cuts(pixels)
    columns, beside_columns = _cuts(pixels.transpose(1, 0, 2))
    sums = cv2.integral(worth)[np.ix_(rows, columns)]
    # Axes: top, bottom, left, right.
    inside = _between(_between(sums).transpose(2, 0, 1)).transpose(2, 3, 0, 1)
    level, upright = _between(under_rows[:, columns].T), _between(beside_columns[:, rows].T)
    level = level.transpose(2, 0, 1)  # (row, left, right), where upright is (top, bottom, column)
    framed = level[:, None] + level[None] + upright[..., None] + upright[:, :, None]
    heights, widths = _between(rows)[..., None, None], _between(columns)
    score = inside + 0.04 * np.sqrt(worth.size) * framed
    inside[(heights < _LEAST_SIDE) | (widths < _LEAST_SIDE)] = -np.inf
    score[inside < np.maximum(0.2 * heights * widths, 0.5 * inside.max())] = -np.inf
    for place in np.argsort(-score, axis=None)[:_TRIES]:
        top, bottom, left, right = index = np.unravel_index(place, score.shape)
        box = Box.between(columns[left], rows[top], columns[right], rows[bottom])
        is_large = score[index] > 0 and box.area > _LEAST_SHARE * worth.size
        if is_large and _is_framed(pixels, box):
            return box
    return None


def _is_framed(pixels: np.ndarray, box: Box) -> bool:
    """One side may fade into the panel, as a white sky does. With two it is a thing cut out."""
    sides = borders(pixels, box)
    faint = sum((side.jump > 8).mean() < 0.7 for side in sides if side.jump.size)
    return faint < 2 and all(side.is_frame for side in sides)


def _is_drawn(pixels: np.ndarray, box: Box, layout: Layout) -> bool:
    """A button, an icon or a banner has a frame too, but three flat colours fill most of it."""
    written, part = covered(layout, layout.marks)[box.slices], pixels[box.slices]
    if not written.any() and box.area > 0.45 * layout.whole.area:
        return False  # a studio's photo, or an illustration in a photo's place
    edges = cv2.dilate((steps(part) > 70).astype(np.uint8), np.ones((3, 3))) > 0
    rest = fills = part[~written & ~edges]
    is_small = box.area < 0.15 * layout.whole.area  # as a logo is, which may have more colours
    for _ in range(5 if is_small else 3):
        if len(rest):
            rest = rest[largest_channel(np.abs(rest - np.array(commonest(rest), np.int16))) > 10]
    return bool(written.mean() > 0.4 or len(rest) <= (0.25 if is_small else 0.33) * len(fills))


def _between(totals: np.ndarray) -> np.ndarray:
    """[start, end, ...] from running totals along the first axis."""
    return totals[None] - totals[:, None]


def _shading(pixels: np.ndarray, layout: Layout) -> np.ndarray:
    """1 where light falls unevenly, as in a photo, and -1 on a panel.

    A panel is a flat colour that is white or has words on it. Another may be a studio's wall.
    """
    still = cv2.erode((steps(pixels) <= 1).astype(np.uint8), np.ones((3, 3)))
    flat = cv2.dilate(still, np.ones((9, 9))) > 0
    panel = cv2.inRange(pixels, np.full(3, 236), np.full(3, 255))
    written = np.zeros(flat.shape, bool)
    for _, box in layout.lines:
        around = box.grown(0.4 * box.height).within(layout.whole).slices
        colour = np.array(commonest(pixels[around].reshape(-1, 3)))
        alike = cv2.inRange(pixels, colour - 5, colour + 5)
        if alike[around].mean() > 0.3 * 255:
            panel = cv2.bitwise_or(panel, alike)
            written[around] = True
    panel = cv2.morphologyEx(panel, cv2.MORPH_OPEN, np.ones((3, 3)))
    on_panel = flat & (cv2.dilate(panel, np.ones((5, 5))) > 0)
    worth = np.where(flat, np.float32(0), np.float32(1))
    worth[covered(layout, [line.box for line in layout.lines], 3)] = 0
    worth[on_panel | written] = -1
    return worth


def _cuts(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows at which long level edges lie, and for each a running total of edge along it."""
    jumps = largest_channel(cv2.absdiff(pixels[1:], pixels[:-1])).astype(np.float32)
    padded = np.pad(jumps, ((2, 2), (0, 0)))
    edge = (jumps > 6) & (jumps > 2 * np.minimum(padded[:-4], padded[4:]))
    edge &= jumps >= np.maximum(padded[1:-3], padded[3:-1])
    long = cv2.morphologyEx(edge.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, 15), np.uint8))
    lengths = long.sum(axis=1)
    best = np.argsort(-lengths.astype(int), kind="stable")[:_CUTS]
    best = np.sort(best[lengths[best] >= _LEAST_SIDE / 2])
    rim = np.full((1, pixels.shape[1]), 0.5)
    along = np.vstack([rim, 2.0 * edge[best] - 1, rim])
    return np.array([0, *(best + 1), len(pixels)]), np.pad(along.cumsum(axis=1), ((0, 0), (1, 0)))
