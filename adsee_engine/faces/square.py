"""A turned square of a picture, and the change of coordinates between the two."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class Square:
    """Picture coordinates are (x, y), with whole numbers at the centres of pixels."""

    centre: np.ndarray
    half_axis: np.ndarray  # from the centre to the middle of the right-hand side

    @property
    def side(self) -> float:
        return 2 * float(np.hypot(*self.half_axis))

    def nudged(self, shift: tuple[float, float], scale: float) -> "Square":
        return Square(self.centre + np.multiply(shift, self.side), self.half_axis * scale)

    def matrix(self, size: int) -> np.ndarray:
        """The 2×3 map from a crop of `size` pixels to the picture."""
        x, y = self.half_axis * 2 / size
        linear = np.array([[x, -y], [y, x]])
        return np.column_stack([linear, self.centre - linear.sum(axis=1) * (size - 1) / 2])

    def to_picture(self, points: np.ndarray, size: int) -> np.ndarray:
        """Crop points in the picture. A third column, depth, is scaled along."""
        matrix = self.matrix(size)
        flat = points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
        return np.column_stack([flat, points[:, 2:] * self.side / size])

    def to_crop(self, points: np.ndarray, size: int) -> np.ndarray:
        matrix = self.matrix(size)
        flat = (points[:, :2] - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T
        return np.column_stack([flat, points[:, 2:] * size / self.side])

    def crop(
        self, pixels: np.ndarray, size: int, *, border: int = cv2.BORDER_REPLICATE
    ) -> np.ndarray:
        # Sampling finely and then averaging keeps a large face from aliasing.
        fine = size * int(np.clip(np.ceil(self.side / size - 0.25), 1, 8))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(pixels, self.matrix(fine), (fine, fine), None, flags, border)
        return cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA)


def square_along(centre: np.ndarray, across: np.ndarray, side: float) -> Square:
    """The square whose x axis points along `across`."""
    angle = np.arctan2(across[1], across[0])
    return Square(centre, np.array([np.cos(angle), np.sin(angle)]) * side / 2)
