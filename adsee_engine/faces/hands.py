"""Find hands, with MediaPipe's palm detector confirmed by its hand landmarks."""

import cv2
import numpy as np

from adsee_engine.faces.square import Square, square_along
from adsee_engine.weights.tflite import anchor_centres, run_tflite

_PALM_SIZE, _HAND_SIZE = 192, 224
_ANCHORS = anchor_centres([(24, 2), (12, 6)])
# Chains of the 21 points: the palm's edge, then the thumb and each finger.
HAND_BONES = [[0, 1, 5, 9, 13, 17, 0], *([*range(first, first + 4)] for first in range(1, 21, 4))]


def find_hands(pixels: np.ndarray, within: Square) -> list[np.ndarray]:
    """The (21, 2) picture points of up to two hands."""
    crop = within.crop(pixels, _PALM_SIZE, border=cv2.BORDER_CONSTANT) / np.float32(255)
    scores, flat = run_tflite("palm_detection_lite", crop, ["Identity_1", "Identity"])
    rows = flat.reshape(-1, 9, 2)  # centre, size, then seven key points from the wrist
    centres = rows[:, 0] + _ANCHORS * _PALM_SIZE
    hands = []
    for _ in range(2):
        best = int(scores.argmax())
        if scores[best] < -1:
            break
        palm = float(rows[best, 1].max())
        scores[np.hypot(*(centres - centres[best]).T) < palm] = -np.inf
        centre, wrist, knuckle = within.to_picture(
            rows[best, [0, 2, 4]] + _ANCHORS[best] * _PALM_SIZE, _PALM_SIZE
        )
        up = (knuckle - wrist) / (np.hypot(*(knuckle - wrist)) + 1e-6)
        palm *= within.side / _PALM_SIZE
        square = square_along(centre + up * palm / 2, np.array([-up[1], up[0]]), 2.6 * palm)
        values = square.crop(pixels, _HAND_SIZE, border=cv2.BORDER_CONSTANT) / np.float32(255)
        points, presence = run_tflite("hand_landmark_lite", values, ["Identity", "Identity_1"])
        if presence[0] > 0.6:
            hands.append(square.to_picture(points.reshape(-1, 3)[:, :2], _HAND_SIZE))
    return hands
