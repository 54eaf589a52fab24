"""The named measures again, from dlib's 68 points.

No editor or default feature uses these points, so they can check an edit independently.
"""

import functools
from typing import Any

import numpy as np

from adsee_engine.faces.align import square_around
from adsee_engine.faces.find import hog_detector
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.square import Square
from adsee_engine.weights.catalogue import DLIB_68_POINTS
from adsee_engine.weights.fetch import model_folder


@functools.cache
def _predictor() -> Any:
    import dlib

    folder = model_folder(DLIB_68_POINTS)
    return dlib.shape_predictor(str(folder / "shape_predictor_68_face_landmarks.dat"))


def largest_face_shape(pixels: np.ndarray) -> Any | None:
    """dlib's own record of the 68 points, or None when its detector finds no face."""
    boxes = hog_detector()(pixels, 0)
    return _predictor()(pixels, max(boxes, key=lambda box: box.area())) if boxes else None


def dlib_square(pixels: np.ndarray, face: Face) -> Square:
    """FFHQ's alignment from these points, which is the one that e4e was trained on."""
    import dlib

    # The predictor expects its own detector's framing: a square a little below the mesh's centre.
    x, y = face.centre + np.array([0, 0.05 * face.width])
    half = 0.53 * face.width
    box = dlib.rectangle(*(round(edge) for edge in (x - half, y - half, x + half, y + half)))
    points = np.array([(point.x, point.y) for point in _predictor()(pixels, box).parts()])
    return square_around(points[36:42], points[42:48], points[[48, 54]])


def dlib_measures(shape: Any) -> np.ndarray:
    """Smile, eyes, brow, pitch and yaw, as ratios of distances in the upright picture."""
    points = np.array([complex(point.x, point.y) for point in shape.parts()])
    left, right = points[36:42].mean(), points[42:48].mean()
    upright = (points - (left + right) / 2) / (right - left)
    x, y = upright.real, upright.imag
    smile = x[54] - x[48] + y[[51, 62]].mean() - y[[48, 54]].mean()
    eyes = (y[[40, 41, 46, 47]].mean() - y[[37, 38, 43, 44]].mean()) / (x[39] - x[36])
    brow = y[[36, 39, 42, 45]].mean() - y[17:27].mean()
    pitch = y[[1, 2, 14, 15]].mean() - y[30]
    yaw = (x[30] - x[[1, 2, 14, 15]].mean()) / (x[15] - x[1])
    return np.array([smile, eyes, brow, pitch, yaw])
