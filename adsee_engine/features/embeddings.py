"""Embeddings of pictures, faces and texts."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from adsee_engine.faces.align import aligned_crop, ffhq_square
from adsee_engine.faces.mesh import Pictured
from adsee_engine.settings import Settings
from adsee_engine.weights.batches import batched
from adsee_engine.weights.catalogue import DINO, MINILM, PretrainedModel
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import model_folder
from adsee_engine.weights.networks import imagenet_input, load_network, resized_input, resnet

_IMAGE_SIDE = 224
_FACE_SIDE = 128
_MAX_TOKENS = 128
_TEXT_BATCH = 64


@functools.cache
def _dino() -> Any:
    return load_network(DINO)


@functools.cache
def _text_model(model: PretrainedModel) -> tuple[Any, Any]:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(model_folder(model)), load_network(model)


@torch.inference_mode()
def embed_images(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, 896): ResNet-18 and DINOv2-small. A picture is squeezed square, never cropped."""
    networks = (resnet(), _dino())

    def embed(batch: Sequence[np.ndarray]) -> torch.Tensor:
        inputs = resized_input(batch, (_IMAGE_SIDE, _IMAGE_SIDE))
        return torch.cat([network(inputs).pooler_output.flatten(1) for network in networks], dim=1)

    return batched(embed, pictures).cpu().numpy()


def face_inputs(faces: Sequence[Pictured]) -> torch.Tensor:
    crops = [aligned_crop(pixels, ffhq_square(face), _FACE_SIDE) for pixels, face in faces]
    return imagenet_input(torch.from_numpy(np.stack(crops)))


@torch.inference_mode()
def embed_faces(faces: Sequence[Pictured], _: Settings) -> np.ndarray:
    network = resnet()
    found = batched(lambda batch: network(face_inputs(batch)).pooler_output.flatten(1), faces)
    return found.cpu().numpy()


def embed_with_minilm(texts: Sequence[str]) -> np.ndarray:
    return embed_texts(texts, MINILM, lambda tokens, mask: (tokens * mask).sum(1) / mask.sum(1))


@torch.inference_mode()
def embed_texts(
    texts: Sequence[str],
    model: PretrainedModel,
    pool: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
) -> np.ndarray:
    """`pool` makes one vector of each text's tokens, given a mask that is 0 for padding."""
    tokenizer, network = _text_model(model)

    def embed(batch: list[str]) -> torch.Tensor:
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(device())
        return pool(network(**tokens).last_hidden_state, tokens.attention_mask[..., None])

    vectors = np.zeros((len(texts), network.config.hidden_size), dtype=np.float32)
    if len(texts):
        by_length = np.argsort([len(text) for text in texts])  # so that little is padding
        ordered = [texts[index] for index in by_length]
        vectors[by_length] = batched(embed, ordered, on_cpu=_TEXT_BATCH).cpu().numpy()
    return vectors
