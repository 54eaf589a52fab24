"""The e4e encoder (Tov et al., 2021), and the checkpoint that holds it beside StyleGAN2."""

import pickle
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from adsee_engine.editing.stylegan2 import StyleGan2, equalised
from adsee_engine.errors import ModelUnavailableError
from adsee_engine.weights.device import device

INPUT_SIZE = 256
_STAGES = (range(3), range(3, 7), range(7, 21), range(21, 24))  # each starts by halving
_HEADS = (range(3), range(3, 7), range(7, 18))  # reading the coarse, middle and fine maps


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
