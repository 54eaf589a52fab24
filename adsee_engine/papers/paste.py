"""The paper's editor, for study: move along SeFa's directions, render in full, and paste.

It replaces the person with a generated one, so no guard applies and no default uses it.
"""

import functools
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import Control
from adsee_engine.editing.face import guard
from adsee_engine.editing.face.editor import FaceEditor
from adsee_engine.editing.generator.acting import invert
from adsee_engine.editing.generator.fitting import fitted_generator
from adsee_engine.editing.generator.generator import (
    PREVIEW_SIZE,
    FaceGenerator,
    to_images,
    to_pixels,
)
from adsee_engine.editing.variant import Variant
from adsee_engine.faces import points as at
from adsee_engine.faces.align import aligned_crop
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import SEFA_DIRECTIONS
from adsee_engine.faces.square import Square
from adsee_engine.settings import Settings
from adsee_engine.weights.device import device

_APPEARANCE_STEPS = 30


class PasteEditor(FaceEditor):
    """Its sizes are in units of w."""

    name = "paper-paste"
    names = SEFA_DIRECTIONS
    warning = (
        "For study only: the paper's procedure pastes in a generated face, which replaces the "
        "person and may change skin tone, sex and age."
    )

    def __init__(
        self, creative: Creative, settings: Settings, faces: Sequence[Face] | None = None
    ) -> None:
        super().__init__(creative, settings, faces)
        self.controls = [Control(n, part) for part in range(len(self.faces)) for n in self.names]
        self._generator = generator = fitted_generator(settings.generator)
        self._squares = [generator.square(self.pixels, face) for face in self.faces]
        self._latents = [match_appearance(generator, self.pixels, face) for face in self.faces]

    def render(self, sizes: np.ndarray) -> np.ndarray:
        steps = sefa_steps(self._generator)
        return self.pasted(list(steps.new_tensor(self.by_face(sizes)) @ steps))

    def apply(self, sizes: np.ndarray) -> Variant:
        pixels = self.render(sizes)
        drifts = [guard.drift(guard.likeness(self.pixels, f), pixels, f) for f in self.faces]
        return self.face_variant(sizes, pixels, drifts)

    @torch.inference_mode()
    def pasted(self, steps: Sequence[torch.Tensor]) -> np.ndarray:
        """The picture with each face's latent moved by its step."""
        pixels = self.pixels
        for index, step in enumerate(steps):
            rendered = to_pixels(self._generator.render((self._latents[index] + step)[None]))[0]
            pixels = _paste(pixels, self.faces[index], self._squares[index], rendered)
        return pixels


@functools.cache
def sefa_steps(generator: FaceGenerator) -> torch.Tensor:
    """(20, 512) unit steps in w, strongest first. They also change skin tone, sex and age."""
    styles = functional.normalize(generator.network.style_weights().double(), dim=1)
    axes = torch.linalg.eigh(styles.T @ styles).eigenvectors
    steps = axes.flip(1).T[: len(SEFA_DIRECTIONS)]
    # An eigenvector's sign is arbitrary; fixing it keeps stored coefficients meaningful.
    largest = steps.gather(1, steps.abs().argmax(dim=1, keepdim=True))
    return (steps * largest.sign()).float()


def match_appearance(generator: FaceGenerator, pixels: np.ndarray, face: Face) -> torch.Tensor:
    """The inversion, tuned by Adam to the photo's colours. Only pasting shows those colours."""
    start = invert(generator, pixels, face).w_plus
    target = to_images(aligned_crop(pixels, generator.square(pixels, face), PREVIEW_SIZE)[None])
    basis = torch.tensor(generator.encoder.w_basis, device=device())
    offsets = torch.zeros(len(start), len(basis), device=device(), requires_grad=True)
    optimiser = torch.optim.Adam([offsets], lr=0.05)
    for _ in range(_APPEARANCE_STEPS):
        error = (generator.plain_preview((start + offsets @ basis)[None]) - target)[
            ..., 56:232, 56:200
        ]
        loss = functional.avg_pool2d(error, 2).abs().mean() + 0.05 * offsets.square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return start + offsets.detach() @ basis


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
