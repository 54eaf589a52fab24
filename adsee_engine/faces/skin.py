"""The colour of a face's skin, and how the light falls on it."""

import cv2
import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face, mesh_square

_SIZE = 128
DARKEST = 12  # grey levels, added before a ratio so that noise in black does not count


def to_lab(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2Lab)


def skin_tone(pixels: np.ndarray, face: Face) -> np.ndarray:
    """The mean CIELAB colour of the cheeks."""
    square = mesh_square(face.points)
    cheeks = np.zeros((_SIZE, _SIZE), dtype=np.uint8)
    for x, y in square.to_crop(face.points[at.CHEEKS, :2], _SIZE):
        cv2.circle(cheeks, (round(x), round(y)), 6, 1, cv2.FILLED)
    return np.mean(to_lab(square.crop(pixels, _SIZE))[cheeks > 0], axis=0)


def skin_patches(pixels: np.ndarray, face: Face) -> np.ndarray:
    """The brightness around each of the points that are bare skin on most faces."""
    square = mesh_square(face.points)
    grey = cv2.cvtColor(square.crop(pixels, _SIZE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    places = square.to_crop(face.points[at.BARE_SKIN, :2], _SIZE).astype(np.float32)[None]
    smooth = cv2.GaussianBlur(grey, (0, 0), 2)
    return cv2.remap(smooth, places[..., 0], places[..., 1], cv2.INTER_LINEAR)[0] + DARKEST
