"""Find the latent whose generated face matches a real one."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from adsee_engine.editing.encoder import aligned_shape, encode_faces, encoder
from adsee_engine.editing.mobilestylegan import every_row, to_pixels
from adsee_engine.editing.preview import PREVIEW_SIZE, generated_face, preview
from adsee_engine.faces.align import aligned_face
from adsee_engine.faces.mesh import Face
from adsee_engine.weights.device import device

_SHAPE_STEPS = 3
_APPEARANCE_STEPS = 30


@dataclass(frozen=True)
class Inversion:
    w_plus: torch.Tensor  # (8, 512)
    shape_error: float  # RMS distance between the two meshes, as a share of the aligned crop


def invert(pixels: np.ndarray, face: Face) -> Inversion:
    """Encode the face, then correct the code until the generated mesh matches the real one."""
    fitted = encoder()
    target = aligned_shape(face)
    code = encode_faces([(pixels, face)])
    tried = []
    for _ in range(_SHAPE_STEPS):
        w_plus = every_row(torch.tensor(fitted.w(code), dtype=torch.float32, device=device()))
        error = target - aligned_shape(generated_face(to_pixels(preview(w_plus))[0]))
        tried.append(Inversion(w_plus[0], float(np.sqrt(2 * np.mean(error**2)))))
        code = code + 0.8 * error @ fitted.shape_correction
    return min(tried, key=lambda inversion: inversion.shape_error)


def match_appearance(pixels: np.ndarray, face: Face, inversion: Inversion) -> torch.Tensor:
    """W+ tuned by Adam to the photo's colours as well. Only pasting shows those colours."""
    crop = torch.tensor(aligned_face(pixels, face, PREVIEW_SIZE), device=device())
    target = crop.permute(2, 0, 1)[None] / 127.5 - 1
    basis = torch.tensor(encoder().w_basis, device=device())
    offsets = torch.zeros(len(inversion.w_plus), len(basis), device=device(), requires_grad=True)
    optimiser = torch.optim.Adam([offsets], lr=0.05)
    for _ in range(_APPEARANCE_STEPS):
        error = (preview((inversion.w_plus + offsets @ basis)[None]) - target)[..., 56:232, 56:200]
        loss = functional.avg_pool2d(error, 2).abs().mean() + 0.05 * offsets.square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return inversion.w_plus + offsets.detach() @ basis
