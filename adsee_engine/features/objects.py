"""Which of the 80 COCO classes a picture shows, by DETR."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch

from adsee_engine.weights.catalogue import DETR
from adsee_engine.weights.networks import imagenet_input, load_network

# DETR keeps COCO's 91 numbers, of which these were never labelled.
_UNUSED = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
_CLASSES = [number for number in range(91) if number not in _UNUSED]
_SHORT_SIDE, _LONG_SIDE, _STEP = 320, 576, 32
_SURE = 0.8


@functools.cache
def _detector() -> Any:
    return load_network(DETR, auto_class="AutoModelForObjectDetection")


@torch.inference_mode()
def detect_objects(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, 80), with 1 where the class is present."""
    # Only pictures of one size share a batch, so that no result depends on its neighbours.
    by_size = defaultdict(list)
    for index, pixels in enumerate(pictures):
        by_size[_input_size(pixels)].append(index)
    present = np.zeros((len(pictures), len(_CLASSES)), dtype=np.float32)
    for size, indices in by_size.items():
        batch = [cv2.resize(pictures[i], size, interpolation=cv2.INTER_AREA) for i in indices]
        logits = _detector()(imagenet_input(torch.from_numpy(np.stack(batch)))).logits
        present[indices] = (logits.softmax(-1).amax(dim=1)[:, _CLASSES] > _SURE).cpu().numpy()
    return present


def _input_size(pixels: np.ndarray) -> tuple[int, int]:
    sides = np.array(pixels.shape[1::-1])
    scale = min(_SHORT_SIDE / sides.min(), _LONG_SIDE / sides.max())
    width, height = np.maximum(np.round(sides * scale / _STEP), 1).astype(int) * _STEP
    return int(width), int(height)
