"""FFHQ's alignment, which puts a face where the generators draw theirs."""

import cv2
import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.square import Square, square_along


def ffhq_square(face: Face) -> Square:
    parts = (at.LEFT_EYE, at.RIGHT_EYE, at.MOUTH_CORNERS)
    return square_around(*(face.points[part, :2] for part in parts))


def square_around(left_eye: np.ndarray, right_eye: np.ndarray, mouth: np.ndarray) -> Square:
    """From the points of each eye and the mouth's two corners, by any model."""
    left, right = left_eye.mean(axis=0), right_eye.mean(axis=0)
    between, eyes = (left + right) / 2, right - left
    to_mouth = mouth.mean(axis=0) - between
    across = eyes + np.array([to_mouth[1], -to_mouth[0]])
    half_side = max(2 * np.hypot(*eyes), 1.8 * np.hypot(*to_mouth))
    return square_along(between + 0.1 * to_mouth, across, 2 * half_side)


def aligned_crop(pixels: np.ndarray, square: Square, size: int) -> np.ndarray:
    """What lies beyond the picture is mirrored and blurred, as in FFHQ."""
    crop = square.crop(pixels, size, border=cv2.BORDER_REFLECT)
    grid = np.stack(np.meshgrid(np.arange(size), np.arange(size)), axis=-1).reshape(-1, 2)
    source = square.to_picture(grid, size)
    beyond = np.maximum(-source, source - pixels.shape[1::-1]).max(axis=1).reshape(size, size, 1)
    if beyond.max() <= 0:
        return crop
    weight = np.clip(beyond / (0.1 * square.side), 0, 1)
    blurred = cv2.GaussianBlur(crop, (0, 0), 0.02 * size)
    return np.round(crop * (1 - weight) + blurred * weight).astype(np.uint8)
