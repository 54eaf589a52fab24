"""StyleGAN2's generator (Karras et al., 2020), run straight from an e4e checkpoint's tensors."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = 8  # from 8 to 1024 px
_COARSE_LEVELS = 4  # up to 64 px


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
