"""Find the latent whose generated face matches a real one."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from adsee_engine.editing.encoder import aligned_shape
from adsee_engine.editing.generator import FaceGenerator, to_images, to_pixels
from adsee_engine.editing.preview import PREVIEW_SIZE, generated_face
from adsee_engine.faces.align import aligned_crop
from adsee_engine.faces.mesh import Face
from adsee_engine.weights.device import device

_SHAPE_STEPS = 3
_APPEARANCE_STEPS = 30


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
