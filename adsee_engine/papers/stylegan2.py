"""The paper's generator and encoder: StyleGAN2 (Karras et al., 2020) and e4e (Tov et al., 2021)."""

import math
import pickle
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from adsee_engine.editing.generator.generator import FaceGenerator, StyleNetwork, to_images
from adsee_engine.errors import ModelUnavailableError
from adsee_engine.faces.align import aligned_crop
from adsee_engine.faces.dlib_measures import dlib_square
from adsee_engine.faces.mesh import Face, Pictured
from adsee_engine.faces.square import Square
from adsee_engine.weights.batches import WIDE, batched
from adsee_engine.weights.catalogue import STYLEGAN2_E4E
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import cache_folder, model_folder

_LEVELS = 8  # from 8 to 1024 px
_COARSE_LEVELS = 4  # up to 64 px
INPUT_SIZE = 256
_STAGES = (range(3), range(3, 7), range(7, 21), range(21, 24))  # each starts by halving
_HEADS = (range(3), range(3, 7), range(7, 18))  # reading the coarse, middle and fine maps


def _activate(values: Tensor) -> Tensor:
    return functional.leaky_relu(values, 0.2) * math.sqrt(2)


def equalised(values: Tensor, weight: Tensor, bias: Tensor, *, rate: float = 1.0) -> Tensor:
    return functional.linear(values, weight * (rate / math.sqrt(weight.shape[1])), bias * rate)


def _blurred(images: Tensor, padding: tuple[int, int, int, int]) -> Tensor:
    taps = images.new_tensor([1, 3, 3, 1])
    kernel = (taps.outer(taps) / 16).expand(images.shape[1], 1, 4, 4)
    return functional.conv2d(functional.pad(images, padding), kernel, groups=images.shape[1])


def _doubled(rgb: Tensor) -> Tensor:
    spaced = rgb.new_zeros(*rgb.shape[:2], 2 * rgb.shape[2], 2 * rgb.shape[3])
    spaced[..., ::2, ::2] = rgb
    return _blurred(spaced, (2, 1, 2, 1))


class StyleGan2:
    rows = 18
    shape_rows = 7  # 4 to 32 px
    coarse_rows = 9  # those that `coarse` reads

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self.tensors = tensors

    def map(self, z: Tensor) -> Tensor:
        """(batch, 512) noise to (batch, 512) w."""
        w = z * torch.rsqrt(z.square().mean(dim=1, keepdim=True) + 1e-8)
        for layer in range(1, 9):
            weight, bias = (self.tensors[f"style.{layer}.{part}"] for part in ("weight", "bias"))
            w = _activate(equalised(w, weight, bias, rate=0.01))
        return w

    def coarse(self, w_plus: Tensor) -> Tensor:
        """The feature map at 64 px."""
        return self.synthesise(w_plus, _COARSE_LEVELS)[0]

    def __call__(self, w_plus: Tensor) -> Tensor:
        """(batch, 3, 1024, 1024), nominally in [−1, 1], from (batch, 18, 512) latents."""
        return self.synthesise(w_plus, _LEVELS)[1]

    def synthesise(self, w_plus: Tensor, levels: int) -> tuple[Tensor, Tensor]:
        """The feature map and the sum of the RGB layers, after so many doublings."""
        features = self._layer("conv1", self.tensors["input.input"], w_plus, 0)
        rgb = self._rgb("to_rgb1", features, w_plus[:, 1])
        for level in range(levels):
            for row in (2 * level + 1, 2 * level + 2):
                features = self._layer(f"convs.{row - 1}", features, w_plus, row)
            rgb = self._rgb(f"to_rgbs.{level}", features, w_plus[:, row + 1]) + _doubled(rgb)
        return features, rgb

    def style_weights(self) -> Tensor:
        """The map from w to the style of one layer for each latent row, stacked."""
        names = ["conv1", *(f"convs.{n}" for n in range(2 * _LEVELS)), f"to_rgbs.{_LEVELS - 1}"]
        return torch.cat([self.tensors[f"{name}.conv.modulation.weight"] for name in names])

    def _styled(self, name: str, w: Tensor) -> tuple[Tensor, Tensor]:
        """The layer's (out, in, k, k) kernel, and each sample's (batch, in, 1, 1) scales."""
        kernel = self.tensors[f"{name}.conv.weight"][0]
        weight, bias = (self.tensors[f"{name}.conv.modulation.{p}"] for p in ("weight", "bias"))
        return kernel / math.sqrt(kernel[0].numel()), equalised(w, weight, bias)[..., None, None]

    def _layer(self, name: str, features: Tensor, w_plus: Tensor, row: int) -> Tensor:
        # Scaling the input and the output, not the kernel, lets a batch share one convolution.
        kernel, style = self._styled(name, w_plus[:, row])
        energy = functional.conv2d(style.square(), kernel.square().sum(dim=(2, 3), keepdim=True))
        if row % 2:
            spread = functional.conv_transpose2d(features * style, kernel.transpose(0, 1), stride=2)
            features = _blurred(spread, (1, 1, 1, 1))
        else:
            features = functional.conv2d(features * style, kernel, padding=1)
        noise = self.tensors[f"{name}.noise.weight"] * self.tensors[f"noises.noise_{row}"]
        bias = self.tensors[f"{name}.activate.bias"][:, None, None]
        return _activate(features * torch.rsqrt(energy + 1e-8) + noise + bias)

    def _rgb(self, name: str, features: Tensor, w: Tensor) -> Tensor:
        kernel, style = self._styled(name, w)
        return functional.conv2d(features * style, kernel) + self.tensors[f"{name}.bias"]


