"""Sharpness, Tamura's three textures, and interest points."""

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.multimedia.picture import Picture

_DARK = 0.05  # added to the local lightness, or noise in the blacks would count as sharpness
_WINDOWS = (2, 4, 8, 16, 32)
_NEARLY = 0.9  # a larger window wins when its difference is nearly the greatest
_DIRECTIONS = 16
_LEAST_GRADIENT = 12
_SIFT_SIDE = 160  # SIFT doubles the picture before it starts


def texture_features(picture: Picture) -> dict[str, float]:
    grey = picture.grey.astype(np.float32)
    edges = np.abs(cv2.Laplacian(picture.lightness, -1, borderType=cv2.BORDER_REPLICATE))
    points = cv2.SIFT.create().detect(shrunk(picture.grey, _SIFT_SIDE))
    return {
        "sharpness": (edges / (cv2.blur(picture.lightness, (5, 5)) + _DARK)).mean(),
        "texture_coarseness": _coarseness(grey),
        "texture_contrast": _contrast(grey),
        "texture_directionality": _directionality(grey),
        "interest_points": len({point.pt for point in points}),  # one may have two orientations
    }


def _coarseness(grey: np.ndarray) -> float:
    """The mean size of the windows that differ most between a pixel's opposite sides."""
    height, width = grey.shape
    differences = []
    for size in _WINDOWS:
        half = size // 2
        means = cv2.blur(np.pad(grey, half, mode="edge"), (size, size))
        rows, columns = means[half : half + height], means[:, half : half + width]
        across, down = rows[:, size:] - rows[:, :-size], columns[size:] - columns[:-size]
        differences.append(np.maximum(np.abs(across), np.abs(down)))
    enough = _NEARLY * np.max(differences, axis=0) - 1e-3
    sizes = [(d >= enough) * np.uint8(size) for size, d in zip(_WINDOWS, differences, strict=True)]
    return np.max(sizes, axis=0).mean()


def _contrast(grey: np.ndarray) -> float:
    """The standard deviation over the fourth root of the kurtosis."""
    squares = np.square(grey - grey.mean(dtype=np.float64))
    return squares.mean() / np.square(squares).mean() ** 0.25 if squares.any() else 0.0


def _directionality(grey: np.ndarray) -> float:
    """1 when edges all run one way, or two; 0 when they run every way, or there are none."""
    prewitt = np.array([[-1, 0, 1]] * 3, dtype=np.float32)
    across, down = cv2.filter2D(grey, -1, prewitt), cv2.filter2D(grey, -1, prewitt.T)
    strong = np.abs(across) + np.abs(down) >= 2 * _LEAST_GRADIENT
    if not strong.any():
        return 0.0
    turns = np.rint(np.arctan2(down[strong], across[strong]) * (_DIRECTIONS / np.pi)).astype(int)
    shares = np.bincount(turns % _DIRECTIONS, minlength=_DIRECTIONS) / len(turns)
    shares = np.roll(shares, -shares.argmax())
    steps = np.arange(_DIRECTIONS)
    distances = np.minimum(steps, _DIRECTIONS - steps)
    uniform, peaks = np.mean(distances**2), 1
    second = 2 + shares[2:-1].argmax()
    valley = max(shares[1:second].min(), shares[second + 1 :].min())
    if shares[second] > max(0.2 * shares[0], 2 * valley):
        distances, peaks = np.minimum(distances, np.roll(distances, second)), 2
    return max(1 - peaks * (shares @ distances**2) / uniform, 0.0)
