"""A face generator with what has been fitted to it: a preview, an encoder and named directions."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from adsee_engine.editing.generator.encoder import Encoder
from adsee_engine.editing.generator.mobilestylegan import MobileStyleGan
from adsee_engine.faces.align import ffhq_square
from adsee_engine.faces.mesh import Face, Pictured, fit_mesh, settle
from adsee_engine.faces.names import SHAPE_MEASURES
from adsee_engine.faces.square import Square
from adsee_engine.settings import Settings
from adsee_engine.weights.batches import FINE, Precision, batched
from adsee_engine.weights.catalogue import MOBILESTYLEGAN
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import model_folder

PREVIEW_SIZE = 256
_WIDTH = 64
# Fitted on the generator's own samples, whose non-commercial terms these files share.
SHIPPED = Path(__file__).parent / "fitted"
LIPS_APART = "lips_apart"  # never offered: it undoes what a smile does to the teeth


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


def fitted_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.safetensors"


def load_fitted(folder: Path, name: str) -> dict[str, np.ndarray]:
    arrays = load_file(fitted_path(folder, name))
    return {key: values.astype(np.float32) for key, values in arrays.items()}


def save_fitted(folder: Path, name: str, arrays: dict[str, np.ndarray]) -> None:
    partial = folder / f"{name}.partial"
    save_file({key: np.ascontiguousarray(values) for key, values in arrays.items()}, partial)
    partial.replace(fitted_path(folder, name))


class StyleNetwork(Protocol):
    rows: int  # of a latent
    shape_rows: int  # the first ones, up to 32 px; the later rows carry colour and texture
    coarse_rows: int

    def map(self, z: Tensor) -> Tensor: ...
    def coarse(self, w_plus: Tensor) -> Tensor: ...
    def __call__(self, w_plus: Tensor) -> Tensor: ...
    def style_weights(self) -> Tensor: ...


class FaceGenerator(ABC):
    name: str
    precision: Precision

    @property
    @abstractmethod
    def network(self) -> StyleNetwork: ...

    @property
    @abstractmethod
    def fitted_folder(self) -> Path: ...

    @abstractmethod
    def square(self, pixels: np.ndarray, face: Face) -> Square:
        """Where in the picture a render of this face belongs."""

    @abstractmethod
    def latents(self, faces: Sequence[Pictured]) -> np.ndarray:
        """One flat row for each face, as the predictor sees it."""

    @abstractmethod
    def encode(self, pixels: np.ndarray, face: Face) -> Tensor:
        """A first (rows, 512) latent for the face."""

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(**load_fitted(self.fitted_folder, "encoder"))

    def every_row(self, w: Tensor | np.ndarray) -> Tensor:
        """(batch, 512) w as (batch, rows, 512) W+."""
        values = torch.as_tensor(w, dtype=torch.float32, device=device())
        return values[:, None].repeat(1, self.network.rows, 1)

    def render(self, w_plus: Tensor) -> Tensor:
        """(batch, 3, 1024, 1024)."""
        return batched(self.network, w_plus, on_cpu=1, precision=self.precision)

    def preview(self, w_plus: Tensor) -> Tensor:
        """(batch, 3, 256, 256), at a small part of the cost of a full render."""
        return batched(self.plain_preview, w_plus, precision=self.precision)

    def plain_preview(self, w_plus: Tensor) -> Tensor:
        """In float32 and in one batch, with gradients."""
        late_w = w_plus[:, self.network.coarse_rows :].mean(dim=1)
        return self._preview_head(self.network.coarse(w_plus), late_w)

    def named_step(self, name: str) -> Tensor:
        """The (rows, 512) step that raises the measure by about one standard deviation."""
        step = self.every_row(self._steps[[(*SHAPE_MEASURES, LIPS_APART).index(name)]])[0]
        step[self.network.shape_rows :] = 0
        return step

    @cached_property
    def _steps(self) -> np.ndarray:
        return load_fitted(self.fitted_folder, "directions")["steps"]

    @cached_property
    def _preview_head(self) -> PreviewHead:
        weights = {
            n: torch.tensor(v) for n, v in load_fitted(self.fitted_folder, "preview").items()
        }
        head = PreviewHead(weights["narrow.weight"].shape[1])
        head.load_state_dict(weights)
        return head.eval().requires_grad_(False).to(device())


class MobileGenerator(FaceGenerator):
    """It has no encoder of its own, so the fitted one serves."""

    name = "mobilestylegan"
    fitted_folder = SHIPPED
    precision = FINE  # its activations stay far below float16's limit

    @cached_property
    def network(self) -> MobileStyleGan:
        return MobileStyleGan(model_folder(MOBILESTYLEGAN)).eval().to(device())

    def square(self, pixels: np.ndarray, face: Face) -> Square:
        return ffhq_square(face)

    def latents(self, faces: Sequence[Pictured]) -> np.ndarray:
        return self.encoder.codes(faces)

    def encode(self, pixels: np.ndarray, face: Face) -> Tensor:
        return self.every_row(self.encoder.w(self.latents([(pixels, face)])))[0]


@functools.cache
def face_generator(name: str = MobileGenerator.name) -> FaceGenerator:
    return Settings(generator=name).part("generator")()


def generator_latents(faces: Sequence[Pictured], settings: Settings) -> np.ndarray:
    return face_generator(settings.generator).latents(faces)


def to_pixels(images: Tensor) -> np.ndarray:
    """A generator's output as (batch, height, width, 3) bytes."""
    values = (images.detach().float() * 127.5 + 128).clamp(0, 255).to(torch.uint8)
    return values.permute(0, 2, 3, 1).contiguous().cpu().numpy()


def to_images(pixels: np.ndarray) -> Tensor:
    return torch.tensor(pixels, device=device()).permute(0, 3, 1, 2) / 127.5 - 1
