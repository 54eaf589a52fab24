"""Apply a motion to the real pixels, at the photo's own resolution.

There are two layers. The skin follows one flow. What shows through the lids and the lips, the
eyes and the teeth, follows another, so that it can stay rigid while the skin slides over it.
"""

import functools
import operator
from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.editing.face.canvas import GRID, SIZE, Canvas, canvas_for, sample, smoothstep
from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES

_STILL = 0.01  # pixels; a place that moves less than this keeps its exact value
# Each opening's two edges, and the band inside them that takes up the slack, in eye distances.
_OPENINGS = (
    (at.LEFT_UPPER_LID, at.LEFT_LOWER_LID, 0.02),
    (at.RIGHT_UPPER_LID, at.RIGHT_LOWER_LID, 0.02),
    (at.UPPER_INNER_LIP, at.LOWER_INNER_LIP, 0.03),
)


@dataclass(frozen=True)
class Motion:
    """What one unit along a direction does, on the face's canvas."""

    flow: np.ndarray  # (size, size, 2): where each cell of skin goes
    behind: np.ndarray  # the same for the eyes and the teeth
    shading: np.ndarray  # (size, size): the change in log brightness, such as a deeper fold

    def __add__(self, other: "Motion") -> "Motion":
        return Motion(
            self.flow + other.flow, self.behind + other.behind, self.shading + other.shading
        )

    def times(self, weight: np.ndarray | float) -> "Motion":
        each = np.asarray(weight, dtype=np.float32)
        return Motion(
            self.flow * each[..., None], self.behind * each[..., None], self.shading * each
        )

    @property
    def effort(self) -> np.ndarray:
        """(size, size): how much changes at each cell."""
        return np.square(self.flow).sum(-1) + np.square(self.behind).sum(-1) + self.shading**2


def transfer(pixels: np.ndarray, canvas: Canvas, motion: Motion) -> None:
    """Move the face within `pixels`, in place."""
    corner, window = _window(pixels, canvas.square.to_picture(canvas.outline(), SIZE), margin=4)
    back = _backward(motion.flow)
    moves = _on_picture(canvas, back, corner, window.shape, are_moves=True)
    shading = _on_picture(canvas, sample(motion.shading, GRID + back), corner, window.shape)
    behind = _backward(motion.behind)
    for upper, lower, band in _OPENINGS:
        _hold_opening(canvas, moves, corner, behind, (upper, lower), band)

    source = moves + _places(moves.shape)
    moved = cv2.remap(window, source, None, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]
    shaded = cv2.multiply(moved, cv2.merge([cv2.exp(shading)] * 3), dtype=cv2.CV_8U)
    changed = (cv2.magnitude(*cv2.split(moves)) > _STILL) | (np.abs(shading) > 1 / 512)
    cv2.copyTo(shaded, changed.view(np.uint8), window)


def stretch(flow: np.ndarray) -> float:
    """The most that the flow stretches or squeezes any place: 0.3 is 30%."""
    (dx_dy, dx_dx), (dy_dy, dy_dx) = np.gradient(flow[..., 0]), np.gradient(flow[..., 1])
    strain = np.abs(dx_dx + dy_dy) / 2 + np.hypot(dx_dx - dy_dy, dx_dy + dy_dx) / 2
    return float(cv2.blur(strain, (3, 3)).max())


def _hold_opening(
    canvas: Canvas,
    moves: np.ndarray,
    corner: np.ndarray,
    behind: np.ndarray,
    edges: tuple[list[int], list[int]],
    band: float,
) -> None:
    """Within one opening, change `moves` in place from the skin's to those of the layer behind.

    What the skin hid is not in the photo, so where it is uncovered, the band is stretched over it.
    """
    unit = canvas.eye_distance
    around = canvas.square.to_picture(canvas.points[edges[0] + edges[1], :2], SIZE) - corner
    inner, part = _window(moves, around, margin=0.3 * unit * canvas.square.side / SIZE)
    if not part.size:
        return
    own = _on_picture(canvas, behind, corner + inner, part.shape, are_moves=True)
    to_canvas = cv2.invertAffineTransform(canvas.square.matrix(SIZE))
    places = _places(part.shape) + (corner + inner).astype(np.float32)

    def depth(move: np.ndarray) -> np.ndarray:
        """How far inside the opening each pixel's source lies, in bands."""
        x, y = cv2.split(cv2.transform(places + move, to_canvas))
        lines = (canvas.points[edge][np.argsort(canvas.points[edge, 0])] for edge in edges)
        top, bottom = (np.interp(x, line[:, 0], line[:, 1]) for line in lines)
        return (np.minimum(y - top, bottom - y) / (band * unit)).astype(np.float32)

    by_skin, by_own = depth(part), depth(own)
    hidden = (np.minimum(by_skin, 1) - by_own) / np.maximum(by_skin - by_own, 1e-6)
    part += (own - part) * (smoothstep(by_skin) * (1 - hidden.clip(0, 1)))[..., None]


def _window(
    values: np.ndarray, points: np.ndarray, *, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """The top left corner of the points' surroundings, and a view of the values there."""
    corner = np.maximum(points.min(axis=0) - margin, 0).astype(int)
    right, bottom = np.maximum(points.max(axis=0) + margin + 2, 0).astype(int)
    return corner, values[corner[1] : bottom, corner[0] : right]


def _places(shape: tuple[int, ...]) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in shape[1::-1])))


def _on_picture(
    canvas: Canvas,
    field: np.ndarray,
    corner: np.ndarray,
    shape: tuple[int, ...],
    *,
    are_moves: bool = False,
) -> np.ndarray:
    """A field of the canvas, over the part of the picture with this corner and shape."""
    matrix = canvas.square.matrix(SIZE) - np.column_stack([np.zeros((2, 2)), corner])
    placed = cv2.warpAffine(field, matrix, shape[1::-1])
    return cv2.transform(placed, matrix[:, :2]) if are_moves else placed


def _backward(flow: np.ndarray) -> np.ndarray:
    """Where each cell came from, given where each cell goes."""
    back = -flow
    for _ in range(4):
        back = -sample(flow, GRID + back)
    return back


@dataclass(frozen=True)
class Rig:
    face: Face
    motions: dict[str, Motion]  # for the directions that it can take

    def motion(self, coefficients: np.ndarray) -> Motion | None:
        """None when nothing moves. A direction that the face cannot take stays still."""
        parts = [
            self.motions[name].times(value)
            for name, value in zip(MEASURES, coefficients, strict=True)
            if value and name in self.motions
        ]
        return functools.reduce(operator.add, parts) if parts else None


@dataclass(frozen=True)
class RiggedPicture:
    """A picture with its faces prepared, so that any edit renders quickly and with no model."""

    pixels: np.ndarray
    rigs: list[Rig]

    def render(self, sizes: np.ndarray) -> np.ndarray:
        pixels = self.pixels.copy()
        for rig, values in zip(self.rigs, sizes.reshape(len(self.rigs), -1), strict=True):
            if motion := rig.motion(values):
                transfer(pixels, canvas_for(rig.face), motion)
        return pixels

    def scaled(self, scale: float) -> "RiggedPicture":
        pixels = cv2.resize(self.pixels, None, None, scale, scale, cv2.INTER_AREA)
        return RiggedPicture(pixels, [Rig(r.face.scaled(scale), r.motions) for r in self.rigs])
