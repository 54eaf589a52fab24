"""Image and text embeddings."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.weights.batches import batched
from adsee_engine.weights.catalogue import BERT_CHINESE, DINO, MINILM, PretrainedModel
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import model_folder
from adsee_engine.weights.networks import load_network, resized_input, resnet

_IMAGE_SIDE = 224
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


@torch.inference_mode()
def embed_texts(texts: Sequence[str], settings: Settings = DEFAULTS) -> np.ndarray:
    """The mean of MiniLM's token vectors or, as in the paper, the maximum of BERT's."""
    as_paper = settings.text_model == "bert-chinese"
    tokenizer, network = _text_model(BERT_CHINESE if as_paper else MINILM)

    def embed(batch: list[str]) -> torch.Tensor:
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(device())
        mask = tokens.attention_mask[..., None]
        states = network(**tokens).last_hidden_state
        if as_paper:
            return states.masked_fill(mask == 0, -torch.inf).amax(dim=1)
        return (states * mask).sum(dim=1) / mask.sum(dim=1)

    vectors = np.zeros((len(texts), network.config.hidden_size), dtype=np.float32)
    if len(texts):
        by_length = np.argsort([len(text) for text in texts])  # so that little is padding
        ordered = [texts[index] for index in by_length]
        vectors[by_length] = batched(embed, ordered, on_cpu=_TEXT_BATCH).cpu().numpy()
    return vectors
