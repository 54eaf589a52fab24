"""A face generator with what has been fitted to it: a preview, an encoder and named directions."""

import functools
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from adsee_engine.editing import e4e
from adsee_engine.editing.encoder import Encoder
from adsee_engine.editing.fitted import SHIPPED, load_fitted
from adsee_engine.editing.mobilestylegan import MobileStyleGan
from adsee_engine.editing.preview import PreviewHead
from adsee_engine.faces.align import aligned_crop, ffhq_square
from adsee_engine.faces.dlib_measures import dlib_square
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import SEFA_DIRECTIONS, SHAPE_MEASURES
from adsee_engine.faces.square import Square
from adsee_engine.weights.batches import FINE, WIDE, Precision, batched
from adsee_engine.weights.catalogue import MOBILESTYLEGAN, STYLEGAN2_E4E
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import cache_folder, model_folder

LIPS_APART = "lips_apart"  # never offered: it undoes what a smile does to the teeth
Pictured = tuple[np.ndarray, Face]  # a face, with the picture that it is in


class Network(Protocol):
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
    def network(self) -> Network: ...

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
    def sefa_steps(self) -> Tensor:
        """(20, 512) unit steps in w, strongest first. They also change skin tone, sex and age."""
        styles = torch.nn.functional.normalize(self.network.style_weights().double(), dim=1)
        axes = torch.linalg.eigh(styles.T @ styles).eigenvectors
        steps = axes.flip(1).T[: len(SEFA_DIRECTIONS)]
        # An eigenvector's sign is arbitrary; fixing it keeps stored coefficients meaningful.
        largest = steps.gather(1, steps.abs().argmax(dim=1, keepdim=True))
        return (steps * largest.sign()).float()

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


class PaperGenerator(FaceGenerator):
    name = "stylegan2"
    precision = WIDE

    @cached_property
    def _networks(self) -> tuple[e4e.E4e, Network]:
        return e4e.load_checkpoint(model_folder(STYLEGAN2_E4E) / "e4e_ffhq_encode.pt")

    @property
    def network(self) -> Network:
        return self._networks[1]

    @cached_property
    def fitted_folder(self) -> Path:
        """Named by the weights, so that another checkpoint is fitted afresh."""
        mark = zlib.crc32(self.network.style_weights().cpu().numpy().tobytes())
        return cache_folder() / f"{self.name}-fitted-{mark:08x}"

    def square(self, pixels: np.ndarray, face: Face) -> Square:
        return dlib_square(pixels, face)

    def latents(self, faces: Sequence[Pictured]) -> np.ndarray:
        crops = np.stack([aligned_crop(p, self.square(p, f), e4e.INPUT_SIZE) for p, f in faces])
        found = batched(
            lambda some: self._networks[0](to_images(some)), crops, on_cpu=2, precision=WIDE
        )
        return found.flatten(1).cpu().numpy()

    def encode(self, pixels: np.ndarray, face: Face) -> Tensor:
        return torch.tensor(self.latents([(pixels, face)]), device=device()).reshape(-1, 512)


@functools.cache
def face_generator(name: str = MobileGenerator.name) -> FaceGenerator:
    return {kind.name: kind for kind in (MobileGenerator, PaperGenerator)}[name]()


def to_pixels(images: Tensor) -> np.ndarray:
    """A generator's output as (batch, height, width, 3) bytes."""
    values = (images.detach().float() * 127.5 + 128).clamp(0, 255).to(torch.uint8)
    return values.permute(0, 2, 3, 1).contiguous().cpu().numpy()


def to_images(pixels: np.ndarray) -> Tensor:
    return torch.tensor(pixels, device=device()).permute(0, 3, 1, 2) / 127.5 - 1
