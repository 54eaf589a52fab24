"""A cheap 256 px render: a small trained head in place of the generator's last three blocks."""

import functools

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from adsee_engine.editing.fitted import load_fitted
from adsee_engine.editing.mobilestylegan import generator
from adsee_engine.faces.mesh import Face, fit_mesh
from adsee_engine.faces.square import Square
from adsee_engine.weights.device import device

PREVIEW_SIZE = 256
PREVIEW_BLOCKS = 4  # the head reads 512 channels at 64 px
_WIDTH = 64


class PreviewHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(512, _WIDTH, 1)
        self.first = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.second = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.image = nn.Conv2d(_WIDTH, 3 * 16, 3, padding=1)
        # The skipped blocks set the colours, so their latent scales and shifts the channels.
        self.colour = nn.Linear(512, 2 * _WIDTH)
        nn.init.zeros_(self.colour.weight)

    def forward(self, features: Tensor, late_w: Tensor) -> Tensor:
        scale, shift = (0.1 * self.colour(late_w))[:, :, None, None].chunk(2, dim=1)
        hidden = self.narrow(features) * (1 + scale) + shift
        hidden = hidden + self.second(functional.silu(self.first(functional.silu(hidden))))
        return functional.pixel_shuffle(self.image(hidden), 4)


@functools.cache
def _head() -> PreviewHead:
    head = PreviewHead()
    head.load_state_dict({name: torch.tensor(v) for name, v in load_fitted("preview").items()})
    return head.eval().requires_grad_(False).to(device())


def preview(w_plus: Tensor) -> Tensor:
    """(batch, 3, 256, 256) from (batch, 8, 512) latents."""
    features = generator().features(w_plus, blocks=PREVIEW_BLOCKS)
    return _head()(features, w_plus[:, PREVIEW_BLOCKS + 1 :].mean(dim=1))


def generated_face(pixels: np.ndarray, *, passes: int = 2) -> Face:
    """The mesh of a render, whose face is always in the middle."""
    side = len(pixels)
    return fit_mesh(
        pixels, Square(side * np.array([0.5, 0.57]), side * np.array([0.44, 0])), passes=passes
    )
