"""Load a catalogue model as a network that is ready to run."""

import functools
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn

from adsee_engine.weights.catalogue import RESNET, PretrainedModel
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import model_folder

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_SD = (0.229, 0.224, 0.225)


def load_network(model: PretrainedModel, *, auto_class: str = "AutoModel") -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network = getattr(transformers, auto_class).from_pretrained(
        model_folder(model), use_safetensors=True
    )
    return network.eval().requires_grad_(False).to(device(), memory_format=torch.channels_last)


def streamlined(network: nn.Module, dtype: torch.dtype) -> nn.Module:
    """Fold each batch norm into the convolution before it, and store weights as they are used.

    Autocast would otherwise convert every weight for every batch.
    """
    for parent in list(network.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and hasattr(norm, "running_var"):
                seen: Any = norm
                statistics = (seen.running_mean, seen.running_var, getattr(seen, "eps", 1e-5))
                conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics, seen.weight, seen.bias
                )
                setattr(parent, name, nn.Identity())
    for module in network.modules():
        if isinstance(module, nn.Conv2d | nn.Linear):
            module.to(dtype)
    return network.requires_grad_(False)


@functools.cache
def resnet() -> Any:
    """Shared by the image embedding and the face encoder."""
    return load_network(RESNET)


def imagenet_input(pixels: torch.Tensor) -> torch.Tensor:
    """Bytes of shape (batch, height, width, 3) as the vision backbones expect them."""
    values = pixels.to(device()).float() / 255
    values = (values - values.new_tensor(_IMAGENET_MEAN)) / values.new_tensor(_IMAGENET_SD)
    return values.permute(0, 3, 1, 2)


def resized_input(pictures: Sequence[np.ndarray], size: tuple[int, int]) -> torch.Tensor:
    batch = [cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) for pixels in pictures]
    return imagenet_input(torch.from_numpy(np.stack(batch)))
