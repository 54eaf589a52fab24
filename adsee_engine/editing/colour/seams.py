"""Edges that recolouring would draw where the picture has none."""

import cv2
import numpy as np

from adsee_engine.features.layout.drawn import covered, steps
from adsee_engine.features.layout.flat import inset, length
from adsee_engine.features.layout.ink import lettering_in
from adsee_engine.features.layout.record import Box, Flat, Layout

_NO_EDGE, _ALIKE = 12, 14  # levels
_LONGEST = 0.04  # of the side of a square as large as the area


def leaves_a_seam(pixels: np.ndarray, flat: Flat, layout: Layout) -> bool:
    """One along the side of a panel or a photo looks intended, unless it runs behind words."""
    apart = length(pixels - np.array(flat.colour, np.float32))
    seam = flat.mask & ~inset(flat.mask, 1) & (steps(pixels) < _NO_EDGE) & (apart < _ALIKE)
    frames = [flat.box]
    if layout.photo and flat.mask[layout.photo.slices].mean() < 0.1:
        frames.append(layout.photo)
    for frame in frames:
        seam &= ~covered(layout, [frame], 4 * flat.unit) | covered(layout, [frame], -4 * flat.unit)
    left = ~flat.mask & (apart < 2 * _ALIKE)
    return bool(seam.sum() > _LONGEST * np.sqrt(flat.mask.sum())) or any(
        _runs_behind(box, pixels, flat, left) for _, box in layout.lines
    )


def _runs_behind(line: Box, pixels: np.ndarray, flat: Flat, left: np.ndarray) -> bool:
    found = lettering_in(pixels, line)
    if not found or flat.mask[found.box.slices][found.core].mean() < 0.5:
        return False
    letters = Box(*cv2.boundingRect(found.core.view(np.uint8))).moved(*found.box[:2])
    return bool(left[letters.slices].mean(axis=1).max() > 0.5)
