"""Keep the frame of a pair of glasses in one piece while the face moves under it."""

import numpy as np

from adsee_engine.editing.canvas import Canvas, distance_from, hull_mask, smoothstep
from adsee_engine.faces import points as at


def with_rigid_frame(canvas: Canvas, flow: np.ndarray, direction: str) -> np.ndarray:
    """The direction's flow, with the whole front of the frame moving as one."""
    if direction in ("eyes", "yaw"):  # lids move within a lens, and a turn only foreshortens it
        return flow
    unit, corners = canvas.eye_distance, canvas.points[[33, 263], :2]
    ends = corners + 0.2 * (corners - corners[::-1])
    frame = hull_mask(np.vstack([ends + np.array([0, drop * unit]) for drop in (-0.25, 0.35)]))
    held = 1 - smoothstep(distance_from(frame) / unit / 0.45)[..., None]
    if direction != "brow":
        return flow * (1 - held) + held * flow[frame > 0].mean(axis=0)
    # The upper rim lies on the brows, so the frame rides up with them, and the eyes stay behind.
    eyes = hull_mask(canvas.points[at.LEFT_EYE]) | hull_mask(canvas.points[at.RIGHT_EYE])
    clear = smoothstep(distance_from(eyes) / unit / 0.15)[..., None]
    ride = canvas.at_points(flow)[at.LEFT_BROW + at.RIGHT_BROW].mean(axis=0)
    return flow * (1 - held) + held * clear * ride
