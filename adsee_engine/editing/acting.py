"""The generator acts out each expression, and the change is read off its renders."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from adsee_engine.editing.canvas import Canvas, hull_mask, sample
from adsee_engine.editing.directions import LIPS_APART, named_step
from adsee_engine.editing.encoder import encoder
from adsee_engine.editing.mobilestylegan import to_pixels
from adsee_engine.editing.preview import generated_face, preview
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import MEASURES, head_axes, head_frame
from adsee_engine.weights.device import device

EXPRESSIONS = MEASURES[:3]
_ACTED = 1.5  # standard deviations to each side
_STILL = [*at.EYE_CORNERS, at.FOREHEAD, at.NOSE_BRIDGE, at.LEFT_TEMPLE, at.RIGHT_TEMPLE, 6, 197]


@dataclass(frozen=True)
class Acted:
    pictures: np.ndarray  # the renders to each side
    points: list[np.ndarray]  # and their meshes

    def shift(self, canvas: Canvas) -> np.ndarray:
        """The change for one step, as (468, 2) moves of the real face's points."""
        before, after = (head_frame(mesh) for mesh in self.points)
        change = (after - before) / (2 * _ACTED)
        change -= change[_STILL].mean(axis=0)
        return change @ head_axes(canvas.points)[:, :2] * canvas.eye_distance


def act_out(w_plus: torch.Tensor) -> dict[str, Acted]:
    acted = {}
    for name in (*EXPRESSIONS, LIPS_APART):
        step = _ACTED * named_step(name)
        pictures = to_pixels(preview(torch.stack([w_plus - step, w_plus + step])))
        acted[name] = Acted(pictures, [generated_face(pixels).points for pixels in pictures])
    return acted


@functools.cache
def average_face_acting() -> dict[str, Acted]:
    return act_out(torch.tensor(encoder().w_mean, device=device()))


def folds(canvas: Canvas, acted: Acted) -> np.ndarray:
    """The generator's change in shading that no motion explains, on the cheeks alone."""
    where = canvas.spread(np.hstack([mesh[:, :2] for mesh in acted.points]), beyond=np.zeros(1))
    before, after = (
        sample(np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) + np.float32(20)), places)
        for pixels, places in zip(acted.pictures, np.split(where, 2, axis=-1), strict=True)
    )
    unit = canvas.eye_distance
    skin = hull_mask(canvas.outline(0.88))
    skin[: max(0, round(canvas.points[at.EYE_CORNERS, 1].mean() + 0.45 * unit))] = 0
    for part in (at.OUTER_LIPS, [at.NOSE_BRIDGE, at.NOSE_BASE, 64, 294]):
        skin[hull_mask(canvas.points[part], margin=0.08 * unit) > 0] = 0
    weight = skin.astype(np.float32)
    change = np.clip((after - before) / (2 * _ACTED), -0.12, 0.12) * weight
    broad = canvas.blur(change, 0.15) / (canvas.blur(weight, 0.15) + 1e-3)
    return canvas.blur(change - broad * weight, 0.03)
