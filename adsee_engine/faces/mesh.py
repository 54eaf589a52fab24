"""Face Mesh: 468 points in 3-D, with the eyelids and irises from the eye network."""

from dataclasses import dataclass

import numpy as np

from adsee_engine.faces import points as at
from adsee_engine.faces.square import Square, square_along
from adsee_engine.weights.tflite import run_tflite

_MESH_SIZE = 192
_EYE_SIZE = 64
# The networks' answers jitter with the crop, and a search would chase that jitter. The mean over
# these crops, each a shift in shares of the side and a scale, has half as much.
_NUDGES = (((0.0, 0.0), 1.0), ((0.01, 0.01), 0.95), ((-0.01, 0.01), 1.05), ((0.01, -0.01), 1.0))


@dataclass(frozen=True)
class Face:
    points: np.ndarray  # (468, 3) in picture pixels; depth grows away from the camera
    irises: np.ndarray  # (2, 2): their centres, the left first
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

    def scaled(self, scale: float) -> "Face":
        """The same face in a resized picture."""
        points, irises = ((values + 0.5) * scale - 0.5 for values in (self.points, self.irises))
        return Face(points, irises, self.presence)

    def to_bytes(self) -> bytes:
        values = [*self.points.ravel(), *self.irises.ravel(), self.presence]
        return np.array(values, "<f8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Face":
        values = np.frombuffer(data, "<f8").copy()
        return cls(values[:-5].reshape(-1, 3), values[-5:-1].reshape(2, 2), float(values[-1]))


def mesh_square(points: np.ndarray) -> Square:
    """The crop that the network was trained on: upright, with a quarter's margin all round."""
    upright = square_along(np.zeros(2), points[263, :2] - points[33, :2], 1.0)
    turned = upright.to_crop(points[:, :2], 1)
    low, high = turned.min(axis=0), turned.max(axis=0)
    centre = upright.to_picture((low + high)[None] / 2, 1)[0]
    return Square(centre, upright.half_axis * 1.5 * (high - low).max())


def settle(pixels: np.ndarray, square: Square, *, passes: int = 2) -> tuple[Square, float]:
    """The crop of the face in or near `square`, and the log-odds that there is one."""
    for _ in range(passes):
        points, presence = _mesh(pixels, square)
        square = mesh_square(points)
    return square, presence


def fit_mesh(pixels: np.ndarray, square: Square, *, rough: bool = False) -> Face:
    """The face in a settled crop. A rough fit looks once, in a quarter of the time."""
    nudges = _NUDGES[:1] if rough else _NUDGES
    meshes, presences = zip(*(_mesh(pixels, square.nudged(*n)) for n in nudges), strict=True)
    points, irises = np.mean(meshes, axis=0), []
    for lids, corners in ((at.LEFT_EYE, [33, 133]), (at.RIGHT_EYE, [362, 263])):
        left, right = points[corners]
        side = 2.3 * float(np.linalg.norm(right - left))
        around = square_along((left + right)[:2] / 2, right - left, side)
        mirrored = lids is at.RIGHT_EYE
        eye = np.mean([_eye(pixels, around.nudged(*n), mirrored) for n in nudges], axis=0)
        points[lids, :2] = eye[:-1]
        irises.append(eye[-1])
    return Face(points, np.array(irises), float(presences[0]))


def _mesh(pixels: np.ndarray, square: Square) -> tuple[np.ndarray, float]:
    crop = square.crop(pixels, _MESH_SIZE) / np.float32(255)
    presence, flat = run_tflite("face_landmark", crop, ["conv2d_31", "conv2d_21"])
    return square.to_picture(flat.reshape(-1, 3) - [0.5, 0.5, 0], _MESH_SIZE), float(presence[0])


def _eye(pixels: np.ndarray, square: Square, mirrored: bool) -> np.ndarray:
    """The points of the lids, then the centre of the iris."""
    crop = square.crop(pixels, _EYE_SIZE) / np.float32(255)
    outputs = ["output_eyes_contours_and_brows", "output_iris"]
    lids, iris = run_tflite("iris_landmark", crop[:, ::-1] if mirrored else crop, outputs)
    found = np.vstack([lids.reshape(-1, 3)[: len(at.LEFT_EYE)], iris[:3]])[:, :2] - 0.5
    if mirrored:
        found[:, 0] = _EYE_SIZE - 1 - found[:, 0]
    return square.to_picture(found, _EYE_SIZE)


Pictured = tuple[np.ndarray, Face]  # a face, with the picture that it is in
