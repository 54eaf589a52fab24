"""Changes of brightness on a face's canvas, in log units."""

import cv2
import numpy as np

from adsee_engine.editing.canvas import SIZE, Canvas, hull_mask, smoothstep
from adsee_engine.faces import points as at
from adsee_engine.faces.skin import DARKEST

_FILL = 0.45  # share of the difference between light and shade that one unit of light takes away
_DEEPEST = 0.5  # anything darker than the lit skin by more than this is hair, not shade
_CHEEK_LIFT = 0.02  # well within the limit on skin tone
_LOWER_CHEEKS = [187, 411, 207, 427, 206, 426]


def log_brightness(pixels: np.ndarray, canvas: Canvas) -> np.ndarray:
    grey = cv2.cvtColor(canvas.square.crop(pixels, SIZE), cv2.COLOR_RGB2GRAY)
    return np.log(grey + np.float32(DARKEST))


def fine_part_on_cheeks(canvas: Canvas, field: np.ndarray) -> np.ndarray:
    """The field's detail at the size of a smile's folds, and nothing outside the cheeks."""
    unit = canvas.eye_distance
    skin = hull_mask(canvas.outline(0.88))
    skin[: max(0, round(canvas.points[at.EYE_CORNERS, 1].mean() + 0.45 * unit))] = 0
    for part in (at.OUTER_LIPS, [at.NOSE_BRIDGE, at.NOSE_BASE, 64, 294]):
        skin[hull_mask(canvas.points[part], margin=0.08 * unit) > 0] = 0
    return canvas.blur((field - _local_mean(canvas, field, skin, 0.15)) * skin, 0.03)


def fill_light(pixels: np.ndarray, canvas: Canvas) -> np.ndarray:
    """A soft light from the front: it lifts the shade, and leaves the cheeks' tone nearly alone."""
    unit, face = canvas.eye_distance, hull_mask(canvas.outline(1.02))
    skin = hull_mask(canvas.outline(0.92))
    for part in (at.OUTER_LIPS, at.LEFT_EYE, at.RIGHT_EYE, at.LEFT_BROW, at.RIGHT_BROW):
        skin[hull_mask(canvas.points[part], margin=0.05 * unit) > 0] = 0
    brightness = log_brightness(pixels, canvas)
    lit = np.quantile(canvas.at_points(brightness)[at.BARE_SKIN], 0.8)
    shade = _local_mean(canvas, np.minimum(lit - brightness, _DEEPEST), skin, 0.13)
    shade -= canvas.at_points(shade)[[*at.CHEEKS, *_LOWER_CHEEKS]].mean()
    inside = smoothstep(cv2.distanceTransform(face, cv2.DIST_L2, 5) / (0.3 * unit))
    return (_FILL * shade + _CHEEK_LIFT) * inside


def _local_mean(canvas: Canvas, field: np.ndarray, mask: np.ndarray, reach: float) -> np.ndarray:
    weight = mask.astype(np.float32)
    return canvas.blur(field * weight, reach) / (canvas.blur(weight, reach) + 1e-3)
