"""The paper's editor, for study: move along SeFa's directions, render in full, and paste.

It replaces the person with a generated one, so no guard applies and no default uses it.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from adsee_engine.editing import guard
from adsee_engine.editing.editor import Edit
from adsee_engine.editing.generator import FaceGenerator, to_pixels
from adsee_engine.editing.inversion import match_appearance
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces import points as at
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import SEFA_DIRECTIONS
from adsee_engine.faces.square import Square


class PasteEditor:
    """Coefficients have shape (faces, 20), in units of w."""

    name = "paper-paste"
    warning = (
        "For study only: the paper's procedure pastes in a generated face, which replaces the "
        "person and may change skin tone, sex and age."
    )
    directions: tuple[str, ...] = SEFA_DIRECTIONS

    def __init__(self, pixels: np.ndarray, faces: Sequence[Face], generator: FaceGenerator) -> None:
        if refusal := guard.picture_refusal(len(faces)):
            raise EditRefusedError(refusal)
        self.pixels = pixels
        self.faces = list(faces)
        self.allowed = np.ones((len(faces), len(self.directions)), dtype=bool)
        self._generator = generator
        self._squares = [generator.square(pixels, face) for face in faces]
        self._latents = [match_appearance(generator, pixels, face) for face in faces]

    def render(self, coefficients: np.ndarray) -> np.ndarray:
        steps = self._generator.sefa_steps
        return self.pasted(list(steps.new_tensor(coefficients) @ steps))

    @torch.inference_mode()
    def pasted(self, steps: Sequence[torch.Tensor]) -> np.ndarray:
        """The picture with each face's latent moved by its step."""
        pixels = self.pixels
        for index, step in enumerate(steps):
            rendered = to_pixels(self._generator.render((self._latents[index] + step)[None]))[0]
            pixels = _paste(pixels, self.faces[index], self._squares[index], rendered)
        return pixels

    def edit(self, coefficients: np.ndarray) -> Edit:
        pixels = self.render(coefficients)
        drifts = [guard.drift(guard.likeness(self.pixels, f), pixels, f) for f in self.faces]
        return Edit(pixels, coefficients, max(drift.identity_distance for drift in drifts))


def _paste(pixels: np.ndarray, face: Face, square: Square, generated: np.ndarray) -> np.ndarray:
    size = min(round(square.side), len(generated))
    scaled = cv2.resize(generated, (size, size), interpolation=cv2.INTER_AREA)
    placed = cv2.warpAffine(
        scaled, square.matrix(size), pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    outline = np.clip(face.points[at.OVAL, :2], 2, np.array(pixels.shape[1::-1]) - 3)
    mask = np.zeros(pixels.shape[:2], dtype=np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(outline.astype(np.int32)), 255)
    left, top, width, height = cv2.boundingRect(mask)
    centre = (left + width // 2, top + height // 2)
    return cv2.seamlessClone(placed, pixels, mask, centre, cv2.NORMAL_CLONE)
