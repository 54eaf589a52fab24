"""A cheap 256 px render: a small trained head in place of a generator's layers above 64 px."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from adsee_engine.faces.mesh import Face, fit_mesh, settle
from adsee_engine.faces.square import Square

PREVIEW_SIZE = 256
_WIDTH = 64


class PreviewHead(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(channels, _WIDTH, 1)
        self.first = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.second = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.image = nn.Conv2d(_WIDTH, 3 * 16, 3, padding=1)
        # The skipped layers set the colours, so their latent scales and shifts the channels.
        self.colour = nn.Linear(512, 2 * _WIDTH)
        nn.init.zeros_(self.colour.weight)

    def forward(self, features: Tensor, late_w: Tensor) -> Tensor:
        scale, shift = (0.1 * self.colour(late_w))[:, :, None, None].chunk(2, dim=1)
        hidden = self.narrow(features) * (1 + scale) + shift
        hidden = hidden + self.second(functional.silu(self.first(functional.silu(hidden))))
        return functional.pixel_shuffle(self.image(hidden), 4)


def generated_face(pixels: np.ndarray) -> Face:
    """The mesh of a render, whose face is always in the middle."""
    side = len(pixels)
    middle = Square(side * np.array([0.5, 0.57]), side * np.array([0.44, 0]))
    return fit_mesh(pixels, settle(pixels, middle, passes=1)[0], rough=True)
