"""The named measures of a face: expression in the head's own frame, and the head's pose."""

import numpy as np

from adsee_engine.faces import points as at

# Positive is: a wider smile, wider eyes, higher brows, chin up, turned to the viewer's right.
MEASURES = ("smile", "eyes", "brow", "pitch", "yaw")


def head_axes(points: np.ndarray) -> np.ndarray:
    """Rows: the head's own right, down and back, in picture coordinates."""
    right = points[[at.RIGHT_TEMPLE, 263]].sum(axis=0) - points[[at.LEFT_TEMPLE, 33]].sum(axis=0)
    right /= np.linalg.norm(right)
    down = points[at.CHIN] - points[at.FOREHEAD]
    down -= (down @ right) * right
    down /= np.linalg.norm(down)
    return np.stack([right, down, np.cross(right, down)])


def head_frame(points: np.ndarray) -> np.ndarray:
    """The points seen from the front, from between the eyes, in units of the eyes' distance."""
    frontal = (points - points[at.EYE_CORNERS].mean(axis=0)) @ head_axes(points).T
    return frontal / (frontal[[362, 263], 0].mean() - frontal[[33, 133], 0].mean())


def raw_measures(points: np.ndarray) -> np.ndarray:
    """MEASURES in their own units: eye distances for expression, degrees for pose."""
    right, down, back = head_axes(points)
    x, y, _ = head_frame(points).T
    corner_lift = y[[0, 13]].mean() - y[at.MOUTH_CORNERS].mean()
    smile = x[291] - x[61] + corner_lift
    eyes = np.mean(
        y[at.LEFT_LOWER_LID[3:6] + at.RIGHT_LOWER_LID[3:6]]
        - y[at.LEFT_UPPER_LID[3:6] + at.RIGHT_UPPER_LID[3:6]]
    )
    brow = -y[at.LEFT_BROW + at.RIGHT_BROW].mean()
    pitch = -np.degrees(np.arctan2(down[2], back[2]))
    return np.array([smile, eyes, brow, pitch, np.degrees(np.arcsin(right[2]))])


def mouth_gap(points: np.ndarray) -> float:
    """How far the lips are apart, in eye distances."""
    y = head_frame(points)[:, 1]
    return float(np.mean(y[at.LOWER_INNER_LIP[4:7]] - y[at.UPPER_INNER_LIP[4:7]]))
