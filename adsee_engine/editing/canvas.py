"""The upright grid around one face, on which its motions and masks are worked out."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator

from adsee_engine.faces import points as at
from adsee_engine.faces.measures import eye_distance
from adsee_engine.faces.mesh import Face, mesh_square
from adsee_engine.faces.square import Square

SIZE = 256
GRID = np.stack(np.meshgrid(np.arange(SIZE), np.arange(SIZE)), axis=-1).astype(np.float32)
_REGION = 1.3  # the face region is the face's outline, grown by this much about its centre


@dataclass(frozen=True)
class Canvas:
    square: Square
    points: np.ndarray  # (468, 3) in grid cells

    @property
    def eye_distance(self) -> float:
        return eye_distance(self.points)

    def outline(self, growth: float = _REGION) -> np.ndarray:
        oval = self.points[at.OVAL, :2]
        return oval.mean(axis=0) + growth * (oval - oval.mean(axis=0))

    def region(self) -> np.ndarray:
        """1 over the face, falling smoothly to exactly 0 at the edge of the face region."""
        inside = cv2.distanceTransform(hull_mask(self.outline()), cv2.DIST_L2, 5)
        return smoothstep(inside / (0.15 * self.eye_distance))

    def spread(self, values: np.ndarray, *, beyond: np.ndarray) -> np.ndarray:
        """Values at the points, (468, n), over the grid; `beyond` holds at the region's edge."""
        sites = np.vstack([self.points[:, :2], self.outline()])
        known = np.vstack([values, np.broadcast_to(beyond, (len(at.OVAL), values.shape[1]))])
        return LinearNDInterpolator(sites, known, fill_value=0)(GRID).astype(np.float32)

    def at_points(self, field: np.ndarray) -> np.ndarray:
        return sample(field, self.points[None, :, :2].astype(np.float32))[0]

    def blur(self, field: np.ndarray, eye_distances: float) -> np.ndarray:
        return cv2.GaussianBlur(field, (0, 0), eye_distances * self.eye_distance)


def canvas_for(face: Face) -> Canvas:
    square = mesh_square(face.points)
    return Canvas(square, square.to_crop(face.points, SIZE))


def sample(field: np.ndarray, where: np.ndarray) -> np.ndarray:
    """The field at a (height, width, 2) array of places."""
    return cv2.remap(field, where[..., 0], where[..., 1], cv2.INTER_LINEAR)


def hull_mask(points: np.ndarray, *, margin: float = 0) -> np.ndarray:
    """1 inside the points' convex hull, and for `margin` cells around it."""
    mask = np.zeros((SIZE, SIZE), dtype=np.uint8)
    hull = cv2.convexHull(np.round(points[:, :2]).astype(np.int32))
    cv2.fillConvexPoly(mask, hull, 1)
    if margin:
        cv2.polylines(mask, [hull], True, 1, max(1, round(2 * margin)))
    return mask


def distance_from(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(1 - mask, cv2.DIST_L2, 5)


def smoothstep(values: np.ndarray) -> np.ndarray:
    clipped = np.clip(values, 0, 1)
    return clipped * clipped * (3 - 2 * clipped)