class E4e:
    def __init__(self, tensors: Mapping[str, Tensor], latent_average: Tensor) -> None:
        self.tensors = tensors
        self.latent_average = latent_average

    def __call__(self, images: Tensor) -> Tensor:
        """(batch, 18, 512) latents from aligned (batch, 3, 256, 256) faces in [−1, 1]."""
        features = self._norm("input_layer.1", self._conv("input_layer.0", images))
        features = functional.prelu(features, self.tensors["input_layer.2.weight"])
        taps = []
        for stage in _STAGES:
            for block in stage:
                features = self._block(f"body.{block}", features, 2 if block == stage[0] else 1)
            taps.append(features)
        pyramid = [features]
        for name, tap in (("latlayer1", taps[2]), ("latlayer2", taps[1])):
            above = functional.interpolate(
                pyramid[-1], tap.shape[2:], mode="bilinear", align_corners=True
            )
            pyramid.append(above + self._conv(name, tap))
        first, *deltas = (
            self._head(f"styles.{head}", level)
            for heads, level in zip(_HEADS, pyramid, strict=True)
            for head in heads
        )
        return torch.stack([first, *(first + d for d in deltas)], dim=1) + self.latent_average

    def _conv(self, name: str, values: Tensor, stride: int = 1) -> Tensor:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors.get(f"{name}.bias")
        return functional.conv2d(values, weight, bias, stride, weight.shape[-1] // 2)

    def _norm(self, name: str, values: Tensor) -> Tensor:
        mean, variance, weight, bias = (
            self.tensors[f"{name}.{part}"]
            for part in ("running_mean", "running_var", "weight", "bias")
        )
        return functional.batch_norm(values, mean, variance, weight, bias)

    def _block(self, name: str, values: Tensor, stride: int) -> Tensor:
        inner = f"{name}.res_layer"
        residual = self._conv(f"{inner}.1", self._norm(f"{inner}.0", values))
        residual = functional.prelu(residual, self.tensors[f"{inner}.2.weight"])
        residual = self._norm(f"{inner}.4", self._conv(f"{inner}.3", residual, stride))
        squeezed = self._conv(f"{inner}.5.fc1", residual.mean(dim=(2, 3), keepdim=True)).relu()
        residual = residual * self._conv(f"{inner}.5.fc2", squeezed).sigmoid()
        if values.shape[1] == residual.shape[1]:
            return residual + values[..., ::stride, ::stride]
        shortcut = self._conv(f"{name}.shortcut_layer.0", values, stride)
        return residual + self._norm(f"{name}.shortcut_layer.1", shortcut)

    def _head(self, name: str, values: Tensor) -> Tensor:
        for step in range(values.shape[-1].bit_length() - 1):  # down to one pixel
            values = functional.leaky_relu(self._conv(f"{name}.convs.{2 * step}", values, 2))
        weight, bias = (self.tensors[f"{name}.linear.{part}"] for part in ("weight", "bias"))
        return equalised(values.flatten(1), weight, bias)


def load_checkpoint(path: Path) -> tuple[E4e, StyleGan2]:
    """The file is a pickle, so nothing but tensors and plain values is let through."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        encoder, decoder = (
            {
                name.removeprefix(prefix): values.to(device())
                for name, values in checkpoint["state_dict"].items()
                if name.startswith(prefix)
            }
            for prefix in ("encoder.", "decoder.")
        )
        if "styles.17.linear.weight" not in encoder or "to_rgbs.7.bias" not in decoder:
            raise KeyError("a 1024 px network")
        used = checkpoint["opts"].get("start_from_latent_avg", True)
        return E4e(encoder, checkpoint["latent_avg"].to(device()) * used), StyleGan2(decoder)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, KeyError, TypeError) as error:
        raise ModelUnavailableError(
            f"{path} is damaged, is not e4e's 1024 px checkpoint, or holds more than tensors. "
            "Remove it and get it again."
        ) from error


class PaperGenerator(FaceGenerator):
    name = "stylegan2"
    precision = WIDE

    @cached_property
    def _networks(self) -> tuple[E4e, StyleNetwork]:
        return load_checkpoint(model_folder(STYLEGAN2_E4E) / "e4e_ffhq_encode.pt")

    @property
    def network(self) -> StyleNetwork:
        return self._networks[1]

    @cached_property
    def fitted_folder(self) -> Path:
        """Named by the weights, so that another checkpoint is fitted afresh."""
        mark = zlib.crc32(self.network.style_weights().cpu().numpy().tobytes())
        return cache_folder() / f"{self.name}-fitted-{mark:08x}"

    def square(self, pixels: np.ndarray, face: Face) -> Square:
        return dlib_square(pixels, face)

    def latents(self, faces: Sequence[Pictured]) -> np.ndarray:
        crops = np.stack([aligned_crop(p, self.square(p, f), INPUT_SIZE) for p, f in faces])
        found = batched(
            lambda some: self._networks[0](to_images(some)), crops, on_cpu=2, precision=WIDE
        )
        return found.flatten(1).cpu().numpy()

    def encode(self, pixels: np.ndarray, face: Face) -> Tensor:
        return torch.tensor(self.latents([(pixels, face)]), device=device()).reshape(-1, 512)
