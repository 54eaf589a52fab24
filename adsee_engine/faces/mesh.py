"""Face Mesh: 468 points in 3-D, with the eyelids refined by the eye-contour network."""

from dataclasses import dataclass

import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.square import Square, square_along
from adsee_engine.weights.tflite import run_tflite

_MESH_SIZE = 192
_EYE_SIZE = 64


@dataclass(frozen=True)
class Face:
    points: np.ndarray  # (468, 3) in picture pixels; depth grows away from the camera
    presence: float  # the network's log-odds that this is a face

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        low, high = self.points[:, :2].min(axis=0), self.points[:, :2].max(axis=0)
        left, top, width, height = np.round([*low, *(high - low)]).astype(int).tolist()
        return left, top, width, height

    @property
    def centre(self) -> np.ndarray:
        return self.points[at.OVAL, :2].mean(axis=0)

    @property
    def width(self) -> float:
        """From temple to temple, however the head is turned."""
        return float(np.linalg.norm(self.points[at.RIGHT_TEMPLE] - self.points[at.LEFT_TEMPLE]))


def mesh_square(points: np.ndarray) -> Square:
    """The crop that the network was trained on: upright, with a quarter's margin all round."""
    upright = square_along(np.zeros(2), points[263, :2] - points[33, :2], 1.0)
    turned = upright.to_crop(points[:, :2], 1)
    low, high = turned.min(axis=0), turned.max(axis=0)
    centre = upright.to_picture((low + high)[None] / 2, 1)[0]
    return Square(centre, upright.half_axis * 1.5 * (high - low).max())


def fit_mesh(pixels: np.ndarray, square: Square, *, passes: int = 3) -> Face:
    """Each pass crops from the last one's points, so the first crop hardly matters."""
    for _ in range(passes):
        crop = square.crop(pixels, _MESH_SIZE) / np.float32(255)
        presence, flat = run_tflite("face_landmark", crop, ["conv2d_31", "conv2d_21"])
        points = square.to_picture(flat.reshape(-1, 3) - [0.5, 0.5, 0], _MESH_SIZE)
        square = mesh_square(points)
    points[at.LEFT_EYE, :2] = _eye_contour(pixels, points[33], points[133], mirrored=False)
    points[at.RIGHT_EYE, :2] = _eye_contour(pixels, points[362], points[263], mirrored=True)
    return Face(points, float(presence[0]))


def _eye_contour(
    pixels: np.ndarray, left: np.ndarray, right: np.ndarray, *, mirrored: bool
) -> np.ndarray:
    across = right - left
    square = square_along((left + right)[:2] / 2, across, 2.3 * float(np.linalg.norm(across)))
    crop = square.crop(pixels, _EYE_SIZE) / np.float32(255)
    (flat,) = run_tflite(
        "iris_landmark", crop[:, ::-1] if mirrored else crop, ["output_eyes_contours_and_brows"]
    )
    contour = flat.reshape(-1, 3)[: len(at.LEFT_EYE), :2] - 0.5
    if mirrored:
        contour[:, 0] = _EYE_SIZE - 1 - contour[:, 0]
    return square.to_picture(contour, _EYE_SIZE)
