"""Expressions from where the facial muscles attach and pull, with no generator.

Distances are in eye distances, about 63 mm, in the head's own frame: x right, y down, z back.
"""

from collections.abc import Iterator

import numpy as np

from adsee_engine.editing.face.canvas import Canvas, fine_part_on_cheeks, log_brightness, smoothstep
from adsee_engine.editing.face.motion import Expressions
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import head_axes, head_frame
from adsee_engine.faces.mesh import Face

_CORNER_PULL = np.array([0.036, -0.052, 0.025])  # out, up and back, towards the cheekbone
_CHEEK_RISE = 0.018
_LOWER_LID_RISE = 0.005
_FOLD_DEPTH = 0.3  # share by which the photo's own folds deepen


class Anatomy:
    name = "mesh"

    def takes(self, pixels: np.ndarray, face: Face, canvas: Canvas) -> Iterator[Expressions]:
        frontal = head_frame(canvas.points)
        to_canvas = head_axes(canvas.points)[:, :2] * canvas.eye_distance
        smile, eyes, brow = (muscle(frontal) @ to_canvas for muscle in (_smile, _eyes, _brow))
        folds = _FOLD_DEPTH * fine_part_on_cheeks(canvas, log_brightness(pixels, canvas))
        yield Expressions(smile, eyes, brow, folds.clip(-0.06, 0.03), rigid_teeth=True)


def _smile(frontal: np.ndarray) -> np.ndarray:
    """Zygomaticus major draws each corner up and out, and orbicularis oculi lifts the cheek."""
    left, right = frontal[at.MOUTH_CORNERS]
    middle, half_width = (left + right) / 2, (right[0] - left[0]) / 2
    x, y, _ = (frontal - middle).T
    along, beyond = np.minimum(np.abs(x) / half_width, 1), np.abs(x) - half_width

    # Both lips of a column move alike, so the mouth neither opens nor closes.
    top, bottom = y[at.OUTER_LIPS].min(), y[at.OUTER_LIPS].max()
    near = smoothstep(1 - (top - y) / 0.6) * smoothstep(1 - (y - bottom) / 0.3)
    near *= 1 - 0.7 * smoothstep((y - 0.1) / 0.45) * smoothstep(along - 0.4)  # the jaw holds
    near *= smoothstep(1 - (beyond - 0.03) / 0.5)
    near *= 1 - smoothstep((top - y) / 0.15) * smoothstep(
        (0.42 - np.abs(x)) / 0.3
    )  # so does the nose
    pulled = np.column_stack([np.sign(x) * along, along**2, along**2]) * _CORNER_PULL
    moves = pulled * near[:, None]

    from_cheek = np.hypot((np.abs(frontal[:, 0]) - 0.58) / 0.5, (frontal[:, 1] - 0.45) / 0.45)
    moves[:, 1] -= _CHEEK_RISE * smoothstep(1 - from_cheek)
    moves[at.LEFT_EYE + at.RIGHT_EYE] = 0
    for lid in (at.LEFT_LOWER_LID, at.RIGHT_LOWER_LID):
        moves[lid, 1] = -_LOWER_LID_RISE * _arch(frontal[lid])
    return moves


def _eyes(frontal: np.ndarray) -> np.ndarray:
    """The levator lifts the upper lid, and the lower one gives a little. The corners are tied."""
    moves = np.zeros_like(frontal)
    for lid in (at.LEFT_UPPER_LID, at.RIGHT_UPPER_LID):
        moves[lid, 1] = -0.018 * _arch(frontal[lid])
    for lid in (at.LEFT_LOWER_LID, at.RIGHT_LOWER_LID):
        moves[lid, 1] = 0.006 * _arch(frontal[lid])
    return moves


def _brow(frontal: np.ndarray) -> np.ndarray:
    """Frontalis lifts the brows, and the forehead takes up the slack below the hairline."""
    brows, hairline = frontal[at.LEFT_BROW + at.RIGHT_BROW, 1].min(), frontal[at.FOREHEAD, 1] - 0.1
    lift = smoothstep((frontal[:, 1] - hairline) / (brows - hairline))
    lift *= 0.6 + 0.4 * smoothstep(np.abs(frontal[:, 0]) / 0.2)  # less between the brows
    return np.outer(lift, [0, -0.032, 0])


def _arch(lid: np.ndarray) -> np.ndarray:
    """0 at the corners of the eye, and 1 in the middle."""
    along = (lid[:, 0] - lid[0, 0]) / (lid[-1, 0] - lid[0, 0])
    return 4 * along * (1 - along)
