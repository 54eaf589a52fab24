"""The named measures of a face: expression, pose, gaze, and the light on its skin."""

import cv2
import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face, mesh_square
from adsee_engine.faces.names import MEASURES

_SIZE = 128
DARKEST = 12  # grey levels, added before a ratio so that noise in black does not count
# A typical value of each of MEASURES, and its unit: a round figure near its standard deviation
# among portraits. Expression and gaze are in eye distances, pose in degrees, light in log units.
_TYPICAL = np.array([0.85, 0.12, 0.33, -7, 0, 0.03, 0, -0.2])
UNITS = dict(zip(MEASURES, (0.12, 0.024, 0.032, 8, 12, 0.02, 0.03, 0.07), strict=True))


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


def standard_measures(pixels: np.ndarray, face: Face) -> np.ndarray:
    """MEASURES, in units from the typical face."""
    # A ratio between parts of one face, so that it says nothing of the skin's own tone.
    evenness = -np.log(skin_patches(pixels, face)).std()
    raw = np.array([*shape_measures(face.points), *gaze(face), evenness])
    return (raw - _TYPICAL) / list(UNITS.values())


def head_axes(points: np.ndarray) -> np.ndarray:
    """Rows: the head's own right, down and back, in picture coordinates."""
    right = points[[at.RIGHT_TEMPLE, 263]].sum(axis=0) - points[[at.LEFT_TEMPLE, 33]].sum(axis=0)
    right /= np.linalg.norm(right)
    down = points[at.CHIN] - points[at.FOREHEAD]
    down -= (down @ right) * right
    down /= np.linalg.norm(down)
    return np.stack([right, down, np.cross(right, down)])


def eye_distance(points: np.ndarray) -> float:
    return float(np.linalg.norm(points[[362, 263]].mean(axis=0) - points[[33, 133]].mean(axis=0)))


def head_frame(points: np.ndarray) -> np.ndarray:
    """The points seen from the front, from between the eyes, in units of the eyes' distance."""
    frontal = (points - points[at.EYE_CORNERS].mean(axis=0)) @ head_axes(points).T
    return frontal / (frontal[[362, 263], 0].mean() - frontal[[33, 133], 0].mean())


def shape_measures(points: np.ndarray) -> np.ndarray:
    """Smile, eyes, brow, pitch and yaw: eye distances for expression, degrees for pose."""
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


def gaze(face: Face) -> np.ndarray:
    """How far the irises lie above, and to the right of, the middle of the eyes' corners."""
    corners = face.points[at.EYE_CORNERS, :2]
    offset = complex(*(face.irises.mean(axis=0) - corners.mean(axis=0)))
    across = complex(*(corners[2:].mean(axis=0) - corners[:2].mean(axis=0)))
    upright = offset * abs(across) / across / eye_distance(face.points)
    return np.array([-upright.imag, upright.real])


def mouth_gap(points: np.ndarray) -> float:
    """How far the lips are apart, in eye distances."""
    y = head_frame(points)[:, 1]
    return float(np.mean(y[at.LOWER_INNER_LIP[4:7]] - y[at.UPPER_INNER_LIP[4:7]]))
