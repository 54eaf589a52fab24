"""Load a catalogue model as a network that is ready to run."""

import functools
from typing import Any

import torch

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


@functools.cache
def resnet() -> Any:
    """Shared by the image embedding and the face encoder."""
    return load_network(RESNET)


def imagenet_input(pixels: torch.Tensor) -> torch.Tensor:
    """Bytes of shape (batch, height, width, 3) as the vision backbones expect them."""
    values = pixels.to(device()).float() / 255
    values = (values - values.new_tensor(_IMAGENET_MEAN)) / values.new_tensor(_IMAGENET_SD)
    return values.permute(0, 3, 1, 2)
