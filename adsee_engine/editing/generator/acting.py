"""The generator acts out each expression, and the change is read off its renders.

The change in the generated mesh is carried to the same points of the real one, so it lands on
the real lips and lids even where the inversion's sit elsewhere.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch

from adsee_engine.editing.face import guard
from adsee_engine.editing.face.canvas import Canvas, fine_part_on_cheeks, sample, smoothstep
from adsee_engine.editing.face.editor import MeshEditor
from adsee_engine.editing.face.motion import Actor, Expressions, moved_by, shifted
from adsee_engine.editing.generator.encoder import aligned_shape
from adsee_engine.editing.generator.fitting import fitted_generator
from adsee_engine.editing.generator.generator import (
    LIPS_APART,
    FaceGenerator,
    generated_face,
    to_pixels,
)
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import head_axes, head_frame, mouth_gap
from adsee_engine.faces.mesh import Face
from adsee_engine.settings import Settings

_ACTED = 1.5  # standard deviations to each side
_STILL = [*at.EYE_CORNERS, at.FOREHEAD, at.NOSE_BRIDGE, at.LEFT_TEMPLE, at.RIGHT_TEMPLE, 6, 197]
_CURL = 0.04  # eye distances for each unit of smile
_GAP_CHANGE = 0.14  # share of the real gap between the lips, for each unit of smile
_SHAPE_STEPS = 3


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


class GeneratorActor:
    def __init__(self, generator: FaceGenerator) -> None:
        self.generator = generator
        self.name = f"{generator.name}-transfer"

    def takes(self, pixels: np.ndarray, face: Face, canvas: Canvas) -> Iterator[Expressions]:
        inversion = invert(self.generator, pixels, face)
        if inversion.shape_error > guard.MAX_SHAPE_ERROR:
            raise EditRefusedError("The generator could not match this face closely enough.")
        yield _expressions(canvas, self._act_out(inversion.w_plus))
        # An inversion may have put on dark glasses, or be at the end of its range already.
        yield _expressions(canvas, self._by_average_face)

    def _act_out(self, w_plus: torch.Tensor) -> dict[str, Acted]:
        acted = {}
        for name in ("smile", "eyes", "brow", LIPS_APART):
            step = _ACTED * self.generator.named_step(name)
            renders = to_pixels(self.generator.preview(torch.stack([w_plus - step, w_plus + step])))
            acted[name] = Acted(renders, [generated_face(pixels).points for pixels in renders])
        return acted

    @cached_property
    def _by_average_face(self) -> dict[str, Acted]:
        return self._act_out(self.generator.every_row(self.generator.encoder.w_mean[None])[0])


def _expressions(canvas: Canvas, acted: dict[str, Acted]) -> Expressions:
    smile = _keep_teeth(canvas, acted["smile"].shift(canvas), acted[LIPS_APART].shift(canvas))
    lower_face = smoothstep((head_frame(canvas.points)[:, 1:2] - 0.25) / 0.45)
    return Expressions(
        smile * lower_face + _curl(canvas) * moved_by(canvas, smile)["smile"],
        acted["eyes"].shift(canvas),
        acted["brow"].shift(canvas),
        _folds(canvas, acted["smile"]),
        rigid_teeth=False,
    )


def _keep_teeth(canvas: Canvas, smile: np.ndarray, lips_apart: np.ndarray) -> np.ndarray:
    """The smile, with the lips parting only as far as the photo's own teeth can follow."""
    gap = mouth_gap(canvas.points)
    by_smile, by_parting = (mouth_gap(shifted(canvas, s)) - gap for s in (smile, lips_apart))
    wanted = _GAP_CHANGE * gap * moved_by(canvas, smile)["smile"]
    return smile + lips_apart * np.clip((wanted - by_smile) / max(by_parting, 1e-3), -1, 1)


def _curl(canvas: Canvas) -> np.ndarray:
    """Lifts the mouth's corners. The generator shows a smile mostly by teeth, which we cannot."""
    frontal = head_frame(canvas.points)[:, :2]
    left, right = frontal[at.MOUTH_CORNERS]
    x, y = (frontal - (left + right) / 2).T
    outwards = np.abs(2 * x / (right[0] - left[0]))
    lift = np.minimum(outwards, 1) ** 2 * smoothstep((2 - outwards) / 0.9)
    lift *= smoothstep(1.2 - np.abs(y) / 0.45)
    return np.outer(-_CURL * canvas.eye_distance * lift, head_axes(canvas.points)[1, :2])


def _folds(canvas: Canvas, acted: Acted) -> np.ndarray:
    """The generator's change in shading that no motion explains."""
    where = canvas.spread(np.hstack([mesh[:, :2] for mesh in acted.points]), beyond=np.zeros(1))
    before, after = (
        sample(np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) + np.float32(20)), places)
        for pixels, places in zip(acted.pictures, np.split(where, 2, axis=-1), strict=True)
    )
    return fine_part_on_cheeks(canvas, np.clip((after - before) / (2 * _ACTED), -0.12, 0.12))


@dataclass(frozen=True)
class Inversion:
    w_plus: torch.Tensor  # (rows, 512)
    shape_error: float  # RMS distance between the two meshes, as a share of the aligned crop


def invert(generator: FaceGenerator, pixels: np.ndarray, face: Face) -> Inversion:
    """Encode the face, then correct the latent until the generated mesh matches the real one."""
    fitted, target = generator.encoder, aligned_shape(face)
    w_plus = generator.encode(pixels, face)
    tried = []
    for _ in range(_SHAPE_STEPS):
        rendered = to_pixels(generator.preview(w_plus[None]))[0]
        error = target - aligned_shape(generated_face(rendered))
        tried.append(Inversion(w_plus, float(np.sqrt(2 * np.mean(error**2)))))
        w_plus = w_plus + w_plus.new_tensor(0.8 * error @ fitted.shape_correction @ fitted.w_basis)
    return min(tried, key=lambda inversion: inversion.shape_error)


class GeneratorEditor(MeshEditor):
    @staticmethod
    @functools.cache
    def actor(settings: Settings) -> Actor:
        return GeneratorActor(fitted_generator(settings.generator))
