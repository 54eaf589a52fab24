"""Whether a face wears glasses."""

import cv2
import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.square import square_along

_FRAME_EDGE = 0.11  # the valley between the two groups of generated faces


def wears_glasses(pixels: np.ndarray, face: Face) -> bool:
    return bridge_edge(pixels, face) > _FRAME_EDGE


def bridge_edge(pixels: np.ndarray, face: Face) -> float:
    """The strongest level edge across the bridge of the nose: large with glasses."""
    across = face.points[362] - face.points[133]
    square = square_along(face.points[at.NOSE_BRIDGE, :2], across, 0.2 * face.width)
    strip = cv2.cvtColor(square.crop(pixels, 24), cv2.COLOR_RGB2GRAY)[:, 8:16].mean(axis=1)
    return float(np.abs(np.diff(strip)).max() / (strip.mean() + 1))
