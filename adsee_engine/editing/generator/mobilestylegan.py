"""MobileStyleGAN (Belousov, 2021) in PyTorch, read from its author's OpenVINO files."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

_SLOPE = 0.2


class _Constants:
    """The float constants of an OpenVINO network, in file order."""

    def __init__(self, stem: Path) -> None:
        data = np.fromfile(stem.with_suffix(".bin"), dtype=np.uint8)
        self.names: list[str] = []
        self.values: list[Tensor] = []
        for layer in ElementTree.parse(stem.with_suffix(".xml")).iterfind(".//layer/data/.."):
            entry = layer[0].attrib
            if layer.get("type") == "Const" and entry["element_type"] == "f32":
                start = int(entry["offset"])
                shape = [int(size) for size in entry["shape"].split(",") if size]
                values = data[start : start + int(entry["size"])].view(np.float32)
                self.names.append(layer.attrib["name"])
                self.values.append(torch.tensor(values).reshape(shape))

    def get(self, name: str, *, before: int = 0) -> Tensor:
        return self.values[self.names.index(name) - before]


def _frozen(values: Tensor) -> nn.Parameter:
    return nn.Parameter(values, requires_grad=False)


class Style(nn.Module):
    """Scales each channel by a linear function of w."""

    def __init__(self, constants: _Constants, name: str, *, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = _frozen(constants.get(f"{name}.modulation.weight") * gain)
        self.bias = _frozen(constants.get(f"{name}.modulation.bias").flatten() * gain)

    def forward(self, features: Tensor, w: Tensor) -> Tensor:
        return features * functional.linear(w, self.weight, self.bias)[:, :, None, None]


class _Layer(nn.Module):
    def __init__(self, constants: _Constants, name: str) -> None:
        super().__init__()
        self.weight = _frozen(constants.get(f"{name}.bias", before=2))
        self.noise = _frozen(constants.get(f"{name}.bias", before=1))
        self.bias = _frozen(constants.get(f"{name}.bias").flatten())
        channels = self.weight.shape[1]
        self.style = Style(constants, f"{name}.conv", gain=1 / math.sqrt(9 * channels))
        self.depthwise = None
        if self.weight.shape[-1] == 1:
            kernels = constants.get(f"{name}.conv.weight_dw")
            self.depthwise = _frozen(kernels.reshape(channels, 1, 3, 3))

    def forward(self, features: Tensor, w: Tensor) -> Tensor:
        features = self.style(features, w)
        if self.depthwise is not None:
            groups = len(self.depthwise)
            features = functional.conv2d(features, self.depthwise, padding=1, groups=groups)
        padding = self.weight.shape[-1] // 2
        features = functional.conv2d(features, self.weight, self.bias, padding=padding)
        return functional.leaky_relu_(features.add_(self.noise), _SLOPE)


def inverse_haar(bands: Tensor) -> Tensor:
    """(batch, 4C, H, W) wavelet bands to (batch, C, 2H, 2W)."""
    batch, channels, height, width = bands.shape
    count = channels // 4
    last = bands.permute(0, 2, 3, 1)
    ll = last[..., :count]
    lh, hl, hh = last[..., count:].unflatten(-1, (count, 3)).unbind(-1)
    top, bottom, top_detail, bottom_detail = ll + lh, ll - lh, hl + hh, hl - hh
    rows = [
        torch.stack([top + top_detail, top - top_detail], dim=3),
        torch.stack([bottom + bottom_detail, bottom - bottom_detail], dim=3),
    ]
    blocks = torch.stack(rows, dim=2).mul_(0.5)  # (batch, H, 2, W, 2, C)
    return blocks.reshape(batch, 2 * height, 2 * width, count).permute(0, 3, 1, 2)


class _Block(nn.Module):
    def __init__(self, constants: _Constants, name: str) -> None:
        super().__init__()
        self.up = Style(constants, f"{name}.up")
        self.first = _Layer(constants, f"{name}.conv1")
        self.second = _Layer(constants, f"{name}.conv2")

    def forward(self, features: Tensor, w: Tensor) -> Tensor:
        return self.second(self.first(inverse_haar(self.up(features, w)), w), w)


class MobileStyleGan(nn.Module):
    rows = 8  # one for the 4 px layer, then one for each block from 8 to 512 px
    shape_rows = 4
    coarse_rows = 5

    def __init__(self, folder: Path) -> None:
        super().__init__()
        mapping = _Constants(folder / "MappingNetwork").values
        self.mapping_weights = _frozen(torch.stack([v for v in mapping if v.numel() == 512**2]))
        self.mapping_biases = _frozen(torch.stack([v for v in mapping if v.numel() == 512]))
        constants = _Constants(folder / "SynthesisNetwork")
        self.start = _frozen(constants.get("m.input.input"))
        self.stem = _Layer(constants, "m.conv1")
        self.blocks = nn.ModuleList(
            _Block(constants, f"m.layers.{index}") for index in range(self.rows - 1)
        )
        self.image_style = Style(constants, "m.layers.6.to_img.conv", gain=1 / 8)
        self.image_weight = _frozen(constants.get("m.layers.6.to_img.conv.weight"))
        self.image_bias = _frozen(constants.get("m.layers.6.to_img.bias").flatten())

    def map(self, z: Tensor) -> Tensor:
        """(batch, 512) noise to (batch, 512) w."""
        w = z / torch.sqrt(z.square().mean(dim=1, keepdim=True) + 1e-8)
        for weight, bias in zip(self.mapping_weights, self.mapping_biases, strict=True):
            w = functional.leaky_relu(functional.linear(w, weight, bias), _SLOPE) * math.sqrt(2)
        return w

    def coarse(self, w_plus: Tensor) -> Tensor:
        """The feature map at 64 px."""
        return self._features(w_plus, blocks=self.coarse_rows - 1)

    def style_weights(self) -> Tensor:
        """Every layer's map from w to its style, stacked."""
        return torch.cat([part.weight for part in self.modules() if isinstance(part, Style)])

    def _features(self, w_plus: Tensor, *, blocks: int) -> Tensor:
        """The feature map after the first `blocks` blocks, from (batch, 8, 512) latents."""
        features = self.stem(self.start, w_plus[:, 0])
        for index in range(blocks):
            features = self.blocks[index](features, w_plus[:, index + 1])
        return features

    def forward(self, w_plus: Tensor) -> Tensor:
        """(batch, 3, 1024, 1024), nominally in [−1, 1]."""
        features = self.image_style(self._features(w_plus, blocks=len(self.blocks)), w_plus[:, -1])
        return inverse_haar(functional.conv2d(features, self.image_weight, self.image_bias))
