"""Bound the work that a picture can cause."""

import cv2
import numpy as np

_MAX_ASPECT = 4  # the longer side, in sides of the square


def shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    """With no more pixels than a square of this side, so that a wide banner keeps its detail."""
    height, width = pixels.shape[:2]
    scale = min(side / np.sqrt(height * width), _MAX_ASPECT * side / max(height, width))
    if scale >= 1:
        return np.ascontiguousarray(pixels)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
