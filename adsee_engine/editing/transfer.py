"""Apply a motion to the real pixels, at the photo's own resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.editing.canvas import GRID, SIZE, Canvas, sample

_STILL = 0.01  # pixels; a place that moves less than this keeps its exact value


@dataclass(frozen=True)
class Motion:
    """What one standard deviation along a direction does, on the face's canvas."""

    flow: np.ndarray  # (size, size, 2): where each cell goes
    shading: np.ndarray  # (size, size): the change in log brightness, such as a deeper fold

    def times(self, weight: np.ndarray) -> "Motion":
        return Motion(self.flow * weight[..., None], self.shading * weight)


def transfer(pixels: np.ndarray, canvas: Canvas, motion: Motion) -> None:
    """Move the face within `pixels`, in place."""
    outline = canvas.square.to_picture(canvas.outline(), SIZE)
    left, top = np.maximum(np.floor(outline.min(axis=0)).astype(int) - 4, 0)
    right, bottom = np.ceil(outline.max(axis=0)).astype(int) + 5
    window = pixels[top:bottom, left:right]
    height, width = window.shape[:2]

    matrix = canvas.square.matrix(SIZE) - [[0, 0, left], [0, 0, top]]
    back = _backward(motion.flow)
    shading = sample(motion.shading, GRID + back)
    fields = np.dstack([back @ matrix[:, :2].T.astype(np.float32), shading])
    across, down, shading = cv2.split(cv2.warpAffine(fields, matrix, (width, height)))

    moved = cv2.remap(
        window,
        across + np.arange(width, dtype=np.float32),
        down + np.arange(height, dtype=np.float32)[:, None],
        cv2.INTER_LANCZOS4,
        borderMode=cv2.BORDER_REFLECT,
    )
    shaded = cv2.multiply(moved, cv2.merge([cv2.exp(shading)] * 3), dtype=cv2.CV_8U)
    changed = (cv2.magnitude(across, down) > _STILL) | (np.abs(shading) > 1 / 512)
    np.copyto(window, shaded, where=changed[..., None])


def _backward(flow: np.ndarray) -> np.ndarray:
    """Where each cell came from, given where each cell goes."""
    back = -flow
    for _ in range(4):
        back = -sample(flow, GRID + back)
    return back


def stretch(flow: np.ndarray) -> float:
    """The most that the flow stretches or squeezes any place: 0.3 is 30%."""
    (dx_dy, dx_dx), (dy_dy, dy_dx) = np.gradient(flow[..., 0]), np.gradient(flow[..., 1])
    strain = np.abs(dx_dx + dy_dy) / 2 + np.hypot(dx_dx - dy_dy, dx_dy + dy_dx) / 2
    return float(cv2.blur(strain, (3, 3)).max())
